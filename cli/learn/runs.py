"""A family's files as runs, and what must change on the server for it to hold exactly those."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from wellworn import Client
from wellworn.cli.learn.families import Member
from wellworn.core import limits
from wellworn.core.canonical import digest
from wellworn.core.signature.languages import language_of
from wellworn.core.work import File, Run, Verdict, Work

ACTOR, EVALUATOR = "wellworn-learn", "repository"
ACCEPTED = Verdict(evaluator=EVALUATOR, accepted=True, reason="It is in the repository.")
WITHDRAWN = Verdict(evaluator=EVALUATOR, accepted=False, reason="It is no longer in the repository.")

_RUNS = """query($namespace: String!, $first: Int!, $after: String) {
    impls(namespace: $namespace, first: $first, after: $after) { pageInfo { hasNextPage endCursor }
        edges { node { id namespace nodeType actor key thread pipelineRun verdicts { evaluator accepted } } } } }"""


@dataclass(frozen=True)
class StoredRun:
    accepted: bool  # by the repository, whatever other evaluators say
    id: str
    path: str
    node_type: str
    version: str
    source: str


def conventions_of(path: PurePosixPath) -> dict[str, str]:
    language = language_of(path)
    assert language is not None
    return {"language": "typescript" if language.name == "tsx" else language.name}


def run_for(member: Member, node_type: str, namespace: str, source: str) -> Run:
    """The run's thread is a digest of the file, so an unchanged file is recognized without being sent."""
    path, content = str(member.file.path), member.file.content
    work = Work(
        namespace=namespace,
        node_type=node_type,
        key=path,
        input={"entity": member.entity},
        conventions=conventions_of(member.file.path),
    )
    return Run(
        work=work,
        actor=ACTOR,
        thread=digest([node_type, member.entity, path, content], size=16),
        pipeline_run=source,
        files=[File(path=path, content=content)],
        verdict=ACCEPTED,
    )


def stored_runs(client: Client, namespace: str) -> Iterator[StoredRun]:
    page_info = {"hasNextPage": True, "endCursor": None}
    while page_info["hasNextPage"]:
        page = client.query(_RUNS, namespace=namespace, first=limits.PAGE, after=page_info["endCursor"])[
            "impls"
        ]
        page_info = page["pageInfo"]
        for run in (edge["node"] for edge in page["edges"]):
            if run["actor"] == ACTOR and run["namespace"] == namespace:
                last = {verdict["evaluator"]: verdict["accepted"] for verdict in run["verdicts"]}
                fields = (run[name] for name in ("id", "key", "nodeType", "thread", "pipelineRun"))
                yield StoredRun(last.get(EVALUATOR, False), *fields)


def source_of(folder: Path, paths: Collection[str], stored: Sequence[StoredRun]) -> str:
    """A name for the folder, so that learning one folder never withdraws another's files.

    A checkout at another path reuses an earlier name if it holds most of that source's files.
    """
    own = f"learn {folder.name[:40]} {digest(folder.as_uri(), size=4)}".encode(errors="replace").decode()
    present: dict[str, list[bool]] = defaultdict(list)
    for run in stored:
        if run.accepted:
            present[run.source].append(run.path in paths)
    alike = [source for source, found in present.items() if sum(found) > len(found) / 2]
    return own if own in present else max(alike, key=lambda source: sum(present[source]), default=own)


@dataclass(frozen=True)
class Changes:
    new: list[Run]
    restored: list[str]
    withdrawn: list[str]
    unchanged: int

    @classmethod
    def between(
        cls, stored: Sequence[StoredRun], replaceable: Sequence[StoredRun], runs: Sequence[Run]
    ) -> "Changes":
        known = {run.version: run for run in stored}
        wanted = {run.thread for run in runs}
        kept = [run for version, run in known.items() if version in wanted]
        return cls(
            new=[run for run in runs if run.thread not in known],
            restored=[run.id for run in kept if not run.accepted],
            withdrawn=[run.id for run in replaceable if run.version not in wanted],
            unchanged=sum(run.accepted for run in kept),
        )
