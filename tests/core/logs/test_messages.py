import json

import pytest

from wellworn.cli.input_files import read_log
from wellworn.core.hashing import records
from wellworn.core.logs import ReadOptions

SYSTEM = {"role": "system", "content": "Be brief."}
ASK = {"role": "user", "content": "Weather in Oslo?"}
ANSWER = {"role": "assistant", "content": "Cold."}


def calls(*listed):
    made = [
        {"id": id, "function": {"name": name, "arguments": json.dumps(args)}} for id, name, args in listed
    ]
    return {"role": "assistant", "content": None, "tool_calls": made}


def result(id, content):
    return {"role": "tool", "tool_call_id": id, "content": content}


def steps(run):
    return [(step.primitive, step.op, step.args, step.result) for step in run.steps]


CHAT = [SYSTEM, ASK, calls(("c", "weather", {"city": "Oslo"})), result("c", '{"t": -3}'), ANSWER]
ANTHROPIC = [
    {"role": "user", "content": [{"type": "text", "text": "Weather in Oslo?"}]},
    {
        "role": "assistant",
        "content": [{"type": "tool_use", "id": "c", "name": "weather", "input": {"city": "Oslo"}}],
    },
    {
        "role": "user",
        "content": [
            {"type": "tool_result", "tool_use_id": "c", "content": [{"type": "text", "text": '{"t": -3}'}]}
        ],
    },
]
RESPONSES = [
    ASK,
    {"type": "reasoning", "summary": []},
    {
        "type": "function_call",
        "id": "item",
        "call_id": "c",
        "name": "weather",
        "arguments": '{"city": "Oslo"}',
    },
    {"type": "function_call_output", "call_id": "c", "output": '{"t": -3}'},
]
LEGACY = [
    {"role": "assistant", "function_call": {"name": "weather", "arguments": '{"city": "Oslo"}'}},
    {"role": "function", "name": "weather", "content": '{"t": -3}'},
]


def test_a_conversation_is_a_run_without_a_verdict(runs):
    (run,) = runs([{"messages": CHAT, "model": "m-1", "status": "ok"}])
    assert (run.work.text, run.output, run.actor, run.verdict) == ("Weather in Oslo?", "Cold.", "m-1", None)
    assert steps(run) == [("CALL", "weather", {"city": "Oslo"}, {"t": -3})]


@pytest.mark.parametrize(
    "record",
    [
        CHAT,
        {"traj": CHAT},
        {"messages": [SYSTEM, ASK, *LEGACY, ANSWER]},
        {"messages": CHAT[:-1], "response": "Cold."},
        {"request": {"messages": CHAT[:-1]}, "response": {"choices": [{"message": ANSWER}]}},
        {
            "request": json.dumps({"messages": CHAT[:-1]}),
            "response": {"body": {"choices": [{"message": ANSWER}]}},
        },
        {
            "request": {"system": "Be brief.", "messages": ANTHROPIC},
            "response": {"content": [{"type": "text", "text": "Cold."}]},
        },
        {
            "request": {"instructions": "Be brief.", "input": RESPONSES},
            "response": {
                "output": [
                    {
                        "type": "message",
                        "role": "assistant",
                        "content": [{"type": "output_text", "text": "Cold."}],
                    }
                ]
            },
        },
    ],
)
def test_each_spelling_of_a_conversation_gives_the_same_run(runs, record):
    assert runs([record, record]) == runs([{"messages": CHAT}]) * 2


def test_another_system_prompt_or_tool_set_is_another_dependency(runs):
    other = [{"role": "developer", "content": "Be long."}, *CHAT[1:]]
    found = runs([{"messages": CHAT}, {"messages": other}, {"messages": CHAT, "tools": [{"name": "x"}]}])
    assert len({tuple(run.work.dependencies) for run in found}) == 3


def test_parallel_calls_get_their_own_results_in_any_order(runs):
    chat = [ASK, calls(("a", "f", 1), ("b", "f", 2)), result("b", "two"), result("a", str(2**70))]
    assert steps(runs([chat])[0]) == [("CALL", "f", 1, 2**70), ("CALL", "f", 2, "two")]


def test_a_reused_id_does_not_answer_an_abandoned_call(runs):
    chat = [ASK, calls(("a", "f", 1)), ASK, calls(("a", "f", 2)), result("a", "two")]
    assert [step.result for step in runs([chat])[0].steps] == [None, ASK["content"], "two"]


def test_a_later_user_turn_is_a_get_step_with_its_question(runs):
    chat = [ASK, {"role": "assistant", "content": "Today?"}, {"role": "user", "content": "yes"}, ANSWER]
    assert steps(runs([chat])[0]) == [("GET", "user", "Today?", "yes")]


def test_requests_that_differ_in_an_image_alone_are_different_work(runs):
    def about(url):
        parts = [{"type": "text", "text": "What is this?"}, {"type": "image_url", "image_url": {"url": url}}]
        return [{"role": "user", "content": parts}, ANSWER]

    cat, dog = runs([about("cat.png"), about("dog.png")])
    assert cat.work.text == dog.work.text == "What is this?"
    assert cat.work.input != dog.work.input


def test_a_response_gives_the_id_and_time_and_never_an_older_answer(runs):
    response = {"id": "r1", "created": 1716292800, "choices": [{"message": calls(("c", "f", {}))}]}
    (run,) = runs([{"request": {"messages": [ASK, ANSWER, ASK]}, "response": response}])
    assert (run.thread, run.output) == ("r1/2024-05-21T12:00:00+00:00", None)


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"messages": [SYSTEM, ANSWER]}, "no user message"),
        ({"messages": [ASK]}, "no answer"),
        ({"messages": [ASK, result("c", "x")]}, "answers no call"),
        ({"messages": [ASK, {"role": "narrator", "content": "x"}]}, "'narrator'"),
        ({"request": {"messages": [ASK, ANSWER, ASK]}, "response": {"error": "overloaded"}}, "no answer"),
    ],
)
def test_a_broken_conversation_names_the_cause(load, record, cause):
    assert cause in load([record])[0].message


def test_the_tau_bench_airline_runs(data):
    path = data / "tau-bench/historical_trajectories/gpt-4o-airline.json"
    found = [entry.run for entry in read_log(path, ReadOptions(namespace="tau/airline"))]
    made = [step for run in found for step in run.steps if step.primitive == "CALL"]
    assert (len({records(run)[-1].l0 for run in found}), len(found)) == (200, 200)
    assert (sum(run.verdict.accepted for run in found), len(made)) == (84, 1164)
    assert all(isinstance(step.args, dict) and step.result is not None for step in made)
