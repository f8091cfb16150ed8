"""What a prediction rests on: the parts of a work that may bear on the model's next answer."""

from collections import Counter
from dataclasses import dataclass, field

from wellworn.core.canonical import Json, digest
from wellworn.core.model import SlimModel
from wellworn.core.prediction.fields import Fields, fields_of
from wellworn.core.prediction.messages import (
    Conversation,
    conversation_of,
    is_messages,
    split_prompt,
    text_of,
)
from wellworn.core.templates.nodes import Facts
from wellworn.core.templates.rules import Rules, WorkFacts
from wellworn.core.work import Work

LAST_STEP = "last step"
_SETTINGS = ("model", "tools")
_PROMPTS = ("system", "system_prompt", "systemPrompt", "instructions")
_LAST_STEPS = 3
_MOST_STEPS = 8
_LONGEST_TEXT = 8_000
_LONGEST_BACKGROUND = 1_500


@dataclass(slots=True, kw_only=True)
class Request(SlimModel):
    group: str
    """A digest of what starts a new measurement."""
    text: str | None = None
    """The work's text, or the last user turn of its messages. This is what to embed."""
    user: str | None = None
    input: Json = None
    """What an answer may copy, with ignored paths. Of a system prompt, only its dates and names are left."""
    steps: dict[str, Json] = field(default_factory=dict)
    """The latest steps, latest first. They go by operation, so that other steps may come between."""
    fields: Fields = field(default_factory=dict)
    """All but the text, without ignored paths."""
    background: str = ""
    """Earlier turns and sentences within fields, which are compared by their words."""

    def facts(self, spans: list[str]) -> Facts:
        return {"input": self.input, "steps": self.steps, "spans": spans}


@dataclass
class _Input:
    """An input, with the parts of a model call set apart."""

    rest: Json
    settings: Json
    conversation: Conversation


def _split(given: Json) -> _Input:
    if is_messages(given):
        given = {"messages": given}
    if type(given) is not dict:
        return _Input(given, None, Conversation())
    rest = dict(given)
    name = next((key for key in sorted(rest) if is_messages(rest[key])), None)
    conversation = Conversation() if name is None else conversation_of(rest.pop(name))
    prompts = [text_of(rest.pop(key)) for key in _PROMPTS if text_of(rest.get(key))] + conversation.system
    fixed, values = split_prompt("\n".join(prompts))
    # In a spec, `model` may be an object that the answer is made from.
    settings = {key: rest.pop(key) for key in _SETTINGS if type(rest.get(key)) in (str, list)}
    if values:
        rest["system prompt"] = {f"value {number}": value for number, value in enumerate(values, 1)}
    return _Input(rest or None, [settings, fixed] if settings or prompts else None, conversation)


def _latest(steps: list[dict[str, Json]]) -> dict[str, Json]:
    """The last few steps, and before them the last of each other operation."""
    kept: dict[str, Json] = {}
    counts = Counter[str]()
    for age, step in enumerate(reversed(steps)):
        op = step["op"]
        if len(kept) < _MOST_STEPS and (age < _LAST_STEPS or not counts[op]):
            name = f"{op} ({counts[op]} before)" if counts[op] else op
            kept[name] = {"args": step.get("args"), "result": step.get("result")}
            counts[op] += 1
    return kept


def request_of(work: Work, rules: Rules, user: str | None) -> Request:
    thread = WorkFacts(work, rules)
    whole = _split(work.input)
    heeded = _split(thread.intent.get("input")) if rules.ignore else whole
    conversation = heeded.conversation
    turns, text = list(conversation.turns), thread.intent.get("text")
    asked = [place for place, (role, _) in enumerate(turns) if role in ("user", "human")]
    if asked and text in (None, turns[asked[-1]][1]):
        text = turns.pop(asked[-1])[1]
    steps = [*conversation.calls.values(), *thread.steps]
    # After a user's turn, the call before it is no longer what the model answers.
    last = steps[-1]["op"] if thread.steps or conversation.last_role == "tool" else None
    prose = [said for _, said in reversed(turns)]
    fields = fields_of(
        {
            LAST_STEP: last,
            "the step before": steps[-2]["op"] if steps[1:] else None,
            "domain": work.domain,
            "primitive": None if work.primitive == "CALL" else work.primitive.value,
            "dial": None if work.dial is None else thread.intent["dial"],
            "the last turn": digest(turns[-1]) if turns else None,
            "the earlier turns": digest(turns[:-1]) if turns[1:] else None,
            "attachments": digest(conversation.attachments) if conversation.attachments else None,
            "the end of the text": digest(text) if len(text or "") > _LONGEST_TEXT else None,
            "input": heeded.rest,
            **{f"steps.{name}": step for name, step in _latest(steps).items()},
        },
        prose,
    )
    settings = [thread.intent.get(name) for name in ("dependencies", "produces", "conventions")]
    return Request(
        group=digest([*settings, heeded.settings]),
        text=text[:_LONGEST_TEXT] if text else None,
        user=user,
        input=whole.rest,
        steps=_latest([*whole.conversation.calls.values(), *thread.facts["steps"]]),
        fields=fields,
        background="\n".join(said[:_LONGEST_BACKGROUND] for said in prose)[:_LONGEST_BACKGROUND],
    )
