"""Installs both distributions as a user would, from a wheel and from a git URL, and uses each. It needs uv.

uv run python scripts/check_installs.py    # checks the last commit, not the working tree
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from wellworn.cli.server.child import running_server

_ROOT = Path(__file__).parents[1]
_MAX_CLIENT_MB = 25
_NEIGHBOURS = ["litellm", "langchain", "transformers"]
_USE = """
import asyncio, wellworn
from wellworn import *

@reuse("acme/installs", timeout=60)
def greet(name):
    return f"Hello, {name}"

assert greet("Ada") == "Hello, Ada" and last().decision and last().impl_id()
assert asyncio.run(AsyncClient().match(Work("acme/installs", "other"))).zone == "CREATE"
"""
_USE_SERVER = "import wellworn.api.app, wellworn.cli.main"


def output(*command: object, **options: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True, **options)


def uv(*arguments: object, **options: object) -> str:
    """Without the project's configuration, whose pins a user does not have."""
    return output("uv", "--quiet", "--no-config", *arguments, **options)


def install(requirement: object, venv: Path, *, compiled: bool) -> tuple[Path, float]:
    """The new environment's Python, and the size of its files in MB."""
    uv("venv", "--python", sys.executable, venv)
    python = venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    uv("pip", "install", "--python", python, *["--compile-bytecode"] * compiled, requirement)
    return python, sum(path.lstat().st_size for path in venv.rglob("*") if path.is_file()) / 1e6


def neighbour_versions(*requirements: str) -> list[str]:
    wanted = "\n".join([*_NEIGHBOURS, *requirements])
    resolved = uv("pip", "compile", "--python", sys.executable, "-", input=wanted)
    return re.findall(rf"^(?:{'|'.join(_NEIGHBOURS)})==\S+", resolved, re.MULTILINE)


def main() -> None:
    failures = []
    with TemporaryDirectory(prefix="wellworn-") as name, running_server(Path(name) / "home") as server:
        folder, clone = Path(name), Path(name) / "clone"
        output("git", "clone", "--quiet", _ROOT, clone)
        env = os.environ | {"WELLWORN_URL": server.url, "WELLWORN_API_KEY": server.admin_key}
        newest = neighbour_versions()
        for package, subdirectory in {"wellworn-client": "client", "wellworn": ""}.items():
            uv("build", "--wheel", "--out-dir", folder / package, clone / subdirectory)
            (wheel,) = (folder / package).glob("*.whl")
            git = f"git+{clone.as_uri()}" + (f"#subdirectory={subdirectory}" if subdirectory else "")
            thin = package == "wellworn-client"
            for source, requirement in {"a wheel": wheel, "git": git}.items():
                python, size = install(requirement, folder / package / source, compiled=thin)
                output(python, "-c", _USE if thin else _USE + _USE_SERVER, env=env, cwd=folder)
                print(
                    f"{package} from {source} works, and takes {size:.1f} MB {'with' if thin else 'without'} bytecode."
                )
                if thin and size >= _MAX_CLIENT_MB:
                    failures.append(f"{package} takes {_MAX_CLIENT_MB} MB or more")
            versions = neighbour_versions(f"{package} @ {wheel.as_uri()}")
            print(f"{package} resolves beside {', '.join(versions)}.")
            if versions != newest:
                failures.append(f"{package} holds back one of {', '.join(newest)}")
    sys.exit(f"Failed: {'; '.join(failures)}" if failures else 0)


if __name__ == "__main__":
    main()
