"""A template's record: how often it was right and wrong, and how well it compresses its runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from wellworn.core.canonical import Json, canonical
from wellworn.core.model import READS_FORMAT_1, SlimModel
from wellworn.core.templates.paths import leaves
from wellworn.core.templates.program import Program


@dataclass(slots=True, kw_only=True)
class Guard(SlimModel):
    __pydantic_config__ = READS_FORMAT_1

    observations: int = 0
    misses: int = 0
    described: int = 0
    listed: int = 0

    @property
    def compression(self) -> float:
        """The size of the template plus each run's hole values, divided by the total size of the runs' outcomes."""
        return self.described / self.listed if self.listed else 1.0

    @property
    def success(self) -> float:
        return (self.observations + 1) / (self.observations + self.misses + 2)

    def after_hit(self, program: Program, values: Sequence[Json], length: int) -> Self:
        bindings = sum(len(canonical(leaf)) for _, leaf in leaves(list(values))) if values else 0
        described = (self.described or program.size) + bindings
        return replace(
            self, observations=self.observations + 1, described=described, listed=self.listed + length
        )

    def after_miss(self) -> Self:
        return replace(self, misses=self.misses + 1)

    def emptied(self) -> Self:
        """A guard with all evidence from runs cleared, except the count of misses."""
        return type(self)(misses=self.misses)
