"""`wellworn erase` and `wellworn prune`. Each only previews, until it is given --apply."""

from typing import Annotated

from cyclopts import Parameter

from wellworn.cli.options import LOCAL, Connection
from wellworn.cli.output import show
from wellworn.cli.recall import Apply
from wellworn.core.errors import BadInput, NotFound


def erase(
    id: str | None = None,
    /,
    *,
    namespace: Annotated[str | None, Parameter(alias="-n")] = None,
    apply: Apply = False,
    connection: Connection = LOCAL,
) -> None:
    """Remove a run, or all within a namespace, with its content everywhere. It cannot be undone.

    Parameters
    ----------
    id
        A run.
    namespace
        An org, a project, an environment or a job.
    """
    if bool(id) == bool(namespace):
        raise BadInput("Give the id of a run, or --namespace.")
    with connection.client() as client:
        if namespace:
            query = "mutation($n: String!, $d: Boolean!) { eraseNamespace(namespace: $n, dryRun: $d) { implCount } }"
            runs = client.query(query, n=namespace, d=not apply)["eraseNamespace"]["implCount"]
            what = f"{namespace}, with {_many(runs, 'run')}"
        elif run := client.query("query($id: ID!) { impl(id: $id) { namespace } }", id=id)["impl"]:
            what = f"{id} in {run['namespace']}"
            if apply:
                client.query("mutation($id: ID!) { erase(implId: $id) { implCount } }", id=id)
        else:
            raise NotFound("No such run.")
    show(f"Erased {what}." if apply else f"This would erase {what}, for good. To do it, add --apply.")


def prune(
    namespace: str,
    /,
    *,
    content_days: float | None = None,
    pattern_days: float | None = None,
    apply: Apply = False,
    connection: Connection = LOCAL,
) -> None:
    """Drop old content and old one-off patterns. Counts and lineage stay. With no age, the policy's hold.

    Parameters
    ----------
    content_days
        Runs older than this lose their text, input, steps, output and file contents.
    pattern_days
        Patterns older than this, with one run and no use, are dropped with that run's content.
    """
    query = """mutation($n: String!, $c: Float, $p: Float, $d: Boolean!) {
      prune(namespace: $n, contentDays: $c, patternDays: $p, dryRun: $d) { implCount patternCount } }"""
    with connection.client() as client:
        done = client.query(query, n=namespace, c=content_days, p=pattern_days, d=not apply)["prune"]
    what = f"{_many(done['patternCount'], 'pattern')} and the content of {_many(done['implCount'], 'run')}"
    show(f"Dropped {what}." if apply else f"This would drop up to {what}, for good. To do it, add --apply.")


def _many(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
