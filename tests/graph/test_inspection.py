"""The queries that explain a node type, a template and a scaffold, and that find runs."""

from urllib.parse import parse_qs, urlsplit

import pytest

from tests.lineage_support import build, crystallize, erase, family, ids, lineage, recall
from tests.support import REJECT, ApiError
from wellworn.graph.settings import Settings

ADVICE = 'query($n: String!) { nodeTypeAdvice(namespace: $n, nodeType: "task") { cause change } }'
DISAGREEMENTS = """query($n: String!) {
    disagreements(namespace: $n, nodeType: "task") { impl { id } answer predicted hasHoles earlier } }"""
DIFF = "query($i: ID!) { scaffoldDiff(implId: $i) { path lines truncated } }"


def observe(api, pairs, **fields):
    runs = (api.run(api.work(input=given, **fields), output=output, verdict=None) for given, output in pairs)
    return [recorded["impl"]["id"] for recorded in api.record_all(runs)]


def advice(api):
    found = api(ADVICE, n=api.namespace("shop"))
    return found and f"{found['cause']} {found['change']}"


def test_the_advice_follows_a_node_type_from_no_calls_to_a_budget(api):
    assert "No model call" in advice(api)
    observe(api, [({"kind": "refund"}, "billing")] * 5)
    assert "only 5 of" in advice(api)
    observe(api, [({"kind": "refund"}, "billing")] * 75)
    assert "sets no error budget. Set a budget of 5%" in advice(api)
    api.set_policy(maxError=0.005)
    assert "within 0.5%. Set a budget of 5%" in advice(api)
    api.set_policy(maxError=0.05)
    assert advice(api) is None
    api.set_policy(zones=["ADAPT"])
    assert "`zones`" in advice(api)


def test_the_advice_names_unlisted_tools_and_changing_prompts(api):
    api.record(api.work(), steps=[{"op": "send_mail", "args": {}}])
    assert "replays of send_mail" in advice(api)
    for number in range(6):
        observe(api, [(1, 2)], dependencies=[f"prompt@{number}"])
    assert "split among 7 measurements" in advice(api)


def test_a_disagreement_shows_both_answers_until_its_source_is_erased(api):
    sources = observe(api, [({"kind": "refund"}, "billing")] * 4)
    (odd,) = observe(api, [({"kind": "refund"}, "fraud")])
    (found,) = api(DISAGREEMENTS, n=api.namespace("shop"))
    assert (found["impl"]["id"], found["answer"]["output"]) == (odd, "fraud")
    assert (found["predicted"]["output"], found["hasHoles"]) == ("billing", False)
    for query in (ADVICE, DISAGREEMENTS):
        with pytest.raises(ApiError, match="limited to"):
            api.with_key("desk")(query, n=api.namespace("shop"))
    for source in sources:
        erase(api, source)
    assert "billing" not in str(api(DISAGREEMENTS, n=api.namespace("shop")))


def test_a_prediction_that_copied_from_the_text_is_shown_with_its_holes(api):
    for table, customer in [*(("sales", n) for n in range(4100, 4108)), ("invoices", 4200)]:
        sql = f"SELECT total FROM {table} WHERE id = {customer}"
        api.record(api.work(text=f"What did customer {customer} spend?"), output=sql, verdict=None)
    found = api(DISAGREEMENTS, n=api.namespace("shop"))[0]
    assert found["hasHoles"] and "FROM sales WHERE id = ⟦" in found["predicted"]["output"]
    assert found["earlier"]["output"].startswith("SELECT total FROM sales WHERE id = 410")


def test_one_users_answer_is_not_shown_as_a_prediction_for_another(api):
    observe(api, [("address", "12 Elm Street, Springfield")] * 4, user="ann")
    observe(api, [("address", "9 Oak Road, Shelbyville")], user="bob")
    assert api(DISAGREEMENTS, n=api.namespace("shop")) == []


def test_a_template_says_what_keeps_it_from_replaying(api, clock):
    work, recorded = crystallize(api)
    pattern = recorded[0]["pattern"]["id"]

    def causes():
        (template,) = api.pattern(pattern, "templates { obstacles { cause } }")["templates"]
        assert (api.match(work)["zone"] == "REPLAY") == (not template["obstacles"])
        return " ".join(each["cause"] for each in template["obstacles"])

    assert causes() == ""
    api.set_policy("shop", zones=["ADAPT"])
    assert "REPLAY zone" in causes()
    api.set_policy("shop", zones=None, observations=50)
    assert "C2" in causes()
    api('mutation($i: ID!) { deprecate(patternId: $i, reason: "old") { id } }', i=pattern)
    assert "deprecated" in causes()
    api.set_policy(expiryDays=1)
    clock.skip_days(2)
    assert "expiryDays" in causes()


def test_a_run_is_compared_with_the_scaffold_of_the_other_runs(api):
    first, _ = build(api, "Invoice")
    assert api(DIFF, i=first) == []
    second, _ = build(api, "Order", extra="    def ship(self) -> None: ...\n")
    (diff,) = api(DIFF, i=second)
    assert ["class OrderService:"] * 2 in diff["lines"]
    assert [right for left, right in diff["lines"] if right and left != right] == [
        "    def ship(self) -> None: ..."
    ]
    with pytest.raises(ApiError, match="no such run"):
        api.with_key("desk")(DIFF, i=second)


def test_runs_and_patterns_are_found_only_by_text_that_the_key_may_read(api):
    wanted = api.record(api.work(text='Count the "Orders"'), output=1)
    rejected = api.record(api.work("desk", text="orders again"), output=2, verdict=REJECT)["impl"]["id"]

    def found(field, arguments, caller=api, project=""):
        query = (
            f"query($n: String!) {{ {field}(namespace: $n, {arguments}) {{ edges {{ node {{ id }} }} }} }}"
        )
        return [edge["node"]["id"] for edge in caller(query, n=api.namespace(project))["edges"]]

    assert found("impls", r'search: "the \"orders"') == [wanted["impl"]["id"]]
    assert found("impls", 'search: "ORDERS", standing: REJECTED') == [rejected]
    assert found("impls", "recalled: true") == []
    api.record(api.work("desk", text="Count the users"), output=1)
    assert found("patterns", 'search: "orders"') == [wanted["pattern"]["id"]]
    assert found("patterns", "first: 5", api.with_key("desk"), "desk") == [wanted["pattern"]["id"]]
    assert found("patterns", 'search: "orders"', api.with_key("desk"), "desk") == []


def test_a_lineage_is_filtered_before_its_limit_and_gives_each_state(api):
    kin = family(api)
    assert ids(lineage(api, kin.founder, ', limit: 2, search: "TICK"')) == {kin.founder, kin.rebel}
    recall(api, kin.child)
    assert ids(lineage(api, kin.pattern, ', state: "RECALLED"')) == {kin.pattern, kin.child}
    with pytest.raises(ApiError, match="state: must be one of"):
        lineage(api, kin.pattern, ', state: "bad"')


def test_a_lineages_browser_link_draws_the_same_nodes(api, cypher):
    kin, odd = family(api), "\\u0022 \" ' $id\n\\"
    build(api, "Parcel", seeded=True, work={"key": odd})
    query = """query($i: ID!, $d: Direction!, $n: Int!, $s: String) {
        lineage(id: $i, direction: $d, depth: $n, search: $s) { nodes { id } edges { type } browserLink { query } } }"""
    for direction, depth, search, size in [
        ("DESCENDANTS", 1, None, 4),
        ("ANCESTORS", 9, None, 4),
        ("BOTH", 3, odd, 2),
    ]:
        shown = api(query, i=kin.pattern, d=direction, n=depth, s=search)
        nodes, edges = zip(*cypher(shown["browserLink"]["query"]), strict=True)
        assert {node["id"] for node in nodes} == ids(shown)
        assert (len(nodes), sum(map(len, edges))) == (size, len(shown["edges"]))


def test_browser_links_use_the_configured_browser_and_a_tls_bolt_address(api, store, monkeypatch):
    monkeypatch.setenv("WELLWORN_BROWSER_URL", "https://graph.example.com/browser/")
    monkeypatch.setenv("WELLWORN_BROWSER_BOLT", "neo4j+s://admin:secret@graph.example.com:7687")
    for name in ("browser_url", "browser_bolt"):
        monkeypatch.setattr(store.settings, name, getattr(Settings(), name))
    links = api("{ browserLinks { query url } }")
    assert links
    for link in links:
        assert link["url"].startswith("https://graph.example.com/browser/?") and "secret" not in link["url"]
        arguments = parse_qs(urlsplit(link["url"]).query)
        assert arguments["dbms"] == [f"neo4j+s://{store.settings.neo4j_username}@graph.example.com:7687"]
        assert arguments["arg"] == [link["query"]]
