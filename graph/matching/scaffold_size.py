"""Keeps a scaffold within memory: a long name in place of a short one multiplies a run's size."""

from collections.abc import Iterable

from wellworn.core.scaffold.spec import SpecFeatures
from wellworn.core.work import Work
from wellworn.graph.cache.cached_run import CachedRun

_MOST_CHARS = 16 * 2**20
_LONGEST_NAME = 200
_SHORTEST_MENTION = 3
"""A name of two letters, and what parts it from the next."""


def small_enough(runs: Iterable[CachedRun], work: Work) -> list[CachedRun]:
    """The runs whose files stay within the limit even if they are all names, and each becomes the work's longest."""
    held, room = list(runs), _MOST_CHARS * _SHORTEST_MENTION
    if all(run.example.size * _LONGEST_NAME <= room for run in held):
        return held
    spec = SpecFeatures(work)
    names = [*spec.strings.values(), *map("_".join, spec.key_segments)]
    longest = min(max(map(len, names), default=1), _LONGEST_NAME)
    return [run for run in held if run.example.size * longest <= room]
