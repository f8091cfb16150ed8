import json
import re

from playwright.async_api import expect

from tests.api.center.locators import button, card
from wellworn.core.messages import read_request


async def test_a_match_is_explained_and_huge_integers_are_kept(page, visit, acme):
    acme.teach((acme.work("huge", input={"n": n}), {"echo": n}) for n in (2**64, 2**64 + 1))
    await visit("playground", "huge")
    await expect(page.get_by_label("Input")).to_have_value(re.compile(str(2**64 + 1)))
    await button(page, "Match").click()
    await expect(card(page, "Draft 1")).to_contain_text(str(2**64 + 1))
    await expect(card(page, "What keeps it from replaying")).to_contain_text("C2")


async def test_the_work_is_kept_after_a_link_and_errors_stand_by_their_field(page, visit, data):
    await visit(f"playground/{data.founder}")
    await page.get_by_label("Input").fill('{"name": "Parcel", "auth": true}')
    await button(page, "Match").click()
    await page.get_by_role("link", name="Open the nearest").click()
    await expect(page.locator("h1")).to_contain_text("Accepted")
    await page.go_back()
    await expect(page.get_by_label("Input")).to_have_value(re.compile("Parcel"))
    await expect(card(page, "Scaffold")).to_contain_text("class ParcelService")
    for control, value, message in [
        ("namespace", "no spaces", "Namespace: "),
        ("more", '{"colour": 1}', "Other fields: colour"),
        ("input", "{n: 1}", "Input is not JSON"),
    ]:
        field = page.locator(f"main [name={control}]")
        before = await field.input_value()
        await field.fill(value)
        await button(page, "Match").click()
        await expect(page.get_by_role("alert")).to_contain_text(message)
        await expect(page.locator("[aria-invalid=true]")).to_have_attribute("name", control)
        await expect(page.locator(".verdict")).to_have_count(0)
        await field.fill(before)


async def test_a_chat_request_meets_the_runs_that_the_message_reader_gave(page, visit, acme):
    request = {"model": "my-model", "messages": [{"role": "user", "content": "Where is my order?"}]}
    acme.record(acme.work("chat", **read_request(request).work_fields()), output="It is on its way.")
    await visit("playground", "chat")
    await page.get_by_role("link", name="Chat request").click()
    await page.get_by_label("Chat request").fill('{"messages": []}')
    await button(page, "Match").click()
    await expect(page.get_by_role("alert")).to_have_text("Chat request: has no user message")
    await page.get_by_label("Chat request").fill(json.dumps(request))
    await button(page, "Match").click()
    await expect(card(page, "Draft 1")).to_contain_text("It is on its way.")
