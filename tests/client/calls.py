"""Small functions and verifiers, and calls of them."""

import wellworn


def anything(result):
    return True


def polite(reply, name):
    return reply == f"Hello, {name}!" or f"Greet {name}."


def greet(name):
    return f"Hello, {name}!"


def sources(function, *args, times):
    """Where each answer came from, with every run stored before the next call."""
    return [(function(*args), wellworn.last().source, wellworn.flush())[1] for _ in range(times)]
