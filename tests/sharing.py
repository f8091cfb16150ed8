"""What the tests of grants and peers share: proven patterns, and the calls that share them."""

from tests.support import Api, greeting, service

# Three accepted runs then promote a pattern, or crystallize a template.
PROMOTING = {
    "validateProjects": 1,
    "promoteProjects": 1,
    "promoteUses": 2,
    "promoteBound": 0.2,
    "demoteBound": 0.1,
}
CRYSTALLIZING = {"pairs": 1, "observations": 3, "trust": 0.3, "trustFloor": 0.2, "compression": 100}

GRANT = "id namespace to peer level revoked inForce acceptedBy"
RECEIPT = "patterns templates withdrawn recalled more"
COPY = """id state tenant nodeType signature conventions constraints { path type value }
    origin { name peer level withdrawn }"""


def neighbour(api, suffix="b"):
    """The admin of another org on the same server."""
    return Api(api.url, api.org + suffix).with_key(roles=["ADMIN"])


def promoted(api, project="shop", **fields):
    """The id of a promoted pattern of code, and those of its runs."""
    api.set_policy(**PROMOTING)
    built = (service(api, entity, project, **fields) for entity in ("Cart", "Item", "User"))
    recorded = api.record_all(api.run(work, **code) for work, code in built)
    assert recorded[-1]["pattern"]["state"] == "PROMOTED"
    return recorded[0]["pattern"]["id"], [one["impl"]["id"] for one in recorded]


def crystallized(api, project="shop"):
    """The id of a pattern whose template replays `greeting(api, 1)`, and those of its runs."""
    api.set_policy(**CRYSTALLIZING)
    recorded = api.teach([greeting(api, 1, project)] * 3)
    assert api.match(greeting(api, 1, project)[0])["zone"] == "REPLAY"
    return recorded[0]["pattern"]["id"], [one["impl"]["id"] for one in recorded]


def seed_of(api, project="site", **fields):
    return api.match(service(api, "Order", project, **fields)[0])["patternSeed"]


def copies(api):
    query = f"query($n: String!) {{ patterns(namespace: $n) {{ edges {{ node {{ {COPY} }} }} }} }}"
    return [edge["node"] for edge in api(query, n=api.org)["edges"] if edge["node"]["origin"]]


def grant(api, level, project="", **receiver):
    query = f"""mutation($n: String!, $l: ShareLevel!, $to: String, $peer: String, $expiresAt: DateTime) {{
        createGrant(namespace: $n, level: $l, to: $to, peer: $peer, expiresAt: $expiresAt) {{ {GRANT} }} }}"""
    return api(query, n=api.namespace(project), l=level, **receiver)["id"]


def on_grant(api, verb, grant_id):
    return api(f"mutation($i: ID!) {{ {verb}Grant(id: $i) {{ {GRANT} }} }}", i=grant_id)


def identity(api):
    return api("query($n: String!) { identity(namespace: $n) }", n=api.org)


def add_peer(api, name, key, url=None, every=0):
    query = """mutation($n: String!, $p: String!, $k: String!, $u: String, $e: Int!) {
        addPeer(namespace: $n, peer: $p, publicKey: $k, url: $u, everySeconds: $e) { name } }"""
    return api(query, n=api.org, p=name, k=key, u=url, e=every)


def pair(giver, taker, url=None, every=0):
    """The giver knows its peer as `taker`, and the taker its peer as `giver`."""
    add_peer(giver, "taker", identity(taker))
    add_peer(taker, "giver", identity(giver), url, every)


def pull(taker):
    return taker(
        f'mutation($n: String!) {{ pullPeer(namespace: $n, peer: "giver") {{ {RECEIPT} }} }}', n=taker.org
    )


def export(giver):
    return giver('mutation($n: String!) { exportBundle(namespace: $n, peer: "taker") }', n=giver.org)


def take(taker, bundle):
    query = (
        f"mutation($n: String!, $b: String!) {{ importBundle(namespace: $n, bundle: $b) {{ {RECEIPT} }} }}"
    )
    return taker(query, n=taker.org, b=bundle)


def recall(api, node_id):
    return api('mutation($i: ID!) { recall(id: $i, reason: "wrong", dryRun: false) { id } }', i=node_id)["id"]
