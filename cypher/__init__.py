"""Every query, one a file. Each takes parameters only, and can be pasted into Neo4j Browser."""

from functools import cache
from importlib.resources import files


@cache
def load(name: str) -> str:
    """The text of a query, named by its path without the ending: `rows/read`."""
    return files(__name__).joinpath(f"{name}.cypher").read_text(encoding="utf-8")


def names(folder: str) -> list[str]:
    """The queries in one folder, in order."""
    entries = files(__name__).joinpath(folder).iterdir()
    return sorted(f"{folder}/{e.name.removesuffix('.cypher')}" for e in entries if e.name.endswith(".cypher"))
