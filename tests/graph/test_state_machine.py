"""Random sequences of record, judge, recall, undo, erase and passing time, against a model that keeps no sums.

WELLWORN_TEST_SEEDS=50 tries more sequences.
"""

import os
from dataclasses import dataclass, field
from random import Random

import pytest

from tests.lineage_support import erase, erase_namespace, listed, recall, recall_named, undo
from tests.support import differences
from wellworn.core.evidence.trust import day_of, wilson

PROJECTS, ACTORS, EVALUATORS = ["a", "b"], ["model", "other"], ["checker", "reviewer"]
QUESTIONS = ["How do I reset my password?", "Where is my parcel?"]
ANSWERS = ["Open the settings page, and follow the link.", "Ask at the desk."]
POLICY = {"observations": 2, "trust": 0.2, "trustFloor": 0.1, "compression": 10.0, "validateProjects": 2}


@dataclass
class Run:
    project: str
    question: str
    answer: str
    actor: str
    day: int
    copied: bool
    verdicts: dict = field(default_factory=dict)


@dataclass
class Recall:
    target: str
    name: str
    runs: set
    """Those that it listed. Which runs descend from a target is the subject of other tests."""


class Model:
    def __init__(self):
        self.runs, self.recalls = {}, {}

    def recalled(self, run_id):
        return any(
            run_id in recall.runs or (recall.target, recall.name) == ("ACTOR", self.runs[run_id].actor)
            for recall in self.recalls.values()
        )

    def accepted(self, run_id):
        """None for a run with no verdict that counts."""
        void = {recall.name for recall in self.recalls.values() if recall.target == "EVALUATOR"}
        votes = [vote for name, vote in self.runs[run_id].verdicts.items() if name not in void]
        return all(votes) if votes else None

    def evidence(self, project, question):
        return [
            run.answer
            for run_id, run in self.runs.items()
            if (run.project, run.question) == (project, question)
            and self.accepted(run_id)
            and not (run.copied or self.recalled(run_id))
        ]

    def rejected(self, project, question):
        asked = [
            (i, run) for i, run in self.runs.items() if (run.project, run.question) == (project, question)
        ]
        return {run.answer for run_id, run in asked if self.accepted(run_id) is False}

    def trust(self, actor, today):
        weighed = [
            (0.5 ** ((today - run.day) / 90), self.accepted(run_id))
            for run_id, run in self.runs.items()
            if run.actor == actor
            and not (run.copied or self.recalled(run_id) or self.accepted(run_id) is None)
        ]
        return wilson(sum(weight for weight, good in weighed if good), sum(weight for weight, _ in weighed))[
            0
        ]


class Machine:
    def __init__(self, api, clock, random):
        self.api, self.clock, self.random, self.model = api, clock, random, Model()

    def work(self, project, question):
        return self.api.work(project, text=question)

    def record(self):
        choose = self.random.choice
        project, question = choose(PROJECTS), self.random.choices(QUESTIONS, [4, 1])[0]
        answer = ANSWERS[(QUESTIONS.index(question) + (self.random.random() < 0.04)) % 2]
        work, followed, offer = self.work(project, question), [], {}
        if self.random.random() < 0.4:
            decision = self.api.match(work, "DEVELOPMENT")
            offer = decision["replay"] or next(iter(decision["drafts"]), decision)
            followed = [offer["id"]]
        run = Run(
            project, question, answer, choose(ACTORS), day_of(self.clock()), offer.get("output") == answer
        )
        verdict = self.verdict(run, 0.97) if self.random.random() < 0.85 else None
        sent = self.api.run(work, actor=run.actor, output=answer, verdict=verdict, followed=followed)
        first, again = self.api.record_all([sent, sent])
        assert again["duplicate"]
        self.model.runs[first["impl"]["id"]] = run

    def verdict(self, run, odds):
        evaluator, accepted = self.random.choice(EVALUATORS), self.random.random() < odds
        run.verdicts[evaluator] = accepted
        return {"evaluator": evaluator, "accepted": accepted}

    def some_run(self):
        return self.random.choice(list(self.model.runs))

    def judge(self):
        run_id = self.some_run()
        self.api.judge(run_id, self.verdict(self.model.runs[run_id], 0.7))

    def recall(self):
        target, names = self.random.choice([("IMPL", None), ("ACTOR", ACTORS), ("EVALUATOR", EVALUATORS)])
        name = self.random.choice(names) if names else self.some_run()
        if any((old.target, old.name) == (target, name) for old in self.model.recalls.values()):
            return
        made = recall_named(self.api, target, name, allow_unknown=True) if names else recall(self.api, name)
        assert target != "IMPL" or name in listed(made)
        runs = listed(made)
        if target == "EVALUATOR":
            runs = {run_id for run_id in runs if self.api.impl(run_id, "recalled")["recalled"]}
        self.model.recalls[made["id"]] = Recall(target, name, runs)

    def undo(self):
        if self.model.recalls:
            recall_id = self.random.choice(list(self.model.recalls))
            undo(self.api, {"id": recall_id})
            del self.model.recalls[recall_id]

    def erase(self):
        run_id = self.some_run()
        erase(self.api, run_id)
        del self.model.runs[run_id]

    def erase_project(self):
        project = self.random.choice(PROJECTS)
        left = {run_id: run for run_id, run in self.model.runs.items() if run.project != project}
        assert erase_namespace(self.api, project) == len(self.model.runs) - len(left)
        self.model.runs = left

    def wait(self):
        self.clock.skip_days(self.random.choice([1, 30, 200]))

    def step(self):
        odds = {self.record: 12, self.judge: 3, self.recall: 2, self.undo: 3, self.erase: 1.5, self.wait: 1}
        odds[self.erase_project] = 0.3
        step = self.random.choices(list(odds), list(odds.values()))[0] if self.model.runs else self.record
        step()
        return step.__name__

    def check(self):
        api, model = self.api, self.model
        query = "query($n: String!) { impls(namespace: $n, first: 1000) { edges { node { id recalled } } } }"
        stored = {edge["node"]["id"]: edge["node"]["recalled"] for edge in api(query, n=api.org)["edges"]}
        assert stored == {run_id: model.recalled(run_id) for run_id in model.runs}
        for actor in ACTORS:
            assert api.trust(actor) == pytest.approx(model.trust(actor, day_of(self.clock())))
        for project in PROJECTS:
            for question in QUESTIONS:
                self.check_decision(project, question)

    def check_decision(self, project, question):
        evidence, rejected = self.model.evidence(project, question), self.model.rejected(project, question)
        decision = self.api.match(self.work(project, question), "DEVELOPMENT")
        if replay := decision["replay"]:
            assert set(evidence) == {replay["output"]} and replay["output"] not in rejected
        usable = {answer for other in QUESTIONS for answer in self.model.evidence(project, other)}
        assert {draft["output"] for draft in decision["drafts"]} <= usable - rejected


@pytest.mark.parametrize("seed", range(int(os.environ.get("WELLWORN_TEST_SEEDS", 2))))
def test_any_sequence_agrees_with_the_model(api, clock, seed):
    api.set_policy(**POLICY)
    machine = Machine(api, clock, Random(seed))
    for number in range(40):
        print(number, step := machine.step())
        machine.check()
        if step != "record":
            assert differences(api) == []
    assert differences(api) == []
