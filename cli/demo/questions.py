"""The second half of the demo: questions become SQL, until a template replays; and then the schema changes."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from random import Random
from typing import NamedTuple

from wellworn import Client, Decision, Run, Verdict, Work
from wellworn.cli import decisions, output
from wellworn.cli.demo.pipeline import QUESTIONS, Database
from wellworn.cli.demo.scene import Scene
from wellworn.cli.patterns import criteria
from wellworn.core.canonical import Json

DAYS = 24
A_DAY = 7
_MOST_AFTER_DRIFT = 20
_TEMPLATE = """query($id: ID!) { pattern(id: $id) {
    history { templateId reason }
    templates { id state criteria { code name value threshold atMost met } } } }"""


class _Answered(NamedTuple):
    asked: str
    decision: Decision
    complaint: str | None
    """What the database said of the replay or the first draft."""


class _Desk:
    """A pipeline that answers questions, with two models in turn."""

    def __init__(self, client: Client, org: str, now: datetime) -> None:
        self.client, self.namespace, self.now = client, f"{org}/shop", now
        self.database = Database()
        self._numbers = Random(7).sample(range(1000, 10_000), 1000)

    def answer(self, questions: Sequence[str], days_ago: int) -> list[_Answered]:
        numbers = [self._numbers.pop() for _ in questions]
        texts = [QUESTIONS[name][0].format(number=n) for name, n in zip(questions, numbers, strict=True)]
        works = [Work(self.namespace, "sql", text=text, produces="sql") for text in texts]
        at = self.now - timedelta(days=days_ago)
        runs, answered = [], []
        for place, decision in enumerate(self.client.match_many(works)):
            offer = decision.replay or next(iter(decision.drafts), None)
            complaint = self.database.complaint(offer.output) if offer else None
            model = ("model-a", "model-b")[numbers[place] % 2]
            run = Run(works[place], model, followed=[decision.id], at=at, pipeline_run=f"reports-{at:%m-%d}")
            if decision.replay:
                # A replay is not checked. It is judged only if it fails in use.
                run.output = decision.replay.output
                run.verdict = Verdict("sqlite", False, complaint, at) if complaint else None
            else:
                run.output = self.database.write_sql(questions[place], numbers[place])
                run.verdict = Verdict("sqlite", not self.database.complaint(run.output), at=at)
                run.followed = [decision.id, *(d.id for d in decision.drafts if d.output == run.output)]
                run.dependencies = [f"{model}@1"]
            runs.append(run)
            answered.append(_Answered(texts[place], decision, complaint))
        self.client.record_many(runs)
        return answered

    def template(self, pattern_id: str) -> Json:
        """The pattern's template, with the reason for its last change of state."""
        pattern = self.client.query(_TEMPLATE, id=pattern_id)["pattern"]
        template = pattern["templates"][0]
        reasons = (event["reason"] for event in pattern["history"] if event["templateId"] == template["id"])
        return template | {"reason": next(reasons, None)}


def scenes(client: Client, org: str, now: datetime) -> Iterator[Scene]:
    desk = _Desk(client, org, now)
    desk.answer(list(QUESTIONS), DAYS)
    ((asked, decision, _),) = desk.answer(["orders"], DAYS)
    pattern_id = decision.drafts[0].pattern_id
    facts = {"asked": asked, "answer": decisions.headline(decision), "draft": decision.drafts[0].output}
    yield Scene("A draft", "shop turns questions into SQL. It has answered one like this.", facts)

    crystallized = replayed = False
    for days_ago in range(DAYS - 1, 0, -1):
        answered = desk.answer(["orders", "stock"] * A_DAY, days_ago)
        if not crystallized and (template := desk.template(pattern_id))["state"] == "CRYSTALLIZED":
            crystallized = True
            facts = {"state": output.state(template["state"]), "because": criteria(template["criteria"])}
            yield Scene(
                "A crystallization", f"SQLite has verified the drafts for {DAYS - days_ago} days.", facts
            )
        for asked, decision, _ in answered:
            if not replayed and decision.replay and decision.replay.pattern_id == pattern_id:
                replayed = True
                facts = {
                    "asked": asked,
                    "answer": decisions.headline(decision),
                    "replay": decision.replay.output,
                }
                yield Scene("A replay", "A customer that it has never seen: no model, and no check.", facts)
    yield from _drift(desk, pattern_id)


def _drift(desk: _Desk, pattern_id: str) -> Iterator[Scene]:
    desk.database.orders = "sales"
    failures: dict[str, object] = {}
    for number in range(1, _MOST_AFTER_DRIFT + 1):
        ((_, decision, complaint),) = desk.answer(["orders"], 0)
        kind = "replay" if decision.replay else "audit" if decision.audit else "draft"
        failures[f"request {number}"] = (
            f"The {kind} fails: {complaint}" if complaint else f"The {kind} works."
        )
        if (template := desk.template(pattern_id))["state"] == "RETIRED":
            break
    yield Scene("Drift", "Someone renames the table, and tells nobody.", failures)
    ((_, decision, _),) = desk.answer(["orders"], 0)
    facts = {"state": output.state(template["state"]), "because": template["reason"]}
    facts["next draft"] = decision.drafts[0].output if decision.drafts else None
    yield Scene("The fall", "The old template stops, and its successor starts as a draft.", facts)
