"""Seeds follow the spec and the project."""

from tests.support import differences, service

FIELDS = """patternSeed { outline pattern { id state } }
    drafts { files { content } } scaffold { files { content } }"""
ENTITIES = ["Invoice", "Order", "Refund", "Coupon", "Shipment", "Vendor"]


def node(api, entity, project="shop", node_type="service", **flags):
    return api.work(project, node_type, input={"entity": entity, **flags}, conventions={"language": "python"})


def learn(api, work, code):
    entity = work["input"]["entity"]
    content = code.replace("Thing", entity).replace("thing", entity.lower())
    return api.record(work, files=[{"path": f"{entity.lower()}.py", "content": content}])


def offered(api, work, mode="PRODUCTION"):
    """The seed's outline, the scaffold, and each draft."""
    decision = api.match(work, mode, FIELDS)
    seed, scaffold = decision["patternSeed"], decision["scaffold"]
    drafts = [draft["files"][0]["content"] for draft in decision["drafts"]]
    return seed and seed["outline"], scaffold and scaffold["files"][0]["content"], drafts


def crud(pagination=False, prefix=""):
    listing = "limit: int, offset: int" if pagination else ""
    return f"""class ThingService:
    {prefix}def get(self, thing_id: str) -> dict: ...
    {prefix}def create(self, data: dict) -> dict: ...
    {prefix}def update(self, thing_id: str, data: dict) -> dict: ...
    {prefix}def delete(self, thing_id: str) -> None: ...
    {prefix}def list(self, {listing}) -> list[dict]: ...
"""


def router(auth):
    user = ", user: User = Depends(current_user)" if auth else ""
    return f"""from fastapi import APIRouter, Depends

router = APIRouter(prefix="/things")


@router.get("/{{thing_id}}")
def get_thing(thing_id: int{user}) -> dict:
    return load(thing_id)
"""


def test_three_spec_nodes_seed_their_own_project_and_no_other(api):
    for entity in ENTITIES[:3]:
        assert offered(api, node(api, "TaxRate"))[0] is None
        recorded = learn(api, node(api, entity), crud())
    seed = api.match(node(api, "TaxRate"), fields=FIELDS)["patternSeed"]
    assert seed["pattern"] == {"id": recorded["pattern"]["id"], "state": "CANDIDATE"}
    assert "class TaxRateService:\n  def get(tax_rate_id: str) -> dict\n" in seed["outline"]
    assert offered(api, node(api, "TaxRate", "blog")) == (None, None, [])


def test_solo_validates_code_from_three_different_spec_nodes(api):
    api.set_policy(preset="solo")

    def state(entity, extra=""):
        work, code = service(api, entity, extra=extra)
        return api.record(work, **code)["pattern"]["state"]

    assert {state("Invoice", f"# version {number}\n") for number in range(3)} == {"CANDIDATE"}
    assert (state("Order"), differences(api)) == ("CANDIDATE", [])
    assert (state("Refund"), differences(api)) == ("VALIDATED", [])


def test_a_schema_gives_a_router_no_draft_and_no_scaffold(api):
    for entity in ENTITIES[:3]:
        learn(api, node(api, entity, node_type="schema"), "class Thing:\n    id: int\n")
    assert all(offered(api, node(api, "TaxRate", node_type="schema")))
    for entity in ("TaxRate", "Invoice"):
        assert offered(api, node(api, entity, node_type="router"), "DEVELOPMENT") == (None, None, [])


def test_a_seed_follows_the_flags_and_not_the_founder(api):
    patterns = {
        learn(api, node(api, entity, f"p{number}", pagination=number > 0), crud(number > 0))["pattern"]["id"]
        for number, entity in enumerate(ENTITIES[:4])
    }
    assert len(patterns) == 1
    assert "def list(limit: int, offset: int)" in offered(api, node(api, "TaxRate", pagination=True))[0]
    assert "def list()" in offered(api, node(api, "TaxRate", pagination=False))[0]


def test_a_router_without_auth_is_no_draft_for_a_node_with_auth(api):
    for entity in ENTITIES[:3]:
        learn(api, node(api, entity, auth=False), router(auth=False))
    assert offered(api, node(api, "TaxRate", auth=True))[2] == []
    learn(api, node(api, "Vendor", auth=True), router(auth=True))
    for auth in (True, False):
        outline, scaffold, drafts = offered(api, node(api, "TaxRate", auth=auth))
        assert {"Depends(current_user)" in text for text in (outline, scaffold, *drafts)} == {auth}


def test_a_flag_that_changes_nothing_withholds_no_draft(api):
    for entity, audited in zip(ENTITIES, (False, False, True), strict=False):
        learn(api, node(api, entity, audited=audited), router(auth=False))
    assert offered(api, node(api, "TaxRate", audited=True))[2]


def test_operations_and_flags_in_the_spec_cost_a_seed_no_parameter(api):
    code = """class ThingService:
    def create(self, project_id: int, data: dict) -> dict: ...
    def delete(self, project_id: int, thing_id: str) -> None: ...
"""
    flags = {"operations": ["create", "delete"], "project_scoped": True}
    for entity in ENTITIES[:3]:
        learn(api, node(api, entity, **flags), code)
    outline = offered(api, node(api, "TaxRate", **flags))[0]
    assert "def create(project_id: int, data: dict) -> dict" in outline
    assert "def delete(project_id: int, tax_rate_id: str) -> None" in outline


def test_a_projects_own_style_comes_before_a_validated_one(api):
    for number, entity in enumerate(ENTITIES[:3]):
        recorded = learn(api, node(api, entity, f"p{number}"), crud())
    assert recorded["pattern"]["state"] == "VALIDATED"
    assert "async" not in offered(api, node(api, "TaxRate"))[0]
    for entity in ENTITIES[3:]:
        learn(api, node(api, entity), crud(prefix="async "))
        assert offered(api, node(api, "TaxRate"))[0].count("async def") == 5
    assert "async" not in offered(api, node(api, "TaxRate", "blog"))[0]


def test_a_seed_keeps_what_the_names_of_sibling_files_share(api):
    for entity in ENTITIES[:3]:
        path = f"acme/{entity.lower()}_coordinator.py"
        content = f"class {entity}Coordinator:\n    def acme_poll(self) -> None: ...\n"
        api.record(node(api, entity) | {"key": path}, files=[{"path": path, "content": content}])
    outline = offered(api, node(api, "TaxRate"))[0]
    assert "class TaxRateCoordinator:" in outline and "acme" not in outline
