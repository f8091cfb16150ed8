import socket

import pytest


@pytest.mark.parametrize("command", ["ui --link", "backup file"])
def test_a_missing_key_is_told_from_a_missing_server(wellworn, monkeypatch, tmp_path, command):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("WELLWORN_API_KEY")
    keyless = wellworn(*command.split())
    assert (keyless.code, "No key was found" in keyless.err) == (3, True)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        away = wellworn(*command.split(), "--url", f"http://127.0.0.1:{held.getsockname()[1]}")
    assert (away.code, "Cannot reach" in away.err, list(tmp_path.iterdir())) == (6, True, [])
