"""The run that a pattern is derived from, and those that it once was."""

from wellworn.graph.learning import sums
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.unit_of_work import Write


async def remove_founder(write: Write, pattern: PatternTemplate, founder: Impl) -> None:
    """The founder stays evidence, and a rebuild derives the pattern from another run."""
    await sums.count(write, founder, -1)
    pattern.founder_id, founder.founder = None, False
    await sums.count(write, founder, 1)
    write.unlink(pattern.id, "DERIVED_FROM")


def set_former_founders(write: Write, pattern: PatternTemplate, ids: list[str]) -> None:
    """What a pattern seeded still descends from the run that was its founder then."""
    pattern.former_founders = list(dict.fromkeys(ids))
    write.unlink(pattern.id, "ONCE_DERIVED_FROM")
    for impl_id in pattern.former_founders:
        write.link(pattern.id, "ONCE_DERIVED_FROM", impl_id)
