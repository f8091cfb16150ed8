"""Deprecating a pattern by hand, and taking that back."""

from wellworn.core import limits
from wellworn.core.errors import NotFound, TooLarge
from wellworn.graph.access.caller import Caller, Role
from wellworn.graph.access.reading import visible
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.unit_of_work import Write


async def deprecate(caller: Caller, pattern_id: str, reason: str | None) -> PatternTemplate:
    """Deprecate a pattern, or reinstate it if `reason` is None. Patterns are org-wide, so this needs an org admin."""
    caller.require(Role.ADMIN)
    if len(reason or "") > limits.NAME_CHARS:
        raise TooLarge(f"reason: at most {limits.NAME_CHARS} characters", field="reason")
    (found,) = await visible(caller, PatternTemplate, [pattern_id])
    if found is None:
        raise NotFound("patternId: no such pattern", field="patternId")
    caller.require(Role.ADMIN, found.tenant)

    async def mark(write: Write) -> PatternTemplate:
        pattern = await write.get(PatternTemplate, pattern_id)
        if pattern is None:
            raise NotFound("patternId: no such pattern", field="patternId")
        write.mark_for_transition(pattern).deprecated_for = None if reason is None else f"by hand: {reason}"
        return pattern

    return await caller.write(found.tenant, mark)
