"""The running sums agree with the graph, and are read without a scan."""

import pytest

from tests.support import REJECT, differences, greeting, service
from wellworn.cypher import load
from wellworn.graph.database.connection import Database

REPORT = """query($n: String) { flywheel(namespace: $n) {
    totals { runs accepted } pipelineRuns { runs } patterns { patternId uses }
    patternStates { candidate validated promoted deprecated } templateStates { learning crystallized retired } } }"""


def test_the_sums_follow_verdicts_recalls_pruning_and_erasure(api, cypher, clock):
    def states(label):
        query = f"MATCH (n:{label} {{tenant: $org}}) WHERE n.seq > 0 RETURN toLower(n.state), count(*)"
        return dict(cypher(query, org=api.org))

    def check():
        assert differences(api) == []
        report = api(REPORT, n=api.org)
        for field, label in (("patternStates", "PatternTemplate"), ("templateStates", "Template")):
            assert {state: n for state, n in report[field].items() if n} == states(label)
        standings = [s for (s,) in cypher("MATCH (i:Impl {tenant: $org}) RETURN i.standing", org=api.org)]
        assert report["totals"] == {"runs": len(standings), "accepted": standings.count("ACCEPTED")}
        assert sum(run["runs"] for run in report["pipelineRuns"]) == len(standings)
        used = "MATCH (p:PatternTemplate {tenant: $org}) WHERE p.uses > 0 RETURN p.id, p.uses"
        assert {row["patternId"]: row["uses"] for row in report["patterns"]} == dict(
            cypher(used, org=api.org)
        )

    ids = []
    for project in ("a", "b/dev", "c/dev/job", "gone"):
        work, files = service(api, "Invoice", project)
        followed = [api.match(work, "DEVELOPMENT")["id"]]
        ids.append(api.record(work, followed=followed, pipelineRun=project, **files)["impl"]["id"])
        work, answer = greeting(api, len(ids), project, nodeType=project)
        api.record(work, output=answer, pipelineRun=project)
    check()
    api.judge(ids[1], REJECT)
    check()
    recall = api('mutation($i: ID!) { recall(id: $i, reason: "bad", dryRun: false) { id } }', i=ids[0])
    check()
    api("mutation($i: ID!) { undoRecall(id: $i) { id } }", i=recall["id"])
    check()
    api("mutation($n: String!) { eraseNamespace(namespace: $n) { implCount } }", n=api.namespace("gone"))
    check()
    assert api("query($n: String) { namespaces(within: $n) { runs } }", n=api.namespace("gone")) == []
    clock.skip_days(2)
    prune = "mutation($n: String!) { prune(namespace: $n, patternDays: 1, dryRun: false) { patternCount } }"
    assert api(prune, n=api.org)["patternCount"] == 3
    check()


@pytest.mark.parametrize(
    ("query", "label"),
    [
        ("pipeline_runs", "PipelineTally"),
        ("usage", "Usage"),
        ("templates", "Template"),
        ("events", "Event"),
        ("namespaces", "Total"),
    ],
)
async def test_a_list_of_the_top_few_reads_only_a_few(url, settings, cypher, org, query, label):
    cypher(
        f"""UNWIND range(1, 1000) AS n CREATE (:Wellworn:{label} {{
            id: $org + n, tenant: $org, origin: $org, namespace: $org + CASE WHEN $many THEN '/' + n ELSE '' END,
            level: 2, state: 'CRYSTALLIZED', at: n, firstAt: n, uses: n, lastDay: n, observations: n}})""",
        org=org,
        many=label == "Total",
    )
    bounds = {"start": 0, "end": 999, "first": 0, "last": 999, "limit": 5, "most": 5, "latest": 5}
    where = {"namespaces": [org], "subtree": org, "levels": [2], "after": ""}
    text = load(f"analytics/{query}").replace("CYPHER 5", "CYPHER 5 PROFILE")
    db = Database(settings)
    async with db.session() as session:
        result = await session.run(text, bounds | where)
        found, summary = await result.single(), await result.consume()
    await db.close()
    cypher("UNWIND range(1, 1000) AS n MATCH (row:Wellworn {id: $org + n}) DELETE row", org=org)

    def most_rows(step):
        return max([step["rows"], *map(most_rows, step.get("children", []))])

    assert len(found[0]) >= 5 and most_rows(summary.profile) < 50
