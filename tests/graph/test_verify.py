from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.lineage_support import crystallize, family, recall
from tests.support import REJECT, ApiError, differences, greeting

RUN, PATTERN = "(n:Wellworn {id: $child})", "(n:Wellworn {id: $pattern})"
FAULTS = [
    (f"{PATTERN} SET n.observations = 9", "PatternTemplate", "observations"),
    (f"{PATTERN} SET n.unmodifiedProjects = 9", "PatternTemplate", "unmodifiedProjects"),
    (f"{PATTERN} SET n.state = 'PROMOTED'", "PatternTemplate", "state"),
    (f"{PATTERN}-[r:DERIVED_FROM]->() DELETE r", "PatternTemplate", "DERIVED_FROM edges"),
    ("(n:Template {tenant: $org, state: 'CRYSTALLIZED'}) SET n.state = 'LEARNING'", "Template", "state"),
    (
        "(n:Template {tenant: $org, nodeType: 'task'}) SET n.guard = replace(n.guard, 'ions\":6', 'ions\":7')",
        "Template",
        "guard's observations",
    ),
    ("(n:Trust {tenant: $org}) SET n.verdicts = '[[20000,7,7]]'", "Trust", "verdicts[day 20000, judged]"),
    ("(n:Total {namespace: $org}) SET n.counts = '{\"runs\":1}'", "Total", "counts[runs]"),
    ("(n:Boundary {tenant: $org}) DELETE n", "missing node", "runs"),
    (f"{RUN}-[r:SEEDED_BY]->() DELETE r", "Impl", "SEEDED_BY edges"),
    (f"{RUN}-[r:IMPLEMENTS]->() DELETE r", "Impl", "IMPLEMENTS edges"),
    (f"{RUN}-[r:JUDGED_BY]->() DELETE r", "Impl", "JUDGED_BY edges"),
    (f"{PATTERN}<-[r:TEMPLATE_OF]-() DELETE r", "Template", "TEMPLATE_OF edges"),
    (f"{RUN} SET n.verdicts = replace(n.verdicts, 'true', 'false')", "Impl", "standing"),
    (f"{RUN} REMOVE n.templateId", "Impl", "has templateId"),
    (f"{RUN} SET n.content = left(n.content, 40)", "Impl", "content"),
    (f"{RUN} REMOVE n.actor", "Impl", "actor"),
]


def test_each_planted_fault_is_found(api, cypher):
    made = family(api)
    crystallize(api)
    api.judge(made.rebel, REJECT)
    assert differences(api) == []
    for fault, *expected in FAULTS:
        before = differences(api)
        cypher(f"MATCH {fault}", org=api.org, child=made.child, pattern=made.pattern)
        assert expected in [[d["kind"], d["field"]] for d in differences(api) if d not in before], fault


def test_writes_that_go_on_meanwhile_make_no_difference(api):
    def write(number):
        work, output = greeting(api, number)
        run = api.record(work, output=output)["impl"]["id"]
        if number % 5 == 0:
            api.judge(run, REJECT)
        if number == 32:
            recall(api, run)

    write(0)
    with ThreadPoolExecutor(4) as pool:
        writes = [pool.submit(write, number) for number in range(1, 40)]
        while not all(done.done() for done in writes):
            assert differences(api) == []
    assert [done.result() for done in writes] and differences(api) == []


def test_it_takes_an_admin_of_the_whole_org(api):
    family(api)
    for limited in (api.with_key("shop", ["ADMIN"]), api.with_key("", ["READ"])):
        with pytest.raises(ApiError) as refused:
            differences(limited)
        assert refused.value.code == "FORBIDDEN"
    assert api.with_key("", ["ADMIN"])("{ verify { orgs runs } }") == {"orgs": 1, "runs": 3}
