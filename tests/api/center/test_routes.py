import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import urllib3

from wellworn.cli.commands.ui import sign_in_link
from wellworn.cli.main import main
from wellworn.core.errors import Forbidden, Unauthenticated


def redeem(api, link):
    headers = {"authorization": f"Bearer {link.partition('#ticket=')[2]}"}
    return urllib3.request("POST", f"{api.url}/api/ticket/redeem", headers=headers)


def test_a_ticket_works_once_on_any_worker(api, another_worker, cypher):
    key = api.with_key().key
    link, other = sign_in_link(api.url, key), another_worker()
    assert key not in link and key not in str(cypher("MATCH (t:Ticket) RETURN properties(t)"))
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda worker: redeem(worker, link), [api, other] * 3))
    assert sorted(answer.status for answer in answers) == [200, *[401] * 5]
    assert {answer.json().get("key") for answer in answers} == {key, None}
    assert not any("set-cookie" in answer.headers for answer in answers)


def test_a_ticket_expires_and_is_no_key(api, clock):
    link = sign_in_link(api.url, api.key)
    with pytest.raises(Unauthenticated):
        sign_in_link(api.url, link.partition("#ticket=")[2])
    clock.skipped = 121
    assert redeem(api, link).status == 401


def test_a_key_that_cannot_read_gets_no_ticket(api):
    with pytest.raises(Forbidden, match="read role"):
        sign_in_link(api.url, api.with_key(roles=["RECORD"]).key)


@pytest.mark.parametrize("has_browser", [True, False])
def test_ui_opens_a_link_or_prints_it(api, monkeypatch, capsys, has_browser):
    opened = []
    monkeypatch.setattr("webbrowser.open", lambda link: opened.append(link) or has_browser)
    monkeypatch.setenv("WELLWORN_API_KEY", api.key)
    with pytest.raises(SystemExit) as ended:
        main(["ui", "--url", api.url])
    assert not ended.value.code
    assert (opened[0] in capsys.readouterr().out) is not has_browser
    assert redeem(api, opened[0]).json() == {"key": api.key}


def test_pages_allow_only_their_own_scripts(url):
    policy = urllib3.request("GET", url).headers["content-security-policy"]
    assert "script-src 'self';" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    for name in ("nothing.js", "..%2Froutes.py", "%2E%2E"):
        assert urllib3.request("GET", f"{url}/static/{name}").status == 404


def test_graphiql_drops_the_tabs_key_before_it_loads_a_script_and_stores_none(url):
    page = urllib3.request("GET", f"{url}/graphql", headers={"accept": "text/html"}).data.decode()
    assert page.index("sessionStorage.clear()") < page.index("https://unpkg.com")
    assert "storage: null" in page and "Bearer YOUR_KEY" in page


@pytest.mark.skipif(os.name == "nt", reason="The stand-in browser is a shell script.")
def test_ui_hands_its_link_to_the_systems_browser(api, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text('#!/bin/sh\nprintf %s "$1" > "$0.link"\n')
    browser.chmod(0o700)
    command = [Path(sys.executable).with_name("wellworn"), "ui", "--url", api.url]
    environment = os.environ | {"BROWSER": str(browser), "WELLWORN_API_KEY": api.key}
    out = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout
    assert out == f"Opened the Control Center at {api.url}/\n"
    assert redeem(api, (tmp_path / "browser.link").read_text()).json() == {"key": api.key}
