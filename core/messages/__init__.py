"""Reads a model request and its response, in any vendor's form, as work, an outcome and usage.

    conversation = read_request(request)
    work = conversation.work("acme/shop", "support")
    add_response(conversation, response)
    outcome = conversation.outcome()

The SDK imports this package, so it must not import a heavy library.
"""

from wellworn.core.messages.conversation import Conversation
from wellworn.core.messages.request import read_request
from wellworn.core.messages.response import add_response

__all__ = ["Conversation", "add_response", "read_request"]
