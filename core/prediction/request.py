"""The input to a prediction: the parts of a work that may affect the model's next answer."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from wellworn.core.canonical import Json, digest
from wellworn.core.messages.conversation import PROMPT_VALUES
from wellworn.core.messages.json_values import Object, as_object
from wellworn.core.model import SlimModel
from wellworn.core.prediction.chat_input import ChatInput, read_input
from wellworn.core.prediction.fields import Fields, fields_of
from wellworn.core.prediction.history import History
from wellworn.core.prediction.mentions import LONGEST_TEXT, identifiers_in
from wellworn.core.templates.nodes import Facts
from wellworn.core.templates.rules import Rules, WorkFacts
from wellworn.core.templates.spans import Span
from wellworn.core.work import Work

_LONGEST_BACKGROUND = 1_500
_LONGEST_TURN = 600
_PROMPT_FIELDS = 32


@dataclass(slots=True, kw_only=True)
class Request(SlimModel):
    group: str
    """A digest of what starts a new measurement."""
    text: str | None = None
    """The user's last turn, or else the work's text. This is what to embed."""
    user: str | None = None
    input: Json = None
    """What an answer may copy, with ignored paths. Of a system prompt, only its dates and names are left."""
    steps: dict[str, Json] = field(default_factory=dict)
    """See `History.steps`."""
    derived: dict[str, Json] = field(default_factory=dict)
    """See `History.derived`."""
    in_thread: bool = False
    """Whether the work has steps or tools."""
    fields: Fields = field(default_factory=dict)
    """All but the text, without ignored paths."""
    background: str = ""
    """Earlier turns and sentences within fields, which are compared by their words."""

    def facts(self, spans: list[str]) -> Facts:
        return {"input": self.input, "steps": self.steps, "derived": self.derived, "spans": spans}

    def with_identifiers(self, spans: Iterable[tuple[str, Span]]) -> list[tuple[str, Span]]:
        """The spans and, in a thread, the text's other identifiers, whose format matters and not their value."""
        found = list(spans)
        if not (self.in_thread and self.text):
            return found
        others = [
            (format, (start, end))
            for format, (start, end) in identifiers_in(self.text)
            if all(end <= first or last <= start for _, (first, last) in found)
        ]
        return sorted(found + others, key=lambda pair: pair[1])


def _history(work: Work, text: str | None, chat: ChatInput, steps: list[Object]) -> History:
    joined = {place for place, step in enumerate(chat.steps, 1) if step.get("parallel")}
    joined |= {place for place, step in enumerate(work.steps, len(chat.steps) + 1) if step.parallel}
    return History(chat.text or text, chat.steps + steps, joined)


def _prompt_fields(values: Object) -> Fields:
    """A long prompt has hundreds of values, of which a few vary. Those that stand close share no field."""
    if len(values) <= _PROMPT_FIELDS:
        return fields_of({f"{PROMPT_VALUES}.{name}": value for name, value in values.items()}, [])
    ordered = [values[name] for name in sorted(values, key=lambda name: (len(name), name))]
    return {
        f"{PROMPT_VALUES}.values {first + 1}, {first + 1 + _PROMPT_FIELDS} and so on": digest(
            ordered[first::_PROMPT_FIELDS], size=6
        )
        for first in range(_PROMPT_FIELDS)
    }


class RequestReader:
    """Reads a work's group first. The rest costs more, and is needed only if the group has examples."""

    def __init__(self, facts: WorkFacts) -> None:
        self.facts = facts
        self.whole_chat = read_input(facts.work.input)
        # An answer may copy an ignored value, but requests are compared without it.
        self.chat = read_input(facts.intent.get("input")) if facts.rules.ignore else self.whole_chat
        settings = [facts.intent.get(name) for name in ("dependencies", "produces", "conventions")]
        self.group = digest([*settings, self.chat.dependencies or None])

    def request(self, user: str | None) -> Request:
        return _request(self.facts, self.whole_chat, self.chat, self.group, user)


def request_of(work: Work, rules: Rules, user: str | None) -> Request:
    return RequestReader(WorkFacts(work, rules)).request(user)


def _request(
    facts: WorkFacts, whole_chat: ChatInput, chat: ChatInput, group: str, user: str | None
) -> Request:
    work, rules = facts.work, facts.rules
    whole = _history(work, work.text, whole_chat, facts.facts["steps"])
    own_text = facts.intent.get("text")
    history = _history(work, own_text, chat, facts.steps) if rules.ignore else whole

    texts = history.user_texts
    if own_text and own_text not in texts:  # The work has a text beside its messages.
        texts = [own_text, *texts]
    text = texts[0] if texts else ""
    dependencies = [*work.dependencies, *chat.dependencies]
    in_thread = bool(work.steps or chat.steps) or any(name.startswith("tools@") for name in dependencies)
    prose = [said[-_LONGEST_TURN:] for said in history.assistant_texts[:1]]
    prose += [said[:_LONGEST_TURN] for said in texts[1:]]
    prose += [said for said in as_object(chat.assistant_text).values() if type(said) is str]

    steps = {f"steps.{name}": step for name, step in history.steps.items()}
    latest = {f"steps.{name}": steps.pop(f"steps.{name}", None) for name in sorted(history.latest_steps)}
    about = {
        "domain": work.domain,
        "primitive": None if work.primitive == "CALL" else work.primitive.value,
        "dial": None if work.dial is None else facts.intent["dial"],
        "the end of the text": digest(text) if len(text) > LONGEST_TEXT else None,
        "the messages": digest(texts[1:]) if chat.text and own_text and texts[1:] else None,
    }
    fields = fields_of(history.state() | history.progress(), [], "other state") if in_thread else {}
    fields |= fields_of(about | {"input": chat.rest} | latest, prose)
    fields |= fields_of(steps, prose, "other values of earlier steps")
    prompt = {PROMPT_VALUES: whole_chat.prompt_values} if whole_chat.prompt_values else {}
    return Request(
        group=group,
        text=text[:LONGEST_TEXT] or None,
        user=user,
        input=as_object(whole_chat.rest) | prompt if prompt else whole_chat.rest,
        steps=whole.steps,
        derived=whole.derived() if in_thread else {},
        in_thread=in_thread,
        fields=fields | _prompt_fields(chat.prompt_values),
        background="\n".join(said[:_LONGEST_BACKGROUND] for said in prose)[:_LONGEST_BACKGROUND],
    )
