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
