from types import SimpleNamespace

import pytest
from pydantic import BaseModel

from tests.client.support import bind, wrap
from wellworn import Usage
from wellworn.identity.digests import NotReusable

SPENT = {"input_tokens": 9, "output_tokens": 3}
NOTHING = {"input_tokens": 0, "output_tokens": 0}


class Reply(BaseModel):
    id: str
    text: str
    usage: dict


def hit(value, given="a", **options):
    wrapped = wrap(lambda ticket: value, **options)
    stored, _ = wrapped.encode_result(value, wrapped.work(bind(wrapped, given)))
    return wrapped.decode_result(SimpleNamespace(steps=[], complete=True, files=[], **stored), validate=True)


def test_a_response_inside_a_result_gets_a_new_id_and_no_tokens():
    reply = Reply(id="resp_1", text="Hi", usage=SPENT)
    ticket, back = hit(({"id": "T-1"}, reply))
    assert (ticket, back.text, back.usage) == ({"id": "T-1"}, "Hi", NOTHING)
    assert back.id.startswith("resp_")
    assert len({reply.id, back.id, hit(reply).id}) == 3


def test_usage_is_the_sum_over_a_results_responses():
    wrapped, reply = wrap(lambda: 1), Reply(id="resp_1", text="Hi", usage=SPENT)
    usages = [wrapped.encode_result(value, {})[1] for value in ([reply, reply], "Hi", {"id": "T-1"})]
    assert usages == [Usage(18, 6), None, None]


@pytest.mark.parametrize("id", ["T-1", "msg_1"])
def test_an_id_from_the_input_is_never_altered(id):
    back = hit({"id": id, "type": "message", "usage": SPENT}, {"id": id})
    assert back == {"id": id, "type": "message", "usage": NOTHING}


def test_an_id_without_token_counts_is_data():
    value = {"id": "msg_1", "created": 5, "usage": {"seats": 3}}
    assert hit(value) == value


def test_token_counts_outside_a_response_are_not_guessed_at():
    value = {"id": "T-1", "score": 7, "usage": SPENT}
    with pytest.raises(NotReusable, match="name `usage` in `ignore`"):
        hit(value)
    assert hit(value, ignore=["usage"]) == value | {"usage": NOTHING}
    assert hit({"id": "T-1", "score": 7, **SPENT}, ignore=["usage"]) == {"id": "T-1", "score": 7, **NOTHING}
