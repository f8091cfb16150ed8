"""The parts of a page that several tests look for."""


def card(page, title):
    return page.locator("section.card", has=page.get_by_role("heading", name=title, level=2))


def button(page, name):
    return page.get_by_role("button", name=name)
