"""A run as the model calls that it stands for, and which of them only copied an offer."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from wellworn.core.canonical import digest
from wellworn.core.evidence.tokens import Claim
from wellworn.core.lazy import lazy
from wellworn.core.messages.conversation import USER_STEP
from wellworn.core.templates import Rules, answer_digest, segments
from wellworn.core.templates.stages import outcome_of
from wellworn.core.work import Outcome, Run, Work


def first_step_digest(outcome: Outcome) -> str | None:
    return digest([outcome.steps[0].op, outcome.steps[0].args], size=8) if outcome.steps else None


@dataclass
class ModelCall:
    """What the run did from step `start` of its thread until it next had to wait for a result, or ended."""

    run: Run
    start: int
    end: int
    complete: bool

    @property
    def offset(self) -> int:
        return self.start - len(self.run.work.steps)

    @property
    def offsets(self) -> range:
        """Each point within it at which a caller may ask."""
        return range(self.offset, self.offset + self.end - self.start + self.complete)

    @property
    def is_empty(self) -> bool:
        """Whether it is only the end of a thread that has no final answer, for which no model was called."""
        if not self.offset or self.start != self.end or self.run.files:
            return False
        # A log that ends with a user turn has the answer before that turn as its output.
        last_turns = takewhile(lambda step: step.op == USER_STEP, reversed(self.run.steps))
        said = next((step.args for step in last_turns if step.args is not None), None)
        output = self.run.output
        return output is None or (type(said) is type(output) is str and said.endswith(output))

    @lazy
    def work(self) -> Work:
        work = self.run.work
        return (
            work.model_copy(update={"steps": work.steps + self.run.steps[: self.offset]})
            if self.offset
            else work
        )

    @lazy
    def outcome(self) -> Outcome:
        steps = self.run.steps[self.offset : self.offset + self.end - self.start]
        return outcome_of(self.run, steps, self.complete)

    def from_step(self, position: int) -> "ModelCall":
        return self if position == self.start else ModelCall(self.run, position, self.end, self.complete)

    def answer(self, rules: Rules) -> str:
        return answer_digest(self.work, self.outcome, rules)

    def copies(self, claim: Claim, rules: Rules) -> bool:
        if claim.template is None:  # A scaffold offers only files.
            return claim.answer == answer_digest(self.run.work, Outcome(files=self.outcome.files), rules)
        if claim.first_step and claim.first_step == first_step_digest(self.outcome):
            return True
        return claim.answer == self.answer(rules)


def model_calls(run: Run) -> Iterator[ModelCall]:
    for start, end, complete in segments(run.work.steps + run.steps, len(run.work.steps)):
        yield ModelCall(run, start, end, complete)
