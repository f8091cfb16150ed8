"""How often a file's exports are those that the TypeScript compiler and griffe find.

uv run python -m bench.exports    # needs Node.js; installs the sources into the user's cache once

A file is left out only when the reference says that it takes exports from another file: `export * from`
in TypeScript, an `__all__` built from another module's in Python. A file that cannot be parsed disagrees.
"""

import subprocess
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import griffe
import orjson
from platformdirs import user_cache_path

from wellworn.core.signature import exports
from wellworn.core.work import File

CACHE = user_cache_path("wellworn") / "bench" / "exports"
COMPILER = "typescript@5.9.3"
NPM_SOURCES = {"zod": "4.6.7", "rxjs": "7.8.2"}
PYTHON_SOURCES = ("httpx", "pydantic")
GOAL = 0.99

Reference = dict[Path, set[str] | None]


def by_compiler(package: str) -> Reference:
    folder = CACHE / f"{package}-{NPM_SOURCES[package]}"
    if not (folder / "package-lock.json").exists():
        wanted = [COMPILER, f"{package}@{NPM_SOURCES[package]}"]
        subprocess.run(
            ["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, *wanted], check=True
        )
    files = sorted((folder / "node_modules" / package / "src").rglob("*.ts"))
    command = ["node", Path(__file__).with_suffix(".cjs"), folder, *files]
    found = orjson.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return {Path(file): None if names is None else set(names) for file, names in found.items()}


def by_griffe(package: str) -> Reference:
    files = sorted(Path(find_spec(package).origin).parent.rglob("*.py"))
    return {file: _public_names(griffe.visit(file.stem, file, file.read_text("utf-8"))) for file in files}


def _public_names(module: griffe.Module) -> set[str] | None:
    if module.exports is None:
        return {name for name, member in module.members.items() if member.is_public}
    return set(module.exports) if all(isinstance(name, str) for name in module.exports) else None


def compare(label: str, reference: Reference) -> bool:
    told = {path: names for path, names in reference.items() if names is not None}
    agreeing = 0
    for path, expected in told.items():
        found = exports(File(path=path.name, content=path.read_text("utf-8")))
        if found is None:
            print(f"  {path}: not parsed")
        elif set(found) != expected:
            print(f"  {path}: missing {sorted(expected - set(found))}, extra {sorted(set(found) - expected)}")
        else:
            agreeing += 1
    empty = sum(not names for names in told.values())
    print(
        f"{label}: {agreeing} of {len(told)} files agree ({agreeing / len(told):.1%}); "
        f"{empty} of them export nothing; {len(reference) - len(told)} more left out"
    )
    return agreeing >= GOAL * len(told)


if __name__ == "__main__":
    met = [compare(f"{name} {pinned}", by_compiler(name)) for name, pinned in NPM_SOURCES.items()]
    met += [compare(f"{name} {version(name)}", by_griffe(name)) for name in PYTHON_SOURCES]
    raise SystemExit(not all(met))
