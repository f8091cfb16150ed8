import json
import os
import subprocess
import sys

import pytest

from wellworn import BadInput
from wellworn.connection.address import DEFAULT_URL, AddressResolver

OWN = "http://127.0.0.1:9001"


@pytest.fixture
def home(empty_home):
    (empty_home / "admin.key").write_text("admin\n")
    (empty_home / "server.json").write_text(json.dumps({"url": OWN, "pid": str(os.getpid())}))
    return empty_home


@pytest.mark.parametrize("url", [None, OWN, f"{OWN}/", f"{OWN}/graphql", "http://localhost:9001"])
def test_the_homes_server_gets_the_homes_key(home, url):
    assert AddressResolver(url, None).find() == (OWN, "admin")


@pytest.mark.parametrize("url", ["http://127.0.0.1:9002", "https://wellworn.example", f"{OWN}/other"])
def test_no_other_server_gets_it(home, url, monkeypatch):
    assert AddressResolver(url, None).find() == (url, None)
    monkeypatch.setenv("WELLWORN_URL", url)
    assert AddressResolver(None, None).find() == (url, None)


def test_nor_does_whoever_has_the_port_of_a_server_that_is_gone(home):
    with subprocess.Popen([sys.executable, "-c", ""]) as ended:
        (home / "server.json").write_text(json.dumps({"url": OWN, "pid": str(ended.pid)}))
    assert AddressResolver(OWN, None).find() == (OWN, None)
    (home / "server.json").unlink()
    assert AddressResolver(None, None).find() == (DEFAULT_URL, None)


def test_arguments_come_before_the_environment_and_that_before_the_home(home, monkeypatch):
    monkeypatch.setenv("WELLWORN_API_KEY", " pasted\r\n")
    assert AddressResolver(None, None).find() == (OWN, "pasted")
    assert AddressResolver(None, "given").find() == (OWN, "given")


def test_a_server_that_starts_later_is_found(empty_home):
    resolver = AddressResolver(None, None)
    assert resolver.find().key is None
    (empty_home / "admin.key").write_text("admin")
    (empty_home / "server.json").write_text(json.dumps({"url": OWN}))
    assert resolver.find() == (OWN, "admin")


@pytest.mark.parametrize(("url", "key"), [("localhost:8470", "k"), ("http://a:b@c", "k"), (OWN, "a\r\nb: c")])
def test_a_bad_address_or_key_is_refused(url, key):
    with pytest.raises(BadInput):
        AddressResolver(url, key)
