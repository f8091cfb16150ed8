"""No value, however odd, makes a root field fail on our side. WELLWORN_FUZZ=20 tries 20 times as many."""

import json
import os
import secrets

import pytest
from graphql import get_nullable_type, is_enum_type, is_input_object_type, is_list_type, is_non_null_type
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.core.signature import samples
from tests.support import ACCEPT, REJECT, Api, service
from tests.sweep import operations, plain_values

TIMES = int(os.environ.get("WELLWORN_FUZZ", "1"))
OPERATIONS = [operation for operation in operations(depth=1) if operation.kind != "subscription"]

ODD_TEXT = [
    *[
        "",
        " ",
        "\0",
        "\n",
        "\ud800",
        "\ufeff",
        "\U0001f600",
        "İß",
        "ǆ",
        "²",
        "٣",
        "x" * 600,
        "x" * 9000,
        "9" * 5000,
    ],
    *["/", "a//b", "..", "*", "`", "'", '"', "\\", "%s", "{0}", "$1", "(", "[", "⟦a⟧", "-1", "1e999", "null"],
    *["metadata", "metadata.", "metadata.a", "metadata.a[", "input.a", "a@", "@", "a" + "/a" * 9, "f" * 17],
]
ODD_NUMBERS = [0, 1, -1, 2**31 - 1, -(2**31), 2**53 + 1, 2**63, -(10**400), 0.5, -0.0, 1e308, -1e308, 5e-324]
ODD_DATES = [
    *[
        "0001-01-01T00:00:00+23:59",
        "9999-12-31T23:59:59-23:59",
        "0001-01-01T00:00:00Z",
        "9999-12-31T23:59:59Z",
    ],
    *["1969-12-31T23:59:59", "2020-02-30T00:00:00Z", "2020-01-01", "2999-01-01T00:00:00", "soon"],
]
TEXT = st.sampled_from(ODD_TEXT) | st.text(max_size=12)
NUMBERS = st.sampled_from([*ODD_NUMBERS, float("nan"), float("inf")])


def json_of(text, numbers):
    return st.recursive(
        st.none() | st.booleans() | numbers | text,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("a") | text, inner, max_size=3),
        max_leaves=6,
    )


JSON = json_of(TEXT, NUMBERS)
SOUND_TEXT = st.sampled_from([text for text in ODD_TEXT if text != "\ud800"]) | st.text(max_size=12)
SOUND_JSON = json_of(SOUND_TEXT, st.sampled_from(ODD_NUMBERS))
SCALARS = {
    "Int": st.sampled_from(ODD_NUMBERS[:6]),
    "Float": NUMBERS,
    "Boolean": st.booleans(),
    "DateTime": st.sampled_from(ODD_DATES),
    "JSON": JSON,
}


def fuzz(examples):
    return settings(max_examples=examples * TIMES, suppress_health_check=list(HealthCheck))


@pytest.fixture(scope="module")
def api(url):
    """A key for one org with some history, so that nothing that is drawn can reach another test's data."""
    org = f"org{secrets.token_hex(5)}"
    api = Api(url, org).with_key(roles=["ADMIN"])
    work, code = service(api, "Invoice")
    recorded = api.record(work, dependencies=["model@1"], **code)
    api.home, api.ids = api.namespace("shop"), [recorded["impl"]["id"], recorded["pattern"]["id"]]
    return api


def survives(response):
    assert response.status < 500
    answer = response.json()
    assert not [e for e in answer.get("errors", ()) if e["extensions"]["code"] in ("INTERNAL", "UNAVAILABLE")]
    return answer.get("data")


def ask(api, query, **variables):
    return survives(api.post(json.dumps({"query": query, "variables": variables})))


def spoil(draw, api, kind, plain=None):
    """A value of this type that is odd in one place, so that it gets past the checks of the others."""
    kind = get_nullable_type(kind)
    if is_list_type(kind):
        return [spoil(draw, api, kind.of_type, plain and plain[0])] * draw(st.sampled_from([1, 1, 2, 0]))
    if is_input_object_type(kind):
        needed = {"op": "call", "path": "metadata.a", "content": "", "type": "EQUALS", **ACCEPT}
        plain = plain or {name: needed[name] for name in kind.fields if name in needed}
        name = draw(st.sampled_from(list(kind.fields)))
        return plain | {name: spoil(draw, api, kind.fields[name].type, plain.get(name))}
    if is_enum_type(kind):
        return draw(st.sampled_from(list(kind.values)))
    return draw(SCALARS.get(kind.name, TEXT | st.sampled_from([*api.ids, api.org, api.home])))


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.name)
@fuzz(8)
@given(data=st.data())
def test_every_root_field(api, operation, data):
    arguments = operation.field.args
    plain = {name: values[0] for name, values in plain_values(api, api.work()).items()}
    plain |= {"id": api.ids[0], "implId": api.ids[0], "patternId": api.ids[1]}
    variables = {
        name: plain[name] for name in arguments if name in plain and is_non_null_type(arguments[name].type)
    }
    # A peer's address would be called.
    if names := [name for name in arguments if name != "url"]:
        for name in data.draw(st.lists(st.sampled_from(names), min_size=1, max_size=2, unique=True)):
            variables[name] = spoil(data.draw, api, arguments[name].type, variables.get(name))
    if operation.name.startswith("erase"):
        variables |= {"dryRun": True, "implId": f"no{variables.get('implId')}"}
    if operation.name == "createGrant" and variables.get("to") == "*":
        variables["to"] = "a"  # Every other test's org would see the offer.
    ask(api, operation.text, own=api.home, **variables)


RECORD = "mutation($r: JSON!) { recordJson(runs: $r) }"
MATCH = "query($w: JSON!) { matchJson(works: $w, mode: DEVELOPMENT, explain: true) }"


@fuzz(25)
@given(
    values=st.lists(SOUND_JSON, min_size=3, max_size=3), words=st.lists(SOUND_TEXT, min_size=3, max_size=3)
)
def test_templates_learn_from_and_bind_any_value(api, values, words):
    node_type = secrets.token_hex(4)
    works = [
        api.work(nodeType=node_type, text=f"Tell {word} now", input={"a": value, "name": word})
        for value, word in zip(values, words, strict=True)
    ]
    runs = [
        api.run(
            work,
            steps=[{"op": "find", "primitive": "GET", "args": [word.upper()], "result": value}],
            output={"copy": value, "text": f"Dear {word}, {value}", word: [word, word]},
            verdict=verdict,
        )
        for work, value, word, verdict in zip(works, values, words, (ACCEPT, ACCEPT, REJECT), strict=True)
    ]
    assert ask(api, RECORD, r=runs[:2])
    assert ask(api, MATCH, w=[*works, works[2] | {"steps": runs[2]["steps"]}])
    assert ask(api, RECORD, r=runs[2:])


@fuzz(25)
@given(data=st.data())
def test_signatures_are_read_from_any_edit_of_a_file(api, data):
    file = samples.file_for(data.draw(st.sampled_from(list(samples.SAMPLES))))
    path, content = file.path, file.content
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(content)))
        content = content[:start] + data.draw(SOUND_TEXT) + content[start + data.draw(st.integers(0, 30)) :]
    work = api.work(nodeType="edited", input={"name": data.draw(SOUND_TEXT), "fields": data.draw(SOUND_JSON)})
    assert ask(api, RECORD, r=[api.run(work, files=[{"path": path, "content": content}])])
    assert ask(
        api, MATCH, w=[work | {"input": {"name": data.draw(SOUND_JSON), "fields": data.draw(SOUND_JSON)}}]
    )


@fuzz(25)
@given(start=st.integers(0, 60), length=st.integers(0, 9), text=TEXT)
def test_only_the_token_that_was_issued_is_taken(api, start, length, text):
    work = api.work(nodeType="token")
    token = api.match(work, fields="id")["id"]
    edited = token[:start] + text + token[start + length :]
    assert bool(ask(api, RECORD, r=[api.run(work, followed=[edited])])) == (edited == token)


@fuzz(25)
@given(data=st.data())
def test_any_policy_leaves_the_loop_working(api, data):
    project = f"p{secrets.token_hex(4)}"
    name = data.draw(st.sampled_from(list(api.set_policy(project)["effective"])))
    query = "mutation($n: String!, $p: JSON) { setPolicy(namespace: $n, policy: $p) { effective } }"
    if ask(api, query, n=api.namespace(project), p={name: data.draw(NUMBERS | st.lists(TEXT) | JSON)}):
        assert ask(api, RECORD, r=[api.run(api.work(project, input={"a": 1}), output=1)])
        assert ask(api, MATCH, w=[api.work(project, input={"a": 1})])


@fuzz(40)
@given(st.dictionaries(st.sampled_from(["query", "variables", "operationName", "extensions"]), JSON))
def test_any_envelope(api, body):
    survives(api.post(json.dumps({"query": "query a($i: ID = 1) { impl(id: $i) { id } }"} | body)))
