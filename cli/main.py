"""The `wellworn` command. A command's module is imported only when it runs, which keeps `--help` quick."""

import io
import os
import sys
from collections.abc import Sequence

from cyclopts import App, Group, Parameter

from wellworn.core.errors import WellwornError

EXIT_CODES = {
    "BAD_INPUT": 2,
    "TOO_LARGE": 2,
    "UNAUTHENTICATED": 3,
    "FORBIDDEN": 3,
    "NOT_FOUND": 4,
    "CONFLICT": 5,
    "UNAVAILABLE": 6,
}

START, LOOP, LOOK, ADMIN = map(Group.create_ordered, ("Start", "The loop", "Look", "Administer"))

# For each command: its help group, its name, its import path under wellworn.cli, and its summary.
COMMANDS = [
    (START, "serve", "commands.serve:serve", "Run the server."),
    (START, "demo", "demo.command:demo", "Watch a made-up pipeline learn, on a server of its own."),
    (START, "learn", "learn.command:learn", "Record a repository's sibling files as accepted runs."),
    (START, "backtest", "backtest.command:backtest", "Report what would have been reused in a log."),
    (START, "import", "commands.importing:import_logs", "Store the runs of a log."),
    (START, "ui", "commands.ui:ui", "Open the Control Center, signed in."),
    (START, "mcp", "mcp.command:mcp", "Serve coding agents over MCP."),
    (START, "doctor", "commands.doctor:doctor", "Check the set-up, and name what is wrong."),
    (LOOP, "match", "commands.match_record:match", "Ask what may be reused for some work, and why."),
    (LOOP, "record", "commands.match_record:record", "Store a run."),
    (LOOP, "judge", "commands.match_record:judge", "Accept or reject a stored run."),
    (
        LOOP,
        "same",
        "commands.match_record:same",
        "Report that a run's answer means the same as the one withheld.",
    ),
    (LOOK, "pattern", "commands.patterns:app", "List, show or deprecate patterns."),
    (LOOK, "stats", "commands.stats:stats", "Show whether reuse is growing."),
    (LOOK, "trust", "commands.match_record:trust", "Show an actor's trust in a domain."),
    (LOOK, "lineage", "commands.lineage:lineage", "Show where a node came from, and what came of it."),
    (LOOK, "browse", "commands.lineage:browse", "Open Neo4j Browser on a node, or on the whole graph."),
    (ADMIN, "key", "commands.keys:app", "Make, list or revoke keys."),
    (ADMIN, "policy", "commands.policy:app", "Show or set a namespace's policy."),
    (ADMIN, "grant", "commands.grants:app", "Share with another project, org or peer."),
    (ADMIN, "peer", "commands.peers:app", "Pair with another instance, and take what it shares."),
    (ADMIN, "audit", "commands.audit:audit", "List admin actions."),
    (ADMIN, "recall", "commands.recall:recall", "Preview, apply, list or undo recalls."),
    (ADMIN, "erase", "commands.erase:erase", "Remove a run or a namespace, with its content."),
    (ADMIN, "backup", "commands.backup:backup", "Copy all that a running server holds into one file."),
    (ADMIN, "restore", "commands.restore:restore", "Load a backup into an empty database."),
    (
        ADMIN,
        "verify",
        "commands.verify:verify",
        "Work out every count, trust and state again, and list what differs.",
    ),
    (ADMIN, "prune", "commands.erase:prune", "Drop old content and old one-off patterns."),
]


def _version() -> str:
    from importlib.metadata import version

    return version("wellworn")


def build(chosen: str | None = None) -> App:
    """The chosen command's help is its whole docstring. The others have a summary, which needs no import."""
    app = App(
        name="wellworn",
        help="A pattern memory for LLM codegen and agent pipelines.",
        help_format="plaintext",
        version=_version,
        default_parameter=Parameter(negative=()),
    )
    for place, (group, name, target, summary) in enumerate(COMMANDS):
        text = None if name == chosen and not target.endswith(":app") else summary
        app.command(f"wellworn.cli.{target}", name=name, help=text, group=group, sort_key=place)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, and exit. A command that returns an integer exits with it."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # A worker has one core. NumPy's own threads would spin on the others after each small product.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        build(arguments[0] if arguments else None)(arguments)
    except WellwornError as error:
        from wellworn.cli.display.output import print_error

        print_error(f"Error: {error}")
        sys.exit(EXIT_CODES.get(error.code, 1))
    except BrokenPipeError:
        # The pipe was closed, as by `head`. Redirect stdout, or Python fails again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
