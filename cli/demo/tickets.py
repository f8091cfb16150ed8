"""The last part of the demo: tickets are sorted with no verifier, so replay relies on an error budget."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from random import Random

from wellworn import Client, Run, Usage, Work
from wellworn.cli.demo.pipeline import TICKETS, triage
from wellworn.cli.demo.scene import Scene
from wellworn.cli.display import budgets

NODE_TYPE = "triage"
BUDGET = 0.02
WATCHED, BUDGETED = 300, 150
_BATCH = 50
_USAGE = Usage(input_tokens=420, output_tokens=18, cost=0.0015)
_TOTALS = """query($namespace: String) { flywheel(namespace: $namespace) { totals {
    spent { inputTokens outputTokens cost } saved { inputTokens outputTokens cost } } } }"""


def scenes(client: Client, org: str, now: datetime) -> Iterator[Scene]:
    namespace, random = f"{org}/helpdesk", Random(7)
    _triage_tickets(client, namespace, now, random, WATCHED)
    (savings,) = client.savings(namespace, NODE_TYPE)
    curve: dict[str, object] = {
        f"a budget of {budgets.as_percent(point.max_error)}": f"would save {point.saved:.0%} of calls"
        for point in savings.curve
    }
    story = (
        f"The model sorts {WATCHED} tickets, with no check at all. Wellworn scores what it would have said."
    )
    yield Scene("The trade", story, curve)

    client.set_policy(namespace, max_error=BUDGET)
    counts = _triage_tickets(client, namespace, now, random, BUDGETED)
    (savings,) = client.savings(namespace, NODE_TYPE)
    totals = client.query(_TOTALS, namespace=namespace)["flywheel"]["totals"]
    facts = {
        "replayed": f"{counts['replayed']} of {BUDGETED}",
        "unlike the model's answer": counts["wrong"],
        "measured error": savings.measured_error and budgets.measured_error(savings.measured_error.to_json()),
    }
    spending = {
        name.lower(): line for name, line in budgets.spending(totals["saved"], totals["spent"]).items()
    }
    story = f"The team allows {budgets.as_percent(BUDGET)} of replays to be wrong, and {BUDGETED} new tickets arrive."
    yield Scene("A budget", story, {**facts, **spending})


def _triage_tickets(
    client: Client, namespace: str, now: datetime, random: Random, tickets: int
) -> Counter[str]:
    counts: Counter[str] = Counter()
    for _ in range(tickets // _BATCH):
        texts = [random.choice(TICKETS).format(random.randrange(10_000, 100_000)) for _ in range(_BATCH)]
        works = [Work(namespace, NODE_TYPE, text=text) for text in texts]
        runs = []
        for text, work, decision in zip(texts, works, client.match_many(works), strict=True):
            run = Run(work, "model-a", followed=[decision.id], thread=f"{random.getrandbits(64):x}", at=now)
            if decision.replay:
                run.output = decision.replay.output
                counts.update(replayed=1, wrong=run.output != triage(text))
            else:
                run.output, run.usage = triage(text), _USAGE
            runs.append(run)
        client.record_many(runs)
    return counts
