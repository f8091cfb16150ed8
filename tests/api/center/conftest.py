"""Headless Chromium. Playwright's async API shares the test session's event loop, which its sync API cannot.

Browser tests are slow, so they share one signed-in tab and one org. A test that writes uses a project of its own.
"""

import secrets
from contextlib import asynccontextmanager
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from playwright.async_api import async_playwright, expect

from bench import chromium
from tests.lineage_support import build
from tests.support import REJECT, Api, greeting
from wellworn.cli.commands.ui import sign_in_link

expect.set_options(timeout=20_000)

_OPEN = """(address) => {
    document.querySelector("main").replaceChildren();
    if (location.hash === address) dispatchEvent(new HashChangeEvent("hashchange"));
    else location.hash = address;
}"""


@pytest.fixture(scope="package")
async def browser():
    if chromium.PATH is None:
        pytest.skip("The Control Center's tests need chromium on PATH.")
    async with async_playwright() as playwright:
        launched = await playwright.chromium.launch(executable_path=chromium.PATH, args=chromium.FLAGS)
        yield launched
        await launched.close()


@asynccontextmanager
async def _new_tab(browser, url):
    """A new profile's page, and a list of its script errors, policy violations and requests to other hosts."""
    context = await browser.new_context()
    page, faults = await context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
    yield page, faults
    await context.close()


@pytest.fixture
async def new_page(browser, url):
    async with _new_tab(browser, url) as (page, faults):
        yield page
    assert not faults


@pytest.fixture(scope="package")
def acme(url):
    """The shared org, with an admin's key."""
    return Api(url, f"org{secrets.token_hex(5)}").with_key(roles=["ADMIN"])


@pytest.fixture(scope="package")
def data(acme):
    """Code in `code`, notices in `mail` and `blog`, and 100 triage calls in `desk`."""
    founder, pattern = build(acme, "Invoice", "code")
    newest, _ = build(acme, "Order", "code", seeded=True, extra="    def ship(self) -> None: ...\n")
    rejected = acme.record(acme.work("mail", "notice", text="An old complaint"), output=0, verdict=REJECT)
    notices = acme.teach(
        greeting(acme, n, project, nodeType="notice", text="Tell them about their orders", key=f"notice {n}")
        for project, numbers in (("mail", range(40)), ("blog", range(3)))
        for n in numbers
    )
    triage = acme.work("desk", "triage", input={"kind": "refund"})
    usage = {"inputTokens": 100, "outputTokens": 7, "cost": 0.25}
    answers = ["billing"] * 3 + ["fraud"] + ["billing"] * 96
    acme.record_all(acme.run(triage, output=answer, verdict=None, usage=usage) for answer in answers)
    return SimpleNamespace(
        founder=founder,
        pattern=pattern,
        newest=newest,
        rejected=rejected["impl"]["id"],
        notice_pattern=notices[0]["pattern"]["id"],
        triage=triage,
    )


@pytest.fixture(scope="package")
async def tab(browser, acme, data):
    async with _new_tab(browser, acme.url) as (page, faults):
        await page.goto(sign_in_link(acme.url, acme.key))
        await expect(page.locator("h1")).to_have_text("Overview")
        yield page, faults


@pytest.fixture
def page(tab):
    page, faults = tab
    faults.clear()
    yield page
    assert not faults


@pytest.fixture
def visit(page, acme):
    """Opens a page with a project chosen, and waits until it is drawn."""

    async def visit(path, project="", **parameters):
        await page.evaluate(_OPEN, f"#/{path}?{urlencode({'ns': acme.namespace(project), **parameters})}")
        await expect(page.locator("h1")).to_be_visible()

    return visit
