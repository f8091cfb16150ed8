from playwright.async_api import expect

from tests import sharing
from tests.support import Api


async def test_a_shared_pattern_shows_its_origin_at_every_level(api, page, visit):
    giver = Api(api.url, api.org + "b")
    sharing.promoted(giver)
    for level in ("L1", "L2", "L3"):
        sharing.grant(giver, level, to=api.org)
    for copy in sharing.copies(api):
        await visit(f"patterns/{copy['id']}")
        await expect(page.get_by_text(f"{giver.org}, at {copy['origin']['level']}")).to_be_visible()
    await visit(f"lineage/{copy['id']}")
    await expect(page.locator("a.node.grey")).to_contain_text("Origin")
    await page.locator("a.node.grey").click()
    await expect(page.locator("h1")).to_have_text(giver.org)
