"""What the predictor drafts for an agent's next step."""

import json
from itertools import count
from random import Random

import pytest

from tests.core.templates.support import run_of, work_of
from tests.support import reread
from wellworn.core.errors import BadInput
from wellworn.core.evidence.model_calls import model_calls
from wellworn.core.logs import ReadOptions
from wellworn.core.logs.message_logs import entry_of
from wellworn.core.prediction import Predictor, example_of, request_of
from wellworn.core.templates import Rules, exact_digest


def step(op, result="done", parallel=False, **args):
    return {"op": op, "args": args, "result": result, "parallel": parallel}


def turn(said, heard):
    return {"op": "user", "primitive": "GET", "args": said, "result": heard}


def code(draw):
    return "".join(draw.choices("ABCDEFGHJKLMN23456789", k=5)) + "X"


def right_calls(make_run, runs=12):
    """For each model call of the last run, whether its first draft was right and free to replay."""
    predictor, draw, seqs = Predictor(), Random(0), count(1)
    for _ in range(runs):
        right = []
        for call in (call for call in model_calls(make_run(draw)) if not call.is_empty):
            request = request_of(call.work, Rules(), None)
            best = predictor.predict(request, None, 1)
            right.append(
                any(
                    exact_digest(one.outcome) == exact_digest(call.outcome) and not one.obstacles
                    for one in best
                )
            )
            predictor.put(str(seq := next(seqs)), seq, reread(example_of(request, call.outcome)), None)
            if fit := predictor.due_fit():
                fit.run()
                fit.apply()
    return right


@pytest.mark.parametrize(
    "value",
    [
        code,
        lambda draw: draw.randrange(10_000, 99_999),
        lambda draw: code(draw).translate(str.maketrans("23456789", "aeiouaei")).title(),
    ],
)
def test_a_value_is_taken_from_an_earlier_turn(value):
    def run(draw):
        given = value(draw)
        taken = [
            turn("Which one?", f"I mean {given}."),
            turn("Shall I go on?", "yes"),
            step("look", id=given),
        ]
        return run_of(text="I need help", taken=taken)

    assert right_calls(run)[-1]


@pytest.mark.parametrize(
    "result",
    [
        lambda id: {"body": json.dumps({"owner": id})},
        lambda id: json.dumps({"owner": id}),
        "It is owned by {}.".format,
    ],
)
def test_a_value_is_taken_from_within_the_string_of_an_earlier_result(result):
    def run(draw):
        owner = code(draw)
        between = [step(op) for op in ("lock", "log", "wait", "ping")]
        return run_of(
            text="tell the owner", taken=[step("find", result(owner)), *between, step("tell", to=owner)]
        )

    assert right_calls(run)[-1]


@pytest.mark.parametrize("item", [str, lambda id: {"id": id, "kind": "trip"}])
def test_a_list_is_walked_to_its_end_whatever_its_length(item):
    lengths = iter([2, 3, 4, 7] * 4 + [6])

    def run(draw):
        ids = [code(draw) for _ in range(next(lengths))]
        taken = [step("list", {"trips": list(map(item, ids))}), *(step("get", id=id) for id in ids)]
        return run_of(text="check my trips", taken=taken, output="Checked.")

    assert right_calls(run, 17) == [True] * 8


def test_parallel_calls_are_one_call_in_any_order_and_noise_in_results_is_learned():
    def run(draw):
        a, b = code(draw), code(draw)
        calls = [step("get", id=a), step("get", id=b), step("rate", of=a)]
        draw.shuffle(calls)
        found = {
            "first": a,
            "second": b,
            "requestId": code(draw),
            "at": f"2026-03-02T10:{draw.randrange(60)}",
        }
        taken = [step("find", found), *(call | {"parallel": call is not calls[-1]} for call in calls)]
        return run_of(text="compare them", taken=taken)

    assert right_calls(run) == [True, True]


def test_steps_that_are_not_parallel_keep_their_order_and_their_stored_form():
    run = run_of(text="go", taken=[{"op": "b", "result": 1}, {"op": "a", "result": 2}])
    assert [[one.op for one in call.outcome.steps] for call in model_calls(run)] == [["b"], ["a"], []]
    assert "parallel" not in run.model_dump_json()


def test_a_set_whose_last_step_is_marked_parallel_is_refused():
    with pytest.raises(BadInput, match="all but the last"):
        run_of(text="go", taken=[step("a", parallel=True), step("b", parallel=True)])


def test_a_log_has_one_call_for_parallel_tools_and_none_after_a_last_user_turn():
    calls = [{"id": name, "function": {"name": name, "arguments": "{}"}} for name in "ba"]
    messages = [
        {"role": "user", "content": "Hello"},
        {"role": "assistant", "tool_calls": calls},
        *({"role": "tool", "tool_call_id": name, "content": "ok"} for name in "ab"),
        {"role": "assistant", "content": "Done."},
        {"role": "user", "content": "Thanks"},
    ]
    run = entry_of({"messages": messages}, ReadOptions(namespace="acme/shop")).run
    found = [[one.op for one in call.outcome.steps] for call in model_calls(run) if not call.is_empty]
    assert found == [["a", "b"], ["user"]]


def group(given):
    return request_of(work_of(input=given), Rules(), None).group


@pytest.mark.parametrize(
    "spec",
    [
        {"model": "Invoice"},
        {"tools": ["saw"]},
        {"staff": [{"role": "admin", "content": "x"}]},
        [{"role": "user", "id": 1}],
    ],
)
def test_a_spec_is_not_taken_for_a_model_call(spec):
    assert (group(spec), request_of(work_of(input=spec), Rules(), None).input) == (group({}), spec)


def test_a_model_or_a_prompts_fixed_text_starts_a_measurement_and_its_names_do_not():
    def asked(model="small", prompt="You help Ada today."):
        return group({"model": model, "system": prompt, "messages": [{"role": "user", "content": "Hi"}]})

    assert asked() == asked(prompt="You help Grace today.")
    assert len({asked(), asked(model="large"), asked(prompt="You mock Ada today.")}) == 3


def test_constant_text_is_not_drafted_for_a_thread_whose_values_all_differ():
    def run(draw):
        user, order = code(draw), code(draw)
        taken = [step("find", {"order": order}, user=user), step("cancel", order=order)]
        return run_of(input={"user": user}, taken=taken, output="Sent to 7 Lovelace Lane")

    draw, predictor = Random(0), Predictor()
    first, second = (list(model_calls(run(draw)))[-1] for _ in range(2))
    predictor.put("1", 1, example_of(request_of(first.work, Rules(), None), first.outcome), None)
    drafts = [predictor.predict(request_of(call.work, Rules(), None), None, 1) for call in (first, second)]
    assert list(map(len, drafts)) == [1, 0]
