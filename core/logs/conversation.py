"""A conversation, turn by turn, becomes a run."""

from collections.abc import Iterable
from dataclasses import dataclass

from wellworn.core import limits
from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput, TooLarge
from wellworn.core.logs.options import ReadOptions
from wellworn.core.logs.run_fields import build, dependency
from wellworn.core.logs.turns import Call, Turn
from wellworn.core.logs.values import Object, shown
from wellworn.core.work import Run


@dataclass(eq=False)
class _Asked:
    """A tool call that has no result yet."""

    id: Json
    step: Object
    round: int
    ran: bool = False


class Conversation:
    def __init__(self) -> None:
        self.work: Object = {}
        self.steps: list[Object] = []
        self.output: Json = None
        self.rests_on: Object = {}
        self._prompt: list[str] = []
        self._said: list[str] = []
        self._waiting: list[_Asked] = []
        self._round = 0

    def extend(self, turns: Iterable[Turn]) -> None:
        for turn in turns:
            for result in turn.results:
                if not self.answer(result):
                    raise BadInput(f"the tool result {shown(result.id or result.name)} answers no call")
            if turn.role == "user" and (turn.texts or turn.attachments):
                self._hear(turn)
            elif turn.role == "system" or not self.work:
                self._prompt += turn.texts + turn.attachments
            elif turn.texts:
                self.output = turn.text
                self._said.append(turn.text)
            for call in turn.calls:
                self._ask(call)
            self._round += not turn.calls

    def answer(self, result: Call) -> bool:
        """Give a result to its call, if that still waits."""
        if result.id is None:
            fitting = [asked for asked in self._waiting if result.name in (None, asked.step["op"])]
        else:
            fitting = [asked for asked in self._waiting if asked.id == result.id] or [
                asked
                for asked in self._waiting
                if asked.id is None and result.name in (None, asked.step["op"])
            ]
        if fitting:
            # Models reuse ids, so an old call that was never answered must not take a new result.
            self._settle(max(fitting, key=lambda asked: asked.round), result.value)
        return bool(fitting)

    def executed(self, call: Call, result: Json) -> None:
        """A tool's own account of a call, which is trusted over the model's."""
        fitting = [asked for asked in self._waiting if not asked.ran and asked.step["op"] == call.name]

        def fit(asked: _Asked) -> tuple[bool, bool, int]:
            return call.id is not None and asked.id == call.id, asked.step["args"] == call.value, asked.round

        asked = max(fitting, key=fit) if fitting else self._ask(call)
        asked.ran = True
        if call.value is not None:
            asked.step["args"] = call.value
        if result is not None:
            self._settle(asked, result)

    def run(self, about: Object, options: ReadOptions) -> Run:
        if not self.work:
            raise BadInput("has no user message")
        if self.output is None and not self.steps:
            raise BadInput("has no answer and no tool call")
        rests_on = self.rests_on | {"system-prompt": "\n".join(self._prompt)}
        work = self.work | {"dependencies": [dependency(*named) for named in rests_on.items() if named[1]]}
        return build(work, {"steps": self.steps, "output": self.output}, about, options)

    def _hear(self, turn: Turn) -> None:
        # An image or a file is part of the request: without it, different requests would look alike.
        attached = {"attachments": turn.attachments} if turn.attachments else None
        if not self.work:
            self.work = {"text": turn.text or None, "input": attached}
            return
        # The step keeps what the user was told, since "yes" means nothing without it.
        said, self._said = "\n".join(self._said) or None, []
        heard = {"text": turn.text} | attached if attached else turn.text
        self._step({"op": "user", "primitive": "GET", "args": said, "result": heard})

    def _ask(self, call: Call) -> _Asked:
        if not call.name:
            raise BadInput("a tool call has no name")
        self._waiting.append(_Asked(call.id, self._step({"op": call.name, "args": call.value}), self._round))
        return self._waiting[-1]

    def _settle(self, asked: _Asked, result: Json) -> None:
        asked.step["result"] = result
        self._waiting.remove(asked)

    def _step(self, step: Object) -> Object:
        if len(self.steps) >= limits.STEPS:
            raise TooLarge(f"has over {limits.STEPS:,} steps")
        self.steps.append(step)
        return step
