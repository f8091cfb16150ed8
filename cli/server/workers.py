"""The listening socket, and the uvicorn workers that answer on it."""

import errno
import gc
import multiprocessing
import signal
import socket
import threading
import time
from collections.abc import Callable
from typing import Any

import uvicorn
from uvicorn.config import STARTUP_FAILURE
from uvicorn.importer import import_from_string
from uvicorn.supervisors.multiprocess import Multiprocess, Process

from wellworn.api.http import logs
from wellworn.core.errors import BadInput, Conflict, Unavailable
from wellworn.graph.settings import Settings

APP_FACTORY = "wellworn.api.app:create_app"
DRAIN_SECONDS = 20
_OBJECTS_BETWEEN_COLLECTIONS = 150_000
"""More objects than a batch of a thousand runs keeps alive, so that such a batch triggers no collection."""


def listen(host: str, port: int, *, patience: float = 0) -> socket.socket:
    """Bind the port, waiting up to `patience` seconds for it to become free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    deadline = time.monotonic() + patience
    while True:
        try:
            listener = socket.create_server((host, port), family=family)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise BadInput(f"Cannot listen on {host}, port {port}: {error.strerror}") from None
            if time.monotonic() >= deadline:
                raise Conflict(f"Port {port} is taken. Free it, or choose another with --port.") from None
            time.sleep(0.1)
        else:
            # Connections inherit it. Without it, an answer's second write waits 40 ms for an ACK.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener


def url_of(listener: socket.socket) -> str:
    """Where a client on this machine reaches the socket."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run_workers(listener: socket.socket, count: int) -> None:
    """Answer until SIGINT or SIGTERM, then finish the requests in progress."""
    config = uvicorn.Config(
        f"{__name__}:worker_app",
        factory=True,
        workers=count,
        http="httptools",
        lifespan="on",
        access_log=False,
        log_config=logs.configuration(Settings().log_level),
        server_header=False,
        timeout_keep_alive=75,  # Longer than the usual proxy's, and than a pipeline's pause for its model.
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    if count == 1:
        server = uvicorn.Server(config)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, server.handle_exit)  # uvicorn raises the signal again once it has drained.
        server.run([listener])
        return
    # The supervisor takes over every signal, and would answer a closed terminal by restarting its workers.
    hangup = {number: signal.getsignal(number) for number in signal.Signals if number.name == "SIGHUP"}
    supervisor = _Supervisor(config, sockets=[listener])
    for number, handler in hangup.items():
        signal.signal(number, handler)
    supervisor.run()
    if any(process.exitcode == STARTUP_FAILURE for process in supervisor.processes):
        raise Unavailable("A worker could not start. Its error is above.")


class _Supervisor(Multiprocess):
    def keep_subprocess_alive(self) -> None:
        """Replace only workers that have exited. uvicorn's own check waits out its whole timeout on one that is
        killed during a ping, and with a short timeout it would kill one that is slow to start.
        """
        for place, process in enumerate(self.processes):
            if process.exitcode == STARTUP_FAILURE:
                self.should_exit.set()
            elif process.exitcode is not None and not self.should_exit.is_set():
                self.processes[place] = Process(self.config, self.sockets)
                self.processes[place].start()

    def terminate_all(self) -> None:
        for listener in self.sockets:
            listener.close()  # Otherwise clients could connect during shutdown and hang.
        super().terminate_all()


def worker_app() -> Any:
    if parent := multiprocessing.parent_process():
        stop_after(parent.join)  # An orphan of a killed supervisor would keep the port from the next start.
    # At the default threshold, garbage collection takes half of the time spent on a large file.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    app = import_from_string(APP_FACTORY)()
    gc.freeze()  # Otherwise each full collection would scan every imported module, and delay matches.
    return app


def stop_after(wait: Callable[[], object]) -> None:
    """Send this process SIGTERM once `wait` returns."""

    def watch() -> None:
        wait()
        signal.raise_signal(signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()
