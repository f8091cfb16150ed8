import pytest

from tests.sharing import neighbour, promoted, seed_of
from tests.support import Api


def test_a_key_is_made_listed_revoked_and_audited(wellworn, org):
    secret = wellworn("key", "create", f"{org}/shop", "--role", "read", "--expires", "30d").out.strip()
    (key,) = wellworn("key", "whoami", "--api-key", secret, "--json").json
    assert (key["roles"], bool(key["expiresAt"])) == (["READ"], True)
    assert key["id"] in wellworn("key", "list").out

    wellworn("key", "revoke", key["id"])
    assert wellworn("key", "whoami", "--api-key", secret).code == 3
    assert [entry["action"] for entry in wellworn("audit", org, "--json").json] == ["revokeKey", "createKey"]
    assert "createKey" not in wellworn("audit", org, "--limit", 1).out


def test_policy_is_set_shown_and_never_widened(wellworn, org):
    assert "35" in wellworn("policy", "set", org, "audit-rate=0.1", "--preset", "solo").out
    wellworn("policy", "set", f"{org}/shop", "shareStructure=False", 'zones=["ADAPT"]')
    shown = wellworn("policy", "show", f"{org}/shop/dev", "--json").json["effective"]
    assert (shown["auditRate"], shown["shareStructure"], shown["zones"]) == (0.1, False, ["ADAPT"])
    refused = wellworn("policy", "set", f"{org}/shop", "observations=5")
    assert refused.code == 3 and org in refused.err


def test_a_budget_is_set_and_removed_for_a_namespace_or_one_node_type(wellworn, org):
    def own(*options):
        return wellworn("policy", "set", org, "--json", "--max-error", *options).json["own"]

    assert own("0.7%") == {"maxError": 0.007}
    own("0.005", "--node-type", "triage")
    assert own("0", "--node-type", "refund")["maxErrorByNodeType"] == {"triage": 0.005, "refund": 0}
    own("none", "--node-type", "refund")
    assert own("none") == {"maxErrorByNodeType": {"triage": 0.005}}


def test_a_grant_is_offered_accepted_and_revoked(wellworn, api, org):
    promoted(api)
    owner, other = api.with_key(roles=["ADMIN"]), neighbour(api)
    made = wellworn("grant", "create", org, "--level", "L1", "--to", other.org, "--api-key", owner.key).out
    grant_id = made.split()[-1]
    assert "offered" in wellworn("grant", "list", "--api-key", other.key).out
    assert "accepted" in wellworn("grant", "accept", grant_id, "--api-key", other.key).out and seed_of(other)
    assert "revoked" in wellworn("grant", "revoke", grant_id).out and not seed_of(other)


def test_peers_pair_pull_and_carry_a_file(wellworn, api, org, tmp_path):
    promoted(api)
    taker, file = Api(api.url, org + "b"), tmp_path / "shared.bundle"
    keys = {name: wellworn("peer", "identity", name).out.strip() for name in (org, taker.org)}
    wellworn("peer", "add", org, "taker", keys[taker.org])
    wellworn("peer", "add", taker.org, "giver", keys[org], "--address", api.url, "--every", 0)
    wellworn("grant", "create", org, "--level", "L1", "--peer", "taker")

    wellworn("peer", "export", org, "taker", file)
    assert wellworn("peer", "import", taker.org, file, "--json").json["patterns"] == 1
    assert wellworn("peer", "import", taker.org, file).code == 5
    assert wellworn("peer", "pull", taker.org, "giver", "--json").json["patterns"] == 0
    assert taker.org in wellworn("peer", "list").out and seed_of(taker)
    wellworn("peer", "remove", taker.org, "giver")
    assert not seed_of(taker)


@pytest.mark.parametrize(
    "arguments",
    [
        "key create o --expires soon",
        "policy set o",
        "policy set o trust=high",
        "policy set o --max-error 2",
        "policy set o --max-error nan",
        "policy set o --max-error low",
        "policy set o trust=0.9 --node-type triage",
        "peer import o missing",
        "audit --limit=-1",
        "audit --limit 0",
    ],
)
def test_bad_arguments_are_refused(wellworn, arguments):
    assert wellworn(*arguments.split()).code == 2
