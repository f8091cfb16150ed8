import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.async_api import expect

from tests.api.center.locators import button, card
from tests.lineage_support import build
from tests.support import greeting


@pytest.mark.parametrize(("days_ago", "verdict"), [((3, 1), "spinning"), ((1, 3), "slowing")])
async def test_the_overview_says_whether_the_flywheel_spins(page, visit, acme, days_ago, verdict):
    unaided, aided = ((datetime.now(UTC) - timedelta(days)).isoformat() for days in days_ago)
    first, then = ([greeting(acme, n, verdict) for n in numbers] for numbers in (range(6), range(6, 12)))
    acme.record_all(acme.run(work, output=output, attempts=3, at=unaided) for work, output in first)
    acme.record_all(
        acme.run(work, output=output, followed=[acme.match(work)["drafts"][0]["id"]], at=aided)
        for work, output in then
    )
    await visit("overview", verdict)
    await expect(page.locator(".verdict h2")).to_have_text(f"The flywheel is {verdict}")
    await expect(page.locator(".stat .value")).to_contain_text(["6", "50%", "50%", "2.00"])
    await card(page, "Average attempts").get_by_role("group").focus()
    await page.keyboard.press("ArrowLeft")
    await expect(page.locator(".tip:visible")).to_contain_text(f"per run: {3 if unaided < aided else 1}")


async def test_the_verdict_is_not_drawn_from_the_few_runs_that_name_a_pipeline_run(page, visit, acme):
    (first, answer), (second, other) = (greeting(acme, n, "partial") for n in range(2))
    acme.record(first, output=answer, pipelineRun="one", followed=[acme.match(first)["id"]])
    acme.record(second, output=other, pipelineRun="two", followed=[acme.match(second)["drafts"][0]["id"]])
    acme.teach(greeting(acme, n, "partial") for n in range(2, 12))
    await visit("overview", "partial")
    await expect(page.locator(".verdict")).to_contain_text("Too early to tell8.3% of 12 runs matched")


async def test_the_overview_stays_current_or_says_since_when_it_is_not(page, visit, acme):
    work, answer = greeting(acme, 0, "live")
    acme.record(work, output=answer)
    await visit("overview")
    await page.get_by_label("Namespace").focus()
    await page.get_by_label("Namespace").select_option(acme.namespace("live"))
    await expect(page.locator("main")).to_contain_text("0 of 1 run")
    acme.record(work, output=answer)
    return_to_tab = "() => document.dispatchEvent(new Event('visibilitychange'))"
    await page.evaluate(return_to_tab)
    await expect(page.locator("main")).to_contain_text("0 of 2 runs")
    await page.route("**/graphql", lambda route: route.abort())
    try:
        await page.evaluate(return_to_tab)
        await expect(page.get_by_role("alert")).to_contain_text(re.compile(r"Out of date: .* as of \d+:\d\d"))
        await expect(page.get_by_role("alert").locator("code")).to_have_text("wellworn serve")
    finally:
        await page.unroute("**/graphql")
    await page.evaluate(return_to_tab)
    await expect(page.get_by_role("alert")).to_have_count(0)


async def test_a_state_change_shows_as_it_happens(page, visit, acme):
    await visit("overview")
    for project in "abc":
        build(acme, "Refund", project, work={"layer": "live"})
    await expect(page.locator(".toasts")).to_contain_text("is now Validated")
    await expect(card(page, "State changes")).to_contain_text("Validated")


async def test_a_budget_is_chosen_on_a_node_types_page_and_its_savings_lead_the_overview(
    page, visit, acme, data
):
    await visit("overview", "desk")
    await card(page, "By node type").get_by_role("link", name="triage").click()
    await expect(page.locator(".verdict")).to_contain_text("The policy sets no error budget")
    await expect(page.locator(".disagreement pre")).to_have_text(["fraud", "billing"])
    await page.get_by_label("Budget, in percent").fill("10")
    await button(page, "Set the budget").click()
    await expect(page.locator(".verdict")).to_contain_text("A budget of 10% saves about")
    acme.record(
        data.triage, output="billing", verdict=None, followed=[acme.match(data.triage)["replay"]["id"]]
    )
    acme.set_policy("desk", auditRate=1.0)
    acme.record(data.triage, output="billing", verdict=None, followed=[acme.match(data.triage)["id"]])
    await visit("overview", "desk")
    figures = page.locator(".stats").first.locator(".value")
    await expect(figures).to_have_text(["1", "107", "0.25", "0% budget 10%"])


async def test_a_node_type_of_code_shows_its_scaffold_as_a_diff_and_why_it_saves_nothing(page, visit):
    await visit("types", "code")
    await page.get_by_role("link", name="service", exact=True).click()
    await expect(page.locator(".verdict")).to_contain_text("Its answers are files")
    await expect(page.locator(".diff tr", has_text="class OrderService").locator("td")).to_have_text(
        ["class OrderService:"] * 2
    )
    await expect(page.locator(".diff ins").last).to_contain_text("def ship")
