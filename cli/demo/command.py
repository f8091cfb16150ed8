"""`wellworn demo`."""

import sys
from contextlib import suppress
from itertools import count

from rich.text import Text

from wellworn import Client
from wellworn.cli.demo.scenario import play
from wellworn.cli.demo.scene import Scene
from wellworn.cli.display import output
from wellworn.cli.server.scratch import scratch_server


def demo() -> None:
    """Watch a made-up pipeline learn. It runs on a temporary server, and needs no model key and no files."""
    numbers = count(1)

    def tell(scene: Scene) -> None:
        title = output.text(f"{next(numbers):>2}. {scene.title}. ", "bold")
        output.show("", Text.assemble(title, output.text(scene.story)))
        output.show(output.fields(scene.facts), indent=4)

    output.show("A made-up pipeline, on a real and temporary server. No model is called.")
    with scratch_server() as server, Client(*server) as client:
        play(client, tell=tell)
        output.show("", "Next: `wellworn serve`, or `wellworn backtest --own-server LOG` on a log of yours.")
        if sys.stdin.isatty() and sys.stdout.isatty():
            with suppress(EOFError, KeyboardInterrupt):
                _offer_control_center(*server)


def _offer_control_center(url: str, key: str) -> None:
    if input("Open the Control Center on this data? [Y/n] ").strip().lower() in ("", "y", "yes"):
        from wellworn.cli.commands.ui import open_control_center

        open_control_center(url, key)
        input("Press Enter to stop the server and remove its data. ")
