"""A plain GraphQL caller for tests, and the small pieces of work that many of them share."""

import json
from functools import cache
from itertools import count

import urllib3
from pydantic import TypeAdapter

ADMIN_KEY = "test-admin-key"
ACCEPT = {"evaluator": "checker", "accepted": True}
CONCLUSIVE = ACCEPT | {"conclusive": True}
REJECT = {"evaluator": "checker", "accepted": False}

_OUTCOME = (
    "id patternId observations confidence complete steps { op primitive args } output files { path content }"
)
_PATTERN = "id state observations projectCount uses successRate"
_DECISION = f"""id zone level reason audit lacking pattern {{ {_PATTERN} }}
    replay {{ {_OUTCOME} }} drafts {{ {_OUTCOME} }} precedents {{ id text output }}
    patternSeed {{
        pattern {{ {_PATTERN} }} signature trial score constraints {{ path type value required passed }}
        constraintSatisfaction promotionStateWeight conventionMatchBonus historicalSuccessRate
    }}"""
_RECORDED = f"""impl {{ id accepted }} pattern {{ {_PATTERN} }}
    extracted duplicate structuralDelta notes {{ path reason }}"""

_http = urllib3.PoolManager(maxsize=64, retries=False)
_threads = count()


class ApiError(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["extensions"]["code"]
        self.field = error["extensions"].get("field")


class Api:
    """Calls one server with one key. Namespaces are given without the org, as in `shop` or `shop/dev`."""

    def __init__(self, url, org, key=ADMIN_KEY):
        self.url, self.org, self.key = url, org, key

    def post(self, body, **headers):
        headers = {"authorization": f"Bearer {self.key}", "content-type": "application/json", **headers}
        return _http.request("POST", f"{self.url}/graphql", body=body, headers=headers)

    def get(self, path):
        return _http.request("GET", self.url + path, headers={"authorization": f"Bearer {self.key}"})

    def __call__(self, query, /, **variables):
        """The value of the query's only root field."""
        answer = self.post(json.dumps({"query": query, "variables": variables})).json()
        if "errors" in answer:
            raise ApiError(answer["errors"][0])
        (value,) = answer["data"].values()
        return value

    def namespace(self, project):
        return f"{self.org}/{project}".rstrip("/")

    def work(self, project="shop", nodeType="task", **fields):
        return {"namespace": self.namespace(project), "nodeType": nodeType, **fields}

    def run(self, work, *, actor="model", verdict=ACCEPT, **fields):
        """A run on a thread of its own, accepted unless told otherwise."""
        return {"work": work, "actor": actor, "verdict": verdict, "thread": f"t{next(_threads)}", **fields}

    def match(self, work, mode="PRODUCTION", fields=_DECISION, max_error=None):
        query = f"""query($w: WorkInput!, $m: Mode!, $e: Float) {{
            match(work: $w, mode: $m, maxError: $e) {{ {fields} }} }}"""
        return self(query, w=work, m=mode, e=max_error)

    def record_all(self, runs):
        return self(f"mutation($r: [RunInput!]!) {{ record(runs: $r) {{ {_RECORDED} }} }}", r=list(runs))

    def record(self, work, **fields):
        return self.record_all([self.run(work, **fields)])[0]

    def judge(self, impl_id, verdict):
        return self(
            "mutation($i: ID!, $v: VerdictInput!) { judge(implId: $i, verdict: $v) { id accepted } }",
            i=impl_id,
            v=verdict,
        )

    def pattern(self, pattern_id, fields=_PATTERN):
        return self(f"query($i: ID!) {{ pattern(id: $i) {{ {fields} }} }}", i=pattern_id)

    def impl(self, impl_id, fields="id accepted"):
        return self(f"query($i: ID!) {{ impl(id: $i) {{ {fields} }} }}", i=impl_id)

    def trust(self, actor="model", domain="task"):
        query = "query($n: String!, $a: String!, $d: String!) { trust(namespace: $n, actor: $a, domain: $d) }"
        return self(query, n=self.org, a=actor, d=domain)

    def set_policy(self, project="", preset=None, **policy):
        query = """mutation($n: String!, $p: JSON, $s: String) {
            setPolicy(namespace: $n, policy: $p, preset: $s) { own effective } }"""
        return self(query, n=self.namespace(project), p=policy, s=preset)

    def with_key(self, project="", roles=("READ", "RECORD", "JUDGE"), actor=None):
        query = """mutation($n: String!, $r: [Role!]!, $a: String) {
            createKey(namespace: $n, roles: $r, actor: $a) { secret } }"""
        return Api(
            self.url, self.org, self(query, n=self.namespace(project), r=list(roles), a=actor)["secret"]
        )

    def teach(self, examples):
        """Record (work, output) pairs as accepted, by two actors in turn."""
        return self.record_all(
            self.run(work, output=output, actor=("model", "other")[number % 2])
            for number, (work, output) in enumerate(examples)
        )


def greeting(api, number, project="shop", **fields):
    """One of a family of works whose answer copies its input, with that answer."""
    name = f"user{number:04d}"
    answer = {"to": name, "message": "Your order has been packed, and leaves our warehouse tomorrow morning."}
    return api.work(project, input={"name": name}, **fields), answer


def service(api, entity, project="shop", extra="", **fields):
    """A spec node, and as keyword arguments for `record`, the code that implements it."""
    lower = entity.lower()
    code = f"""
class {entity}Service:
    def get(self, {lower}_id: str) -> dict: ...
    def create(self, data: dict) -> dict: ...
    def update(self, {lower}_id: str, data: dict) -> dict: ...
    def delete(self, {lower}_id: str) -> None: ...
{extra}"""
    given = {
        "input": {"name": entity, "auth": True},
        "conventions": {"language": "python"},
        "key": entity,
        **fields,
    }
    return api.work(project, "service", **given), {
        "files": [{"path": f"{lower}_service.py", "content": code}]
    }


def essentials(decision):
    """What every worker agrees on. Confidences, and later drafts, depend on when each last fitted its predictor."""
    offer = decision["replay"] or next(iter(decision["drafts"]), {})
    return decision["zone"], decision["pattern"], decision["patternSeed"], offer.get("output")


def differences(api):
    """What `verify` finds in the org."""
    query = "query($o: String) { verify(org: $o) { differences { id kind field stored expected } } }"
    return api(query, o=api.org)["differences"]


_adapter = cache(TypeAdapter)


def reread(value):
    """The value after it was stored as JSON and read again."""
    adapter = _adapter(type(value))
    return adapter.validate_json(adapter.dump_json(value, by_alias=True))
