"""Prints the speed table. Needs `uv run --group peers`, and redis-server on the PATH."""

import secrets
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.speed import matching, writing
from bench.speed.rig import rigged


def main() -> None:
    sections = ["seeds", "many-seeds", "replays", "paraphrases", "recording"]
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=sections, default=sections)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="default: a fresh one")
    parser.add_argument("--scale", type=float, default=1.0, help="shrinks every size, for a quick look")
    parser.add_argument(
        "--history", type=int, default=1_000_000, help="runs stored before the second batch timing"
    )
    parser.add_argument(
        "--paraphrases", type=int, default=100_000, help="stored for the second paraphrase timing"
    )
    options = parser.parse_args()
    with TemporaryDirectory() as folder, rigged(Path(folder), options.seed, options.scale) as rig:
        print(
            f"Seed {options.seed}.\n\n| work | Wellworn | beside | ratio | goal | |\n|---|---|---|---|---|---|"
        )
        runners = [
            matching.seeds,
            matching.many_seeds,
            matching.replays,
            lambda rig: matching.paraphrases(rig, options.paraphrases),
            lambda rig: writing.recording(rig, options.history),
        ]
        for section, run in zip(sections, runners, strict=True):
            if section in options.only:
                run(rig)


if __name__ == "__main__":
    main()
