"""Wellworn's own format: one RunInput a record."""

from wellworn.core.logs.options import ReadOptions
from wellworn.core.logs.values import Object
from wellworn.core.work import Run


def run_of(record: Object, options: ReadOptions) -> Run:
    run = {"actor": options.actor} | record
    if isinstance(work := record.get("work"), dict):
        unsaid = {} if "node_type" in work else {"nodeType": options.node_type}
        if options.namespace:
            unsaid["namespace"] = options.namespace
        run["work"] = unsaid | work
    if isinstance(verdict := record.get("verdict"), dict):
        run["verdict"] = {"evaluator": options.evaluator} | verdict
    return Run.parse(run)
