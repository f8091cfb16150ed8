import traceback
from datetime import UTC, datetime, timedelta

import pytest

from tests.sharing import (
    CRYSTALLIZING,
    GRANT,
    copies,
    crystallized,
    grant,
    neighbour,
    on_grant,
    promoted,
    recall,
    seed_of,
)
from tests.support import CONCLUSIVE, REJECT, Api, ApiError, greeting, service
from wellworn.api.http.tracing import TRACE


@pytest.fixture
def other(api):
    return neighbour(api)


def test_a_promoted_pattern_seeds_another_tenant_once_that_accepts_and_until_it_is_revoked(
    api, other, another_worker
):
    owner = api.with_key(roles=["ADMIN"])
    promoted(api)
    given = grant(owner, "L1", to=other.org)
    assert seed_of(other) is None and copies(other) == []

    assert on_grant(other, "accept", given)["acceptedBy"] == [other.org]
    elsewhere = Api(another_worker().url, other.org, other.key)
    seed = seed_of(elsewhere)
    assert seed["pattern"]["state"] == "PROMOTED"
    assert "OrderService" in str(seed["signature"])
    assert copies(other)[0]["origin"] == {"name": api.org, "peer": False, "level": "L1", "withdrawn": None}

    on_grant(owner, "revoke", given)
    assert seed_of(elsewhere) is None
    (copy,) = copies(other)
    assert (copy["state"], copy["signature"], copy["constraints"]) == ("DEPRECATED", None, [])


def test_an_unproven_pattern_stays_at_home_and_follows_once_it_is_promoted(api, other, eventually):
    work, code = service(api, "Loan")
    api.record(work, **code)
    grant(api, "L1", to=other.org)
    assert copies(other) == []

    promoted(api)
    assert eventually(lambda: seed_of(other))


def test_each_level_shows_no_more_than_it_says(api):
    promoted(api, input={"auth": True, "tier": "gold"}, conventions={"language": "python", "orm": "peewee"})
    shown, seeds = {}, {}
    for level in ("L1", "L2", "L3"):
        taker = neighbour(api, level)
        grant(api, level, to=taker.org)
        (shown[level],) = copies(taker)
        asked = service(
            taker, "Order", input={"auth": True, "tier": "tin"}, conventions={"language": "python"}
        )
        decision = taker.match(asked[0])
        seeds[level] = decision["patternSeed"]
        assert (decision["zone"], decision["pattern"]["id"]) == (
            "EXPLORE" if level == "L3" else "ADAPT",
            shown[level]["id"],
        )

    assert "delete" in str(shown["L1"]["signature"]) and "delete" not in str(shown["L2"])
    assert shown["L2"]["signature"]["flow"][0] == {
        "primitive": "CALL",
        "in": {"text": "null", "input": {"*1": "boolean", "*2": "string"}},
        "out": None,
    }
    assert shown["L2"]["conventions"] == {"language": "python", "orm": None}
    assert [check["path"] for check in shown["L2"]["constraints"]] == ["metadata.*"] * 2
    assert [(c["path"], c["type"], c["value"], c["passed"]) for c in seeds["L2"]["constraints"]] == [
        ("metadata.auth", "EQUALS", True, True),
        ("metadata.tier", "EXISTS", None, True),
    ]
    assert [shown["L3"][name] for name in ("nodeType", "signature", "conventions")] == ["", None, {}]


def test_a_sealed_convention_still_counts_in_the_score(api, other):
    promoted(api, conventions={"language": "python", "orm": "peewee"})
    grant(api, "L1", to=other.org)
    bonus = {
        orm: seed_of(other, conventions={"language": "python", "orm": orm})["conventionMatchBonus"]
        for orm in ("peewee", "pony")
    }
    assert bonus == {"peewee": 1, "pony": 0.5}


def test_the_users_evidence_stays_with_the_user_and_outlives_the_grant(api, other):
    source, _ = promoted(api)
    before = api.pattern(source)
    given = grant(api, "L1", to=other.org)
    work, code = service(other, "Order", "site")
    decision = other.match(work)
    recorded = other.record(work, followed=[decision["id"]], **code)

    copy, own = decision["pattern"]["id"], recorded["pattern"]["id"]
    assert own != copy and recorded["structuralDelta"] == 0
    assert other.pattern(copy, "uses successRate") == {"uses": 1, "successRate": 1}
    assert api.pattern(source) == before
    walked = other("query($i: ID!) { lineage(id: $i) { nodes { kind label } } }", i=own)["nodes"]
    assert {"kind": "Origin", "label": api.org} in walked

    on_grant(api, "revoke", given)
    assert other.match(work, "DEVELOPMENT")["pattern"]["id"] == own


def test_a_copy_that_keeps_failing_here_stops_being_offered(api, other):
    promoted(api)
    grant(api, "L1", to=other.org)
    work, code = service(other, "Order", "site")
    followed = [other.match(work)["id"]]
    other.record_all(other.run(work, followed=followed, verdict=REJECT, **code) for _ in range(4))
    assert seed_of(other) is None


def test_a_grant_stops_when_it_expires(api, other, clock):
    promoted(api)
    grant(api, "L1", to=other.org, expiresAt=(datetime.now(UTC) + timedelta(days=1)).isoformat())
    copy = seed_of(other)["pattern"]["id"]
    clock.skip_days(2)
    assert seed_of(other) is None
    assert (other.pattern(copy, "signature") or {}).get("signature") is None


def test_what_the_owner_takes_away_is_gone_for_the_receiver_at_once(api, other, another_worker):
    _, runs = promoted(api)
    grant(api, "L1", to=other.org)
    elsewhere = Api(another_worker().url, other.org, other.key)
    assert seed_of(elsewhere)
    api.judge(runs[-1], REJECT)
    assert seed_of(elsewhere) is None


def test_a_recall_reaches_what_the_receiver_made_and_so_does_its_undoing(api, other, eventually):
    source, _ = promoted(api)
    grant(api, "L1", to=other.org)
    work, code = service(other, "Order", "site")
    made = other.record(work, followed=[other.match(work)["id"]], **code)["impl"]["id"]

    recalled = recall(api, source)
    assert copies(other)[0]["origin"]["withdrawn"] == "recalled by its owner"
    assert other.match(work, "DEVELOPMENT")["pattern"] is None
    assert eventually(lambda: not other.impl(made)["accepted"])

    api("mutation($i: ID!) { undoRecall(id: $i) { id } }", i=recalled)
    assert eventually(lambda: other.impl(made)["accepted"] and seed_of(other))


def test_a_grant_to_everyone_reaches_only_those_who_accept_and_hides_them_from_each_other(api, other):
    promoted(api)
    owner, third = api.with_key(roles=["ADMIN"]), neighbour(api, "c")
    given = grant(owner, "L1", "shop", to="*")
    on_grant(other, "accept", given)
    assert seed_of(other) and not seed_of(third)

    for viewer, giver in ((third, api.org), (owner, api.namespace("shop"))):
        (listed,) = [row for row in viewer(f"{{ grants {{ {GRANT} }} }}") if row["id"] == given]
        assert (listed["namespace"], listed["acceptedBy"]) == (giver, [])
    on_grant(other, "decline", given)
    assert not seed_of(other)
    on_grant(owner, "revoke", given)


def test_a_copy_is_not_passed_on_and_an_opted_out_project_is_left_out(api, other):
    promoted(api)
    grant(api, "L1", to=other.org)
    third = neighbour(api, "c")
    grant(Api(api.url, other.org), "L1", to=third.org)
    assert copies(third) == []

    api.set_policy("shop", shareStructure=False)
    assert seed_of(other) is None
    grant(api, "L1", "shop", to=other.org)
    assert seed_of(other)


def test_an_l0_grant_lends_drafts_and_the_borrower_earns_its_own_replay(api):
    crystallized(api)
    bank, (work, answer) = api.with_key("bank"), greeting(api, 1, "bank")
    assert bank.match(work)["drafts"] == []
    given = grant(api, "L0", "shop", to=api.namespace("bank"))
    assert api.match(greeting(api, 1, "mall")[0])["drafts"] == []

    lent = bank.match(work)
    assert (lent["zone"], lent["drafts"][0]["output"], lent["drafts"][0]["observations"]) == (
        "ADAPT",
        answer,
        0,
    )
    assert "lent by" in lent["lacking"][0]
    for _ in range(CRYSTALLIZING["observations"]):
        decision = bank.match(work)
        assert decision["zone"] == "ADAPT"
        bank.record(work, followed=[decision["drafts"][0]["id"]], output=answer, verdict=CONCLUSIVE)

    on_grant(api, "revoke", given)
    assert bank.match(work)["zone"] == "REPLAY"


@pytest.mark.parametrize("end", ["revoke", "erase"])
def test_lent_content_is_gone_with_its_grant_or_its_project(api, other, cypher, end):
    crystallized(api)
    given = grant(api, "L0", "shop", to=other.namespace("site"))
    work, answer = greeting(other, 1, "site")
    assert other.match(work)["drafts"][0]["output"] == answer

    if end == "revoke":
        on_grant(api, "revoke", given)
    else:
        api("mutation($n: String!) { eraseNamespace(namespace: $n) { implCount } }", n=api.namespace("shop"))
    assert other.match(work)["zone"] == "CREATE"
    assert "warehouse" not in str(cypher("MATCH (n:Wellworn {tenant: $t}) RETURN properties(n)", t=other.org))


def test_who_may_give_accept_and_revoke(api, other):
    shop, third = api.with_key("shop", ["ADMIN"]), neighbour(api, "c")
    given = grant(shop, "L0", "shop", to=api.namespace("bank"))
    refusals = [
        (lambda: grant(shop, "L1", "shop", to=other.org), "FORBIDDEN"),
        (lambda: grant(shop, "L0", "bank", to=api.namespace("shop")), "FORBIDDEN"),
        (lambda: grant(api, "L0", to="*"), "BAD_INPUT"),
        (lambda: grant(api, "L0"), "BAD_INPUT"),
        (lambda: grant(api, "L0", "shop/dev/job", to=other.org), "BAD_INPUT"),
        (lambda: grant(api, "L1", to=other.org, expiresAt="2001-01-01T00:00:00Z"), "BAD_INPUT"),
        (lambda: on_grant(shop, "accept", given), "NOT_FOUND"),
        (lambda: on_grant(third, "accept", given), "NOT_FOUND"),
        (lambda: on_grant(api.with_key("bank", ["ADMIN"]), "revoke", given), "NOT_FOUND"),
        (lambda: on_grant(api, "accept", on_grant(shop, "revoke", given)["id"]), "CONFLICT"),
    ]
    for attempt, code in refusals:
        with pytest.raises(ApiError) as refusal:
            attempt()
        assert refusal.value.code == code, refusal.value


def test_erasing_a_run_that_followed_a_copy_leaves_the_copy(api, other):
    promoted(api)
    grant(api, "L1", to=other.org)
    before = seed_of(other)
    work, _ = service(other, "Order", "site")
    elsewhere = other.record(work, followed=[other.match(work)["id"]], output="no code at all")
    other("mutation($i: ID!) { erase(implId: $i) { implCount } }", i=elsewhere["impl"]["id"])
    assert seed_of(other) == before


def test_recalling_a_lenders_run_reaches_the_project_that_borrowed_from_it(api):
    _, runs = crystallized(api)
    grant(api, "L0", "shop", to=api.namespace("bank"))
    work, answer = greeting(api, 1, "bank")
    borrowed = api.record(work, followed=[api.match(work)["drafts"][0]["id"]], output=answer)
    recall(api, runs[0])
    assert not api.impl(borrowed["impl"]["id"])["accepted"]


def test_a_match_on_what_is_shared_asks_the_database_nothing(api, other, store, monkeypatch):
    promoted(api)
    crystallized(api)
    grant(api, "L0", to=other.org)
    asked, run = [], store.db.run

    async def noted(query, /, **parameters):
        # The lease and the log of changes are read for every request alike, whenever a poll is due.
        stack = {frame.name for frame in traceback.extract_stack()}
        if TRACE.get() and not stack & {"poll", "catch_up"}:
            asked.append(query)
        return await run(query, **parameters)

    monkeypatch.setattr(store.db, "run", noted)
    for warm in (False, True):
        asked.clear()
        assert seed_of(other) and other.match(greeting(other, 1)[0])["drafts"]
        assert bool(asked) is not warm
