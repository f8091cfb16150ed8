"""`wellworn learn`."""

from pathlib import Path, PurePosixPath

from rich.progress import Progress

from wellworn import Client
from wellworn.cli.commands.importing import Importer, batches
from wellworn.cli.display import output
from wellworn.cli.inputs.options import LOCAL, AsJson, Connection
from wellworn.cli.learn.families import Member, find_families
from wellworn.cli.learn.files import SourceTree
from wellworn.cli.learn.roles import FAMILY_SIZE
from wellworn.cli.learn.runs import (
    ACCEPTED,
    WITHDRAWN,
    Changes,
    StoredRun,
    conventions_of,
    run_for,
    source_of,
    stored_runs,
)
from wellworn.core.errors import BadInput, Forbidden, Unauthenticated, Unavailable
from wellworn.core.logs import Entry
from wellworn.core.namespace import subtree
from wellworn.core.signature.extraction import why_unreadable

Families = dict[str, list[Member]]


def learn(
    folder: Path,
    /,
    *,
    namespace: str,
    dry_run: bool = False,
    encoding: str = "utf-8",
    connection: Connection = LOCAL,
    json: AsJson = False,
) -> int:
    """Record a repository's families of sibling files as accepted runs. Run it again after a change.

    A family is three or more files with one role, each about another entity. A
    usual role, such as service, makes a family by its name; any other needs
    similar files. A file is in one family at most.

    Left out: files that a .gitignore in or below the folder names; hidden and
    minified files; symbolic links; node_modules, vendor, third_party and virtual
    environments; build, dist and target beside a manifest. Reported and skipped,
    keeping any earlier version: files that are unreadable, in another encoding,
    over 256 KB, or not fully parsed.

    The evaluator "repository" rejects the old version of an edited, deleted or
    ignored file, and accepts it again if it comes back. Several folders may share
    a namespace. One with more than half the paths of an earlier folder counts as
    another checkout of it.

    It needs an admin key, or one with the read, record and judge roles and no
    actor. --json prints a list of {nodeType, conventions, paths}.

    Parameters
    ----------
    folder
        The source tree. Nothing outside it is read.
    namespace
        org/project, or org/project/env.
    dry_run
        Print the families and what would change, and store nothing.
    encoding
        That of the source files.
    """
    _check_arguments(folder, namespace, encoding)
    client = None
    try:
        client = connection.client()
        _check_key(client, ["READ"] if dry_run else ["READ", "RECORD", "JUDGE"])
        stored = list(stored_runs(client, namespace))
    except (Unavailable, Unauthenticated) as error:
        if not dry_run:
            raise
        output.print_error(f"Every file is counted as new. {error}")
        stored = []

    with output.progress() as progress:
        learner = RepositoryLearner(progress, namespace, stored)
        families, changes = learner.plan(folder.resolve(), encoding)
        refused = learner.apply(client, changes) if client and not dry_run else 0
    if json:
        output.show_json([_described(node_type, members) for node_type, members in families.items()])
    else:
        _show(families, changes, refused, dry_run)
    return 1 if refused else 0


def _check_arguments(folder: Path, namespace: str, encoding: str) -> None:
    if not folder.is_dir():
        raise BadInput(f"{folder}: there is no such folder")
    if "/" not in subtree(namespace, "--namespace"):
        raise BadInput("--namespace: must name a project, as in acme/shop")
    try:
        "a".encode(encoding)
    except LookupError:
        raise BadInput(f"--encoding: {encoding!r} is not a text encoding") from None


def _check_key(client: Client, needed: list[str]) -> None:
    key = client.query("{ whoami { roles actor } }")["whoami"]
    if "ADMIN" not in key["roles"] and (lacking := [role for role in needed if role not in key["roles"]]):
        raise Forbidden(f"This key lacks the {lacking[0].lower()} role.")
    if key["actor"] and "JUDGE" in needed:
        raise Forbidden(f"This key acts only as {key['actor']}. Use a key that is bound to no actor.")


class RepositoryLearner:
    def __init__(self, progress: Progress, namespace: str, stored: list[StoredRun]) -> None:
        self._progress, self._namespace, self._stored = progress, namespace, stored
        self._skipped: set[PurePosixPath] = set()

    def plan(self, folder: Path, encoding: str) -> tuple[Families, Changes]:
        files = list(self._progress.track(SourceTree(folder, encoding, self._skip), description="Reading"))
        source = source_of(folder, {str(file.path) for file in files}, self._stored)
        own = [run for run in self._stored if run.accepted and run.source == source]
        found = find_families(files, {run.path: run.node_type for run in own})
        members = [(node_type, member) for node_type, family in found.items() for member in family]
        versions = {run.version for run in self._stored}
        families: Families = {}
        runs = []
        for node_type, member in self._progress.track(members, description="Checking"):
            run = run_for(member, node_type, self._namespace, source)
            if run.thread not in versions and (reason := why_unreadable(run.files[0])):
                self._skip(member.file.path, reason)
            else:
                families.setdefault(node_type, []).append(member)
                runs.append(run)
        # A file that cannot be read now keeps the version that was learned.
        replaceable = [run for run in own if not self._was_skipped(PurePosixPath(run.path))]
        return families, Changes.between(self._stored, replaceable, runs)

    def apply(self, client: Client, changes: Changes) -> int:
        """Returns how many files the server refused. Old versions go first, so two are never offered at once."""
        importer = Importer(client, lambda path, reason: self._skip(PurePosixPath(path), reason))
        verdicts = [(id, WITHDRAWN) for id in changes.withdrawn] + [(id, ACCEPTED) for id in changes.restored]
        task = self._progress.add_task("Recording", total=len(verdicts) + len(changes.new))
        try:
            client.judge_many((id, verdict.model_dump()) for id, verdict in verdicts)
            self._progress.advance(task, len(verdicts))
            for batch in batches(Entry(run, run.files[0].path) for run in changes.new):
                importer.store(batch)
                self._progress.advance(task, len(batch))
        except (Unavailable, Unauthenticated, KeyboardInterrupt):
            output.print_error("Stopped. Run the same command again to finish.")
            raise
        return len(changes.new) - importer.counts["runs"]

    def _skip(self, path: PurePosixPath, reason: str) -> None:
        self._skipped.add(path)
        self._progress.console.print(output.text(f"Skipped {path}: {reason}"), soft_wrap=True)

    def _was_skipped(self, path: PurePosixPath) -> bool:
        return not self._skipped.isdisjoint([path, *path.parents])


def _described(node_type: str, members: list[Member]) -> dict[str, object]:
    return {
        "nodeType": node_type,
        "conventions": conventions_of(members[0].file.path),
        "paths": [str(member.file.path) for member in members],
    }


def _show(families: Families, changes: Changes, refused: int, dry_run: bool) -> None:
    rows = [
        (
            node_type,
            conventions_of(first.file.path)["language"],
            len(others) + 1,
            first.entity,
            first.file.path,
        )
        for node_type, (first, *others) in sorted(families.items(), key=lambda family: -len(family[1]))
    ]
    if rows:
        output.show(output.table(["node type", "language", ">files", "an entity", "its file"], rows), "")
    else:
        output.show(
            f"No families. A family is {FAMILY_SIZE} or more like files in Python, TypeScript, JavaScript, Go or "
            "Java, such as */service.py."
        )
    output.show(
        f"{len(changes.new) + len(changes.restored) - refused:,} new or changed, {changes.unchanged:,} unchanged, "
        f"{len(changes.withdrawn):,} withdrawn." + " This was a dry run: nothing was stored." * dry_run
    )
