"""One step of the demo's story."""

from typing import NamedTuple


class Scene(NamedTuple):
    title: str
    story: str
    """What the pipeline did."""
    facts: dict[str, object]
    """What the server answered."""
