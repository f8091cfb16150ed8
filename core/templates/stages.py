"""Splits a run into stages, the points at which a caller may ask for a match, and digests each work and answer."""

from collections.abc import Iterable, Iterator, Sequence

from blake3 import blake3

from wellworn.core.canonical import Json, canonical, digest
from wellworn.core.templates.paths import leaves
from wellworn.core.templates.rules import Rules, WorkFacts
from wellworn.core.work import File, Outcome, Primitive, Run, Step, Work

# A shorter ignored value could stand in an answer by chance, and hide that two answers differ.
_SHORTEST_ECHO = 6
_MOST_ECHOES = 16


def waits(step: Step) -> bool:
    """Whether what follows the step may depend on its result."""
    return not step.parallel and (step.result is not None or step.primitive is Primitive.GET)


def segments(steps: Sequence[Step], start: int) -> Iterator[tuple[int, int, bool]]:
    """Each outcome as (first step, end, complete). It ends after the first step that waits."""
    for index in range(start, len(steps)):
        if waits(steps[index]):
            yield start, index + 1, False
            start = index + 1
    yield start, len(steps), True


def outcome_of(run: Run, steps: Iterable[Step], complete: bool) -> Outcome:
    bare = [
        Step.model_construct(op=s.op, primitive=s.primitive, args=s.args, result=None, parallel=s.parallel)
        for s in steps
    ]
    output, files = (run.output, run.files) if complete else (None, [])
    return Outcome(steps=bare, output=output, files=files, complete=complete)


def walk(run: Run) -> Iterator[tuple[Work, Outcome]]:
    """Yield each work that a caller would match during this run, with the correct outcome for it."""
    steps = run.work.steps + run.steps
    for start, end, complete in segments(steps, len(run.work.steps)):
        yield (
            run.work.model_copy(update={"steps": steps[:start]}),
            outcome_of(run, steps[start:end], complete),
        )


def _work_digests(thread: WorkFacts) -> list[str]:
    asked = [thread.intent, thread.work.user] if thread.work.user else thread.intent
    digests, echoes = [digest(asked)], _echoes(thread.ignored[:1]) if thread.steps else []
    for step in thread.steps:
        digests.append(_linked(digests[-1], step, echoes))
    return digests


def _linked(before: str, piece: Json, echoes: list[bytes]) -> str:
    spelled = canonical(piece)
    for echo in echoes:
        spelled = spelled.replace(echo, b"\0")
    return blake3(before.encode() + spelled).hexdigest(16)


def work_digest(thread: WorkFacts) -> str:
    return _work_digests(thread)[-1]


def _echoes(ignored: Iterable[list[Json]]) -> list[bytes]:
    found = (canonical(value).strip(b'"') for values in ignored for _, value in leaves(values))
    return [echo for echo in found if len(echo) >= _SHORTEST_ECHO][:_MOST_ECHOES]


def _ending(output: Json, files: list[File]) -> Json:
    return [output, sorted([file.path, file.content] for file in files)]


def _answer_digests(outcome: Outcome, echoes: list[bytes]) -> list[str]:
    """The digest of the outcome from each of its steps on, and of its ending alone."""
    pieces = [[step.op, step.primitive.value, step.args] for step in outcome.steps]
    pieces.append(_ending(outcome.output, outcome.files) if outcome.complete else [])
    digests = [""]
    for piece in reversed(pieces):
        digests.append(_linked(digests[-1], piece, echoes))
    return digests[:0:-1]


def answer_digest(work: Work, outcome: Outcome, rules: Rules) -> str:
    """An ignored value that the outcome echoes, such as a request id, does not make two answers differ."""
    echoes = _echoes(WorkFacts(work, rules).ignored) if rules.ignore else []
    return _answer_digests(outcome, echoes)[0]


def stages(run: Run, thread: WorkFacts) -> list[tuple[str, str]]:
    """The digests of the work and of its answer, after each number of steps at which a caller may ask."""
    steps = run.work.steps + run.steps
    found: list[tuple[str, str]] = []
    asked = _work_digests(thread)
    for start, end, complete in segments(steps, len(run.work.steps)):
        echoes = _echoes(thread.ignored[: start + 1]) if thread.rules.ignore else []
        answers = _answer_digests(outcome_of(run, steps[start:end], complete), echoes)
        found += zip(asked[start : end + complete], answers, strict=False)
    return found


def exact_digest(outcome: Outcome) -> str:
    """A digest for comparing outcomes exactly. Python's `==` would treat 1 and true as equal."""
    return _answer_digests(outcome, [])[0]
