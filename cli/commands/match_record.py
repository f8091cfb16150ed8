"""`wellworn match`, `record`, `judge`, `same` and `trust`."""

from pathlib import Path
from typing import Annotated, Literal

from wellworn.cli.display import decisions, output
from wellworn.cli.display.budgets import parse_budget
from wellworn.cli.inputs.options import LOCAL, AsJson, Connection
from wellworn.cli.inputs.work_options import Free, RunOptions, WorkOptions, as_sent, each_in
from wellworn.core.work import Run, Work
from wellworn.results import Recorded

_NO_WORK = WorkOptions()
_NO_RUN = RunOptions()


def match(
    file: Path | None = None,
    /,
    *,
    work: WorkOptions = _NO_WORK,
    development: bool = False,
    max_error: str | None = None,
    encoding: str = "utf-8-sig",
    connection: Connection = LOCAL,
    json: AsJson = False,
) -> None:
    """Ask what may be reused for some work, and why. Nothing is stored.

    Parameters
    ----------
    file
        WorkInput objects as JSON, or - for standard input. Options are laid over each.
    development
        Offer candidate patterns too.
    max_error
        The largest share of replays that may differ from the model's answer, as 0.02 or 2%. At most 0.2.
    encoding
        The file's encoding.
    """
    budget = None if max_error is None else parse_budget(max_error)
    works = each_in(file, encoding, lambda given: Work.parse(work.over(given)))
    answers = connection.client().match_many(
        map(as_sent, works), development=development, explain=True, max_error=budget
    )
    if json:
        return output.show_json([decision.to_json() for decision in answers])
    for number, decision in enumerate(answers, 1):
        if len(answers) > 1:
            output.show(*[""] * (number > 1), output.text(f"Work {number}", "bold underline"))
        decisions.show(decision)
    return None


def record(
    file: Path | None = None,
    /,
    *,
    work: WorkOptions = _NO_WORK,
    run: RunOptions = _NO_RUN,
    compare: bool = False,
    encoding: str = "utf-8-sig",
    connection: Connection = LOCAL,
    json: AsJson = False,
) -> None:
    """Store a run, or all of a file's runs or none. For a long log, use import.

    Parameters
    ----------
    file
        RunInput objects as JSON, or - for standard input. Options are laid over each.
    compare
        Show what Wellworn would have answered, also outside audits.
    encoding
        The file's encoding.
    """
    runs = each_in(file, encoding, lambda given: Run.parse(run.over(given, work)))
    results = connection.client().record_many(map(as_sent, runs), compare=compare)
    if json:
        return output.show_json([result.to_json() for result in results])
    for result in results:
        output.show(_told(result), *(f"  {note.path}: {note.reason}" for note in result.notes))
        for withheld in result.withheld:
            decisions.show_withheld(result.impl.id, withheld)
    return None


def _told(result: Recorded) -> str:
    told = f"{result.impl.id} {'was stored already' if result.duplicate else 'is stored'}"
    if pattern := result.pattern:
        verb = "founds" if result.extracted else "is evidence for"
        return f"{told}, and {verb} {pattern.id} ({pattern.state.lower()})."
    if result.impl.standing == "UNJUDGED":
        return f"{told}. It is no evidence until an evaluator other than its actor accepts it."
    return f"{told}, as {result.impl.standing.lower()}."


def judge(
    id: str,
    verdict: Literal["accept", "reject"],
    /,
    *,
    evaluator: str,
    reason: Annotated[str | None, Free] = None,
    conclusive: bool = False,
    connection: Connection = LOCAL,
    json: AsJson = False,
) -> None:
    """Accept or reject a stored run. An evaluator's last verdict counts.

    Parameters
    ----------
    id
        The run.
    verdict
        The verdict.
    evaluator
        Who gives it. An actor's verdict on itself counts for nothing.
    reason
        Why.
    conclusive
        State that whatever this check accepts is right. Only then is a copied draft evidence.
    """
    given = {
        "evaluator": evaluator,
        "accepted": verdict == "accept",
        "reason": reason,
        "conclusive": conclusive,
    }
    impl = connection.client().judge(id, given)
    if json:
        return output.show_json(impl.to_json())
    told = f"{impl.id} is {impl.standing.lower()}"
    if impl.standing == "UNJUDGED" or (impl.accepted and verdict == "reject"):
        told += ": an actor's verdict on itself counts for nothing"
    elif not impl.accepted and verdict == "accept":
        told += ": another evaluator rejects it"
    return output.show(f"{told}.")


def same(
    id: str, /, *, position: int | None = None, connection: Connection = LOCAL, json: AsJson = False
) -> None:
    """Report that a run's answer means the same as the one withheld from it, so that it counts as agreeing.

    Parameters
    ----------
    id
        The run.
    position
        Which withheld answer of a thread, as record printed it. Default: the first.
    """
    impl = connection.client().report_same(id, position)
    if json:
        return output.show_json(impl.to_json())
    return output.show(f"{impl.id} counts as agreeing with any answer that was withheld there.")


def trust(
    namespace: str, actor: str, domain: str, /, *, connection: Connection = LOCAL, json: AsJson = False
) -> None:
    """Show an actor's trust: the 95% lower bound on its share of accepted runs, fading with age.

    Parameters
    ----------
    namespace
        The org, or a namespace within it.
    actor
        The model or agent.
    domain
        The node type, unless the work names a domain.
    """
    client = connection.client()
    value, policy = client.trust(namespace, actor, domain), client.policy(namespace).effective
    if json:
        return output.show_json({"trust": value, "threshold": policy["trust"], "floor": policy["trustFloor"]})
    bar = output.bar(value, "green" if value >= policy["trust"] else "yellow")
    return output.show(
        output.columns([[f"{actor} in {domain}", bar, f"{value:.3f}"]]),
        f"Its templates crystallize from {policy['trust']:g}, and fall under {policy['trustFloor']:g}.",
    )
