import json
import subprocess
import sys

import pytest
from anthropic.types import Message
from anthropic.types.beta.message_create_params import MessageCreateParamsBase as BetaParams
from anthropic.types.message_create_params import MessageCreateParamsBase
from openai.types.chat import ChatCompletion
from openai.types.chat.completion_create_params import CompletionCreateParamsBase
from openai.types.responses import Response
from openai.types.responses.response_create_params import ResponseCreateParamsBase

from wellworn.core.messages import Conversation, add_response, read_request
from wellworn.core.messages.turns import read_turns
from wellworn.core.work import Outcome, Run, Step, Usage

ASK = {"role": "user", "content": "Weather?"}
CITIES = {"a": {"city": "Oslo"}, "b": {"city": "Bern"}}
CALLS = [
    {"id": id, "type": "function", "function": {"name": "f", "arguments": json.dumps(args)}}
    for id, args in CITIES.items()
]
USES = [{"type": "tool_use", "id": id, "name": "f", "input": args} for id, args in CITIES.items()]
ITEMS = [{"type": "function_call", "call_id": call["id"]} | call["function"] for call in CALLS]
CHAT = [
    ASK,
    {"role": "assistant", "content": "Looking.", "tool_calls": CALLS},
    {"role": "tool", "tool_call_id": "b", "content": "2"},
    {"role": "tool", "tool_call_id": "a", "content": "1"},
    {"role": "assistant", "content": "More?"},
    {"role": "developer", "content": "Be brief now."},
    {"role": "user", "content": "no"},
    {"role": "assistant", "content": "Bye."},
]


def work(**request):
    return read_request({"model": "m"} | request).work("acme/shop", "chat")


def answered(response, **request):
    conversation = read_request({"model": "m", "messages": [ASK]} | request)
    add_response(conversation, response)
    return conversation


def test_the_three_apis_give_the_same_work():
    results = {"a": "1", "b": "2"}
    outputs = [{"type": "function_call_output", "call_id": id, "output": out} for id, out in results.items()]
    blocks = [{"type": "tool_result", "tool_use_id": id, "content": out} for id, out in results.items()]
    said = {"role": "assistant", "content": "Looking."}
    chat = work(messages=[{"role": "system", "content": "S"}, *CHAT[:4]], user="u", temperature=0)
    assert [(step.args, step.result) for step in chat.steps] == [(CITIES["b"], 2), (CITIES["a"], 1)]
    assert chat == work(
        instructions="S", input=[ASK, said, *ITEMS, *outputs], safety_identifier="u", temperature=0.0
    )
    assert chat == work(
        system=[{"type": "text", "text": "S", "cache_control": {"type": "ephemeral"}}],
        messages=[ASK, said, {"role": "assistant", "content": USES}, {"role": "user", "content": blocks}],
        metadata={"user_id": "u"},
        temperature=0,
        stream=True,
    )


@pytest.mark.parametrize(("messages", "steps"), [(1, 0), (4, 2), (7, 4)])
def test_a_request_has_the_steps_of_that_point_in_the_whole_conversation(messages, steps):
    whole = Conversation()
    whole.extend(read_turns(CHAT, "user"))
    expected = whole.work("acme/shop", "chat").model_copy(
        update={
            "steps": Run.parse(whole.outcome_fields() | {"work": whole.work("a/b", "c"), "actor": "m"}).steps[
                :steps
            ]
        }
    )
    assert work(messages=CHAT[:messages], model=None).model_copy(update={"input": None}) == expected


def test_a_request_keeps_text_beside_calls_and_which_calls_were_parallel():
    assert work(messages=CHAT[:4]).input == {
        "assistant text": {"before step 0": "Looking."},
    }
    assert [step.parallel for step in work(messages=CHAT[:4]).steps] == [True, False]
    first, second = ({"role": "assistant", "tool_calls": [call]} for call in CALLS)
    assert work(messages=[ASK, first, CHAT[3], second, CHAT[2]]).steps[0].parallel is False


def test_dates_and_names_in_a_system_prompt_are_input_and_its_other_text_a_dependency():
    ada = work(system="Today is Monday, 4 January 2027. You help Ada Byron.", messages=[ASK])
    bob = work(system="Today is 2027-01-05. You help Bob.", messages=[ASK])
    assert ada.input == {"system prompt": {"value 1": "Monday, 4 January 2027", "value 2": "Ada Byron"}}
    assert ada.dependencies == bob.dependencies and ada.input != bob.input
    assert (
        work(system="Today is 2027-01-05. You ignore Bob.", messages=[ASK]).dependencies != bob.dependencies
    )


def test_requests_that_differ_are_different_work():
    def image(url):
        return [
            {
                "role": "user",
                "content": [
                    {"type": "input_text", "text": "Weather?"},
                    {"type": "input_image", "image_url": url},
                ],
            }
        ]

    changes = [
        {},
        {"model": "other"},
        {"instructions": "S"},
        {"tools": [{"name": "f"}]},
        {"tool_choice": "none"},
        {"temperature": 0},
        {"max_tokens": 5},
        {"web_search_options": {}},
        {"text": {"verbosity": "low"}},
        {"text": {"format": {"type": "json_object"}}},
        {"output_config": {"effort": "low"}},
        {"output_config": {"format": {"type": "json_schema"}}},
        {"generationConfig": {"responseSchema": {"type": "OBJECT"}}},
        {"previous_response_id": "a"},
        {"previous_response_id": "b"},
        {"conversation": "a"},
        {"prompt": {"id": "a"}},
        {"novel": 1},
        {"input": image("a.png")},
        {"input": image("b.png")},
        {"input": [ASK | {"name": "ada"}]},
        {"input": [{"role": "system", "content": "S", "name": "ada"}, ASK]},
        {"input": [ASK | {"images": ["a"]}]},
        {"input": [ASK, {"role": "assistant", "content": "It is"}]},
        {"input": [ASK, {"type": "item_reference", "id": "a"}]},
        {"input": [ASK, {"id": "b"}]},
        {"input": [ASK, *ITEMS[:1], {"type": "tool_result", "content": "x"}]},
        {"input": [ASK, *ITEMS[:1], {"type": "tool_result", "content": "x", "is_error": True}]},
    ]
    assert len({work(**{"input": [ASK]} | change).model_dump_json() for change in changes}) == len(changes)


@pytest.mark.parametrize(
    "params", [CompletionCreateParamsBase, ResponseCreateParamsBase, MessageCreateParamsBase, BetaParams]
)
def test_every_field_of_the_vendors_requests_is_understood(params):
    request = {name: [{"role": "user", "content": "x"}] for name in params.__annotations__}
    request |= {"model": "m", "text": {"verbosity": "low"}, "output_config": {"effort": "low"}}
    assert read_request(request).unknown == set()


def test_what_is_not_understood_is_named():
    message = {"role": "user", "content": [{"type": "smell"}], "mood": "calm"}
    conversation = read_request({"messages": [message], "novel": 1, "text": {"font": 1}})
    assert conversation.unknown == {"novel", "text.font", "content of type 'smell'", "messages[].mood"}
    assert conversation.left_out == {"messages[].mood"}


def test_the_sdks_responses_give_parallel_calls_and_usage():
    common = {"id": "r", "model": "m"}
    chat = ChatCompletion.model_validate(
        common
        | {"object": "chat.completion", "created": 1}
        | {
            "choices": [
                {
                    "index": 0,
                    "finish_reason": "tool_calls",
                    "message": {"role": "assistant", "tool_calls": CALLS},
                }
            ]
        }
        | {"usage": {"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 11}}
    )
    responses = Response.construct(
        **common, object="response", output=ITEMS, usage={"input_tokens": 9, "output_tokens": 2}
    )
    anthropic = Message.model_validate(
        common
        | {"type": "message", "role": "assistant", "content": USES}
        | {"usage": {"input_tokens": 4, "cache_read_input_tokens": 5, "output_tokens": 2}}
    )
    for response in (chat, responses, anthropic):
        conversation = answered(response.model_dump(mode="json"))
        assert conversation.outcome() == Outcome(
            steps=[Step(op="f", args=CITIES["a"], parallel=True), Step(op="f", args=CITIES["b"])],
            complete=False,
        )
        assert (conversation.usage, conversation.unknown) == (Usage(input_tokens=9, output_tokens=2), set())


@pytest.mark.parametrize(
    "response",
    [
        {
            "output": [
                {"type": "mcp_call", "id": "a", "name": "f", "arguments": "{}", "output": "1"},
                CHAT[-1],
            ]
        },
        {
            "content": [
                {"type": "server_tool_use", "id": "a", "name": "f", "input": {}},
                {"type": "web_search_tool_result", "tool_use_id": "a", "content": "1"},
                {"type": "text", "text": "By"},
                {"type": "text", "text": "e.", "citations": [{}]},
            ]
        },
    ],
)
def test_a_tool_that_the_vendor_ran_is_a_step_with_its_result(response):
    assert answered(response).outcome() == Outcome(steps=[Step(op="f", args={}, result=1)], output="Bye.")


def test_an_answer_is_json_only_if_the_request_asked_for_that():
    assert answered('{"a": 1}').output == '{"a": 1}' == answered('{"a": 1}').outcome().output
    assert answered('{"a": 1}', response_format={"type": "json_object"}).outcome().output == {"a": 1}


def test_a_result_may_answer_a_call_that_the_vendor_keeps():
    output = {"type": "function_call_output", "call_id": "a", "output": "1"}
    assert [step.result for step in work(previous_response_id="r", input=[output]).steps] == [1]


def chunk(reason=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}


STREAMS = [
    [
        chunk(content="O"),
        chunk(
            content="k", tool_calls=[{"index": 0, "id": "a", "function": {"name": "f", "arguments": '{"n"'}}]
        ),
        chunk(tool_calls=[{"index": 0, "function": {"arguments": ": 1}"}}]),
        chunk("tool_calls"),
    ],
    [
        {"type": "message_start", "message": {"role": "assistant", "content": []}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"text": "Ok"}},
        {"type": "content_block_start", "index": 1, "content_block": USES[0] | {"input": {}}},
        {"type": "content_block_delta", "index": 1, "delta": {"partial_json": '{"n": 1}'}},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}},
    ],
]


@pytest.mark.parametrize("events", STREAMS)
def test_a_stream_is_joined_and_an_unfinished_one_is_marked(events):
    sent = "".join(f"data: {json.dumps(event)}\n\n" for event in events) + "data: [DONE]\n\n"
    expected = Outcome(steps=[Step(op="f", args={"n": 1})], output="Ok", complete=False)
    assert answered(events).outcome() == answered(sent).outcome() == expected
    assert (answered(events).cut_off, answered(events[:-1]).cut_off) == (None, "an unfinished stream")


def test_an_answer_that_ran_out_of_tokens_is_marked():
    assert answered({"choices": [{"message": CHAT[-1], "finish_reason": "length"}]}).cut_off == "length"
    incomplete = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    assert answered({"output": CHAT[-1:]} | incomplete).cut_off == "max_output_tokens"


def test_the_package_imports_no_heavy_library():
    code = "import sys, wellworn.core.messages; sys.exit(bool({'numpy', 'dateutil', 'neo4j'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
