"""What a template's evidence says of its holes. Its size does not grow with that evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from wellworn.core.canonical import Json, canonical, digest
from wellworn.core.model import Slim
from wellworn.core.templates import profile
from wellworn.core.templates.paths import leaves, named
from wellworn.core.templates.program import Program
from wellworn.core.templates.rules import Rules

_VALUES_REMEMBERED = 128
_STILL_AFTER = 3


def remembered(memory: str, mark: str, most: int) -> str:
    """A memory is marks of one length, each after a space, the latest last."""
    mark = f" {mark}"
    return (memory.replace(mark, "") + mark)[-most * len(mark) :]


def mark_of(value: Json) -> str:
    return digest(value, size=3)


@dataclass(slots=True, kw_only=True)
class Hole(Slim):
    streak: int = 0
    """New values in a row that were predicted rightly."""
    values: str = ""
    traits: profile.Profile = field(default_factory=dict)


@dataclass(slots=True, kw_only=True)
class Guard(Slim):
    observations: int = 0
    holes: list[Hole] = field(default_factory=list)
    misses: int = 0
    surprises: int = 0
    """Misses on values that looked like those on which it was right."""
    described: int = 0
    listed: int = 0

    @property
    def compression(self) -> float:
        """The template plus each run's bindings, over the runs' outcomes listed."""
        return self.described / self.listed if self.listed else 1.0

    def needed(self, rules: Rules) -> int:
        """Repeated surprises point to a branch that the holes do not show, so each lengthens the wait."""
        return rules.open_after * max(1, self.surprises)

    def closed(self, rules: Rules) -> list[bool]:
        needed = self.needed(rules)
        return [hole.streak < needed for hole in self.holes]

    def progress(self, program: Program, rules: Rules) -> list[tuple[str, int, int]]:
        """Each hole's name, its streak, and the streak at which it opens."""
        return [
            (named(path), hole.streak, self.needed(rules))
            for path, hole in zip(program.holes, self.holes, strict=False)
        ]

    def is_still(self, index: int) -> bool:
        """Whether a hole has only ever had one value. Then it may be a constant that the work shares by chance."""
        return self.observations >= _STILL_AFTER and self.holes[index].values.count(" ") == 1

    def after_hit(
        self, program: Program, values: Sequence[Json], length: int, rules: Rules, *, predicted: bool
    ) -> Self:
        holes, most = [], max(_VALUES_REMEMBERED, rules.open_after)
        for hole, value in zip(self.holes or [Hole()] * len(values), values, strict=True):
            mark = mark_of(value)
            streak = hole.streak + (predicted and mark not in hole.values)
            values_seen, traits = remembered(hole.values, mark, most), profile.widened(hole.traits, value)
            holes.append(Hole(streak=streak, values=values_seen, traits=traits))
        bindings = sum(len(canonical(leaf)) for _, leaf in leaves(list(values))) if values else 0
        described = (self.described or program.size) + bindings
        return replace(
            self,
            holes=holes,
            observations=self.observations + 1,
            described=described,
            listed=self.listed + length,
        )

    def after_miss(self, values: Sequence[Json]) -> Self:
        familiar = not any(
            profile.outside(hole.traits, value) for hole, value in zip(self.holes, values, strict=False)
        )
        # A miss with no streak behind it is no new surprise.
        surprised = familiar and any(hole.streak for hole in self.holes)
        holes = [replace(hole, streak=0) for hole in self.holes]
        return replace(self, holes=holes, misses=self.misses + 1, surprises=self.surprises + surprised)

    def emptied(self) -> Self:
        """Without anything that a run gave it. Only the count of its misses stays."""
        return type(self)(misses=self.misses, surprises=self.surprises)
