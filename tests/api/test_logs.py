import json
import logging

import pytest

from tests.support import ADMIN_KEY, greeting
from wellworn.api.http.logs import JsonLines

SECRET = "a-private-word"
ASK = '{"query": "{ __typename }"}'


@pytest.fixture
def lines(caplog, api):
    """The log so far, as a server would write it."""
    api.post(ASK)  # A request is logged after its answer, so the last test's line is out only by now.
    caplog.clear()
    caplog.handler.setFormatter(JsonLines())
    caplog.set_level(logging.INFO, "wellworn")
    yield lambda: [json.loads(line) for line in caplog.text.splitlines()]
    assert SECRET not in caplog.text
    assert ADMIN_KEY not in caplog.text


def test_a_sane_request_id_is_kept_and_any_other_replaced(api):
    assert api.post(ASK, **{"x-request-id": "job-7/2"}).headers["x-request-id"] == "job-7/2"
    given = ["", "two words", '"', "\xe9", "x" * 200]
    made = {api.post(ASK, **{"x-request-id": each}).headers["x-request-id"] for each in given}
    assert len(made - set(given)) == len(given)


def test_writes_and_refusals_are_logged_and_a_match_is_not(api, lines, eventually):
    def requests():
        return [line for line in lines() if line["message"] == "Request"]

    work, _ = greeting(api, 1, text=SECRET)
    api.match(work)
    api.record(work, output=SECRET)
    api.get(f"/graphql?query={{{SECRET}}}")
    assert eventually(lambda: len(requests()) >= 2)
    written, refused = requests()
    assert (written["wrote"], written["keyId"], written["status"]) == ([api.org], "admin", 200)
    assert (refused["route"], refused["code"]) == ("/graphql", "BAD_INPUT")


@pytest.mark.parametrize(
    ("broken", "status"),
    [("wellworn.graph.access.reading.trust_of", 200), ("wellworn.api.http.web.authenticate", 500)],
)
def test_a_fault_is_found_by_its_request_id(api, lines, monkeypatch, broken, status):
    async def fail(*_):
        raise RuntimeError(SECRET) from KeyError(SECRET)

    monkeypatch.setattr(broken, fail)
    answer = api.post(json.dumps({"query": '{ trust(namespace: "a", actor: "b", domain: "c") }'}))
    request_id = answer.headers["x-request-id"]
    assert answer.status == status
    assert answer.json()["errors"][0]["extensions"] == {"code": "INTERNAL", "requestId": request_id}
    fault = next(line for line in lines() if line.get("requestId") == request_id)
    assert [error["type"] for error in fault["errors"]] == ["RuntimeError", "KeyError"]
    assert fault["errors"][0]["stack"][-1].endswith(" fail")


def test_a_librarys_line_is_logged_without_what_was_put_into_it(lines):
    logging.getLogger("library").warning("Refused %r", SECRET)
    logging.getLogger("library").error(f"A task failed\nwith {SECRET}")
    assert [line["message"] for line in lines() if line["logger"] == "library"] == [
        "Refused %r",
        "A task failed",
    ]
