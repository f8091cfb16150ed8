"""A pattern's constraints, as one caller may see them."""

from wellworn.core.canonical import Json
from wellworn.core.namespace import scope_of
from wellworn.core.patterns.constraints import Constraint
from wellworn.graph.access.caller import Caller
from wellworn.graph.matching.context import MatchContext, Seed


def checked_constraints(context: MatchContext, seed: Seed) -> list[dict[str, Json]]:
    checks = seed.scored.candidate.constraints
    paths = context.audience.paths(seed.pattern, checks)
    return [
        {
            "path": path,
            "type": c.type,
            "value": shown_value(context.caller, c, context.work.namespace),
            "required": c.required,
            "passed": passed,
        }
        for c, path, passed in zip(checks, paths, seed.scored.passed, strict=True)
    ]


def why_dropped(context: MatchContext, seed: Seed) -> str | None:
    """The score's reason, with the path in it as this work may see it."""
    checks, reason = seed.scored.candidate.constraints, seed.scored.dropped
    for check, path in zip(checks, context.audience.paths(seed.pattern, checks), strict=True):
        if reason and reason.endswith(ending := f" on {check.path} fails"):
            return f"{reason.removesuffix(ending)} on {path} fails"
    return reason


def shown_value(caller: Caller, constraint: Constraint, namespace: str | None = None) -> Json:
    """A constraint's strings and inferred numbers are content: they show only to their own project and environment."""
    origin = constraint.origin
    shown = origin is None or ((namespace is None or scope_of(namespace) == origin) and caller.sees(origin))
    return constraint.value if shown else None
