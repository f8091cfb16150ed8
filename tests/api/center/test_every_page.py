from urllib.parse import quote

import pytest
from playwright.async_api import expect

from tests.api.center.locators import button, card

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'
LEAST_CONTRAST = """() => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d");
    const luminance = (...colours) => {
        for (const colour of colours) { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); }
        const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((n) => ((n / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    return Math.min(...["green", "blue", "amber", "violet", "red", "grey"].map((tone) => {
        const badge = document.body.appendChild(document.createElement("span"));
        badge.className = `badge ${tone}`;
        const { color, backgroundColor } = getComputedStyle(badge);
        const ratio = luminance(color) / luminance(getComputedStyle(document.body).backgroundColor, backgroundColor);
        badge.remove();
        return Math.max(ratio, 1 / ratio);
    }));
}"""


@pytest.fixture
async def phone(page):
    before = page.viewport_size
    await page.set_viewport_size({"width": 360, "height": 740})
    yield
    await page.set_viewport_size(before)


@pytest.mark.usefixtures("phone")
async def test_stored_markup_stays_text_and_no_page_outgrows_a_phone(page, visit, acme):
    work = acme.work("markup", MARKUP, key=MARKUP, text=MARKUP, input={MARKUP: MARKUP, "long": "x" * 300})
    verdict = {"evaluator": MARKUP + "!", "accepted": True, "reason": MARKUP}
    fields = {"output": MARKUP, "files": [{"path": MARKUP, "content": MARKUP}], "dependencies": [MARKUP]}
    acme.record(work | {"key": "another"}, **fields)
    stored = acme.record(work, actor=MARKUP, verdict=verdict, pipelineRun=MARKUP, **fields)
    run, pattern = stored["impl"]["id"], stored["pattern"]["id"]
    lists = ["overview", "types", "patterns", "runs", "lineage", "recall"]
    for path in [
        *lists,
        f"types/{quote(MARKUP, '')}",
        f"patterns/{pattern}",
        f"runs/{run}",
        f"lineage/{run}",
    ]:
        await visit(path, "markup", target=run)
        await expect(page.locator("main")).to_contain_text("<img src=x onerror=")
        assert await page.locator("main img, main script").count() == 0
        assert await page.evaluate("() => document.documentElement.scrollWidth") <= 360, path
    await visit("playground", "markup")
    await button(page, "Match").click()
    await expect(card(page, "Draft 1")).to_contain_text(MARKUP)
    assert await page.locator("main img, main script").count() == 0


async def test_a_list_that_is_cut_says_so_and_opens(page, visit, acme):
    acme.record_all(acme.run(acme.work("many", f"type {n}"), output=n, verdict=None) for n in range(9))
    await visit("overview", "many")
    await expect(card(page, "By node type")).to_contain_text("8 of 9 node types are shown")
    await card(page, "By node type").get_by_role("button", name="Show all").click()
    await expect(card(page, "By node type").locator("tbody tr")).to_have_count(9)
    await visit("lineage", "mail")
    await expect(page.locator(".card", has_text="Spec nodes")).to_contain_text("The first 12 are shown")


async def test_a_share_is_never_rounded_to_none_or_all(page):
    shown = "async () => [0, 0.0004, 0.994, 0.9996, 1].map((await import('/static/format.js')).percent)"
    assert await page.evaluate(shown) == ["0%", "<0.1%", "99.4%", ">99.9%", "100%"]


async def test_the_theme_follows_the_system_until_it_is_switched_and_badges_are_legible(page):
    await page.emulate_media(color_scheme="dark")
    await expect(page.locator("body")).to_have_css("background-color", "rgb(15, 18, 20)")
    assert await page.evaluate(LEAST_CONTRAST) >= 4.5
    await button(page, "Switch theme").click()
    await page.reload()
    await expect(page.locator("body")).to_have_css("background-color", "rgb(246, 246, 243)")
    assert await page.evaluate(LEAST_CONTRAST) >= 4.5
    await expect(page.locator("h1")).to_be_visible()
