import inspect

import pytest

import wellworn
from wellworn import AsyncThread, Thread, Verdict, Work

ACCEPT = Verdict("checker", True)


async def settled(value):
    return await value if inspect.isawaitable(value) else value


class Desk:
    """An agent that looks an order up and, if it is paid, ships it."""

    def __init__(self, client, shop):
        self.state, self.ran = "paid", []
        self.work = Work(shop, "ship", input={"order": "A-17"})
        self.options = {"actor": "agent", "reads": ["look"], "client": client, "timeout": 30}
        self.tools = {"look": self.look, "ship": self.ship}

    def look(self, order):
        self.ran.append("look")
        return {"state": self.state.lower()}

    def ship(self, order):
        self.ran.append("ship")
        return {"shipped": True}

    def thread(self):
        self.ran.clear()
        return Thread(self.work, self.tools, **self.options)

    def teach(self, times=2):
        for _ in range(times):
            thread = self.thread()
            thread.call("look", order="A-17")
            thread.call("ship", order="A-17")
            thread.finish("It is on its way.", ACCEPT)
        wellworn.flush()


@pytest.fixture
def desk(client, shop, eager):
    return Desk(client, shop)


def test_a_proven_chain_is_replayed_through_the_callers_tools(desk, client, org, stored):
    client.set_policy(org, replay_operations=["ship"])
    desk.teach()
    thread = desk.thread()
    replayed = thread.replay()
    assert (replayed.complete, replayed.output, desk.ran) == (True, "It is on its way.", ["look", "ship"])
    assert thread.finish(replayed.output).source == "replay"
    run = stored()[-1]
    assert (run["zone"], run["standing"], len(run["steps"])) == ("REPLAY", "UNJUDGED", 2)


@pytest.mark.parametrize("state", ["unpaid", None], ids=["another result", "the tool raises"])
def test_the_agent_takes_over_where_a_guard_fails(desk, client, org, state):
    client.set_policy(org, replay_operations=["ship"])
    desk.teach()
    desk.state = state
    thread = desk.thread()
    assert not thread.replay().complete
    assert desk.ran == [step.op for step in thread.steps] == ["look"]


def test_a_tool_that_has_always_returned_nothing_is_guarded_too(desk, client, org):
    client.set_policy(org, replay_operations=["*"])
    desk.options["reads"], desk.tools["look"] = [], lambda order: None
    desk.teach()
    assert desk.thread().replay().complete
    desk.tools["look"] = lambda order: "on hold"
    assert (desk.thread().replay().complete, desk.ran) == (False, [])


def test_a_tool_with_effects_runs_only_by_policy_or_approval(desk):
    desk.teach()
    replayed = desk.thread().replay()
    assert (replayed.complete, "ship" in desk.ran) == (False, False)
    assert "replayOperations" in replayed.reason
    assert not desk.thread().replay(approve=lambda draft: False).complete
    assert desk.thread().replay(approve=lambda draft: True).complete
    assert desk.ran == ["look", "ship"]


def test_a_users_turn_is_a_step_that_is_never_made_up(desk, stored):
    for _ in range(2):
        thread = desk.thread()
        thread.user("Shall I cancel it?", "yes")
        thread.finish("Cancelled.", ACCEPT)
    step = {"op": "user", "primitive": "GET", "args": "Shall I cancel it?", "result": "yes"}
    assert stored()[0]["steps"] == [step]
    for heard, complete in (("yes", True), ("no", False)):
        thread = desk.thread()
        replayed = thread.replay()
        assert (replayed.complete, replayed.ask, thread.steps) == (False, "Shall I cancel it?", [])
        thread.user(replayed.ask, heard)
        assert thread.replay().complete is complete


async def test_an_async_thread_takes_sync_and_async_tools(desk):
    async def look(order):
        return desk.look(order)

    desk.teach()
    thread = AsyncThread(desk.work, desk.tools | {"look": look}, **desk.options)
    assert (await thread.replay(approve=lambda draft: True)).output == "It is on its way."
    assert await thread.call("look", order="B") == {"state": "paid"}


def test_a_thread_with_a_result_that_cannot_be_represented_goes_on_unrecorded(desk, stored, caplog):
    thread = Thread(desk.work, {"look": object}, **desk.options)
    thread.call("look")
    assert not thread.replay().complete
    thread.finish("Done.", ACCEPT)
    assert (stored(), len(caplog.messages)) == ([], 1)
    with pytest.raises(wellworn.Conflict):
        thread.finish("Again.")


def test_a_later_verdict_is_on_the_thread_as_it_was_finished(desk, stored):
    thread = desk.thread()
    thread.call("look", order="A-17")
    call = thread.finish("It is paid.")
    thread.call("ship", order="A-17")
    desk.work.input["order"] = "B-18"
    call.judge(ACCEPT)
    assert [(run["standing"], len(run["steps"])) for run in stored()] == [("ACCEPTED", 1)]


@pytest.fixture(params=[Thread, AsyncThread])
def serve(request, client, shop):
    """One thread of an agent that looks an order up and answers. It gives the call, and the answer."""

    async def serve(order, answer, verdict=None, usage=None, **options):
        work, tools = Work(shop, "status", input={"order": order}), {"look": lambda order: {"state": "paid"}}
        thread = request.param(
            work, tools, actor="agent", reads=["look"], client=client, timeout=30, **options
        )
        replayed = await settled(thread.replay())
        if not thread.steps:
            await settled(thread.call("look", order=order))
            replayed = await settled(thread.replay())
        if replayed.complete:
            return thread.finish(replayed.output), replayed.output
        return thread.finish(answer, verdict, usage=usage), answer

    return serve


async def test_a_budget_replays_new_orders_but_keeps_one_users_text_from_another(serve, usage):
    async def sources(numbers, street="Lovelace Lane", **options):
        wanted = {f"A-{number}": f"A-{number} goes to {street}." for number in numbers}
        served = [await serve(*pair, **options) for pair in wanted.items()]
        assert [answer for _, answer in served] == list(wanted.values())
        return {call.source for call, _ in served}

    assert await sources(range(100, 160), user="ada", usage=wellworn.Usage(5, 2, 0.5)) == {"function"}
    assert usage() == wellworn.Usage(300, 120, 30)
    assert "replay" in await sources(range(700, 705), user="ada", max_error=0.2)
    assert await sources([800], "Hopper Road", user="grace", max_error=0.2) == {"function"}


@pytest.mark.parametrize("same, after", [(None, "function"), (lambda a, b: a.lower() == b.lower(), "replay")])
async def test_an_audit_of_a_reworded_answer_passes_only_by_same(serve, eager, client, org, same, after):
    for _ in range(2):
        await serve("A-17", "It is paid.", ACCEPT)
    client.set_policy(org, audit_rate=1)
    call, answer = await serve("A-17", "IT IS PAID.", same=same)
    assert (call.decision.audit, answer, wellworn.flush()) == (True, "IT IS PAID.", True)
    client.set_policy(org, audit_rate=0)
    assert (await serve("A-17", "It is paid."))[0].source == after


async def test_a_final_answer_that_is_a_response_replays_with_a_new_id_and_no_tokens(serve, eager, usage):
    spent = {"input_tokens": 9, "output_tokens": 3}
    served = [
        await serve("A-17", {"id": f"msg_{n}", "text": "Paid.", "usage": spent}, ACCEPT) for n in range(4)
    ]
    assert [call.source for call, _ in served] == ["function", "function", "replay", "replay"]
    assert [answer["usage"]["output_tokens"] for _, answer in served] == [3, 3, 0, 0]
    assert (len({answer["id"] for _, answer in served}), usage()) == (4, wellworn.Usage(18, 6))


@pytest.mark.parametrize("kind", [Thread, AsyncThread])
async def test_the_next_step_is_given_without_running_it_and_parallel_steps_come_together(
    kind, client, shop, eager
):
    def thread():
        return kind(
            Work(shop, "compare", text="Compare"), actor="agent", reads=["a", "b"], client=client, timeout=30
        )

    for order in ("ab", "ba"):
        taught = thread()
        with taught.parallel():
            for op in order:
                taught.note(op, {"of": op * 3}, {"price": ord(op)})
        taught.finish("Take the first.", ACCEPT)
    wellworn.flush()
    asking = thread()
    offered = await settled(asking.next_step())
    assert ([(step.op, step.args) for step in offered.steps], asking.steps) == (
        [("a", {"of": "aaa"}), ("b", {"of": "bbb"})],
        [],
    )
    with asking.parallel():
        for step in reversed(offered.steps):
            asking.note(step.op, step.args, {"price": ord(step.op)})
    last = await settled(asking.next_step())
    assert (last.complete, last.output, asking.finish(last.output).source) == (
        True,
        "Take the first.",
        "replay",
    )


def test_a_budget_replays_parallel_calls_and_counts_an_audit_of_a_step_that_was_not_taken(client, shop, org):
    tools = dict.fromkeys("ab", lambda id: {"at": id[::-1]})

    def thread(number):
        work = Work(shop, "both", input={"id": f"A-{number}"})
        return Thread(work, tools, actor="agent", max_error=0.2, client=client, timeout=30)

    client.set_policy(org, replay_operations=["a", "b"], audit_rate=0)
    for number in range(100, 130):
        taught = thread(number)
        with taught.parallel():
            for op in "ab" if number % 2 else "ba":
                taught.call(op, id=f"A-{number}")
        taught.finish("Done.")
    wellworn.flush()
    replaying = thread(500)
    assert (replaying.replay().complete, [step.args for step in replaying.steps]) == (
        True,
        [{"id": "A-500"}] * 2,
    )

    client.set_policy(org, audit_rate=1)
    audited = thread(501)
    with audited.parallel():
        audited.call("b", id="A-501"), audited.call("a", id="A-501")
    assert (audited.replay().complete, audited.decision.audit) == (False, True)
    audited.finish(None)
    wellworn.flush()
    assert client.savings(org)[0].measured_error.failed == 1
