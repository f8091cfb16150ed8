"""A small family of runs and patterns, and the calls that tests of lineage, recall and erasure share."""

import json
from types import SimpleNamespace

from tests.support import service

RECALL = "id state patternCount implCount artifacts(first: 1000) { edges { node { id } } }"
EXTRA = "".join(
    f"    def {verb}(self, when: int, why: list) -> bool: ...\n" for verb in ("archive", "audit", "lock")
)


def build(api, entity, project="shop", *, seeded=False, extra="", work=None, **fields):
    """Record a service, after asking for a seed if told to. Returns the ids of the run and of its pattern."""
    asked, code = service(api, entity, project, extra, **(work or {}))
    followed = [api.match(asked, "DEVELOPMENT", "id")["id"]] if seeded else []
    recorded = api.record(asked, **{"followed": followed, **code, **fields})
    return recorded["impl"]["id"], recorded["pattern"] and recorded["pattern"]["id"]


def family(api):
    """The founder's pattern seeds a child that keeps to it, and a rebel that founds another pattern."""
    founder, pattern = build(api, "Invoice", actor="old", dependencies=["gen@1"])
    child, _ = build(api, "Order", seeded=True)
    rebel, second = build(api, "Ticket", "desk", seeded=True, extra=EXTRA)
    assert second != pattern
    return SimpleNamespace(founder=founder, pattern=pattern, child=child, rebel=rebel, second=second)


def seed_of(api, project="shop"):
    seed = api.match(service(api, "Customer", project)[0], "DEVELOPMENT")["patternSeed"]
    return seed and seed["pattern"]["id"]


def lineage(api, node_id, arguments=""):
    fields = "nodes { id kind label depth relation } edges { source target type } truncated"
    return api(f"query($i: ID!) {{ lineage(id: $i {arguments}) {{ {fields} }} }}", i=node_id)


def ids(found):
    return {node["id"] for node in found["nodes"]}


def recall(api, node_id, *, dry_run=False, fields=RECALL):
    query = f'mutation($i: ID!, $d: Boolean!) {{ recall(id: $i, reason: "bad", dryRun: $d) {{ {fields} }} }}'
    return api(query, i=node_id, d=dry_run)


def recall_named(api, target, name, project="", *, dry_run=False, allow_unknown=False):
    query = f"""mutation($n: String!, $t: NamedTarget!, $s: String!, $d: Boolean!, $u: Boolean!) {{ recallNamed(
        namespace: $n, target: $t, name: $s, reason: "bad", dryRun: $d, allowUnknown: $u) {{ {RECALL} }} }}"""
    return api(query, n=api.namespace(project), t=target, s=name, d=dry_run, u=allow_unknown)


def undo(api, recalled):
    return api(f"mutation($i: ID!) {{ undoRecall(id: $i) {{ {RECALL} }} }}", i=recalled["id"])


def listed(recalled):
    return {edge["node"]["id"] for edge in recalled["artifacts"]["edges"]}


def erase(api, impl_id):
    return api("mutation($i: ID!) { erase(implId: $i) { implCount } }", i=impl_id)["implCount"]


def erase_namespace(api, project=""):
    query = "mutation($n: String!) { eraseNamespace(namespace: $n) { implCount } }"
    return api(query, n=api.namespace(project))["implCount"]


def crystallize(api, project="shop", count=6, **fields):
    """One piece of work with one answer, accepted until it replays. Returns the work and what was recorded."""
    api.set_policy(observations=4, trust=0.3, trustFloor=0.2, compression=10.0)
    work = api.work(project, text="How do I reset my password?", **fields)
    recorded = api.teach([(work, {"answer": "Open the settings page, and choose Reset."})] * count)
    assert api.match(work)["zone"] == "REPLAY"
    return work, recorded


def snapshot(cypher, org):
    """All that the tenant's graph says, apart from its history and its bookkeeping."""
    unkept = {"name", "rebuiltTo", "rebuildUntil", "reachedBy"}
    unkept |= {"runId"}  # A question names any one of its accepted runs.
    nodes = cypher(
        """MATCH (n:Wellworn) WHERE n.tenant = $org AND n.id > '' AND n.kind > ''
          AND NOT n.kind IN ['Event', 'Change', 'Recall', 'Wording']
        RETURN properties(n),
          COLLECT { MATCH (n)-[r]->(m) RETURN [type(r), m.id, properties(r)] ORDER BY type(r), m.id }""",
        org=org,
    )
    return {
        node["id"]: ({name: _plain(value) for name, value in node.items() if name not in unkept}, edges)
        for node, edges in nodes
    }


def _plain(value):
    return json.loads(value) if isinstance(value, str) and value.startswith('{"') else value
