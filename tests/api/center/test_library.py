import re

from playwright.async_api import expect

from tests import sharing
from tests.api.center.locators import button, card
from tests.lineage_support import recall
from tests.support import ACCEPT, Api, greeting


async def test_patterns_are_found_by_the_request_that_the_list_shows(page, visit, acme):
    await visit("patterns")
    await page.get_by_role("searchbox").fill("THEIR ORDERS")
    await expect(page.locator("tbody tr")).to_have_text([re.compile("their orders")])
    await page.locator("tbody a").click()
    await expect(card(page, re.compile("^Template")).locator("mark")).to_contain_text(["name"])
    await expect(card(page, "Constraints")).to_contain_text("metadata.name")
    await page.go_back()
    await expect(page.get_by_role("searchbox")).to_have_value("THEIR ORDERS")
    await page.get_by_label("Node type").select_option("service")
    await expect(page.locator("main")).to_contain_text("No pattern fits")


async def test_a_pattern_shows_the_template_of_the_chosen_project(page, visit, acme, data):
    await visit(f"patterns/{data.notice_pattern}", "blog")
    await expect(card(page, "Strict replay")).to_contain_text(f"no strict replay in {acme.namespace('blog')}")
    await expect(card(page, "Strict replay")).to_contain_text("C2 Observations3 needs ≥ 100")


async def test_a_template_that_meets_every_criterion_says_why_it_still_does_not_replay(new_page, api):
    api.set_policy(observations=4, trust=0.3, trustFloor=0.2, compression=10.0)
    runs = [api.run(api.work(), steps=[{"op": "send_mail"}], actor=actor) for actor in "ababab"]
    pattern = api.record_all(runs)[0]["pattern"]["id"]
    await new_page.goto(api.url)
    await new_page.get_by_label("API key").fill(api.with_key().key)
    await new_page.evaluate(f"() => location.hash = '#/patterns/{pattern}'")
    await button(new_page, "Sign in").click()
    status = card(new_page, "Strict replay")
    await expect(status.get_by_title("Met")).to_have_count(4)
    await expect(status).to_contain_text(re.compile("no strict replay.*send_mail.*replayOperations"))
    api.set_policy(replayOperations=["send_mail"])
    await new_page.reload()
    await expect(status).to_contain_text("It replays in")


async def test_a_shared_pattern_shows_its_origin_at_every_level(page, visit, acme):
    giver = Api(acme.url, acme.org + "b")
    sharing.promoted(giver)
    for level in ("L1", "L2", "L3"):
        sharing.grant(giver, level, to=acme.org)
    for copy in sharing.copies(acme):
        await visit(f"patterns/{copy['id']}")
        await expect(page.get_by_text(f"{giver.org}, at {copy['origin']['level']}")).to_be_visible()
    await visit(f"lineage/{copy['id']}")
    await page.locator("a.node.grey", has_text="Origin").click()
    await expect(page.locator("h1")).to_have_text(giver.org)


async def test_an_old_run_is_found_and_back_returns_to_the_same_place(page, visit):
    await visit("runs", "mail")
    await expect(page.locator("main")).to_contain_text("The first 30 are shown")
    await button(page, "Show more").click()
    old = page.get_by_role("link", name="An old complaint")
    await old.click()
    await expect(page.locator("h1")).to_contain_text("Rejected")
    await page.go_back()
    await expect(old).to_be_in_viewport()
    await page.get_by_label("Standing").select_option("REJECTED")
    await expect(page.locator("tbody a")).to_have_text(["An old complaint"])
    await page.get_by_label("Standing").select_option("")
    await page.get_by_role("searchbox").fill("USER0017")
    await expect(page.locator("tbody a")).to_have_text(["notice 17"])


async def test_a_run_states_its_earlier_steps_its_own_verdict_a_recall_and_a_pruning(page, visit, acme):
    main = page.locator("main")
    work, output = greeting(acme, 0, "states", steps=[{"op": "find_order", "result": 7}])
    own = ACCEPT | {"evaluator": "model"}
    run = acme.record(work, output=output, verdict=own, at="2020-01-01T00:00:00Z")["impl"]["id"]
    await visit(f"runs/{run}")
    await expect(card(page, "Work")).to_contain_text(re.compile("1 earlier step.*find_order", re.S))
    await expect(main).to_contain_text("Only its own actor has judged it")
    prune = "mutation($n: String!) { prune(namespace: $n, contentDays: 1, dryRun: false) { implCount } }"
    acme(prune, n=acme.namespace("states"))
    recall(acme, run)
    await visit(f"runs/{run}")
    await expect(page.locator("h1 .badge")).to_have_text(["Recalled", "Pruned"])
    await expect(main).to_contain_text("were dropped")
    await expect(main).not_to_contain_text("has no text")
    await page.get_by_role("link", name="See the recall").click()
    await expect(page.locator("h1")).to_contain_text("Applied")
