"""The calls, tokens and money in the analytics equal what a pipeline on the SDK counted for itself."""

import pytest

import wellworn
from tests.lineage_support import erase, recall, undo
from tests.support import ADMIN_KEY, differences, greeting, service

TOTALS = """query($n: String) { flywheel(namespace: $n) { totals {
    modelCalls callsAvoided matched audits failedAudits
    spent { inputTokens outputTokens cost } saved { inputTokens outputTokens cost } } } }"""
USAGE = {"inputTokens": 100, "outputTokens": 7, "cost": 0.25}


@pytest.fixture
def client(url):
    with wellworn.Client(url, ADMIN_KEY) as connected:
        yield connected


def check(api, model_calls, avoided, **others):
    """Every model call of these tests takes USAGE."""
    totals = api(TOTALS, n=api.org)["totals"]
    expected = {
        "modelCalls": model_calls,
        "callsAvoided": avoided,
        "spent": {name: amount * model_calls for name, amount in USAGE.items()},
        "saved": {name: amount * avoided for name, amount in USAGE.items()},
    }
    assert totals == totals | expected | others
    assert differences(api) == []


def note(name):
    wellworn.attempt().add_usage(100, 7, 0.25)
    return f"Dear {name}, your order has been packed, and leaves our warehouse tomorrow morning."


def reused(api, client, function, **options):
    """Gives a function that returns each call, once its run is stored."""
    decorated = wellworn.reuse(api.namespace("shop"), client=client, timeout=30, **options)(function)

    def call(*arguments):
        decorated(*arguments)
        wellworn.last().impl_id()
        return wellworn.last()

    return call


def test_replays_are_counted_through_audits_rejection_recall_pruning_and_erasure(api, client, clock):
    call = reused(api, client, note, max_error=0.2)
    calls = [call(f"user{number:04d}") for number in range(60)]
    replays = [one for one in calls if one.source == "replay"]
    ran, saved = len(calls) - len(replays), len(replays)
    assert saved > 2
    check(api, ran, saved, matched=saved, audits=0)

    api.set_policy(auditRate=1)
    audit = call("user1000")
    check(api, ran := ran + 1, saved, audits=1, failedAudits=0)
    client.judge(replays[0].impl_id(), wellworn.Verdict("reviewer", False))
    check(api, ran, saved := saved - 1, matched=saved)

    recalled = recall(api, calls[0].impl_id())
    check(api, ran, saved)
    undo(api, recalled)
    erase(api, replays[1].impl_id())
    erase(api, audit.impl_id())
    check(api, ran - 1, saved - 1, audits=0)
    for one in calls[: ran - 1 : 10]:
        erase(api, one.impl_id())
        ran -= one.source == "function"
        saved -= one.source == "replay"
    check(api, ran - 1, saved - 1)
    clock.skip_days(2)
    prune = "mutation($n: String!) { prune(namespace: $n, contentDays: 1, dryRun: false) { implCount } }"
    assert api(prune, n=api.org)["implCount"] > 0
    check(api, ran - 1, saved - 1)


def test_a_draft_saves_a_call_only_where_a_conclusive_check_passes_it(api, client):
    def names_them(reply, name):
        return name in reply

    for conclusive, name in (
        (False, "user0001"),
        (False, "user0002"),
        (True, "user0003"),
        (True, "user0004"),
    ):
        reused(api, client, note, verify=names_them, conclusive=conclusive)(name)
        if name == "user0002":
            check(api, 2, 0, matched=0)
    check(api, 2, 2, matched=2)


def test_a_retry_is_a_model_call_and_a_refused_draft_is_none(api, client):
    def pay(name):
        return f"{note(name)} Pay by {'card' if wellworn.attempt().complaint else 'cash'}."

    def right_way(reply, name):
        return ("cash" in reply) == (name == "user0003")

    call = reused(api, client, pay, verify=right_way, conclusive=True)
    assert [call(f"user000{number}").attempts for number in (1, 2, 3)] == [2, 0, 1]
    check(api, 3, 1, matched=1)


def test_each_step_of_a_thread_is_a_call(api, client):
    api.set_policy(preset="solo", observations=5, trust=0.3, trustFloor=0.1)
    tools = {"find": lambda order: {"parcel": f"P{order}"}, "track": lambda parcel: {"late": late}}
    ran = saved = 0
    for number, late in [*((number, False) for number in range(8)), (0, False), (1, True)]:
        work = wellworn.Work(api.namespace("shop"), "agent", input={"order": f"A{number:05d}"})
        thread = wellworn.Thread(work, tools, actor="agent", reads=tools, client=client, timeout=30)
        replayed = thread.replay()
        skipped = len(thread.steps) + replayed.complete
        for op, args in [("find", work.input), ("track", {"parcel": f"PA{number:05d}"})][skipped:]:
            thread.call(op, **args)
        usage = wellworn.Usage(*(amount * (3 - skipped) for amount in USAGE.values()))
        answer = "It is late, and we are sorry." if late else "It is on its way to you."
        thread.finish(answer, wellworn.Verdict("checker", True), usage=usage).impl_id()
        ran, saved = ran + 3 - skipped, saved + skipped
    assert saved == 5
    check(api, ran, saved)


def test_a_copy_whose_model_ran_all_the_same_saves_nothing(api):
    for number in (1, 2):
        work, answer = greeting(api, number)
        api.record(
            work, output=answer, usage=USAGE, followed=[one["id"] for one in api.match(work)["drafts"]]
        )
    check(api, 2, 0, matched=1)


def test_a_scaffold_that_comes_back_unchanged_saves_no_call(api):
    work, files = service(api, "Invoice")
    api.record(work, usage=USAGE, **files)
    work, _ = service(api, "Ticket")
    scaffold = api.match(work, fields="scaffold { id files { path content } }")["scaffold"]
    api.record(work, files=scaffold["files"], followed=[scaffold["id"]])
    totals = api(TOTALS, n=api.org)["totals"]
    assert (totals["modelCalls"], totals["callsAvoided"], totals["saved"]["cost"]) == (2, 0, 0)
