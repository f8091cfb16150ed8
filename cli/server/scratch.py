"""A server that lasts as long as one command, and shares nothing with the user's own."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from wellworn.cli.server.child import RunningServer, running_server

_STOPS = [signal.SIGINT, signal.SIGTERM] + ([] if sys.platform == "win32" else [signal.SIGHUP])


@contextmanager
def on_stop(handle: Callable[[], None]) -> Iterator[None]:
    """Call `handle` on Ctrl-C, SIGTERM or a closed terminal. A signal that is ignored, as by nohup, stays so."""
    with ExitStack() as stack:
        for number in _STOPS:
            if signal.getsignal(number) != signal.SIG_IGN:
                stack.callback(signal.signal, number, signal.signal(number, lambda *_: handle()))
        yield


@contextmanager
def scratch_server() -> Iterator[RunningServer]:
    stopping = False

    def interrupt() -> None:
        nonlocal stopping
        if not stopping:  # A second signal must not cut the clean-up short.
            stopping = True
            raise KeyboardInterrupt

    with (
        on_stop(interrupt),
        TemporaryDirectory(prefix="wellworn-") as home,
        running_server(Path(home)) as server,
    ):
        try:
            yield server
        finally:
            stopping = True
