import json

import pytest
import urllib3

from tests.support import greeting
from wellworn.core import limits


def post(api, path, body):
    data = body if isinstance(body, bytes) else json.dumps(body)
    return urllib3.request("POST", api.url + path, body=data, headers={"authorization": f"Bearer {api.key}"})


def test_the_routes_answer_as_the_graphql_fields_do(api):
    work, output = greeting(api, 1)
    runs = [api.run(work, output=output)]
    first = post(api, "/api/record", {"runs": runs})
    assert api.org in first.headers["wellworn-revision"]
    assert [one["duplicate"] for one in first.json()["data"]] == [False]
    again = api("mutation($r: JSON!) { recordJson(runs: $r) }", r=runs)
    assert post(api, "/api/record", {"runs": runs}).json()["data"] == again

    asked = {"works": [work], "mode": "DEVELOPMENT", "explain": True, "maxError": 0}
    (decision,) = post(api, "/api/match", asked).json()["data"]
    query = "query($w: JSON!) { matchJson(works: $w, mode: DEVELOPMENT, explain: true, maxError: 0) }"
    assert [decision] == api(query, w=[work])
    assert decision["drafts"][0]["output"] == output


@pytest.mark.parametrize(
    ("body", "status", "field"),
    [
        (b"{", 400, None),
        ([], 400, None),
        ({}, 400, "works"),
        ({"works": {}}, 400, "works"),
        ({"works": [{"namespace": "a/b"}]}, 400, "works[0].nodeType"),
        ({"works": [], "mode": "fast"}, 400, "mode"),
        ({"works": [], "maxError": 0.5}, 400, "maxError"),
        ({"works": [], "max": 1}, 400, "max"),
        ({"works": [{}] * (limits.BATCH + 1)}, 413, "works"),
    ],
)
def test_a_bad_request_is_told_its_field(api, body, status, field):
    answer = post(api, "/api/match", body)
    assert (answer.status, answer.json()["errors"][0]["extensions"].get("field")) == (status, field)


def test_a_body_past_the_limit_is_refused(api, monkeypatch):
    monkeypatch.setattr(limits, "BODY_BYTES", 1000)
    assert post(api, "/api/record", {"runs": ["x" * 1000]}).status == 413


def test_each_route_needs_its_role_and_namespace(api):
    reader, recorder = api.with_key("shop", ["READ"]), api.with_key("shop", ["RECORD"])

    def statuses(caller, project):
        work = api.work(project)
        return [
            post(caller, "/api/match", {"works": [work]}).status,
            post(caller, "/api/record", {"runs": [api.run(work, verdict=None)]}).status,
        ]

    assert [statuses(reader, "shop"), statuses(recorder, "shop")] == [[200, 403], [403, 200]]
    assert statuses(reader, "blog") == statuses(recorder, "blog") == [403, 403]
