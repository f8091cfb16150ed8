"""With no error budget, only work that an independent run answered is replayed, whatever the verifier says."""

import pytest

from tests.lineage_support import erase_namespace, listed, recall
from tests.support import ACCEPT, CONCLUSIVE, REJECT, differences, greeting

NOTE = "We have your request, and will write to you again as soon as there is any news."
NAMES = [first + second + "ra" for first in "bdfgklmn" for second in ("a", "e", "io", "ou", "uu")]
FEW = 6


@pytest.fixture
def api(api):
    """A few runs crystallize, so that nothing but the rule under test stands in the way of a replay."""
    api.set_policy(preset="solo", observations=FEW, trust=0.3, trustFloor=0.2, compression=10.0)
    yield api
    assert differences(api) == []


def follow(api, work, verdict=ACCEPT):
    """Record whatever is offered, as a pipeline with a weak verifier does."""
    decision = api.match(work)
    offer = decision["replay"] or decision["drafts"][0]
    return api.record(work, output=offer["output"], followed=[offer["id"]], verdict=verdict)


def template(api, recorded, fields="observations state suspended audits failedAudits"):
    return api.pattern(recorded["pattern"]["id"], f"templates {{ {fields} }}")["templates"][0]


def given(**values):
    return {"input": values}


@pytest.mark.parametrize(
    ("seen", "answer", "new"),
    [
        ([given(n=n) for n in range(2, 80, 2)], lambda w: "even", given(n=7)),
        ([given(amount=n) for n in range(5, 900, 20)], lambda w: w["input"], given(amount=50_000)),
        ([given(amount=n) for n in range(5, 900, 20)], lambda w: w["input"], given(amount=404)),
        (
            [given(name=n) for n in NAMES],
            lambda w: f"WHERE n = '{w['input']['name']}'",
            given(name="O'Brien"),
        ),
        ([given(table=n) for n in NAMES], lambda w: f"FROM {w['input']['table']}", given(table="order")),
        (
            [given(day=f"2026-03-{n:02d}") for n in range(2, 28)],
            lambda w: w["input"],
            given(day="2026-03-01"),
        ),
        ([given(order=f"A-{n}") for n in range(100, 140)], lambda w: "1 Ada Road", given(order="A-777")),
        (
            [given(bill=n, ship=n) for n in NAMES],
            lambda w: w["input"]["ship"],
            given(bill="bara", ship="dara"),
        ),
        (
            [given(entity=n.title()) for n in NAMES],
            lambda w: f"from .{w['input']['entity'].lower()}",
            given(entity="TaxRate"),
        ),
        (
            [{"text": f"email {n}"} for n in NAMES],
            lambda w: w["text"][6:],
            {"text": "email Bob and clear my calendar"},
        ),
        (
            [{"text": f"remove {n} from it"} for n in NAMES],
            lambda w: w["text"][7:-8],
            {"text": "remove everyone from it"},
        ),
        ([{"text": f"tagged {n}"} for n in NAMES], lambda w: w["text"][7:], {"text": "tagged not urgent"}),
        (
            [given(env=e, do=d) for e, d in (("staging", "drop"), ("staging", "deploy"), ("prod", "deploy"))]
            * FEW,
            lambda w: "allow",
            given(env="prod", do="drop"),
        ),
        *(
            ([given(n=1)] * FEW, lambda w: "one", other)
            for other in (given(n="1"), given(n=True), given(n=None), given())
        ),
        ([given(n=2**64)] * FEW, lambda w: "big", given(n=2**64 + 1)),
    ],
)
def test_no_new_value_replays(api, seen, answer, new):
    api.teach((api.work(**work), [answer(work), NOTE]) for work in seen)
    assert api.match(api.work(**seen[-1]))["replay"]["output"] == [answer(seen[-1]), NOTE]
    assert api.match(api.work(**new))["replay"] is None


def test_the_order_of_keys_does_not_make_other_work(api):
    api.teach([(api.work(input={"a": 1, "b": 2}), NOTE)] * FEW)
    assert api.match(api.work(input={"b": 2, "a": 1}))["replay"]["output"] == NOTE


def test_a_draft_holds_no_trace_of_the_old_values(api):
    api.teach([(api.work(input={"user": "ann", "user_id": "ann-7"}), "ann is ann-7")])
    drafts = api.match(api.work(input={"user": "bob", "user_id": "x-9"}))["drafts"]
    assert [draft["output"] for draft in drafts] == ["bob is x-9"]


def test_accepted_copies_prove_nothing(api):
    (first,) = api.teach([greeting(api, 1)])
    trust = api.trust()
    copies = [follow(api, greeting(api, 2)[0]) for _ in range(FEW + 2)]
    assert (template(api, first)["observations"], api.trust()) == (1, trust)
    assert api.match(greeting(api, 2)[0])["replay"] is None
    assert api.impl(copies[0]["impl"]["id"], "accepted evidence copiedCalls") == {
        "accepted": True,
        "evidence": False,
        "copiedCalls": 1,
    }
    assert listed(recall(api, first["impl"]["id"], dry_run=True)) >= {copy["impl"]["id"] for copy in copies}


def test_a_copy_does_not_make_its_work_known_to_a_crystallized_template(api):
    api.teach(greeting(api, n) for n in range(FEW))
    follow(api, greeting(api, 77)[0])
    assert api.match(greeting(api, 77)[0])["replay"] is None


def test_a_copy_is_evidence_for_as_long_as_it_has_a_conclusive_accept(api):
    first = api.teach(greeting(api, n) for n in range(FEW))[0]
    work = greeting(api, 77)[0]
    copy = follow(api, work)["impl"]["id"]
    for verdict, observations, zone in ((CONCLUSIVE, FEW + 1, "REPLAY"), (ACCEPT, FEW, "ADAPT")):
        api.judge(copy, verdict)
        assert (template(api, first)["observations"], api.match(work)["zone"]) == (observations, zone)


def test_a_run_that_lists_only_the_decision_or_edits_the_draft_is_independent(api):
    (first,) = api.teach([greeting(api, 1)])
    work, output = greeting(api, 2)
    decision = api.match(work)
    same = api.record(work, output=output, followed=[decision["id"]])
    edited = api.record(work, output=output | {"cc": "desk"}, followed=[decision["drafts"][0]["id"]])
    assert template(api, first)["observations"] == 2
    assert [api.impl(one["impl"]["id"], "evidence")["evidence"] for one in (same, edited)] == [True, True]


def test_each_step_of_a_thread_is_a_copy_or_independent_on_its_own(api):
    look = {"op": "find", "primitive": "GET", "args": {"user": "ada"}, "result": "found"}
    work = api.work(input={"user": "ada"})
    api.record(work, steps=[look], output=NOTE)
    for _ in range(FEW):
        api.record(work, steps=[look], output=NOTE, followed=[api.match(work)["drafts"][0]["id"]])
    first = api.match(work)
    assert (first["replay"], "the rest copied" in " ".join(first["lacking"])) == (None, True)
    assert api.match(work | {"steps": [look]})["replay"]["output"] == NOTE


def test_a_rejected_draft_suspends_its_template_until_an_independent_run_agrees(api):
    (first,) = api.teach([greeting(api, 1)])
    trust = api.trust()
    follow(api, greeting(api, 2)[0], REJECT)
    decision = api.match(greeting(api, 3)[0])
    assert (decision["drafts"], "suspended" in decision["lacking"][0]) == ([], True)
    assert (template(api, first)["suspended"], api.trust()) == (True, trust)
    api.teach([greeting(api, 3)])
    assert [bool(api.match(greeting(api, n)[0])["drafts"]) for n in (4, 2)] == [True, False]


def test_a_rejected_run_takes_its_work_out_of_the_evidence(api):
    results = api.teach(greeting(api, n) for n in range(FEW + 3))
    api.judge(results[-1]["impl"]["id"], REJECT)
    assert [api.match(greeting(api, n)[0])["zone"] == "REPLAY" for n in (0, FEW + 2)] == [True, False]


def test_unjudged_replays_are_no_evidence(api):
    first = api.teach(greeting(api, n) for n in range(FEW))[0]
    work, output = greeting(api, 1)
    followed = [api.match(work)["id"]]
    recorded = api.record_all(
        api.run(work, output=output, verdict=None, followed=followed) for _ in range(200)
    )
    assert ({result["pattern"] for result in recorded}, template(api, first)["observations"]) == ({None}, FEW)


# Audits

RECORD = "mutation($r: [RunInput!]!) { record(runs: $r) { impl { id } withheld { audit agreed output } } }"


def price(api, item, amount):
    return api.work(input={"item": item}), f"One {item} costs {amount} euros. {NOTE}"


def audit(api, work, output, verdict=None):
    api.set_policy(auditRate=1.0)
    decision = api.match(
        work, fields="id audit replay { id } drafts { id } precedents { id } scaffold { id }"
    )
    api.set_policy(auditRate=None)
    assert decision | {"id": ""} == {
        "id": "", "audit": True, "replay": None, "drafts": [], "precedents": [], "scaffold": None
    }  # fmt: skip
    return api(RECORD, r=[api.run(work, output=output, followed=[decision["id"]], verdict=verdict)])[0]


def test_an_audit_is_blind_and_its_answer_is_revealed_once_the_run_is_recorded(api):
    first = api.teach([price(api, "lamp", 10)] * FEW)[0]
    work, output = price(api, "lamp", 10)
    assert audit(api, work, output)["withheld"] == [{"audit": True, "agreed": True, "output": output}]
    assert (template(api, first)["audits"], template(api, first)["failedAudits"]) == (1, 0)
    assert api.match(work)["zone"] == "REPLAY"


@pytest.mark.parametrize("verdict", [None, ACCEPT])
def test_one_failed_audit_ends_every_old_answer_that_is_not_given_again(api, verdict):
    lamps = api.teach([price(api, item, 10) for item in ("lamp", "vase")] * FEW)
    api.teach([price(api, item, 25) for item in ("desk", "sofa")] * FEW)
    audit(api, *price(api, "lamp", 12), verdict)
    assert template(api, lamps[0])["state"] == "LEARNING"
    decisions = [api.match(price(api, item, 0)[0]) for item in ("lamp", "vase", "desk", "sofa")]
    assert [(one["replay"], one["audit"]) for one in decisions] == [(None, False)] * 2 + [(None, True)] * 2
    assert not any("10 euros" in draft["output"] for one in decisions for draft in one["drafts"])
    work, output = price(api, "desk", 25)
    api.record(work, output=output, followed=[decisions[2]["id"]], verdict=None)
    assert [api.match(price(api, item, 0)[0])["zone"] for item in ("desk", "sofa")] == ["REPLAY", "CREATE"]


def test_the_new_answer_replays_once_it_is_proven(api):
    api.teach([price(api, "lamp", 10)] * FEW)
    work, output = price(api, "lamp", 12)
    audit(api, work, output, ACCEPT)
    api.teach([(work, output)] * FEW)
    assert api.match(work)["replay"]["output"] == output


def test_the_callers_comparison_lets_an_audit_pass(api):
    first = api.teach([price(api, "lamp", 10)] * FEW)[0]
    work, output = price(api, "lamp", 10)
    recorded = audit(api, work, output.upper(), ACCEPT)
    assert (recorded["withheld"][0]["agreed"], api.match(work)["replay"]) == (False, None)
    api("mutation($i: ID!) { reportSame(implId: $i) { id } }", i=recorded["impl"]["id"])
    assert (template(api, first)["failedAudits"], api.match(work)["replay"]["output"]) == (0, output)


@pytest.mark.parametrize(("rate", "replays"), [(0.02, 500), (0, 600)])
def test_replay_stops_for_a_client_that_answers_no_audit(api, rate, replays):
    api.teach([price(api, "lamp", 10)] * FEW)
    api.set_policy(auditRate=rate)
    work, output = price(api, "lamp", 10)
    decisions = api("query($w: JSON!) { matchJson(works: $w) }", w=[work] * 600)
    assert [one["zone"] for one in decisions] == ["REPLAY"] * replays + ["CREATE"] * (600 - replays)
    api.record(work, output=output, followed=[decisions[-1]["id"]], verdict=None)
    assert api.match(work)["zone"] == "REPLAY"


# Erasure

SECRET = "7 Lovelace Lane"
ANYWHERE = """MATCH (n:Wellworn {tenant: $org})
    WHERE any(name IN keys(n) WHERE toStringOrNull(n[name]) CONTAINS $text) RETURN n.kind"""


def letter(api, name, project="shop"):
    return api.work(project, input={"name": name}), f"Dear {name}, we ship to {SECRET}."


@pytest.mark.parametrize("verdict", [None, ACCEPT, CONCLUSIVE, REJECT | {"reason": f"Not {SECRET}"}])
def test_erasure_takes_the_text_from_the_runs_that_copied_it(api, cypher, verdict):
    (ada,) = api.teach([letter(api, "Ada")])
    late = api.match(letter(api, "Edsger")[0])["drafts"][0]
    second = follow(api, letter(api, "Alan")[0], CONCLUSIVE)
    third = follow(api, letter(api, "Grace")[0], verdict)
    erased = api("mutation($i: ID!) { erase(implId: $i) { implCount copyCount } }", i=ada["impl"]["id"])
    assert erased == {"implCount": 1, "copyCount": 2}
    api.record(letter(api, "Edsger")[0], output=late["output"], followed=[late["id"]], verdict=CONCLUSIVE)
    for copy in (second, third):
        assert api.impl(copy["impl"]["id"], "output pruned") == {"output": None, "pruned": True}
    decision = api.match(letter(api, "Barbara")[0])
    assert (decision["drafts"], decision["precedents"]) == ([], [])
    assert cypher(ANYWHERE, org=api.org, text=SECRET) == []


def test_erasing_a_job_takes_its_text_from_the_copies_of_other_jobs(api, cypher):
    api.teach([letter(api, "Ada", "shop/dev/first")])
    follow(api, letter(api, "Grace", "shop/dev/second")[0], CONCLUSIVE)
    assert (erase_namespace(api, "shop/dev/first"), cypher(ANYWHERE, org=api.org, text=SECRET)) == (1, [])
