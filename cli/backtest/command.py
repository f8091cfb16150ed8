"""`wellworn backtest`."""

from contextlib import ExitStack
from dataclasses import replace
from typing import Literal

from wellworn import Client
from wellworn.cli.backtest.playing import Backtest, Plan
from wellworn.cli.backtest.report import show_report
from wellworn.cli.commands.importing import about_the_run
from wellworn.cli.display import output
from wellworn.cli.display.budgets import parse_budget
from wellworn.cli.inputs.log_files import AS_WRITTEN, Files, LogFiles, LogOptions
from wellworn.cli.inputs.options import LOCAL, AsJson, Connection
from wellworn.cli.inputs.work_options import parsed
from wellworn.cli.server.scratch import on_stop, scratch_server
from wellworn.core.errors import BadInput, Forbidden, TooLarge

INTERRUPTED = 130


def backtest(
    files: Files,
    /,
    *,
    max_error: str | None = None,
    conclusive: bool = False,
    preset: Literal["default", "solo"] = "default",
    policy: str | None = None,
    development: bool = False,
    assume_accepted: bool = False,
    check_replays: bool = False,
    own_server: bool = False,
    log: LogOptions = AS_WRITTEN,
    connection: Connection = LOCAL,
    json: AsJson = False,
) -> int:
    """Play a log through a scratch tenant, and report what would have been reused. Nothing is left behind.

    In the report:

    - Saved calls come with tokens and cost if the log has usage, which is split
      evenly over a run's calls.
    - A replay is wrong if it differs from the log or ends a rejected run. Nobody
      checks replays, so a wrong one repeats until an audit finds it.
    - "The log cannot tell" counts replayed steps of a rejected run, and drafts
      that differ from one. These and audits are not counted as saved.
    - Parallel calls count once, under the tool that sorts first. The tool "user"
      is a reply that the user then answered. A conversation with no closing answer
      has no last call.

    Runs are played as if they happened now, so nothing decays or expires, and
    equal records count separately. Each org gets a tenant named backtest-...,
    under the root's policy. It is erased at the end, also after Ctrl-C or SIGTERM.
    After kill -9, remove it with `wellworn erase`.

    Parameters
    ----------
    files
        JSON Lines, CSV, message logs or OpenTelemetry traces, oldest first; - for standard input.
    max_error
        Replay under this error budget, as 0.02 or 2%. Without it, the report estimates what each would save.
    conclusive
        Take the log's verdicts as those of a conclusive check, so that a draft which passes saves a call.
    preset
        solo suits one model with one checker.
    policy
        Settings to lay over the preset, as JSON, such as '{"observations": 50}'.
    development
        Offer candidate patterns as seeds too.
    assume_accepted
        Take a run without a verdict as accepted, so that it gives drafts and strict replays too.
    check_replays
        Give every replay the log's verdict, as a pipeline that checks them afterwards would.
    own_server
        Start a temporary server, and use no other.
    """
    settings = parsed(policy, "--policy")
    if not isinstance(settings, dict | None):
        raise BadInput("""--policy must be a JSON object, such as '{"observations": 50}'.""", field="policy")
    budget = {} if max_error is None else {"maxError": parse_budget(max_error)}
    plan = Plan(
        preset=preset,
        policy=(settings or {}) | budget,
        conclusive=conclusive,
        development=development,
        assume_accepted=assume_accepted,
        check_replays=check_replays,
    )
    progress = output.progress()
    entries = LogFiles(files, replace(log, namespace=log.namespace or "log/log"), progress)
    stop = _Stop()
    with ExitStack() as stack:
        client = Client(*stack.enter_context(scratch_server())) if own_server else connection.client()
        stack.enter_context(on_stop(stop.ask))
        try:
            played = stack.enter_context(Backtest(client, plan))
        except Forbidden:
            raise Forbidden("A scratch tenant needs the instance's admin key. Or use --own-server.") from None
        with progress:
            _play(played, entries, stop)
        report = played.tally.report() | {"maxError": played.policy.max_error, "savings": played.savings()}
    report |= {"failed": entries.failed, "problems": entries.problems, "notes": dict(entries.notes)}
    report |= {"assumedAccepted": assume_accepted, "interrupted": stop.asked}
    if json:
        output.show_json(report)
    else:
        show_report(report, plan)
    return INTERRUPTED if stop.asked else 1 if entries.failed else 0


class _Stop:
    """The first signal waits for the run in hand, which could otherwise be stored after the erasure."""

    asked = False

    def ask(self) -> None:
        if self.asked:
            raise KeyboardInterrupt
        self.asked = True


def _play(played: Backtest, entries: LogFiles, stop: _Stop) -> None:
    for entry in entries:
        if stop.asked:
            return
        try:
            played.play(entry.run)
        except (BadInput, TooLarge) as error:
            entries.report(entry.where, about_the_run(error))
