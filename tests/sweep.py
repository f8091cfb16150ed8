"""Operations made from the schema alone, so that a test of every field also covers those added later."""

import json
from contextlib import contextmanager
from itertools import product
from typing import NamedTuple

from graphql import Undefined, get_named_type, is_leaf_type, is_non_null_type
from websockets.sync.client import connect

from wellworn.api.graphql.query_limits import types_of
from wellworn.api.schema import schema

SCHEMA = types_of(schema)
_DEPTH = 2


class Operation(NamedTuple):
    kind: str
    name: str
    field: object
    text: str

    def variables(self, values):
        """Each way to fill its arguments from `values`. A required one that has none there fails the test."""
        choices = {}
        for name, argument in self.field.args.items():
            # A number can share its name with text, as `level` does. Numbers keep their defaults.
            if name in values and get_named_type(argument.type).name != "Int":
                optional = [] if is_non_null_type(argument.type) else [None]
                choices[name] = [*values[name], *optional]
            else:
                assert not _required(argument), f"give a value for {self.name}({name}:)"
        return [dict(zip(choices, chosen, strict=True)) for chosen in product(*choices.values())]

    def try_with(self, api, values):
        """The code of its error, if any, given the first of each value. A grant takes `to` or `peer`, not both."""
        first = self.variables(values)[0]
        return code_of(self.send(api, first | {"peer": None} if "to" in first else first))

    def send(self, api, variables):
        body = {"query": self.text, "variables": {"own": api.home, **variables}}
        if self.kind != "subscription":
            return api.post(json.dumps(body)).json()
        with listening(api, body) as heard:
            return heard(0.3)


def _required(argument):
    return is_non_null_type(argument.type) and argument.default_value is Undefined and not _default(argument)


def _default(argument):
    return getattr(argument, "default", None)


def _selection(kind, depth, fragments):
    """All fields of a type. The wrappers of a page do not count toward the depth."""
    if is_leaf_type(kind):
        return ""
    name = f"{kind.name}{depth}"
    if name not in fragments:
        fields = []
        for field_name, field in kind.fields.items():
            inner = get_named_type(field.type)
            below = depth - (not kind.name.endswith(("Connection", "Edge")))
            if is_leaf_type(inner) or below >= 0:
                required = [key for key, argument in field.args.items() if _required(argument)]
                assert required in ([], ["namespace"]), f"give a value for {kind.name}.{field_name}"
                arguments = "(namespace: $own)" if required else ""
                fields.append(f"{field_name}{arguments}{_selection(inner, below, fragments)}")
        fragments[name] = f"fragment {name} on {kind.name} {{{' '.join(fields)}}}"
    return f"{{...{name}}}"


def _operation(kind, name, field, depth):
    fragments = {}
    selection = _selection(get_named_type(field.type), depth, fragments)
    rest = " ".join(fragments.values())
    declared = [
        f"${key}: {a.type if _required(a) else str(a.type).removesuffix('!')}"
        for key, a in field.args.items()
    ]
    declared += ["$own: String!"] * ("$own" in rest)
    head = f"({', '.join(declared)})" if declared else ""
    passed = f"({', '.join(f'{key}: ${key}' for key in field.args)})" if field.args else ""
    return Operation(kind, name, field, f"{kind}{head} {{ {name}{passed}{selection} }} {rest}")


def operations(depth=_DEPTH):
    roots = {
        "query": SCHEMA.query_type,
        "mutation": SCHEMA.mutation_type,
        "subscription": SCHEMA.subscription_type,
    }
    return [_operation(kind, *item, depth) for kind, root in roots.items() for item in root.fields.items()]


@contextmanager
def listening(api, body):
    """Subscribe over a WebSocket. Yields a function that gathers messages until they pause."""
    with connect(api.url.replace("http", "ws") + "/graphql", subprotocols=["graphql-transport-ws"]) as socket:
        socket.send(
            json.dumps({"type": "connection_init", "payload": {"authorization": f"Bearer {api.key}"}})
        )
        assert json.loads(socket.recv(10))["type"] == "connection_ack"
        socket.send(json.dumps({"type": "subscribe", "id": "1", "payload": body}))

        def heard(seconds):
            answer = {"data": []}
            while True:
                try:
                    message = json.loads(socket.recv(seconds))
                except TimeoutError:
                    return answer
                payload = message.get("payload") or {}
                if errors := payload if message["type"] == "error" else payload.get("errors"):
                    return answer | {"errors": errors}
                answer["data"].append(payload)

        yield heard


def code_of(answer):
    return answer["errors"][0]["extensions"]["code"] if "errors" in answer else None


def plain_values(api, work):
    """A well-formed value for each required argument, within the caller's own namespace."""
    run = api.run(work, output="ok")
    values = {
        **dict.fromkeys(["id", "implId", "patternId"], "none"),
        **dict.fromkeys(["thread", "actor", "domain", "name", "peer", "reason", "bundle"], "text"),
        **{"namespace": api.home, "work": work, "works": [work], "runs": [run], "verdict": run["verdict"]},
        **{
            "nodeType": work["nodeType"],
            "roles": ["READ"],
            "target": "ACTOR",
            "level": "L1",
            "to": api.org + "b",
            "publicKey": "ed25519:" + "0" * 64,
        },
    }
    return {name: [value] for name, value in values.items()}
