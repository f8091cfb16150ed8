"""The second part of the demo: questions become SQL, until a template replays; and then the schema changes."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import count, cycle
from typing import NamedTuple

from wellworn import Client, Decision, Run, Verdict, Work
from wellworn.cli.commands.patterns import criteria
from wellworn.cli.demo.pipeline import QUESTIONS, Database
from wellworn.cli.demo.scene import Scene
from wellworn.cli.display import decisions, output
from wellworn.core.canonical import Json

DAYS = 24
QUESTIONS_PER_DAY = 7
_RECURRING_IDS = range(4100, 4125)
_TEMPLATE = """query($id: ID!) { pattern(id: $id) {
    history { templateId reason }
    templates { id state criteria { code name value threshold atMost met } } } }"""


class _Answered(NamedTuple):
    asked: str
    decision: Decision
    sql_error: str | None
    """The database's error for the replayed SQL, if any."""


class _SqlPipeline:
    """A pipeline that answers questions, with two models in turn."""

    def __init__(self, client: Client, org: str, now: datetime) -> None:
        self.client, self.namespace, self.now = client, f"{org}/shop", now
        self.database = Database()
        self._numbers, self._threads = cycle(_RECURRING_IDS), count()

    def answer(self, questions: Sequence[str], days_ago: int, about: int | None = None) -> list[_Answered]:
        """The questions are about the regular customers and articles in turn, unless `about` names one."""
        numbers = [about or next(self._numbers) for _ in questions]
        texts = [QUESTIONS[name][0].format(number=n) for name, n in zip(questions, numbers, strict=True)]
        works = [Work(self.namespace, "sql", text=text, produces="sql") for text in texts]
        at = self.now - timedelta(days=days_ago)
        runs, answered = [], []
        for position, decision in enumerate(self.client.match_many(works)):
            sql_error = self.database.sql_error(decision.replay.output) if decision.replay else None
            model = ("model-a", "model-b")[days_ago % 2]
            run = Run(
                works[position], model, followed=[decision.id], at=at, pipeline_run=f"reports-{at:%m-%d}"
            )
            run.thread = str(next(self._threads))
            if decision.replay:
                # A replay is not checked. It is judged only if it fails in use.
                run.output = decision.replay.output
                run.verdict = Verdict("sqlite", False, sql_error, at) if sql_error else None
            else:
                run.output = self.database.write_sql(questions[position], numbers[position])
                run.verdict = Verdict("sqlite", not self.database.sql_error(run.output), at=at)
                run.dependencies = [f"{model}@1"]
            runs.append(run)
            answered.append(_Answered(texts[position], decision, sql_error))
        self.client.record_many(runs)
        return answered

    def template(self, pattern_id: str) -> Json:
        """The pattern's template, with the reason for its last change of state."""
        pattern = self.client.query(_TEMPLATE, id=pattern_id)["pattern"]
        template = pattern["templates"][0]
        reasons = (event["reason"] for event in pattern["history"] if event["templateId"] == template["id"])
        return template | {"reason": next(reasons, None)}


def scenes(client: Client, org: str, now: datetime) -> Iterator[Scene]:
    sql_pipeline = _SqlPipeline(client, org, now)
    sql_pipeline.answer(list(QUESTIONS), DAYS)
    ((asked, decision, _),) = sql_pipeline.answer(["orders"], DAYS)
    pattern_id = decision.drafts[0].pattern_id
    facts = {"asked": asked, "answer": decisions.headline(decision), "draft": decision.drafts[0].output}
    story = "shop turns questions into SQL. That a draft runs does not prove it right, so the model still answers."
    yield Scene("A draft", story, facts)

    crystallized = replayed = False
    for days_ago in range(DAYS - 1, 0, -1):
        answered = sql_pipeline.answer(["orders", "stock"] * QUESTIONS_PER_DAY, days_ago)
        if not crystallized and (template := sql_pipeline.template(pattern_id))["state"] == "CRYSTALLIZED":
            crystallized = True
            facts = {"state": output.state(template["state"]), "because": criteria(template["criteria"])}
            yield Scene(
                "A crystallization",
                f"The models' own answers have fitted one template for {DAYS - days_ago} days.",
                facts,
            )
        for asked, decision, _ in answered:
            if not replayed and decision.replay and decision.replay.pattern_id == pattern_id:
                replayed = True
                facts = {
                    "asked": asked,
                    "answer": decisions.headline(decision),
                    "replay": decision.replay.output,
                }
                yield Scene("A replay", "A question that was answered before: no model, and no check.", facts)
    ((asked, decision, _),) = sql_pipeline.answer(["orders"], 0, about=_RECURRING_IDS.stop)
    facts = {"asked": asked, "answer": decisions.headline(decision), "lacking": decision.lacking[0]}
    yield Scene("A new customer", "Nobody has agreed to any error, so the model answers.", facts)
    yield from _drift(sql_pipeline, pattern_id)


def _drift(sql_pipeline: _SqlPipeline, pattern_id: str) -> Iterator[Scene]:
    sql_pipeline.database.orders = "sales"
    failures: dict[str, object] = {}
    for number in range(1, len(_RECURRING_IDS) + 1):
        ((_, decision, sql_error),) = sql_pipeline.answer(["orders"], 0)
        answered = "An audit: the model answers." if decision.audit else "The model answers."
        failures[f"request {number}"] = f"The replay fails: {sql_error}" if decision.replay else answered
        if (template := sql_pipeline.template(pattern_id))["state"] != "CRYSTALLIZED":
            break
    yield Scene("Drift", "Someone renames the table, and tells nobody.", failures)
    # The model answers until there is a draft again.
    offered = (sql_pipeline.answer(["orders"], 0)[0].decision.drafts for _ in _RECURRING_IDS)
    drafts = next(filter(None, offered), [])
    facts = {"state": output.state(template["state"]), "because": template["reason"]}
    facts["next draft"] = drafts[0].output if drafts else None
    yield Scene(
        "The fall", "The old template stops, the model answers, and a successor starts as a draft.", facts
    )
