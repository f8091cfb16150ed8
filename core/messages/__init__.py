"""Reads a model request and its response, in any vendor's form, as work, an outcome and usage.

    conversation = read_request(request)
    work = conversation.work("acme/shop", "support")
    add_response(conversation, response)
    outcome = conversation.outcome()

The shape of the work:

- `text`: the first user turn.
- `dependencies`: the model, and digests of the tools, the format, the settings and the system prompt's fixed text.
- `input["system prompt"]`: the prompt's dates and names, as {"value 1": ..., "value 2": ...}. Any capitalized word
  within a sentence counts, so a long prompt may have hundreds, most of which never vary.
- `input["attachments"]` and `input["name"]`: digests of the first user turn's images and files, and its speaker.
- `steps`: a CALL step for each tool call, with its result. A later user turn is a GET step "user". Its `args` are what
  the assistant had said since the last one, and its `result` is the new text: {"text": ..., "attachments": ...}
  if it has more than text, and {"system": ...} for a later system message.

A request, unlike a whole conversation, has two more inputs where they apply. They change along a thread.

- `input["assistant text"]`: what the assistant said beside its tool calls since the last user turn, as
  {"before step 0": ...}.
- `input["speakers"]`: the `name` of each assistant or system message that has one.

Of the tool calls that one model call asked for, each but the last is a `parallel` step. The outcome of a request is
one model call: text, or all its tool calls as steps without results.

The SDK imports this package, so it must not import a heavy library.
"""

from wellworn.core.messages.conversation import Conversation
from wellworn.core.messages.request import read_request
from wellworn.core.messages.response import add_response

__all__ = ["Conversation", "add_response", "read_request"]
