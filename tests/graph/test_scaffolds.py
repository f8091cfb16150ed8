"""Scaffolds through the API: who gets one, from which runs, and what following one records."""

import pytest

from tests.sharing import CRYSTALLIZING
from tests.support import REJECT, differences, service
from wellworn import Client, File, attempt, last, reuse

FIELDS = "zone audit scaffold { id from files { path content } }"


def learn(api, entity, project="shop", **fields):
    work, code = service(api, entity, project, **fields)
    return api.record(work, **code)["impl"]["id"]


def scaffold(api, entity="TaxRate", project="shop", **fields):
    return api.match(service(api, entity, project, **fields)[0], fields=FIELDS)["scaffold"]


def test_one_accepted_run_gives_a_scaffold_in_the_new_names(api):
    assert scaffold(api) is None
    invoice = learn(api, "Invoice")
    found = scaffold(api)
    (file,) = found["files"]
    assert (found["from"], file["path"]) == ([invoice], "tax_rate_service.py")
    assert "class TaxRateService:" in file["content"] and "tax_rate_id: str" in file["content"]
    assert "invoice" not in file["content"].lower()


def test_a_scaffold_never_crosses_node_types_or_layers(api):
    files = [{"path": "invoice.py", "content": "class Invoice:\n    id: int\n"}]
    api.record(api.work(nodeType="schema", input={"entity": "Invoice"}), files=files)
    for other in ({"nodeType": "router"}, {"nodeType": "schema", "layer": "web"}):
        assert api.match(api.work(input={"entity": "Order"}, **other), fields=FIELDS)["scaffold"] is None
    assert api.match(api.work(nodeType="schema", input={"entity": "Order"}), fields=FIELDS)["scaffold"]


def test_a_scaffold_stays_within_its_project_environment_and_language(api):
    learn(api, "Invoice", "shop/dev/nightly")
    assert scaffold(api, project="shop/dev")
    assert scaffold(api, project="shop/prod") is scaffold(api, project="blog/dev") is None
    assert scaffold(api, project="shop/dev", conventions={"language": "go"}) is None
    assert scaffold(api.with_key("shop/dev/weekly"), project="shop/dev/weekly") is None


def test_only_the_newest_accepted_run_of_a_spec_node_is_offered(api):
    old = learn(api, "Invoice")
    new = learn(api, "Invoice", extra="    def archive(self) -> None: ...\n")
    assert scaffold(api)["from"] == [new]
    api.judge(new, REJECT)
    assert scaffold(api)["from"] == [old]


@pytest.mark.parametrize("removal", ["erase", "prune", "deprecate", "zones"])
def test_what_takes_a_draft_away_takes_the_scaffold_too(api, removal):
    work, code = service(api, "Invoice")
    recorded = api.record(work, **code, at="2020-01-01T00:00:00Z")
    assert scaffold(api)
    client = Client(api.url, api.key)
    if removal == "erase":
        client.erase(recorded["impl"]["id"])
    elif removal == "prune":
        client.prune(api.org, content_days=1, dry_run=False)
    elif removal == "deprecate":
        api(
            'mutation($i: ID!) { deprecate(patternId: $i, reason: "old") { id } }',
            i=recorded["pattern"]["id"],
        )
    else:
        api.set_policy(zones=["CREATE"])
    assert scaffold(api) is None
    assert differences(api) == []


def test_an_audit_has_no_scaffold(api):
    api.set_policy(**CRYSTALLIZING, auditRate=0)
    for _ in range(3):
        learn(api, "Invoice")
    assert scaffold(api, "Invoice")
    api.set_policy(**CRYSTALLIZING, auditRate=1)
    audited = api.match(service(api, "Invoice")[0], fields=FIELDS)
    assert (audited["audit"], audited["scaffold"]) == (True, None)


def test_an_erased_runs_text_leaves_the_scaffold(api):
    learn(api, "Invoice")
    secret = learn(api, "Order", extra="    def skim(self) -> None: ...\n")
    assert "skim" in scaffold(api)["files"][0]["content"]
    Client(api.url, api.key).erase(secret)
    assert "skim" not in scaffold(api)["files"][0]["content"]


def test_a_recall_stops_the_scaffold_and_lists_the_run_that_followed_it(api):
    learn(api, "Invoice", input={"name": "Invoice", "auth": False})
    source = learn(api, "Order")
    offered = scaffold(api)
    assert source in offered["from"]
    follower = api.record(service(api, "TaxRate")[0], files=offered["files"], followed=[offered["id"]])
    recalled = Client(api.url, api.key).recall(source, "wrong", dry_run=False)
    assert follower["impl"]["id"] in [artifact.id for artifact in recalled.artifacts]
    assert not {source, follower["impl"]["id"]} & set(scaffold(api, "Refund")["from"])
    assert differences(api) == []


def test_a_decorated_function_sees_the_scaffold_and_follows_it(api):
    client, seen = Client(api.url, api.key), []

    def is_no_draft(files):
        return "Tax" not in str(files) or len(seen) > 1

    @reuse(api.namespace("shop"), client=client, verify=is_no_draft)
    def write(entity: str) -> list[File]:
        seen.append(attempt().scaffold)
        return [File(f"{entity.lower()}.py", f"class {entity}:\n    id: int\n")]

    write("Invoice")
    first = last().impl_id()
    write("TaxRate")
    assert seen[0] is None and seen[1].sources == [first]
    assert seen[1].files == [File("tax_rate.py", "class TaxRate:\n    id: int\n")]
    assert last().impl_id() in [artifact.id for artifact in client.recall(first, "wrong").artifacts]
