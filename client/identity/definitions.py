"""Describes functions, classes and modules for the digest. The program's own are described in full."""

import dataclasses
import re
import sys
import threading
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from enum import Enum
from functools import partial
from types import CellType, FunctionType, GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import Any, ForwardRef, get_args

from wellworn.identity.annotations import annotations_of
from wellworn.identity.bytecode import WHOLE_VALUE, AttributeChains, Import, plain_docstring, summarize_code
from wellworn.identity.origins import Origin
from wellworn.identity.walk import ABSENT, Location, Walk
from wellworn.serialization.codec import full_name, is_model, is_record, is_scalar

LIBRARY_CACHE = re.compile(r"(^|_)cache(_token)?$")
SECRET = re.compile(r"(key|token|secret|password|credentials?|authorization|cookie|identity)$", re.IGNORECASE)
_READ_ANY_GLOBAL = frozenset({"globals", "eval", "exec"})
_SET_ON_FIRST_USE = ("api_type", "default_headers", "default_query", "http_client")
"""The `openai` module sets these when it is first used in place of a client."""
_CODE = (FunctionType, staticmethod, classmethod, property)
_GENERATED = re.compile(r"_abc_impl|__(module|qualname|doc|annotate(_func)?)__")
_SPECIAL = re.compile(r"_.*[^_]__?")


def describe_function(
    walk: Walk, function: FunctionType, location: Location, *, as_tool: bool = True
) -> object:
    """With `as_tool`, also what a model would be shown of it: its docstring and annotations."""
    if (origin := walk.origin(function)) is not Origin.PROGRAM:
        return _library_function(walk, function, location, origin)
    code, defaults, *_ = (
        walk.changes.value(location.name, partial(getattr, function, part))
        for part in ("__code__", "__defaults__", "__kwdefaults__", "__doc__")
    )
    summary, scope, inside = summarize_code(code), function.__globals__, location._replace(path="")
    given = dict(zip(reversed(code.co_varnames[: code.co_argcount]), reversed(defaults or ()), strict=False))
    named = function.__kwdefaults__ or {}
    bound = [
        [_variable(walk, inside, name, getter, summary.chains) for name, getter in _closure(function)],
        walk.members(inside, given, given),
        walk.members(inside, named, named),
        walk.members(location, vars(function), walk.names(location, vars(function))),
    ]
    outside = walk.as_global(inside)
    names = sorted(summary.globals)
    reached: list[object] = [
        [_variable(walk, outside, name, partial(scope.get, name, ABSENT), summary.chains) for name in names],
        [_import(walk, outside, found, scope, summary.chains) for found in summary.imports],
        as_tool and (plain_docstring(function.__doc__), _annotations(walk, outside, function, scope)),
    ]
    if (summary.globals & _READ_ANY_GLOBAL) - walk.options.ignore:
        reached.append(_whole_scope(walk, outside, scope))
    if "__import__" in summary.globals and (inner := walk.enter(outside, "__import__")):
        reached.append(walk.add(__import__, inner))
    if walk.options.version:  # Lambdas have no names to tell them apart.
        return full_name(function), bound, code.co_name == "<lambda>" and summary.digest
    return full_name(function), bound, summary.digest, reached


def _library_function(walk: Walk, function: FunctionType, location: Location, origin: Origin) -> object:
    parts = [full_name(function), walk.add(vars(function).get("__wrapped__"), location)]
    if origin is not Origin.WELLWORN:
        cells = [(name, getter) for name, getter in _closure(function) if not LIBRARY_CACHE.search(name)]
        parts.append([walk.member(location, name, getter, own=False) for name, getter in cells])
    if origin is Origin.LIBRARY:  # It may be a package of prompts, or hold the current user.
        code, scope, outside = function.__code__, function.__globals__, walk.as_global(location)
        names = [
            n for n in code.co_names if issubclass(type(scope.get(n)), str | ContextVar | threading.local)
        ]
        names = [name for name in names if not name.startswith("__")]
        text = [constant for constant in code.co_consts if type(constant) is str]
        parts.append(_unless_versioned(walk, [text, walk.members(outside, scope, names, own=False)]))
    return parts


def describe_class(walk: Walk, kind: type, location: Location) -> object:
    """Every member counts, since a template, a library or `getattr` may reach one that no code names."""
    if is_record(kind):
        walk.options.codec.register(kind)
    origin, location = walk.origin(kind), walk.as_global(location)._replace(path=kind.__name__)
    if origin in (Origin.STANDARD, Origin.WELLWORN):
        return full_name(kind)
    scope = vars(kind)
    parts: list[object] = [[walk.add(base, location) for base in kind.__bases__]]
    if origin is Origin.LIBRARY:
        return full_name(kind), _unless_versioned(walk, [parts, _settings(walk, location, scope)])
    names = [name for name in walk.names(location, scope) if _is_user_defined(kind, name)]
    module = getattr(sys.modules.get(kind.__module__), "__dict__", {})
    parts += [
        walk.add(type(kind), location),
        walk.members(location, scope, sorted(names)),
        plain_docstring(walk.read(partial(scope.get, "__doc__"), location)),
        _annotations(walk, location, kind, module),
    ]
    fields: Mapping[str, Any] = {}
    if is_model(kind):
        fields = kind.model_fields  # type: ignore[attr-defined]
        parts.append(walk.members(location, kind.__private_attributes__, kind.__private_attributes__))  # type: ignore[attr-defined]
    elif issubclass(kind, Enum):
        fields = kind.__members__
    elif dataclasses.is_dataclass(kind):
        fields = {field.name: field for field in dataclasses.fields(kind)}
    parts.append(walk.members(location, fields, fields))
    return full_name(kind), _unless_versioned(walk, parts)


def _is_user_defined(kind: type, name: str) -> bool:
    """Whether a member is the author's, and not the bookkeeping of Python or of a metaclass."""
    member = type(vars(kind)[name])
    if _GENERATED.fullmatch(name) or member in (GetSetDescriptorType, MemberDescriptorType):
        return False
    special = _SPECIAL.fullmatch(name) and (name.startswith("__") or issubclass(kind, Enum))
    return member in (*_CODE, str) if special else member.__name__ != "_tuplegetter"


def describe_module(
    walk: Walk, module: ModuleType, location: Location, chains: AttributeChains = WHOLE_VALUE
) -> object:
    """Describe the attributes that the code reads, or the whole module if the code passes it around."""
    location, origin, scope = walk.as_global(location), walk.origin(module), vars(module)
    parts: list[object] = [origin is Origin.LIBRARY and _settings(walk, location, scope)]
    if origin is Origin.PROGRAM and any(chain[:1] in ((), ("__dict__",)) for chain in chains):
        parts.append(_whole_scope(walk, location, scope))
    for name in sorted({chain[0] for chain in chains if chain} - {"__dict__"}):
        rest = {name: frozenset(chain[1:] for chain in chains if chain[:1] == (name,))}
        parts.append(_variable(walk, location, name, partial(getattr, module, name, ABSENT), rest))
    return module.__name__, _unless_versioned(walk, parts)


def _variable(
    walk: Walk,
    location: Location,
    name: str,
    getter: Callable[[], Any],
    chains: Mapping[str, AttributeChains],
) -> object:
    if (inner := walk.enter(location, name)) is None:
        return None
    value = walk.read(getter, inner)
    if issubclass(type(value), ModuleType):
        return name, describe_module(walk, value, inner, chains.get(name, WHOLE_VALUE))
    return name, walk.add(value, inner)


def _import(
    walk: Walk, location: Location, found: Import, scope: Any, chains: Mapping[str, AttributeChains]
) -> object:
    """The module is imported now, since a stored answer would come before the function imports it."""
    if not walk.options.ignore.isdisjoint({found.variable, found.module, found.module.partition(".")[0]}):
        return None
    try:
        module = __import__(found.module, scope, None, found.names, found.level)
    except Exception as error:  # The function may expect that, or never get there.
        walk.changes.value(found.variable, partial(sys.modules.get, found.module))
        return type(error).__name__
    walk.changes.value(found.variable, partial(sys.modules.get, module.__name__))
    taken = frozenset(found.attributes + chain for chain in chains.get(found.variable, WHOLE_VALUE))
    return describe_module(walk, module, location._replace(path=module.__name__, name=found.variable), taken)


def _whole_scope(walk: Walk, location: Location, scope: Mapping[str, Any]) -> object:
    names = [name for name in walk.names(location, scope) if name == "__doc__" or not name.startswith("__")]
    return walk.members(location, scope, sorted(names))


def _settings(walk: Walk, location: Location, scope: Mapping[str, Any]) -> object:
    """A library's public scalars, such as `openai.base_url`, which its own code reads."""
    names = [name for name, value in list(scope.items()) if name[0] != "_" and is_scalar(value)]
    names = sorted(name for name in names if not SECRET.search(name) and name not in _SET_ON_FIRST_USE)
    return walk.members(location, scope, names, own=False)


def _annotations(walk: Walk, location: Location, owner: Any, scope: Mapping[str, Any]) -> object:
    hints = annotations_of(owner)
    names = {name for hint in hints.values() for name in _quoted_names(hint) if name in scope}
    names = {name for name in names if not issubclass(type(scope[name]), ModuleType)}
    return walk.members(location, hints, hints), walk.members(location, scope, sorted(names))


def _quoted_names(hint: Any) -> list[str]:
    """The names in an annotation that has not been evaluated."""
    if type(hint) is ForwardRef:
        hint = hint.__forward_arg__
    if type(hint) is str:
        return re.findall(r"(?<![\w.'\"])[^\W\d]\w*", hint)
    quoted = (part for part in get_args(hint) if type(part) is not str or type(hint).__module__ == "types")
    return [name for part in quoted for name in _quoted_names(part)]


def _closure(function: FunctionType) -> list[tuple[str, Callable[[], Any]]]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return [(name, partial(_contents, cell)) for name, cell in cells]


def _contents(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # It is not assigned yet.
        return ABSENT


def _unless_versioned(walk: Walk, parts: object) -> object:
    return None if walk.options.version else parts
