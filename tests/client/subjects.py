"""Calls of a decorated function, without a server."""

from wellworn.core.canonical import canonical
from wellworn.subject import Asking, Subject


def subject_of(function, ignore=(), version=None):
    return Subject(function, Asking("acme/shop", None, None, None, None, [], ignore, version))


def bind(subject, *args, **kwargs):
    call = subject.signature.bind(*args, **kwargs)
    call.apply_defaults()
    return call


def work(subject, *args, **kwargs):
    """As the server compares it."""
    return canonical(subject.work(bind(subject, *args, **kwargs)))


def run(subject, *args, **kwargs):
    """Run the function as the decorator does. It raises NotReusable if the run must not be reused."""
    call = bind(subject, *args, **kwargs)
    asked = subject.work(call)
    value = subject.function(*args, **kwargs)
    subject.require_unchanged(call, asked)
    return value


def digest(function, **options):
    subject = subject_of(function, **options)
    required = [p for p in subject.signature.parameters.values() if p.default is p.empty]
    return subject.work(bind(subject, *[1] * len(required)))["produces"]


def defined(source):
    scope = {"__name__": "pipeline"}
    exec(source, scope)
    return scope["f"]
