"""Runs every timed benchmark in turn, each in a process of its own. Together they take about an hour.

uv run --group bench --group peers python -m bench [NAME...]
"""

import subprocess
import sys

TIMED = [
    "speed",
    "interfaces",
    "scaling",
    "lineage",
    "learn",
    "speed.writing",
    "growth",
    "first_write",
    "backup",
]

if __name__ == "__main__":
    for name in sys.argv[1:] or TIMED:
        print(f"\n## {name}\n", flush=True)
        subprocess.run([sys.executable, "-m", f"bench.{name}"], check=True)
