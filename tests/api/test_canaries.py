"""One project's content is marked, and everyone who must not see it asks for everything."""

import json
import logging
import re
import secrets
from contextlib import ExitStack
from io import StringIO
from types import SimpleNamespace

import pytest
from graphql import get_named_type, get_nullable_type, is_input_object_type, is_list_type

from tests import sharing
from tests.support import REJECT, Api
from tests.sweep import SCHEMA, code_of, listening, operations, plain_values
from wellworn.api.app import app_for

CONTENT, TENANTS_OWN, NUMBER = "qzxv", "wvxk", "86753091"
KEY = "xvzq"
"""In the keys of the marked project's JSON that are spelled like fields' names."""
OPERATIONS = operations()


@pytest.fixture(autouse=True, scope="module")
def any_cost():
    """Asking for every field costs more than a query may, and a refused query would show nothing."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("wellworn.core.limits.QUERY_COST", 10**12)
        yield


CODE = """# {mark} comment
TOKEN = "{mark}constant"
class {entity}Service:
    nickname: str
    birthplace: str
    mode: Literal["{mark}literal"] = "{mark}value"
    @guarded("{mark}decorator")
    def get(self, id: str, token: str = "{mark}default") -> dict:
        '''{mark} docstring'''
        return {{"password": "{mark}body"}}
"""
# The inputs that are structure, or that the tenant shares. Every other field of RunInput gets a canary.
NOT_CONTENT = {
    "WorkInput": {
        "nodeType": "task",
        "layer": "default",
        "produces": "answer",
        "primitive": "CALL",
        "dial": 0.5,
    }
    | {"conventions": {"language": "python", "header": TENANTS_OWN}, "dependencies": [f"{TENANTS_OWN}@1"]},
    "RunInput": {"followed": [], "attempts": 1, "at": None, "dependencies": [f"{TENANTS_OWN}@2"]},
    "StepInput": {"op": "lookup", "primitive": "GET", "parallel": False},
    "ConstraintInput": {"path": "metadata.kind", "type": "EQUALS", "required": False},
    "VerdictInput": {"accepted": True, "conclusive": False, "at": None},
    "UsageInput": {"inputTokens": 7, "outputTokens": 3, "cost": 0.5},
}


def key_of(mark):
    return KEY if mark == CONTENT else mark


def planted(kind, name, mark, number, given):
    """A value of an input type, with a canary wherever it holds content."""
    if is_list_type(get_nullable_type(kind)):
        return [planted(get_named_type(kind), name, mark, number, given)]
    kind, word = get_named_type(kind), f"{mark}{name.lower()}"
    if is_input_object_type(kind):
        fixed = NOT_CONTENT.get(kind.name, {}) | given.get(kind.name, {})
        return {
            key: fixed[key] if key in fixed else planted(field.type, key, mark, number, given)
            for key, field in kind.fields.items()
        }
    if kind.name == "JSON":
        return {
            "kind": word,
            "tags": [word],
            "note": f"a {word} b",
            "amount": number,
            "by": {f"{word}@x.org": 1},
            f"{key_of(mark)}top": True,
            "scores": {f"{key_of(mark)}{name.lower()}": 3, f"{key_of(mark)}copied": f"{mark}copied"},
        }
    assert kind.name == "String", f"say whether {name} is content"
    return f"{word}/answer.txt" if name == "path" else word


def runs_of(namespace, mark, number):
    """Three runs of one answer and three of one service, which are enough to prove both."""

    def run(**given):
        given["WorkInput"] = {"namespace": namespace, **given.get("WorkInput", {})}
        return planted(SCHEMA.get_type("RunInput"), "run", mark, number, given)

    key = key_of(mark)
    required = {"path": f"metadata.{key}top", "type": "EXISTS", "required": True}
    stated = [planted(SCHEMA.get_type("ConstraintInput"), "constraint", mark, number, {}), required]
    answers = [
        run(RunInput={"thread": f"{mark}thread{turn or ''}", "constraints": stated}) for turn in range(3)
    ]
    spec = answers[0]["work"]["input"]
    code = [
        run(
            WorkInput={
                "nodeType": "service",
                "key": name,
                "input": spec | {"for": {f"{key}name": name, f"{key}list": ["nickname", "birthplace"]}},
            },
            FileInput={"path": f"{mark}dir/service.py", "content": CODE.format(mark=mark, entity=name)},
        )
        for name in (f"{mark.title()}{entity}" for entity in ("cart", "item", "user"))
    ]
    return answers + code


def member(url, org, project):
    """An admin, who has every role, of a project or of a whole org."""
    api = Api(url, org).with_key(project, ["ADMIN"])
    api.home = f"{org}/{project or 'site'}"
    return api


def subscribe(stack, api):
    bodies = [{"query": op.text} for op in OPERATIONS if op.kind == "subscription"]
    return [stack.enter_context(listening(api, body)) for body in bodies]


@pytest.fixture(scope="module")
def log():
    handler = logging.StreamHandler(StringIO())
    levels = {"": logging.INFO, "wellworn": logging.DEBUG, "uvicorn.error": logging.INFO}
    before = {name: logging.getLogger(name).level for name in levels}
    for name, level in levels.items():
        logging.getLogger(name).addHandler(handler)
        logging.getLogger(name).setLevel(level)
    yield handler.stream
    for name, level in before.items():
        logging.getLogger(name).removeHandler(handler)
        logging.getLogger(name).setLevel(level)


@pytest.fixture(scope="module")
def world(url, log):
    org = f"org{secrets.token_hex(5)}"
    root, owner = Api(url, org), member(url, org, f"{CONTENT}project")
    root.set_policy(**sharing.PROMOTING, **sharing.CRYSTALLIZING)
    others = {"project": member(url, org, "shop")}
    others |= {name: member(url, org + name, "") for name in ("tenant", "grantee", "L1", "L2", "L3")}
    with ExitStack() as stack:
        streams = {name: subscribe(stack, api) for name, api in {"owner": owner, **others}.items()}
        runs = runs_of(owner.home, CONTENT, int(NUMBER))
        recorded = owner.record_all(runs)
        spare = owner.record_all(
            [runs[0] | {"output": f"{CONTENT}spare", "work": runs[0]["work"] | {"text": "x"}}]
        )
        owner.judge(spare[0]["impl"]["id"], REJECT | {"reason": f"{CONTENT}rejection"})
        query = 'mutation($i: ID!) { recall(id: $i, reason: "qzxvrecall", dryRun: false) { id } }'
        ids = {owner(query, i=spare[0]["impl"]["id"])["id"], owner("{ whoami { id } }")["id"]}
        ids.add(sharing.grant(root, "L1", f"{CONTENT}project", to=others["grantee"].org))
        bundles = {level: _pair(root, others[level], level) for level in ("L1", "L2", "L3")}
        heard = {
            name: [hear(1.5 if name == "owner" else 0) for hear in each] for name, each in streams.items()
        }
    for one in (recorded[0], recorded[-1]):
        fields = "id specNode { id } pattern { id templates { id } } lineage { nodes { id } }"
        found = json.dumps(owner.impl(one["impl"]["id"], fields))
        ids |= set({kind: whole for whole, kind in re.findall(r'"((\w+)_[0-9a-f]+)"', found)}.values())
        ids |= {one["impl"]["id"]}
    return SimpleNamespace(
        owner=owner, others=others, ids=sorted(ids), runs=runs, heard=heard, bundles=bundles
    )


def _pair(root, taker, level):
    sharing.add_peer(root, level, sharing.identity(taker))
    sharing.add_peer(Api(taker.url, taker.org), "giver", sharing.identity(root), root.url)
    sharing.grant(root, level, peer=level)
    assert sharing.pull(taker)["patterns"] == 2
    return root(
        "mutation($n: String!, $p: String!) { exportBundle(namespace: $n, peer: $p) }", n=root.org, p=level
    )


def sweep(world, api):
    """Every query with the owner's ids and names and with the caller's own, and every mutation on the owner's."""
    owner, answers = world.owner, []
    own_runs = json.loads(json.dumps(runs_of(api.home, "mine", 5)).replace(TENANTS_OWN, "ours"))
    works = [own_runs[0]["work"], own_runs[-1]["work"]]
    targets = {"namespace": [owner.home], "thread": [f"{CONTENT}thread"], "actor": [f"{CONTENT}actor"]}
    theirs = (
        plain_values(owner, world.runs[0]["work"])
        | targets
        | dict.fromkeys(["implId", "patternId"], world.ids)
    )
    copies = [] if api.org == owner.org else [copy["id"] for copy in sharing.copies(api)]
    asked = theirs | {
        "id": world.ids + copies,
        **dict.fromkeys(["namespace", "within"], (owner.home, owner.org, api.home, api.org, "")),
        "work": [*works, owner.work(nodeType="task") | {"namespace": owner.home}],
        "works": [works],
        **{"mode": ["DEVELOPMENT"], "explain": [True], "search": [CONTENT[:3], KEY[:3]]},
    }
    # A dependency is the tenant's: any project's admin may recall it, for that project's own runs.
    exclusive = [known for known in world.ids if not known.startswith("dep_")]
    for operation in OPERATIONS:
        if operation.kind == "mutation" and api is owner:
            continue
        values = asked if operation.kind == "query" else theirs | {"id": exclusive, "dryRun": [False]}
        for variables in operation.variables(values):
            answer = operation.send(api, variables)
            assert code_of(answer) != "INTERNAL", (operation.name, variables)
            if operation.kind == "mutation":
                assert code_of(answer), f"{operation.name} changed what is another's"
            # An error may name the namespace that the caller itself gave.
            errors = json.dumps(answer.get("errors")).replace(
                owner.home * (owner.home in str(variables)) or "\0", ""
            )
            answers.append((operation.name, variables, json.dumps(answer.get("data")) + errors))
    if api is not owner:
        (record,) = [operation for operation in OPERATIONS if operation.name == "record"]
        answers.append(("record", {}, json.dumps(record.send(api, {"runs": own_runs[2:4]})["data"])))
    return answers


def pages(store, api, owner):
    paths = {route.path for route in app_for(store).routes if "{" not in route.path}
    asked = [f"{path}{query}" for path in paths for query in ("", f"?namespace={owner.org}")]
    return [(path, {}, api.get(path).data.decode()) for path in asked]


def leaks(answers, marks):
    found = re.compile(f".{{0,60}}({'|'.join(marks)}).{{0,20}}", re.IGNORECASE)
    return [(name, leak[0]) for name, _, text in answers if (leak := found.search(text))]


def test_the_owner_is_shown_every_canary(world, store):
    """Or the sweep could pass by asking for nothing."""
    shown = " ".join(
        text for _, _, text in sweep(world, world.owner) + pages(store, world.owner, world.owner)
    )
    canaries = set(re.findall(rf"(?:{CONTENT}|{KEY}|{TENANTS_OWN})\w*|{NUMBER}", json.dumps(world.runs)))
    assert len(canaries) > 15 and [canary for canary in canaries if canary not in shown] == []
    assert CONTENT in str(world.heard["owner"])


@pytest.fixture(scope="module", params=["project", "tenant", "grantee", "L1", "L2", "L3"])
def outsider(request, world, store, cypher, log):
    """Someone other than the owner, and all that they can get to see."""
    who = request.param
    api = world.others[who]
    if who == "grantee":
        offered = [grant["id"] for grant in api("{ grants { id to } }") if grant["to"] == api.org]
        sharing.on_grant(api, "accept", *offered)
        world = SimpleNamespace(**vars(world) | {"ids": [i for i in world.ids if i not in offered]})
    if who not in ("project", "tenant"):
        assert len(sharing.copies(api)) == 2
    answers = sweep(world, api) + pages(store, api, world.owner)
    answers += [("subscription", {}, str(world.heard[who])), ("log", {}, log.getvalue())]
    if who.startswith("L"):
        stored = cypher("MATCH (n:Wellworn {tenant: $org}) RETURN properties(n)", org=api.org)
        answers += [("bundle", {}, world.bundles[who]), ("stored", {}, str(stored))]
    return who, answers


def test_no_canary_reaches_anyone_else(outsider):
    who, answers = outsider
    assert leaks(answers, [CONTENT, NUMBER] + [TENANTS_OWN] * (who != "project")) == []


def test_no_key_of_a_map_reaches_anyone_else(outsider):
    _, answers = outsider
    assert leaks(answers, [KEY]) == []


def test_another_tenants_id_answers_like_one_that_does_not_exist(world):
    api = world.others["tenant"]
    values = plain_values(api, api.work("site"))
    for operation in operations(depth=0):
        for name in operation.field.args.keys() & {"id", "implId", "patternId"}:
            (variables, *_) = operation.variables(values)
            absent = operation.send(api, variables | {name: "pat_" + "0" * 24})
            for known in world.ids:
                assert operation.send(api, variables | {name: known}) == absent, (operation.name, known)
