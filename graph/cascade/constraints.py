"""A pattern's constraints, as one caller may see them."""

from wellworn.core.canonical import Json
from wellworn.core.constraints import Constraint
from wellworn.core.namespace import scope_of
from wellworn.graph.access import Caller
from wellworn.graph.cascade.inquiry import Inquiry, Seed


def checked_constraints(inquiry: Inquiry, seed: Seed) -> list[dict[str, Json]]:
    return [
        {
            "path": c.path,
            "type": c.type,
            "value": shown_value(inquiry.caller, c, inquiry.work.namespace),
            "required": c.required,
            "passed": passed,
        }
        for c, passed in zip(seed.scored.candidate.constraints, seed.scored.passed, strict=True)
    ]


def shown_value(caller: Caller, constraint: Constraint, namespace: str | None = None) -> Json:
    """A constraint's strings and inferred numbers are content: they show only to their own project and environment."""
    origin = constraint.origin
    shown = origin is None or ((namespace is None or scope_of(namespace) == origin) and caller.sees(origin))
    return constraint.value if shown else None
