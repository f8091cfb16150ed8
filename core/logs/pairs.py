"""A request and its outcome: a table's row, or a flat JSON object."""

from wellworn.core.errors import BadInput
from wellworn.core.logs.options import ReadOptions
from wellworn.core.logs.run_fields import build, dependency
from wellworn.core.logs.values import Object, structured
from wellworn.core.work import Run


def run_of(fields: Object, options: ReadOptions) -> Run:
    asked = {role: structured(fields[role]) for role in ("request", "input", "context") if role in fields}
    if not asked.keys() - {"context"}:
        raise BadInput("has no request")
    leading = next(iter(asked))
    text = asked.pop(leading) if isinstance(asked[leading], str) else None
    work = {
        "text": text,
        "input": asked if len(asked) > 1 else next(iter(asked.values()), None),
        "dependencies": [dependency("system-prompt", fields["system"])] if "system" in fields else [],
    }
    run = build(work, {"output": structured(fields.get("outcome"))}, fields, options)
    if "outcome" not in fields and not run.verdict:
        raise BadInput("has no outcome")
    return run
