"""Calls of a decorated function, without a server."""

from wellworn.core.canonical import canonical
from wellworn.wrapping.wrapped_function import WorkOptions, WrappedFunction


def wrap(function, ignore=(), version=None):
    return WrappedFunction(function, WorkOptions("acme/shop", None, None, None, None, [], ignore, version))


def bind(wrapped, *args, **kwargs):
    call = wrapped.signature.bind(*args, **kwargs)
    call.apply_defaults()
    return call


def work(wrapped, *args, **kwargs):
    """As the server compares it."""
    return canonical(wrapped.work(bind(wrapped, *args, **kwargs)))


def run(wrapped, *args, **kwargs):
    """Run the function as the decorator does. It raises NotReusable if the run must not be reused."""
    call = bind(wrapped, *args, **kwargs)
    asked = wrapped.work(call)
    value = wrapped.function(*args, **kwargs)
    wrapped.require_unchanged(call, asked)
    return value


def digest(function, **options):
    wrapped = wrap(function, **options)
    required = [p for p in wrapped.signature.parameters.values() if p.default is p.empty]
    return wrapped.work(bind(wrapped, *[1] * len(required)))["produces"]


def defined(source):
    scope = {"__name__": "pipeline"}
    exec(source, scope)
    return scope["f"]
