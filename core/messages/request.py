"""Reads the body of a model request."""

from wellworn.core.canonical import Json
from wellworn.core.messages.conversation import Conversation
from wellworn.core.messages.json_values import Object
from wellworn.core.messages.settings import Settings, read_settings
from wellworn.core.messages.turns import Turn, read_turns

MESSAGE_KEYS = ("messages", "contents", "input", "prompt")


def split_request(request: Object) -> tuple[Settings, list[Turn]]:
    """The settings, and the turns with the system prompt first."""
    key = next((key for key in MESSAGE_KEYS if _holds_messages(key, request.get(key))), "")
    settings = read_settings({name: value for name, value in request.items() if name != key})
    system = [
        {"role": "system", "content": prompt.get("parts", prompt) if isinstance(prompt, dict) else prompt}
        for prompt in settings.system
    ]
    return settings, read_turns(system, "system") + read_turns(request[key] if key else None, "user")


def _holds_messages(key: str, value: Json) -> bool:
    # An object under `prompt` names a template that the vendor keeps.
    return value is not None and not (key == "prompt" and isinstance(value, dict))


def read_request(request: Object) -> Conversation:
    """The history in the request becomes the earlier steps of the conversation's work."""
    settings, turns = split_request(request)
    conversation = Conversation(settings)
    conversation.extend(turns)
    conversation.end_request()
    return conversation
