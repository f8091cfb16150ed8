"""Special cases for library objects whose attributes misstate their behaviour. No library is imported."""

import io
import os
import re
import sys
from functools import cached_property, lru_cache
from typing import Any

from wellworn.identity.bytecode import summarize_code
from wellworn.identity.definitions import SECRET
from wellworn.identity.walk import Location, Reach, Walk
from wellworn.serialization.codec import Unrepresentable

_MAX_TEMPLATES = 500
_REPORTING = ("logging", "loguru", "structlog", "opentelemetry", "prometheus_client", "tqdm", "rich.console")
_SCHEDULING = (
    *("_thread.lock", "_thread.RLock", "threading._RLock", "threading.Condition", "threading.Semaphore"),
    *("asyncio.locks.Lock", "asyncio.locks.Condition", "asyncio.locks.Semaphore"),
    *("asyncio.events.AbstractEventLoop", "concurrent.futures._base.Executor"),
    *("multiprocessing.synchronize.SemLock", "ssl.SSLContext", "random.Random"),
)
_CONNECTIONS = (
    *("httpcore", "httpcore2", "urllib3.poolmanager", "aiohttp.connector"),
    *("wellworn.clients", "wellworn.recording.session"),
)
_IGNORED = tuple(f"{name}." for name in (*_REPORTING, *_SCHEDULING, *_CONNECTIONS))
_SDK_HEADER = re.compile(r"authorization|(x-)?api-key|user-agent|x-stainless-.*", re.IGNORECASE)
_HTTPX_STATE = "_state"
_TEMPLATE_STATE = ("filename", "_module", "_debug_info", "_uptodate", "root_render_func", "blocks")


@lru_cache(maxsize=1024)
def _base_names(kind: type) -> tuple[str, ...]:
    return tuple(f"{base.__module__}.{base.__name__}" for base in kind.__mro__)


def is_irrelevant(value: Any) -> bool:
    """True for what an identity leaves out: loggers, locks, pools, output streams, randomness and os.environ."""
    kind: Any = type(value)
    if value is os.environ or value is sys.stdout or value is sys.stderr:
        return True
    if issubclass(kind, io.IOBase):
        return not value.closed and not value.readable()
    return _is_ignored_type(kind)


@lru_cache(maxsize=1024)
def _is_ignored_type(kind: type) -> bool:
    return any(f"{name}.".startswith(_IGNORED) for name in _base_names(kind))


def is_derived(kind: type, name: str) -> bool:
    """Whether an attribute of a library's object only changes as the object is used."""
    lineage = _base_names(kind)
    if name == _HTTPX_STATE:
        return any(base.startswith("httpx") for base in lineage)
    if name in _TEMPLATE_STATE and "jinja2.environment.Template" in lineage:
        return True
    return any(type(vars(base).get(name)) is cached_property for base in kind.__mro__)


def is_model_client(kind: type) -> bool:
    """The clients of OpenAI and Anthropic, and the others that come from the same generator."""
    return any(name.endswith("._base_client.BaseClient") for name in _base_names(kind))


def describe_model_client(walk: Walk, client: Any, location: Location) -> object:
    """Where its requests go and what they carry: not its credentials, or its open connections."""
    kind, state = type(client), vars(client)
    for view in (state, *(value for value in list(state.values()) if type(value) is dict)):
        walk.changes.items(location.name, view.values(), affects_digest=False)
    public = [name for name in state if name[0] != "_" and name != "timeout" and not SECRET.search(name)]
    headers = [
        (name.lower(), value)
        for name, value in client.default_headers.items()
        if type(value) is str and not _SDK_HEADER.fullmatch(name)
    ]
    return (
        str(client.base_url.copy_with(username=None, password=None)),
        sorted(headers),
        repr(client.timeout),  # Each SDK that is imported renames the module of its class.
        walk.add(client.default_query, location),
        walk.add(getattr(client, "middleware", None), location),
        walk.members(
            location, state, sorted(name for name in public if not is_derived(kind, name)), own=False
        ),
    )


def describe_templates(walk: Walk, value: Any, location: Location) -> object:
    """The code of a Jinja template, or the text of all that a Jinja environment can load."""
    kind: Any = type(value)
    lineage = _base_names(kind)
    if "jinja2.environment.Template" in lineage:
        functions = {"": value.root_render_func, **value.blocks}
        return [(name, summarize_code(function.__code__).digest) for name, function in functions.items()]
    if (
        "jinja2.environment.Environment" not in lineage
        or location.reach is Reach.VERSIONED
        or not value.loader
    ):
        return None
    try:
        names = value.list_templates()
    except TypeError:
        raise Unrepresentable("has a loader that cannot list its templates") from None
    if len(names) > _MAX_TEMPLATES:
        raise Unrepresentable(f"can load over {_MAX_TEMPLATES} templates")
    sources = []
    for name in names:
        try:
            source, _, is_current = value.loader.get_source(value, name)
        except UnicodeDecodeError:  # An image beside the templates.
            continue
        sources.append((name, source))
        if is_current and value.auto_reload:
            walk.changes.result(location.name, is_current)
    return sources
