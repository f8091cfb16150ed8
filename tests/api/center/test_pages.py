import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.async_api import expect

from tests.support import greeting, service
from wellworn.cli.commands.ui import sign_in_link

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'


def build(api, entity, project="shop", **fields):
    """Match a spec node, and record its code as following the decision."""
    work, files = service(api, entity, project)
    return api.record(work, followed=[api.match(work, "DEVELOPMENT")["id"]], **files, **fields)


def card(page, title):
    return page.locator("section.card", has=page.get_by_role("heading", name=title, level=2))


async def test_the_link_signs_in_once_and_leaves_no_trace(page, api):
    link = sign_in_link(api.url, api.with_key().key)
    await page.goto(link)
    await expect(page.get_by_text("Nothing has been recorded yet")).to_be_visible()
    assert "ticket" not in page.url and await page.context.cookies() == []
    await page.get_by_role("button", name="Sign out").click()
    await expect(page.locator("h1")).to_have_text("Sign in")
    assert await page.evaluate("() => sessionStorage.length + localStorage.length") == 0
    await page.goto(link)
    await expect(page.get_by_text("This link was used already")).to_be_visible()


async def test_the_form_signs_in_by_keyboard_until_the_key_is_revoked(page, api):
    own = api.with_key()
    await page.goto(api.url)
    await expect(page.get_by_label("API key")).to_be_focused()
    await page.keyboard.type("wrong\n")
    await expect(page.get_by_text("This key is not known.")).to_be_visible()
    await page.get_by_label("API key").fill(f" {own.key} ")
    await page.keyboard.press("Enter")
    await expect(page.locator("h1")).to_have_text("Overview")
    api("mutation($i: ID!) { revokeKey(id: $i) { id } }", i=own("{ whoami { id } }")["id"])
    await expect(page.get_by_text("This key was revoked.")).to_be_visible()


@pytest.mark.parametrize(("days_ago", "verdict"), [((3, 1), "is spinning"), ((1, 3), "is slowing")])
async def test_the_overview_says_whether_the_flywheel_spins(page, visit, api, days_ago, verdict):
    unaided, aided = ((datetime.now(UTC) - timedelta(days)).isoformat() for days in days_ago)
    first, then = ([greeting(api, n) for n in numbers] for numbers in (range(6), range(6, 12)))
    api.record_all(api.run(work, output=output, attempts=3, at=unaided) for work, output in first)
    api.record_all(
        api.run(work, output=output, followed=[api.match(work)["drafts"][0]["id"]], at=aided)
        for work, output in then
    )
    await visit("overview")
    await expect(page.locator(".verdict h2")).to_have_text(f"The flywheel {verdict}")
    await expect(page.locator(".stat .value")).to_have_text(["50%", "6", "50%", "2.00", "\N{EN DASH}"])
    await card(page, "Average attempts").get_by_role("group").focus()
    await page.keyboard.press("ArrowLeft")
    await expect(page.locator(".tip:visible")).to_contain_text(f"per run: {3 if unaided < aided else 1}")


async def test_a_state_change_shows_as_it_happens(page, visit, api):
    build(api, "Invoice", "a")
    build(api, "Order", "b")
    await visit("overview")
    await page.wait_for_timeout(500)
    build(api, "Refund", "c")
    await expect(page.locator(".toasts")).to_contain_text("is now Validated")
    await expect(card(page, "State changes")).to_contain_text("Validated")


async def test_search_leads_to_a_pattern_with_its_holes_and_progress(page, visit, api):
    api.teach(greeting(api, n, nodeType="notice") for n in range(3))
    build(api, "Invoice")
    await visit("patterns")
    await expect(page.locator("tbody tr")).to_have_count(2)
    await page.get_by_role("searchbox").fill("NOTI")
    await expect(page.locator("tbody tr")).to_have_count(1)
    await page.locator("tbody a").click()
    await expect(card(page, re.compile("^Template")).locator("mark")).to_contain_text(["name"])
    await expect(card(page, "Progress to replay")).to_contain_text("C2 Observations3 needs ≥ 100")
    await expect(card(page, "Constraints")).to_contain_text("metadata.name")
    await page.go_back()
    await expect(page.get_by_role("searchbox")).to_have_value("NOTI")


async def test_lineage_is_clicked_through_to_a_recall_and_its_undoing(page, visit, api):
    founder = build(api, "Invoice")
    build(api, "Order", "blog")
    await visit(f"lineage/{founder['pattern']['id']}")
    await page.locator(".node", has_text="Invoice").filter(has_text="Run").click()
    await expect(page.locator("h1")).to_have_text("Invoice")
    await page.get_by_role("link", name="Recall…").click()
    await expect(card(page, "Artifacts to regenerate")).to_contain_text("order_service.py")
    work, _ = service(api, "Refund", "third")
    assert api.match(work, "DEVELOPMENT")["patternSeed"]
    await page.get_by_label("Reason").fill(MARKUP)
    await page.get_by_role("button", name="Apply the recall").click()
    await expect(page.locator("h1")).to_contain_text("Applied")
    await expect(card(page, "About")).to_contain_text(MARKUP)
    assert api.match(work, "DEVELOPMENT")["patternSeed"] is None
    await page.get_by_role("button", name="Undo").click()
    await expect(page.locator("h1")).to_contain_text("Undone")
    assert api.match(work, "DEVELOPMENT")["patternSeed"]


async def test_the_playground_explains_a_match_and_keeps_huge_integers(page, visit, api):
    api.teach((api.work(input={"n": n}), {"echo": n}) for n in (2**64, 2**64 + 1))
    await visit("playground")
    await expect(page.get_by_label("Input")).to_have_value(re.compile(str(2**64 + 1)))
    await page.get_by_role("button", name="Match").click()
    await expect(card(page, "Draft 1")).to_contain_text(str(2**64 + 1))
    await expect(card(page, "What keeps it from replaying")).to_contain_text("C2")
    await page.get_by_label("Input").fill("{n: 1}")
    await page.get_by_role("button", name="Match").click()
    await expect(page.get_by_role("alert")).to_contain_text("Input is not JSON")


async def test_stored_markup_stays_text_and_no_page_outgrows_a_phone(page, visit, api):
    work = api.work(nodeType=MARKUP, key=MARKUP, text=MARKUP, input={MARKUP: MARKUP, "long": "x" * 300})
    verdict = {"evaluator": MARKUP + "!", "accepted": True, "reason": MARKUP}
    fields = {"output": MARKUP, "files": [{"path": MARKUP, "content": MARKUP}], "dependencies": [MARKUP]}
    stored = api.record(work, actor=MARKUP, verdict=verdict, pipelineRun=MARKUP, **fields)
    run, pattern = stored["impl"]["id"], stored["pattern"]["id"]
    await page.set_viewport_size({"width": 360, "height": 740})
    for path, title in {
        "overview": "Overview",
        "patterns": "Patterns",
        f"patterns/{pattern}": "Candidate",
        "runs": "Runs",
        f"runs/{run}": "Accepted",
        "lineage": "Lineage",
        f"lineage/{run}": "<img",
        f"recall?target={run}": "Recall",
    }.items():
        await visit(path)
        await expect(page.locator("h1")).to_contain_text(title)
        await expect(page.locator("main")).to_contain_text("<img src=x onerror=")
        assert await page.locator("main img, main script").count() == 0
        assert await page.evaluate("() => document.documentElement.scrollWidth") <= 360, path
    await visit("playground")
    await page.get_by_role("button", name="Match").click()
    await expect(card(page, "Draft 1")).to_contain_text(MARKUP)
    assert await page.locator("main img, main script").count() == 0


async def test_a_limited_key_is_shown_its_own_project_and_told_what_it_lacks(page, visit, api):
    hidden = build(api, "Secret", "other")["impl"]["id"]
    build(api, "Invoice")
    await visit(f"runs/{hidden}", api.with_key("shop", ["READ"]).key)
    await expect(page.locator("main")).to_contain_text("No such run")
    await expect(page.get_by_label("Namespace").locator("option")).to_have_text([api.namespace("shop")])
    await visit("recall")
    await expect(page.locator("main")).to_contain_text("This key cannot recall")


async def test_the_theme_follows_the_system_until_it_is_switched(page, visit):
    await page.emulate_media(color_scheme="dark")
    await visit("overview")
    await expect(page.locator("body")).to_have_css("background-color", "rgb(15, 18, 20)")
    await page.get_by_role("button", name="Switch theme").click()
    await page.reload()
    await expect(page.locator("body")).to_have_css("background-color", "rgb(246, 246, 243)")
