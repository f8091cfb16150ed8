"""`wellworn erase` and `wellworn prune`. Each only previews, until it is given --apply."""

from typing import Annotated

from cyclopts import Parameter

from wellworn.cli.display.output import counted, show
from wellworn.cli.inputs.options import LOCAL, Apply, Connection
from wellworn.core.errors import BadInput, NotFound
from wellworn.results import Erased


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
            erased = client.erase_namespace(namespace, dry_run=not apply)
            what = f"{namespace}, with {counted(erased.impl_count, 'run')}{_copies(erased)}"
        elif id and (run := client.query("query($id: ID!) { impl(id: $id) { namespace } }", id=id)["impl"]):
            what = f"{id} in {run['namespace']}"
            what += _copies(client.erase(id)) if apply else " and the content of any run that copied from it"
        else:
            raise NotFound("No such run.")
    show(f"Erased {what}." if apply else f"This would erase {what}, for good. To do it, add --apply.")


def _copies(erased: Erased) -> str:
    copies = erased.copy_count
    return f" and the content of {counted(copies, 'run')} that copied from it" if copies else ""


def prune(
    namespace: str,
    /,
    *,
    content_days: float | None = None,
    pattern_days: float | None = None,
    apply: Apply = False,
    connection: Connection = LOCAL,
) -> None:
    """Drop old content and old one-off patterns. Counts and lineage stay. Ages default to the policy's.

    Parameters
    ----------
    content_days
        Runs older than this lose their text, input, steps, output and file contents.
    pattern_days
        Patterns older than this, with one run and no use, are dropped with that run's content.
    """
    with connection.client() as client:
        done = client.prune(
            namespace, content_days=content_days, pattern_days=pattern_days, dry_run=not apply
        )
    what = f"{counted(done.pattern_count, 'pattern')} and the content of {counted(done.impl_count, 'run')}"
    show(f"Dropped {what}." if apply else f"This would drop up to {what}, for good. To do it, add --apply.")
