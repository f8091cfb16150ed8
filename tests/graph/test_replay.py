import pytest

from tests.support import ACCEPT, REJECT, greeting

LONG = "Your refund is approved, and will reach your account within five working days."
TEMPLATES = (
    "templates { id state crystallized audits failedAudits wrongReplayBound criteria { code value met } }"
)


def crystallize(api, project="shop", count=100, **fields):
    return api.teach(greeting(api, n, project, **fields) for n in range(count))


def zone(api, work):
    return api.match(work)["zone"]


def templates(api, results):
    return api.pattern(results[0]["pattern"]["id"], TEMPLATES)["templates"]


def reasons(api, results):
    events = api.pattern(results[0]["pattern"]["id"], "history { templateId state reason }")["history"]
    return [(event["state"], event["reason"]) for event in reversed(events) if event["templateId"]]


def test_the_second_run_gets_a_draft_on_new_values(api):
    crystallize(api, count=1)
    work, output = greeting(api, 500)
    decision = api.match(work)
    assert (decision["zone"], decision["replay"], decision["drafts"][0]["output"]) == ("ADAPT", None, output)
    assert {line[:2] for line in decision["lacking"]} >= {"C1", "C2", "C4"}


def test_the_hundredth_observation_crystallizes_and_known_work_replays(api):
    results = crystallize(api, count=99)
    work, output = greeting(api, 50)
    decision = api.match(work)
    assert (decision["zone"], decision["level"]) == ("ADAPT", "L1")
    assert decision["lacking"][1:] == ["C2 observations: 99, needs at least 100"]
    api.teach([greeting(api, 99)])
    decision = api.match(work)
    assert (decision["zone"], decision["replay"]["output"], decision["lacking"]) == ("REPLAY", output, [])
    assert reasons(api, results) == [("CRYSTALLIZED", "C1 to C4 hold")]
    assert api.pattern(results[0]["pattern"]["id"], f'crystallized(namespace: "{work["namespace"]}")')[
        "crystallized"
    ]


def test_one_actor_and_one_checker_replay_only_under_solo(api):
    api.record_all(api.run(work, output=output) for work, output in (greeting(api, n) for n in range(100)))
    work = greeting(api, 50)[0]
    advice, criterion = api.match(work)["lacking"]
    assert ("solo preset" in advice, criterion) == (True, "C4 actor and evaluator pairs: 1, needs at least 2")
    api.set_policy(preset="solo")
    assert zone(api, work) == "REPLAY"


def test_an_outcome_that_does_not_compress_does_not_crystallize(api):
    texts = [f"a long text that is only echoed, number {n:03d}" for n in range(100)]
    api.teach((api.work(input={"text": text}), text) for text in texts)
    assert [line[:2] for line in api.match(api.work(input={"text": texts[5]}))["lacking"][1:]] == ["C3"]


def test_a_template_stays_within_its_project_and_environment(api):
    crystallize(api, "shop/dev")
    assert zone(api, greeting(api, 50, "shop/dev/job7")[0]) == "REPLAY"
    for elsewhere in ("shop/prod", "shop", "blog/dev"):
        decision = api.match(greeting(api, 5, elsewhere)[0])
        assert (decision["replay"], decision["drafts"], decision["precedents"]) == (None, [], [])


@pytest.mark.parametrize(
    "change",
    [
        {"dependencies": ["schema@7"]},
        {"input": {"name": "user0050", "urgent": True}},
        {"input": {"name": "O'Brien"}},
        {"input": {"name": "user0500"}},
        {"user": "ada"},
        {"conventions": {"tone": "curt"}},
        {"text": "and cancel it"},
        {"layer": "other"},
        {"nodeType": "other"},
        {"dial": 0.9},
    ],
)
def test_work_that_the_evidence_does_not_cover_is_not_replayed(api, change):
    crystallize(api, dependencies=["schema@6"])
    work = greeting(api, 50, dependencies=["schema@6"])[0]
    assert (zone(api, work), api.match(work | change)["replay"]) == ("REPLAY", None)


def test_an_opposite_request_is_not_replayed(api):
    api.teach([(api.work(text="allow deletion of invoices"), {"rule": "permit", "note": LONG})] * 100)
    assert zone(api, api.work(text="allow deletion of invoices")) == "REPLAY"
    assert zone(api, api.work(text="forbid deletion of invoices")) != "REPLAY"


def test_a_constant_answer_does_not_spread_to_new_inputs(api):
    api.teach((api.work(input={"n": n}), "even") for n in range(2, 202, 2))
    assert (zone(api, api.work(input={"n": 8})), zone(api, api.work(input={"n": 7}))) == ("REPLAY", "ADAPT")


def test_a_rejected_replay_is_neither_replayed_nor_drafted_for_that_work(api):
    crystallize(api)
    work, output = greeting(api, 7)
    api.record(work, output=output, verdict=REJECT, followed=[api.match(work)["replay"]["id"]])
    decision = api.match(work)
    assert (decision["replay"], decision["drafts"]) == (None, [])
    assert "rejected for this work" in decision["lacking"][0]
    assert zone(api, greeting(api, 98)[0]) == "REPLAY"


def test_work_with_two_accepted_answers_is_not_replayed_until_one_is_rejected(api):
    work = api.work(text="what is the capital")
    api.teach([(work, LONG)] * 100)
    (other,) = api.teach([(work, "Lyon")])
    assert "two different accepted answers" in " ".join(api.match(work)["lacking"])
    api.judge(other["impl"]["id"], REJECT)
    assert api.match(work)["replay"]["output"] == LONG


def test_a_large_template_is_suspended_while_it_is_rebuilt(api, eventually):
    results = crystallize(api, count=700)
    for evaluator, accepted in (("checker", True), ("second", False)):
        api.judge(results[0]["impl"]["id"], {"evaluator": evaluator, "accepted": accepted})
    assert eventually(lambda: zone(api, greeting(api, 699)[0]) == "REPLAY")
    assert templates(api, results)[0]["criteria"][1]["value"] == 699


def test_trust_must_fall_under_the_floor_and_return_to_the_threshold(api):
    results, work = crystallize(api, count=101), greeting(api, 5)[0]

    def elsewhere(count, verdict):
        api.record_all(api.run(api.work("blog"), output=1, verdict=verdict) for _ in range(count))
        return zone(api, work)

    assert (elsewhere(3, REJECT), 0.8 < api.trust() < 0.9) == ("REPLAY", True)
    assert (elsewhere(4, REJECT), api.trust() < 0.8) == ("ADAPT", True)
    assert (elsewhere(30, ACCEPT), 0.8 < api.trust() < 0.9) == ("ADAPT", True)
    assert (elsewhere(60, ACCEPT), api.trust() > 0.9) == ("REPLAY", True)
    assert [state for state, _ in reasons(api, results)] == ["CRYSTALLIZED", "LEARNING", "CRYSTALLIZED"]


def test_decay_alone_decrystallizes(api, clock):
    results, work = crystallize(api), greeting(api, 5)[0]
    clock.skip_days(100)
    assert zone(api, work) == "REPLAY"
    clock.skip_days(100)
    assert (zone(api, work), templates(api, results)[0]["crystallized"]) == ("ADAPT", False)
    crystallize(api, count=20)
    assert (zone(api, work), 0.8 < api.trust() < 0.9) == ("ADAPT", True)
    assert reasons(api, results)[-1][1].startswith("C1 trust")


def test_a_rival_that_compresses_better_decrystallizes_a_template(api):
    def hello(name):
        return api.work(input={"name": name}), f"Dear {name}: {LONG}"

    # One letter is too short to be taken for a copy, so its runs found a template without a hole.
    fixed = api.teach([hello("x")] * 300)
    general = api.teach(map(hello, [*(a + b for a in "abcdefghij" for b in "klmnopqrst"), "y"]))
    assert [templates(api, results)[0]["state"] for results in (fixed, general)] == ["CRYSTALLIZED"] * 2
    api.teach([hello("x")])
    assert [templates(api, results)[0]["state"] for results in (fixed, general)] == [
        "CRYSTALLIZED",
        "LEARNING",
    ]
    assert "compresses better" in reasons(api, general)[-1][1]


def test_a_template_hit_without_pause_still_expires_and_can_be_earned_again(api, clock):
    api.set_policy(expiryDays=3)
    first = crystallize(api)
    for day in range(3):
        work, output = greeting(api, 50 + day)
        api.record(work, output=output, followed=[api.match(work)["replay"]["id"]])
        clock.skip_days(1)
    decision = api.match(work, "DEVELOPMENT")
    assert (decision["replay"], decision["drafts"], decision["patternSeed"]) == (None, [], None)
    second = crystallize(api)
    assert (second[0]["extracted"], zone(api, work)) == (True, "REPLAY")
    assert (api.pattern(first[0]["pattern"]["id"])["state"], templates(api, first)[0]["state"]) == (
        "DEPRECATED",
        "RETIRED",
    )


def test_an_ignored_path_lets_work_replay_and_keeps_its_bars(api):
    def asked(number, request):
        work, output = greeting(api, number)
        return work | {"input": work["input"] | {"requestId": f"req-{request:08x}"}}, output

    work, output = asked(3, 9999)
    api.record(work, output=output, verdict=REJECT)
    api.teach(asked(n, n * 7919) for n in range(150))
    assert "requestId" in " ".join(api.match(asked(149, 5)[0])["lacking"])
    api.set_policy(ignore=["input.requestId"])
    assert zone(api, asked(149, 5)[0]) == "REPLAY"
    assert api.match(asked(3, 5)[0])["drafts"] == []
    api.set_policy(ignore=None)
    assert zone(api, asked(149, 5)[0]) == "ADAPT"


def test_a_narrower_policy_holds_at_once(api):
    crystallize(api, "shop/dev")
    api.set_policy("shop/dev/strict", observations=200)
    assert [zone(api, greeting(api, 5, f"shop/dev/{job}")[0]) for job in ("strict", "other")] == [
        "ADAPT",
        "REPLAY",
    ]
    for zones, expected in ((["ADAPT", "EXPLORE"], "ADAPT"), (["EXPLORE"], "EXPLORE"), ([], "CREATE")):
        api.set_policy("shop", zones=zones)
        assert zone(api, greeting(api, 5, "shop/dev")[0]) == expected


def chain(number, status="open"):
    user = f"user{number:04d}"
    look = {
        "op": "find",
        "primitive": "GET",
        "args": {"user": user},
        "result": {"order": f"A{number:05d}", "status": status},
    }
    cancel = {
        "op": "cancel",
        "primitive": "PUT",
        "args": {"order": look["result"]["order"], "why": LONG},
        "result": "ok",
    }
    return {"user": user}, [look, cancel]


def test_a_chain_replays_step_by_step_on_fresh_results(api):
    examples = map(chain, range(100))
    api.record_all(
        api.run(api.work(input=given), steps=steps, output="done", actor=f"agent{n % 2}")
        for n, (given, steps) in enumerate(examples)
    )
    given, (look, cancel) = chain(50)

    def after(*steps):
        return api.match(api.work(input=given, steps=steps))

    first = after()["replay"]
    assert (first["complete"], first["steps"]) == (False, [{"op": "find", "primitive": "GET", "args": given}])
    assert (after(look)["zone"], after(look)["drafts"][0]["steps"][0]["args"]) == ("ADAPT", cancel["args"])
    api.set_policy(replayOperations=["cancel"])
    assert after(look)["replay"]["steps"][0]["args"] == cancel["args"]
    assert after(look, cancel)["replay"] == after(look, cancel)["replay"] | {
        "complete": True,
        "output": "done",
    }
    assert after(chain(50, "shipped")[1][0])["replay"] is None
    assert after(look, cancel | {"result": "failed"})["replay"] is None


def test_fifty_equal_steps_and_one_other_result_do_not_replay_the_old_ending(api):
    steps = [{"op": "poll", "primitive": "GET", "result": "waiting"}] * 50

    def work(last):
        return api.work(steps=[*steps, {"op": "poll", "primitive": "GET", "result": last}])

    api.teach([(work("passed"), LONG)] * 100)
    assert (zone(api, work("passed")), api.match(work("failed"))["replay"]) == ("REPLAY", None)
