"""Finds a model call within a work's input, as when a decorated function takes `messages`."""

from dataclasses import dataclass, field

from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput, TooLarge
from wellworn.core.messages import Conversation
from wellworn.core.messages.conversation import ASSISTANT_TEXT, PROMPT_VALUES
from wellworn.core.messages.json_values import Object, as_object
from wellworn.core.messages.request import split_request
from wellworn.core.messages.spellings import is_message, role_named
from wellworn.core.sizes import count_values
from wellworn.core.templates.paths import leaves

MOST_PARSED_VALUES = 100_000
_SETTINGS = ("model", "tools")
_PROMPTS = ("system", "system_prompt", "systemPrompt")


@dataclass
class ChatInput:
    """An input, with the parts of a model call set apart."""

    rest: Json = None
    dependencies: list[str] = field(default_factory=list)
    prompt_values: Object = field(default_factory=dict)
    """The system prompt's dates and names."""
    text: str | None = None
    """The first user turn."""
    steps: list[Object] = field(default_factory=list)
    assistant_text: Json = None


def _is_messages(value: Json) -> bool:
    """A list of staff or of permissions has roles too, but not these roles, with content."""
    return (
        type(value) is list
        and any(map(is_message, value))
        and all(type(item) is dict and role_named(item.get("role", "user")) for item in value)
    )


def _is_prompt(value: Json) -> bool:
    return type(value) is list or (type(value) is str and " " in value)


def _call_in(given: Object) -> dict[str, str]:
    """The keys of the input that belong to a model call, each with its name in a request."""
    messages = next((key for key in sorted(given) if _is_messages(given[key])), None)
    prompts = [key for key in _PROMPTS if _is_prompt(given.get(key))]
    # In a spec, `model`, `tools` and `instructions` are what the answer is made from.
    if messages is None and not prompts and not _is_prompt(given.get("prompt")):
        return {}
    keys = {key: key for key in (*prompts, *_SETTINGS) if type(given.get(key)) in (str, list)}
    if messages is not None:
        keys |= {messages: "messages"} | ({"instructions": "instructions"} if "instructions" in given else {})
    return keys


def _conversation(request: Object) -> Conversation | None:
    """None if it is malformed, or if the JSON within its strings is too large to parse."""
    texts = (value for _, value in leaves(request.get("messages")) if type(value) is str)
    if sum(count_values(text) for text in texts if text.lstrip()[:1] in "[{") > MOST_PARSED_VALUES:
        return None
    try:
        settings, turns = split_request(request)
        conversation = Conversation(settings)
        conversation.extend(turns)
    except (BadInput, TooLarge):
        return None
    if not conversation.begun:
        conversation.text = ""
    return conversation


def read_input(given: Json) -> ChatInput:
    if _is_messages(given):
        given = {"messages": given}
    if type(given) is not dict:
        return ChatInput(given)
    rest, found = dict(given), ChatInput()
    keys = _call_in(given)
    if keys and (conversation := _conversation({name: given[key] for key, name in keys.items()})):
        work = conversation.work_fields()
        rest = {key: value for key, value in rest.items() if key not in keys} | as_object(work["input"])
        found.dependencies, found.text, found.steps = work["dependencies"], work["text"], conversation.steps
        if conversation.last_role == "assistant":
            rest["last message"] = conversation.output
    if type(rest.get(PROMPT_VALUES)) is dict:
        found.prompt_values = rest.pop(PROMPT_VALUES)
    found.assistant_text = rest.pop(ASSISTANT_TEXT, None)
    found.rest = rest or None
    return found
