"""The demo's story. Every figure, reason and answer in it is the server's."""

from collections.abc import Callable
from datetime import UTC, datetime

from wellworn import Client
from wellworn.cli.demo import codegen, questions, tickets
from wellworn.cli.demo.scene import Scene

ORG = "acme"


def play(client: Client, org: str = ORG, tell: Callable[[Scene], None] = lambda _: None) -> dict[str, Scene]:
    """Fill an empty org with four weeks of work. `tell` gets each scene as it happens."""
    now, scenes = datetime.now(UTC), {}
    for part in (codegen.scenes, questions.scenes, tickets.scenes):
        for scene in part(client, org, now):
            scenes[scene.title] = scene
            tell(scene)
    return scenes
