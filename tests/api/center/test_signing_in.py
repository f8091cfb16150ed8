from playwright.async_api import expect

from tests.api.center.locators import button
from wellworn.cli.commands.ui import sign_in_link


async def test_the_link_signs_in_once_and_leaves_no_trace(new_page, api):
    page, link = new_page, sign_in_link(api.url, api.with_key().key)
    await page.goto(link)
    await expect(page.get_by_text("Nothing has been recorded yet")).to_be_visible()
    assert "ticket" not in page.url and await page.context.cookies() == []
    await button(page, "Sign out").click()
    await expect(page.locator("h1")).to_have_text("Sign in")
    assert await page.evaluate("() => sessionStorage.length + localStorage.length") == 0
    await page.goto(link)
    await expect(page.get_by_text("This link was used already")).to_be_visible()


async def test_a_limited_key_signs_in_by_keyboard_and_is_told_what_it_lacks(new_page, acme, data):
    page, own = new_page, acme.with_key("desk", ["READ"])
    key_id, main = own("{ whoami { id } }")["id"], new_page.locator("main")
    await page.goto(f"{acme.url}/#/runs/{data.founder}")
    await expect(page.get_by_label("API key")).to_be_focused()
    await page.keyboard.type("wrong\n")
    await expect(page.get_by_text("This key is not known.")).to_be_visible()
    await page.get_by_label("API key").fill(f" {own.key} ")
    await page.keyboard.press("Enter")
    await expect(main).to_contain_text("No such run")
    await expect(page.locator(".whoami")).to_have_text(f"Key {key_id[:12]}read in {acme.namespace('desk')}")
    await expect(page.get_by_label("Namespace").locator("option")).to_have_text([acme.namespace("desk")])
    for path, text in {"recall": "This key cannot recall", "types/triage": "needs the admin role"}.items():
        await page.goto(f"{acme.url}/#/{path}")
        await expect(main).to_contain_text(text)
    acme("mutation($i: ID!) { revokeKey(id: $i) { id } }", i=key_id)
    await expect(page.get_by_text("This key was revoked.")).to_be_visible()
