"""`wellworn recall`. It only previews, until it is given --apply."""

from typing import Annotated

from cyclopts import Parameter

from wellworn import Client
from wellworn.cli.display.output import fields, show, show_json, table, text
from wellworn.cli.display.paging import show_first
from wellworn.cli.inputs.options import LOCAL, Apply, AsJson, Connection
from wellworn.core import limits
from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput, NotFound

_SUMMARY = "id state target subject namespace reason at patternCount implCount"
_REPORT = f"""{_SUMMARY} artifacts(first: $first, after: $after) {{
  edges {{ node {{ id namespace key thread paths }} }} pageInfo {{ hasNextPage endCursor }} }}"""
_BY_ID = f"""mutation($id: ID!, $reason: String!, $dryRun: Boolean!, $first: Int!, $after: String) {{
  recall(id: $id, reason: $reason, dryRun: $dryRun) {{ {_REPORT} }} }}"""
_BY_NAME = f"""mutation($namespace: String!, $target: NamedTarget!, $name: String!, $reason: String!,
  $dryRun: Boolean!, $allowUnknown: Boolean!, $first: Int!, $after: String) {{
  recall: recallNamed(namespace: $namespace, target: $target, name: $name, reason: $reason, dryRun: $dryRun,
    allowUnknown: $allowUnknown) {{ {_REPORT} }} }}"""
_STORED = f"query($id: ID!, $first: Int!, $after: String) {{ recall(id: $id) {{ {_REPORT} }} }}"
_UNDO = f"mutation($id: ID!, $first: Int!, $after: String) {{ recall: undoRecall(id: $id) {{ {_REPORT} }} }}"
_LIST = f"""query($n: String!, $first: Int!, $after: String) {{ recalls(namespace: $n, first: $first, after: $after) {{
  edges {{ node {{ {_SUMMARY} }} }} pageInfo {{ hasNextPage endCursor }} }} }}"""
_SHOWN = 20
_NEXT_STEP = {
    "PREVIEW": "Nothing was changed. To apply it, add --apply --reason TEXT.",
    "RECOUNTING": "It holds now, and the recount goes on. To see how it stands: wellworn recall {id}",
    "APPLIED": "To take it back: wellworn recall {id} --undo",
    "UNDOING": "The recount goes on. To see how it stands: wellworn recall {id}",
    "UNDONE": "These runs are evidence again.",
}


def recall(
    id: str | None = None,
    /,
    *,
    actor: str | None = None,
    evaluator: str | None = None,
    dependency: str | None = None,
    namespace: Annotated[str | None, Parameter(alias="-n")] = None,
    reason: str = "",
    apply: Apply = False,
    allow_unknown: bool = False,
    undo: bool = False,
    limit: int = 50,
    json: AsJson = False,
    connection: Connection = LOCAL,
) -> None:
    """Preview or apply a recall, and list the artifacts to regenerate. --json lists all of them.

    Parameters
    ----------
    id
        A run, a pattern or a dependency to recall; or a past recall, to show or undo.
    actor
        Recall an actor's runs.
    evaluator
        Recall an evaluator's verdicts.
    dependency
        Recall the runs that name this name@version.
    namespace
        Where the actor, evaluator or dependency is meant. Alone, it lists past recalls.
    reason
        Why. It is needed with --apply.
    allow_unknown
        Recall a name that no run has yet.
    undo
        Take back the past recall.
    limit
        The most past recalls to list.
    """
    names = {"ACTOR": actor, "EVALUATOR": evaluator, "DEPENDENCY": dependency}
    named = [(target, name) for target, name in names.items() if name is not None]
    past = id is not None and id.startswith("recall_")
    if undo and not past:
        raise BadInput("--undo takes the id of a recall. `wellworn recall --namespace ORG` lists them.")
    if bool(id) == bool(namespace) or len(named) > bool(namespace) or (apply and not (id or named)):
        raise BadInput("Give an id, or --namespace with one of --actor, --evaluator and --dependency.")
    if apply and not past and not reason.strip():
        raise BadInput("--reason: say why, for whoever reads the list of recalls later.", field="reason")
    with connection.client() as client:
        how = {"reason": reason, "dryRun": not apply}
        if past:
            report = _report(client, _UNDO if undo else _STORED, {"id": id}, whole=json)
        elif id:
            report = _report(client, _BY_ID, {"id": id, **how}, whole=json)
        elif named:
            ((target, name),) = named
            which = {"namespace": namespace, "target": target, "name": name, "allowUnknown": allow_unknown}
            report = _report(client, _BY_NAME, which | how, whole=json)
        else:
            return show_first(client, _LIST, limit, show_json if json else _show_list, n=namespace)
    return show_json(report) if json else _show(report)


def _report(client: Client, query: str, variables: Json, *, whole: bool) -> Json:
    artifacts, after = [], None
    while True:
        report = client.query(query, first=limits.PAGE if whole else _SHOWN, after=after, **variables)[
            "recall"
        ]
        if report is None:
            raise NotFound("No such recall. `wellworn recall --namespace ORG` lists them.")
        page = report["artifacts"]
        artifacts += [edge["node"] for edge in page["edges"]]
        if not (whole and page["pageInfo"]["hasNextPage"]):
            return report | {"artifacts": artifacts}
        after = page["pageInfo"]["endCursor"]
        if report["state"] != "PREVIEW":
            query, variables = _STORED, {"id": report["id"]}


def _show(report: Json) -> None:
    stored, artifacts = report["state"] != "PREVIEW", report["artifacts"]
    summary = {
        "Recall": f"{report['id']} ({report['state'].lower()})" if stored else "preview",
        "Of": f"{report['target'].lower().replace('impl', 'run')} {report['subject']}",
        "Reason": report["reason"] or None,
        "Patterns": report["patternCount"],
        "Artifacts": report["implCount"],
    }
    show(fields(summary))
    if artifacts:
        rows = [
            (a["id"], a["namespace"], a["key"], a["thread"], "\n".join(a["paths"]) or None) for a in artifacts
        ]
        show("", table(["id", "namespace", "key", "thread", "paths"], rows))
    if report["implCount"] > len(artifacts):
        show(text(f"and {report['implCount'] - len(artifacts):,} more; --json lists all", "dim"))
    if not (report["implCount"] or report["patternCount"]):
        show(
            "",
            text("No run falls under it so far. Names are compared exactly: check the spelling.", "yellow"),
        )
    show("", _NEXT_STEP[report["state"]].format(id=report["id"]))


def _show_list(recalls: list[Json]) -> None:
    rows = [(r["id"], r["at"][:10], r["state"], r["subject"], r["implCount"], r["reason"]) for r in recalls]
    show(table(["id", "day", "state", "of", ">artifacts", "reason"], rows) if rows else "No recalls.")
