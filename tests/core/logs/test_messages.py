import json

import pytest

from wellworn.cli.inputs.files import read_log
from wellworn.core.hashing import records
from wellworn.core.logs import ReadOptions
from wellworn.core.work import Run, Usage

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
SHAREGPT = [
    {"from": "system", "value": "Be brief."},
    {"from": "human", "value": "Weather in Oslo?"},
    {"from": "function_call", "value": '{"name": "weather", "arguments": {"city": "Oslo"}}'},
    {"from": "observation", "value": '{"t": -3}'},
    {"from": "gpt", "value": "Cold."},
]
LANGCHAIN = [
    ["system", "Be brief."],
    {"type": "human", "data": {"content": "Weather in Oslo?"}},
    {"type": "ai", "content": "", "tool_calls": [{"id": "c", "name": "weather", "args": {"city": "Oslo"}}]},
    {"type": "tool", "content": '{"t": -3}', "tool_call_id": "c", "id": "its own"},
    {"lc": 1, "type": "constructor", "id": ["langchain", "AIMessage"], "kwargs": {"content": "Cold."}},
]
PYDANTIC_AI = [
    {
        "kind": "request",
        "instructions": "Be brief.",
        "parts": [{"part_kind": "user-prompt", "content": ASK["content"]}],
    },
    {
        "kind": "response",
        "parts": [
            {
                "part_kind": "tool-call",
                "tool_name": "weather",
                "args": '{"city": "Oslo"}',
                "tool_call_id": "c",
            }
        ],
    },
    {
        "kind": "request",
        "instructions": "Be brief.",
        "parts": [
            {"part_kind": "tool-return", "tool_name": "weather", "content": {"t": -3}, "tool_call_id": "c"}
        ],
    },
    {"kind": "response", "parts": [{"part_kind": "text", "content": "Cold."}]},
]
CONVERSE = [
    {"role": "user", "content": [{"text": "Weather in Oslo?"}]},
    {
        "role": "assistant",
        "content": [{"toolUse": {"toolUseId": "c", "name": "weather", "input": {"city": "Oslo"}}}],
    },
    {"role": "user", "content": [{"toolResult": {"toolUseId": "c", "content": [{"json": {"t": -3}}]}}]},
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
        {"messages": CHAT, "response": "Cold."},
        {"messages": CHAT, "answer": "the reference"},
        {"history": CHAT, "trajectory": [{"action": "weather"}]},
        {"prompt": "Weather in Oslo?", "chosen": CHAT, "rejected": [ASK, ANSWER]},
        {"conversations": SHAREGPT},
        {"messages": LANGCHAIN},
        {"messages": PYDANTIC_AI},
    ],
)
def test_each_spelling_of_a_conversation_gives_the_same_run(runs, record):
    assert runs([record, record]) == runs([{"messages": CHAT}]) * 2


@pytest.mark.parametrize(
    "record",
    [
        {"messages": CHAT[:-1], "response": "Cold."},
        {"messages": CHAT[:-1], "completion_message": ANSWER},
        {"query": CHAT[:-1], "response": [ANSWER]},
        {"request_body": {"messages": CHAT[:-1]}, "response_body": {"choices": [{"message": ANSWER}]}},
        {
            "conversations": SHAREGPT[:-1],
            "chosen": SHAREGPT[-1],
            "rejected": {"from": "gpt", "value": "Hot."},
        },
        {
            "inputs": {"messages": [LANGCHAIN[:-1]]},
            "outputs": {"generations": [[{"message": LANGCHAIN[-1]}]]},
        },
        {
            "input": {"inputBodyJson": {"system": [{"text": "Be brief."}], "messages": CONVERSE}},
            "output": {
                "outputBodyJson": {
                    "output": {"message": {"role": "assistant", "content": [{"text": "Cold."}]}}
                }
            },
        },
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
def test_the_history_in_a_request_is_work_and_only_the_response_is_the_outcome(runs, record):
    whole, run = runs([{"messages": CHAT}, record])
    assert run.work == whole.work.model_copy(update={"steps": whole.steps})
    assert (run.steps, run.output) == ([], "Cold.")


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
        (
            {"request": {"messages": [ASK, ANSWER, ASK]}, "response": {"error": "overloaded"}},
            "failed: 'overloaded'",
        ),
        ({"messages": [ASK], "response": None, "error_str": "timed out"}, "failed: 'timed out'"),
        ({"messages": [ASK], "response": {"data": [1]}}, "known form; its keys are 'data'"),
        ({"input": [ASK], "ideal": "Cold."}, "'ideal', set --outcome-column"),
        ({"input": {"inputTokenCount": 3}, "output": {"outputTokenCount": 4}}, "has no request body"),
        (
            {
                "id": "o",
                "traceId": "t",
                "type": "GENERATION",
                "input": [ASK],
                "level": "ERROR",
                "statusMessage": "busy",
            },
            "'busy'",
        ),
        ({"choices": [{"message": ANSWER}]}, "without its request"),
    ],
)
def test_a_broken_conversation_names_the_cause(load, record, cause):
    assert cause in load([record])[0].message


def test_a_run_keeps_the_id_that_it_had_before_its_model_was_a_dependency(runs):
    (run,) = runs([{"model": "m", "messages": [ASK, ANSWER], "usage": {"prompt_tokens": 9}}])
    work = {"namespace": "acme/shop", "nodeType": "request", "text": ASK["content"]}
    assert (run.work.dependencies, run.usage.input_tokens) == (["model-id@m"], 9)
    assert records(run) == records(Run.parse({"work": work, "actor": "m", "output": "Cold."}))


def test_a_field_is_in_the_work_or_is_reported(load):
    chat = {"messages": [ASK | {"mood": "calm"}, ANSWER], "label": False, "metadata": {"shop": 1}}
    plain, warm, pictured = load([chat, chat | {"temperature": 1}, chat | {"image": "a.png"}])
    assert plain.run.work != warm.run.work != pictured.run.work != plain.run.work
    assert set(plain.notes) == {
        "Left out: label. If it is the verdict, set --verdict-column label",
        "Left out: messages[].mood",
        "Left out: metadata.shop",
    }
    assert load([chat], verdict_column="label")[0].run.verdict.accepted is False


def test_an_unknown_field_of_a_request_tells_work_apart_until_it_is_ignored(load, runs):
    log = [{"request": {"messages": [ASK], "call_id": n}, "response": "Cold."} for n in (1, 2)]
    one, other = load(log)
    assert one.run.work != other.run.work
    assert one.notes == ("Kept but not understood: call_id",)
    one, other = runs(log, ignore_field=("call_id",))
    assert one.work == other.work


def test_a_proxys_log_gives_the_end_user_tokens_and_cost(runs):
    response = {"choices": [{"message": ANSWER}], "usage": {"prompt_tokens": 9, "completion_tokens": 2}}
    log = [{"messages": [ASK], "response": response, "user": "team", "end_user": "u-1", "response_cost": 0.5}]
    (run,) = runs(log)
    assert (run.work.user, run.usage) == ("u-1", Usage(input_tokens=9, output_tokens=2, cost=0.5))
    assert runs(log, user_column="")[0].work.user is None


@pytest.mark.parametrize("contents", ["Hi", ["Hi"], {"parts": [{"text": "Hi"}]}])
def test_geminis_short_forms_of_a_request(runs, contents):
    response = {"candidates": [{"content": {"role": "model", "parts": [{"text": "Hel"}, {"text": "lo"}]}}]}
    (run,) = runs([{"request": {"contents": contents}, "response": response}])
    assert (run.work.text, run.work.input, run.output) == ("Hi", None, "Hello")


def test_an_answer_that_resembles_a_response_stays_as_it_is(runs):
    quiz = {"choices": [{"content": "a"}], "question": "?"}
    assert [run.output for run in runs([{"prompt": "a", "output": out} for out in (quiz, [quiz])])] == [
        quiz,
        [quiz],
    ]


def test_promptfoo_results_are_judged_only_by_their_assertions(runs):
    result = {
        "prompt": {"raw": "Capital?"},
        "response": {"output": "Oslo", "tokenUsage": {"prompt": 3}},
        "success": False,
    }
    graded = result | {"error": "Expected Bern", "gradingResult": {"pass": False, "componentResults": [{}]}}
    plain, failed = runs([{"results": {"prompts": [{"raw": "Capital?"}], "results": [result, graded]}}])
    assert (plain.work.text, plain.output, plain.usage.input_tokens, plain.verdict) == (
        "Capital?",
        "Oslo",
        3,
        None,
    )
    assert failed.verdict.accepted is False


def test_the_tau_bench_airline_runs(data):
    path = data / "tau-bench/historical_trajectories/gpt-4o-airline.json"
    found = [entry.run for entry in read_log(path, ReadOptions(namespace="tau/airline"))]
    made = [step for run in found for step in run.steps if step.primitive == "CALL"]
    assert (len({records(run)[-1].l0 for run in found}), len(found)) == (200, 200)
    assert (sum(run.verdict.accepted for run in found), len(made)) == (84, 1164)
    assert all(isinstance(step.args, dict) and step.result is not None for step in made)
