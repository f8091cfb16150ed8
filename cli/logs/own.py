"""Wellworn's own format: one RunInput a record."""

from wellworn.cli.logs.defaults import Defaults
from wellworn.cli.logs.values import Object
from wellworn.core.work import Run


def run_of(record: Object, defaults: Defaults) -> Run:
    run = {"actor": defaults.actor} | record
    if isinstance(work := record.get("work"), dict):
        unsaid = {} if "node_type" in work else {"nodeType": defaults.node_type}
        if defaults.namespace:
            unsaid["namespace"] = defaults.namespace
        run["work"] = unsaid | work
    if isinstance(verdict := record.get("verdict"), dict):
        run["verdict"] = {"evaluator": defaults.evaluator} | verdict
    return Run.parse(run)
