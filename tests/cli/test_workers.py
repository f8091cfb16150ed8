import socket

import pytest

from wellworn.cli.server.workers import listen, url_of
from wellworn.core.errors import BadInput


def test_connections_do_not_delay_small_writes():
    with listen("127.0.0.1", 0) as listener, socket.create_connection(listener.getsockname()):
        connection, _ = listener.accept()
        with connection:
            assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_the_url_names_the_port_that_was_chosen():
    with listen("localhost", 0) as listener:
        assert url_of(listener) == f"http://127.0.0.1:{listener.getsockname()[1]}"


def test_an_address_that_is_not_this_machines_is_named():
    with pytest.raises(BadInput, match=r"Cannot listen on 192\.0\.2\.1"):
        listen("192.0.2.1", 0)
