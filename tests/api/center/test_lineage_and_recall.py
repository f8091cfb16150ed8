import re
from urllib.parse import parse_qs, urlsplit

from playwright.async_api import expect

from tests.api.center.locators import button, card
from tests.lineage_support import build, recall_named
from tests.support import REJECT
from wellworn.graph.operations.removal import recall
from wellworn.graph.removal import recall_stages

LONG_KEY = "the invoice service of the accounts team, v2"


async def apply(page):
    await page.get_by_label("Reason").fill("Unsafe queries")
    await button(page, "Apply the recall").click()


async def test_a_run_is_found_in_a_large_lineage_and_browser_draws_the_same(
    page, visit, data, store, monkeypatch, cypher
):
    monkeypatch.setattr(store.settings, "browser_url", "https://graph.example.com/browser/")
    await visit(f"lineage/{data.notice_pattern}", direction="DESCENDANTS", depth="1")
    await button(page, "Show them all").click()
    await expect(page.locator("a.node")).to_have_count(43)
    link = await page.get_by_role("link", name="This graph in Neo4j Browser").get_attribute("href")
    rows = cypher(parse_qs(urlsplit(link).query)["arg"][0])
    drawn = await page.locator("a.node").evaluate_all("(nodes) => nodes.map(({ id }) => id)")
    assert {f"node-{node['id']}" for node, _ in rows} == set(drawn)
    await page.get_by_role("searchbox").fill("notice 33")
    await expect(page.locator("a.node:not(.start) title")).to_have_text(["notice 33"])


async def test_a_dependency_is_recalled_from_its_lineage_with_the_reach_chosen(page, visit, acme):
    layer = {"layer": "reach"}
    founder, _ = build(acme, "Invoice", "crm", dependencies=["gen@1"], work=layer | {"key": LONG_KEY})
    build(acme, "Order", "crm", dependencies=["gen@1"], work=layer, verdict=REJECT)
    build(acme, "Ticket", "erp", dependencies=["gen@1"], work=layer)
    await visit(f"lineage/{founder}", "crm")
    assert " ".join(await page.locator(".start text:not(.kind)").all_text_contents()) == LONG_KEY
    await page.locator("a.node", has_text="gen@1").click()
    await expect(page.locator(".node.stopped")).to_contain_text(["Rejected"])
    lineage = page.url
    await page.get_by_role("link", name="Recall…").click()
    preview = card(page, "Dependency gen@1")
    await expect(preview).to_contain_text(f"Its runs in {acme.namespace('crm')}, and")
    await expect(preview).to_contain_text("2 artifacts, 1 of them rejected")
    await expect(card(page, "Artifacts").locator(".badge")).to_have_text(["Rejected", "Accepted"])
    await page.get_by_label("Its runs within").select_option(acme.org)
    await expect(button(page, "Apply the recall")).to_have_count(0)
    await button(page, "Preview").click()
    await expect(preview).to_contain_text("3 artifacts")
    await apply(page)
    await expect(page.locator("h1")).to_contain_text("Applied")
    await page.goto(lineage)
    await expect(page.locator(".node.stopped", has_text="Run · Recalled")).to_have_count(3)


async def test_a_wrong_name_and_a_repeat_are_refused_and_an_undo_names_what_still_holds(page, visit, acme):
    acme.record(acme.work("names"), output=1, actor="writer-a")
    await visit("recall", "names", kind="ACTOR", target="Writer-A")
    await expect(page.get_by_role("alert").first).to_contain_text("Near names: writer-a")
    await page.get_by_label("Id or name").fill("writer-a")
    await button(page, "Preview").click()
    await expect(button(page, "Apply the recall")).to_be_visible()
    await page.get_by_label("Id or name").fill("writer-b")
    await expect(button(page, "Apply the recall")).to_have_count(0)
    first, wider = (recall_named(acme, "ACTOR", "writer-a", project)["id"] for project in ("names", ""))
    await visit("recall", "names", kind="ACTOR", target="writer-a")
    await (
        page.get_by_role("alert").filter(has_text="already recalled").get_by_role("link", name=first).click()
    )
    await button(page, "Undo").click()
    await expect(page.locator("h1")).to_contain_text("Undone")
    await expect(page.locator(".notice")).to_have_text(f"It is still recalled by {wider}.")


async def test_a_long_recall_shows_its_progress_to_the_end(page, visit, acme, monkeypatch):
    run = acme.record(acme.work("long"), output=1)["impl"]["id"]

    async def unfinished(write, job):
        return False

    monkeypatch.setattr(recall, "_WAIT_SECONDS", 0)
    await visit("recall", target=run)
    with monkeypatch.context() as patch:
        patch.setitem(recall_stages._STAGES, "recount", unfinished)
        await apply(page)
        await expect(page.locator("main")).to_contain_text(re.compile("Recounting.*0 of 1 run", re.S))
    await expect(page.locator("h1")).to_contain_text("Applied")
