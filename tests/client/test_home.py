import pytest

from wellworn import Unavailable
from wellworn.home import default_home, read_address, read_admin_key


def test_the_environment_chooses_the_home(monkeypatch, tmp_path):
    monkeypatch.setenv("WELLWORN_HOME", str(tmp_path))
    assert default_home() == tmp_path
    monkeypatch.setenv("WELLWORN_HOME", "")
    assert default_home().name == "wellworn"


def test_a_home_that_never_served_has_no_key_and_no_address(tmp_path):
    assert read_admin_key(tmp_path / "absent") is None
    assert read_address(tmp_path / "absent") is None


@pytest.mark.parametrize("saved", [b"secret", b"secret\n", b"\xef\xbb\xbfsecret\r\n"])
def test_a_key_reads_the_same_however_an_editor_saved_it(tmp_path, saved):
    (tmp_path / "admin.key").write_bytes(saved)
    assert read_admin_key(tmp_path) == "secret"


def test_a_home_that_cannot_be_read_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Unavailable, match=r"file.server\.json: Not a directory"):
        read_address(tmp_path / "file")
