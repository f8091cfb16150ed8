"""Wellworn's own format: one RunInput a record."""

from wellworn.core.logs.options import ReadOptions
from wellworn.core.logs.results import Entry
from wellworn.core.messages.json_values import Object
from wellworn.core.work import Run


def entry_of(record: Object, options: ReadOptions) -> Entry:
    run = {"actor": options.actor} | record
    if isinstance(work := record.get("work"), dict):
        defaults = {} if "node_type" in work else {"nodeType": options.node_type}
        if options.namespace:
            defaults["namespace"] = options.namespace
        run["work"] = defaults | work
    if isinstance(verdict := record.get("verdict"), dict):
        run["verdict"] = {"evaluator": options.evaluator} | verdict
    return Entry(Run.parse(run))
