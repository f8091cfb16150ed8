"""`wellworn import`."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from wellworn import Client
from wellworn.cli.display import output
from wellworn.cli.inputs.log_files import AS_WRITTEN, Files, LogFiles, LogOptions
from wellworn.cli.inputs.options import LOCAL, AsJson, Connection
from wellworn.cli.inputs.work_options import as_sent
from wellworn.core.errors import Forbidden, Unauthenticated, Unavailable, WellwornError
from wellworn.core.logs import Entry

BATCH_RUNS = 200
BATCH_BYTES = 2 * 2**20

_COUNTS = {
    "runs": "Runs",
    "new": "New",
    "duplicates": "Stored already",
    "accepted": "Accepted",
    "rejected": "Rejected",
    "unjudged": "Without a verdict",
    "toolCalls": "Tool calls",
    "patternsFounded": "Patterns founded",
    "followedDropped": "With followed ids of another server, which were dropped",
    "failed": "Failed",
}


def import_logs(
    files: Files, /, *, log: LogOptions = AS_WRITTEN, connection: Connection = LOCAL, json: AsJson = False
) -> int:
    """Store the runs of a log. A bad record is reported and the others go on; a second import is harmless.

    Columns and keys are recognized by name, ignoring case, spaces and punctuation.
    Names after "else" are used only if no earlier one is present. If two columns
    fit one role, name one with its option.

    - request: request, prompt, question, query, instruction, user_message; else
      text, task, message
    - input: input, inputs; else arguments, args. A context, history or image is
      added to it.
    - outcome: outcome, output, response, completion, answer, reply; else result,
      sql, code, prediction, chosen
    - verdict: verdict, accepted; else passed, correct, verified, approved; else
      reward
    - actor: actor; else model, agent
    - time: timestamp, at, created_at, created, start_time; else date and time
    - id: all of id, uuid, run_id, request_id, trace_id, thread, conversation_id,
      session_id, task_id, trial, epoch
    - user: end_user; else user_id, user
    - usage: input_tokens or prompt_tokens; output_tokens or completion_tokens;
      cost, total_cost, response_cost or spend
    - also: namespace, evaluator, reason, node_type, system_prompt, and settings
      such as temperature

    A verdict is true, yes, 1, pass, accepted or the like, or their opposites.
    Empty, null, n/a and pending mean none, and other numbers need --pass-mark. A
    status or success column is no verdict unless you name it.

    A time is ISO 8601, a usual written date, Unix time in any unit, or a
    spreadsheet's day number; without a zone it is UTC. The order of 01/02/2024 is
    taken from the file's other dates, or from --date-order.

    A table's separator is a comma, semicolon, tab or bar. Titles, empty rows and
    repeated headers are skipped. Cells must hold JSON, not Python's printed lists.
    A line may have 32 Mi characters, and one JSON object 256 Mi. After a syntax
    error in an array on one line, the rest of that array is lost.

    In a message log, a session is one run and each subagent another; promptfoo's
    assertions give the verdict; and a failed call is reported with its error.
    `followed` ids from another server are dropped.

    Parameters
    ----------
    files
        JSON Lines, CSV, message logs or traces; - for standard input.
    """
    client = connection.client()
    if not {"RECORD", "ADMIN"} & set(client.query("{ whoami { roles } }")["whoami"]["roles"]):
        raise Forbidden("This key lacks the record role.")
    progress = output.progress()
    entries = LogFiles(files, log, progress)
    importer = Importer(client, entries.report)
    try:
        with progress:
            for batch in batches(entries):
                importer.store(batch)
    except (Unavailable, Unauthenticated, KeyboardInterrupt):
        stored = output.counted(importer.counts["runs"], "run")
        output.print_error(f"Stopped after {stored}. Run the same command again to finish.")
        raise
    counts = {name: importer.counts[name] for name in _COUNTS} | {"failed": entries.failed}
    if json:
        output.show_json(counts | {"problems": entries.problems, "notes": dict(entries.notes)})
    else:
        shown = {_COUNTS[name]: count for name, count in counts.items() if count or name == "runs"}
        output.show(output.fields(shown))
        if counts["unjudged"]:
            output.show("A run is no evidence until an evaluator other than its actor judges it.")
    return 1 if entries.failed else 0


def batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Split entries into batches small enough that a tenant's other writers never wait long."""
    batch: list[Entry] = []
    size = 0
    for entry in entries:
        length = len(entry.run.model_dump_json().encode())
        if batch and (len(batch) == BATCH_RUNS or size + length > BATCH_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(entry)
        size += length
    if batch:
        yield batch


def about_the_run(error: WellwornError) -> str:
    """The server's error message, without its `runs[n]` or `works[n]` prefix."""
    return re.sub(r"^(runs|works)\[\d+\][.:] ?", "", str(error))


class Importer:
    def __init__(self, client: Client, report: Callable[[str, str], None]) -> None:
        self._client, self._report = client, report
        self.counts = Counter[str]()

    def store(self, batch: Sequence[Entry]) -> None:
        """The server takes all of a batch or none, so a refused one is halved until the bad run is alone."""
        try:
            results = self._client.record_many(as_sent(entry.run) for entry in batch)
        except (Unavailable, Unauthenticated):
            raise
        except WellwornError as error:
            if half := len(batch) // 2:
                self.store(batch[:half])
                self.store(batch[half:])
            else:
                self._refused(batch[0], error)
            return
        for entry, result in zip(batch, results, strict=True):
            self.counts.update(
                ["runs", "duplicates" if result.duplicate else "new", result.impl.standing.lower()]
            )
            self.counts["toolCalls"] += sum(step.op != "user" for step in entry.run.steps)
            self.counts["patternsFounded"] += result.extracted

    def _refused(self, entry: Entry, error: WellwornError) -> None:
        if entry.run.followed and error.field == "runs[0].followed":
            self.counts["followedDropped"] += 1
            self.store([replace(entry, run=entry.run.model_copy(update={"followed": []}))])
        else:
            self._report(entry.where, about_the_run(error))
