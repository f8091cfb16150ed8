from tests.support import REJECT, service

SEEN = "id projectCount signature constraints { path } derivedFrom { namespace }"


def build(api, entity, project, **fields):
    work, code = service(api, entity, project, **fields)
    return api.record(work, **code)


def seed_for(api, project):
    seed = api.match(service(api, "Order", project)[0], "DEVELOPMENT")["patternSeed"]
    return seed and seed["pattern"]["id"]


def test_a_project_that_opted_out_keeps_its_patterns_to_itself(api):
    api.set_policy("bank", shareStructure=False)
    own = build(api, "Loan", "bank")["pattern"]["id"]
    shop = api.with_key("shop")

    assert seed_for(api, "bank") == own
    assert seed_for(shop, "shop") is None
    assert shop.pattern(own) is None
    assert api.with_key("bank/dev").pattern(own)["id"] == own
    explained = shop.match(service(api, "Order")[0], "DEVELOPMENT", "explain { nearestMiss { score } }")
    assert explained["explain"]["nearestMiss"] is None
    assert build(shop, "Cart", "shop")["pattern"]["id"] != own
    assert build(api, "Card", "bank")["pattern"]["id"] == own


def test_opting_out_later_holds_on_every_worker_and_can_be_undone(api, another_worker):
    other = another_worker()
    own = build(api, "Loan", "bank")["pattern"]["id"]
    assert seed_for(other, "shop") == own

    api.set_policy("bank", shareStructure=False)
    assert (seed_for(other, "shop"), seed_for(other, "bank")) == (None, own)

    api.set_policy("bank", shareStructure=None)
    assert seed_for(api, "shop") == own


def test_a_pattern_that_others_joined_is_derived_anew_from_their_runs(api):
    extra = "    def launder(self) -> None: ...\n"
    given = {"name": "Loan", "auth": True, "offshore": True}
    founded = build(api, "Loan", "bank", extra=extra, input=given)["pattern"]["id"]
    joined = build(api, "Cart", "shop")
    assert joined["pattern"]["id"] == founded
    assert "launder" in str(api.pattern(founded, SEEN))

    api.set_policy("bank", shareStructure=False)
    shown = api.pattern(founded, SEEN)
    assert shown["derivedFrom"] == {"namespace": api.namespace("shop")}
    assert "launder" not in str(shown) and "offshore" not in str(shown)

    api.judge(joined["impl"]["id"], REJECT)
    assert (seed_for(api, "shop"), seed_for(api, "bank")) == (None, founded)


def test_a_project_that_opted_out_is_still_seeded_and_leaves_no_mark_on_the_seed(api):
    api.set_policy("bank", shareStructure=False)
    shared = build(api, "Cart", "shop")["pattern"]["id"]
    before = api.pattern(shared, SEEN)
    work, code = service(api, "Loan", "bank", input={"name": "Loan", "auth": True, "offshore": True})
    stated = [{"path": "metadata.offshore", "type": "EXISTS"}]

    decision = api.match(work, "DEVELOPMENT")
    recorded = api.record(work, followed=[decision["id"]], constraints=stated, **code)

    assert decision["pattern"]["id"] == shared != recorded["pattern"]["id"]
    assert api.pattern(shared, SEEN) == before
    assert api.pattern(shared, "uses successRate") == {"uses": 1, "successRate": 1}


def test_an_inferred_bound_shows_only_to_its_own_project(api):
    pattern = api.record(api.work("bank", input={"salary": 91357}), output="ok")["pattern"]["id"]

    def values(caller):
        return {check["value"] for check in caller.pattern(pattern, "constraints { value }")["constraints"]}

    assert (values(api.with_key("bank")), values(api.with_key("shop"))) == ({91357}, {None})
