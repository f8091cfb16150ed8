"""A pattern's founder (the run that it is derived from), and its former founders."""

from wellworn.graph.learning import sums
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.unit_of_work import Write


async def remove_founder(write: Write, pattern: PatternTemplate, founder: Impl) -> None:
    """Clear a pattern's founder.

    The run stays evidence, and a rebuild derives the pattern from another run.
    """
    await sums.count(write, founder, -1)
    pattern.founder_id, founder.founder = None, False
    await sums.count(write, founder, 1)
    write.unlink(pattern.id, "DERIVED_FROM")


def set_former_founders(write: Write, pattern: PatternTemplate, ids: list[str]) -> None:
    """Keep edges to former founders: runs that the pattern seeded earlier still descend from them."""
    pattern.former_founders = list(dict.fromkeys(ids))
    write.unlink(pattern.id, "ONCE_DERIVED_FROM")
    for impl_id in pattern.former_founders:
        write.link(pattern.id, "ONCE_DERIVED_FROM", impl_id)
