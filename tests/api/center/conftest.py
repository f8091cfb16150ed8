"""Headless Chromium. Playwright's async API shares the test session's event loop, which its sync API cannot."""

import pytest
from playwright.async_api import async_playwright, expect

from bench import chromium
from wellworn.cli.commands.ui import sign_in_link

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
async def browser():
    if chromium.PATH is None:
        pytest.skip("The Control Center's tests need chromium on PATH.")
    async with async_playwright() as playwright:
        launched = await playwright.chromium.launch(executable_path=chromium.PATH, args=chromium.FLAGS)
        yield launched
        await launched.close()


@pytest.fixture
async def page(browser, url):
    """A new browser profile. The test fails on a script's error, a breach of the policy or a call elsewhere."""
    context = await browser.new_context()
    page, faults = await context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
    yield page
    await context.close()
    assert not faults


@pytest.fixture
def visit(page, api):
    """Opens a page of the test's org, signing in the first time."""

    async def visit(path, key=None):
        if page.url == "about:blank":
            await page.goto(sign_in_link(api.url, key or api.with_key(roles=["ADMIN"]).key))
            await expect(page.locator("h1")).to_have_text("Overview")
        await page.goto(f"{api.url}/#/{path}")

    return visit
