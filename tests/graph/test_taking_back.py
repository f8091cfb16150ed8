"""Recall, undo, verdicts, pruning and erasure, mixed at random and beside other writers."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.lineage_support import EXTRA, build, erase, erase_namespace, recall, recall_named, undo
from tests.support import ACCEPT, REJECT, ApiError, greeting

MISCOUNTED = """MATCH (n:Wellworn) WHERE n.tenant = $org AND n.kind IN ['PatternTemplate', 'Template'] AND n.id > ''
WITH n, COLLECT { MATCH (i:Wellworn) WHERE i.tenant = $org AND i.kind = 'Impl' AND i.id > '' RETURN i } AS runs
WHERE n.observations <> size([i IN runs WHERE n.id IN [i.patternId, i.templateId]])
  OR n.setAside <> size([i IN runs WHERE i.place =~ '.*"(pattern|template)Id":"' + n.id + '.*'])
  OR COUNT { (n)-[:DERIVED_FROM]->() } <> size([i IN runs WHERE i.founder AND i.patternId = n.id])
RETURN n {.id, .observations, .setAside, .founderId}"""


@pytest.mark.parametrize("seed", [1, 4])
def test_counts_stay_exact_and_end_at_nothing(api, cypher, org, clock, seed):
    dice, runs, recalls = random.Random(seed), [], []

    def record():
        project, actor = dice.choice(["shop", "desk"]), dice.choice(["model", "other"])
        if dice.random() < 0.5:
            work, answer = greeting(api, dice.randrange(4), project)
            followed = [draft["id"] for draft in api.match(work)["drafts"][:1]]
            return runs.append(api.record(work, output=answer, actor=actor, followed=followed)["impl"]["id"])
        entity, extra = dice.choice(["Invoice", "Order"]), dice.choice(["", EXTRA])
        return runs.append(
            build(api, entity, project, seeded=dice.random() < 0.5, extra=extra, actor=actor)[0]
        )

    def prune():
        clock.skip_days(2)
        query = """mutation($n: String!) {
            prune(namespace: $n, contentDays: 3, patternDays: 1, dryRun: false) { implCount } }"""
        api(query, n=org)

    def recall_once(how, *subject, **options):
        try:
            recalls.append(how(api, *subject, **options))
        except ApiError as error:
            assert "already recalled" in str(error)

    moves = [
        lambda: recall_once(recall, dice.choice(runs)),
        lambda: recall_once(
            recall_named, *dice.choice([("ACTOR", "model"), ("EVALUATOR", "checker")]), allow_unknown=True
        ),
        lambda: recalls and undo(api, recalls.pop(dice.randrange(len(recalls)))),
        lambda: recalls and undo(api, recalls.pop()),
        lambda: api.judge(
            dice.choice(runs), dice.choice([ACCEPT, REJECT, {**ACCEPT, "evaluator": "person"}])
        ),
        lambda: erase(api, runs.pop(dice.randrange(len(runs)))),
        prune,
    ]
    record()
    for _ in range(20):
        record()
        dice.choice(moves)()
        assert cypher(MISCOUNTED, org=org) == []
    for project in ("shop", "desk"):
        erase_namespace(api, project)
    left = cypher(
        "MATCH (n:Wellworn) WHERE n.tenant = $org AND n.kind > '' AND n.id > '' RETURN n.kind", org=org
    )
    assert {kind for (kind,) in left} <= {"Change", "Review", "Recall", "Markers", "Pruning"}


def test_writers_beside_an_erasure_of_their_org_succeed_or_are_told_why_not(api, cypher, org):
    def keep_recording(writer):
        for number in range(10):
            try:
                api.teach([greeting(api, 10 * writer + number)])
            except ApiError as error:
                # A writer that was waiting for the org's lock as that was deleted is told to try again.
                assert error.code == "CONFLICT" or (error.code, "Try again" in str(error)) == (
                    "UNAVAILABLE",
                    True,
                )

    api.teach([greeting(api, 0)])
    with ThreadPoolExecutor() as pool:
        writers = pool.map(keep_recording, range(4))
        for _ in range(3):
            erase_namespace(api)
        list(writers)
    assert cypher(MISCOUNTED, org=org) == []
