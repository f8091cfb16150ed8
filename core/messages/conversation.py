"""Builds work and an outcome from a conversation, turn by turn."""

from collections.abc import Iterable
from dataclasses import dataclass

from wellworn.core import limits
from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput, TooLarge
from wellworn.core.messages.json_values import Object, fingerprint, shown, structured
from wellworn.core.messages.settings import Settings
from wellworn.core.messages.system_prompt import split_prompt
from wellworn.core.messages.turns import ToolCall, Turn
from wellworn.core.work import Outcome, Usage, Work

PROMPT_VALUES = "system prompt"
ASSISTANT_TEXT = "assistant text"
SPEAKERS = "speakers"
USER_STEP = "user"


@dataclass(eq=False)
class _OpenCall:
    """A tool call that has no result yet."""

    id: Json
    step: Object
    round: int
    ran: bool = False


class Conversation:
    """The first user turn is the work's text. Tool calls and later user turns are steps.

    Steps only ever get appended, so a request with its history has the same steps as that point of the
    whole conversation.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self.text: str | None = None
        self.input: Json = None
        self.steps: list[Object] = []
        self.given = 0
        """How many of the steps came with the request."""
        self.output: Json = None
        self.usage: Usage | None = None
        self.cut_off: str | None = None
        """The vendor's reason, if the answer ended early."""
        self.unknown = set(self.settings.unknown)
        """Fields that were not understood. They are in the work, by digest, unless `left_out` has them too."""
        self.left_out: set[str] = set()
        """What is in neither the work nor the outcome."""
        self.last_role = ""
        """Who spoke last. A turn with tool calls or results counts as "tool"."""
        self._system: list[str] = []
        self._said: list[tuple[int, str]] = []
        """The assistant's texts since the last user turn, each with the number of steps before it."""
        self._speakers: list[Json] = []
        self._history: Object = {}
        self._open: list[_OpenCall] = []
        self._round = 0

    @property
    def begun(self) -> bool:
        return self.text is not None or self.input is not None or self.settings.stored_context is not None

    @property
    def system_prompt(self) -> str:
        return "\n".join(self._system)

    def extend(self, turns: Iterable[Turn]) -> None:
        calling = False
        for turn in turns:
            self.unknown |= turn.unknown
            self.left_out |= turn.left_out
            if turn.tools:
                self.settings.add_tools(turn.tools)
            if turn.role == "user":
                self._add_results(turn)
            if turn.results and turn.role != "assistant":
                self.output = None  # What the model said before a tool's result is not its answer.
            if turn.has_content:
                self._add_content(turn)
            for call in turn.calls:
                # The Responses API sends each of one answer's calls as an item of its own.
                if calling:
                    self.steps[-1]["parallel"] = True
                calling = True
                self._open_call(call)
            calling &= turn.role == "assistant" and not turn.results
            if turn.role != "user":
                self._add_results(turn)
            self._round += not turn.calls
            if turn.has_content or turn.calls or turn.results:
                self.last_role = "tool" if turn.calls or turn.results else turn.role

    def end_request(self) -> None:
        """All so far was given to the model; what follows is its answer."""
        if self.last_role == "assistant" and self._said:
            self.settings.other["prefill"] = self._said.pop()[1]
        if self._said:
            texts: dict[str, list[str]] = {}
            for position, text in self._said:
                texts.setdefault(f"before step {position}", []).append(text)
            self._history[ASSISTANT_TEXT] = {place: "\n".join(said) for place, said in texts.items()}
        if self._speakers:
            self._history[SPEAKERS] = self._speakers.copy()
            self.left_out.discard("messages[].name")
        self.given, self.output = len(self.steps), None

    def add_result(self, result: ToolCall) -> bool:
        """Give a result to its call. False if no call waits for it."""
        named = [call for call in self._open if result.name in (None, call.step["op"])]
        if result.id is None:
            fitting = named
        else:
            fitting = [call for call in self._open if call.id == result.id]
            fitting = fitting or [call for call in named if call.id is None]
        if fitting:
            # Models reuse ids, so an old call that was never answered must not take a new result.
            self._close_call(max(fitting, key=lambda call: call.round), result.value)
        return bool(fitting)

    def awaits(self, name: Json) -> bool:
        """Whether the model has asked for this tool, and it has not run yet."""
        return any(not call.ran and call.step["op"] == name for call in self._open)

    def add_execution(self, made: ToolCall, result: Json) -> None:
        """A tool's own report of a call. Its arguments count only where the model's are missing."""
        fitting = [call for call in self._open if not call.ran and call.step["op"] == made.name]

        def fit(call: _OpenCall) -> tuple[bool, bool, int]:
            return made.id is not None and call.id == made.id, call.step["args"] == made.value, call.round

        call = max(fitting, key=fit) if fitting else self._open_call(made)
        call.ran = True
        if not call.step["args"] and made.value is not None:
            call.step["args"] = made.value
        if result is not None:
            self._close_call(call, result)

    def work_fields(self) -> Object:
        if not self.begun:
            raise BadInput("has no user message")
        fixed, values = split_prompt(self.system_prompt)
        numbered = {f"value {number}": value for number, value in enumerate(values, 1)}
        more = self._history | ({PROMPT_VALUES: numbered} if values else {})
        given = self.input if self.input is None or isinstance(self.input, dict) else {"input": self.input}
        return {
            "text": self.text,
            "input": (given or {}) | more if more else self.input,
            "user": self.settings.user,
            "dependencies": self.settings.dependencies(list(fixed) if values else self.system_prompt),
            "steps": self.steps[: self.given],
        }

    def outcome_fields(self) -> Object:
        steps = self.steps[self.given :]
        if self.output is None and not steps:
            hint = f"; these were not understood: {', '.join(sorted(self.unknown))}" if self.unknown else ""
            raise BadInput(f"has no answer and no tool call{hint}")
        return {
            "steps": steps,
            "output": structured(self.output) if self.settings.wants_json else self.output,
        }

    def work(self, namespace: str, node_type: str) -> Work:
        return Work.parse(self.work_fields() | {"namespace": namespace, "node_type": node_type})

    def outcome(self) -> Outcome:
        """The model's answer. It is incomplete while tool calls, which may be parallel, await their results."""
        waiting = {id(call.step) for call in self._open}
        complete = not any(id(step) in waiting for step in self.steps[self.given :])
        return Outcome.parse(self.outcome_fields() | {"complete": complete})

    def _add_results(self, turn: Turn) -> None:
        for result in turn.results:
            if self.add_result(result):
                continue
            if self.settings.stored_context is None:
                raise BadInput(f"the tool result {shown(result.id or result.name)} answers no call")
            # The vendor holds the call, so its id is all that tells parallel calls apart.
            self._add_step(
                {"op": result.name or "tool", "args": {"callId": result.id}, "result": result.value}
            )

    def _add_content(self, turn: Turn) -> None:
        if turn.name and turn.role != "user":
            self._speakers.append(turn.name)
            self.left_out.add("messages[].name")
        if turn.role == "user":
            self._add_user_turn(turn)
        elif not self.begun or (turn.role == "system" and not self.steps and not self._said):
            self._system += turn.texts + turn.attachments
            if turn.data is not None:
                self._system.append(fingerprint(turn.data, "a message"))
        elif turn.role == "system":
            text = "\n".join(turn.texts + turn.attachments)
            if text not in self._system:
                self._add_input_step({"system": text})
        else:
            self._add_answer(turn)

    def _add_user_turn(self, turn: Turn) -> None:
        # An image or a file is part of the request: without it, different requests would look alike.
        extra = {
            key: value for key, value in (("attachments", turn.attachments), ("name", turn.name)) if value
        }
        if self.text is None and self.input is None and not self.steps:
            self.text, self.input = turn.text or None, extra or None
        else:
            self._add_input_step({"text": turn.text} | extra if extra else turn.text)

    def _add_input_step(self, content: Json) -> None:
        # The step keeps what the user was told, since "yes" means nothing without it.
        said, self._said = "\n".join(text for _, text in self._said) or None, []
        self._add_step({"op": USER_STEP, "primitive": "GET", "args": said, "result": content})

    def _add_answer(self, turn: Turn) -> None:
        if turn.data is not None:
            self.output = turn.data
            self._said.append((len(self.steps), fingerprint(turn.data, "a message")))
        elif turn.attachments:
            self.output = {"text": turn.text, "attachments": turn.attachments}
            self.unknown.add("an answer that is not text")
            self._said.append((len(self.steps), "\n".join(turn.texts + turn.attachments)))
        else:
            self.output = turn.text
            self._said.append((len(self.steps), turn.text))

    def _open_call(self, call: ToolCall) -> _OpenCall:
        if not call.name:
            raise BadInput("a tool call has no name")
        self._open.append(
            _OpenCall(call.id, self._add_step({"op": call.name, "args": call.value}), self._round)
        )
        return self._open[-1]

    def _close_call(self, call: _OpenCall, result: Json) -> None:
        call.step["result"] = result
        self._open.remove(call)

    def _add_step(self, step: Object) -> Object:
        if len(self.steps) >= limits.STEPS:
            raise TooLarge(f"has over {limits.STEPS:,} steps")
        self.steps.append(step)
        return step
