"""What a function's compiled code does and names, whatever the layout of its source."""

import dis
import inspect
import re
from collections import defaultdict
from functools import lru_cache
from hashlib import blake2b
from itertools import takewhile
from types import CellType, CodeType, FunctionType
from typing import Any, NamedTuple

from wellworn.control_flow import Step, canonical_flow

Chains = frozenset[tuple[str, ...]]
"""The attributes taken from a variable: `a.b.c` is `("b", "c")`, and any other use of `a` is `()`."""
WHOLE: Chains = frozenset({()})

_GLOBAL_LOADS = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS")
_LOADS = (*_GLOBAL_LOADS, "LOAD_FAST", "LOAD_DEREF", "LOAD_CLASSDEREF", "LOAD_FROM_DICT_OR_DEREF")
_ATTRIBUTES = ("LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR")
_LOCAL = re.compile(r"((?:LOAD|STORE)_FAST)(?:_BORROW|_CHECK)?(?:_((?:LOAD|STORE)_FAST)(?:_BORROW)?)?")
_KINDS = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS | inspect.CO_GENERATOR | inspect.CO_COROUTINE
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


class Import(NamedTuple):
    module: str
    level: int
    names: tuple[str, ...]
    attributes: tuple[str, ...]
    """The way from what `__import__` returns to the value that is bound."""
    variable: str


class Reading(NamedTuple):
    digest: str
    globals: frozenset[str]
    chains: dict[str, Chains]
    imports: tuple[Import, ...]


def digest_of(description: object) -> str:
    return blake2b(ascii(description).encode(), digest_size=10).hexdigest()


def plain_docstring(text: object) -> str | None:
    """Without the white space that a formatter changes, or the addresses in a dataclass's generated one."""
    if not isinstance(text, str):
        return None
    return "\n".join(map(str.rstrip, inspect.cleandoc(_ADDRESS.sub("", text)).strip().splitlines()))


@lru_cache(maxsize=4096)
def read_code(code: CodeType) -> Reading:
    """It covers the functions and classes that the code defines, but not the code's own docstring."""
    steps = _steps(code)
    inner = [read_code(step.value) for step in steps if isinstance(step.value, CodeType)]
    chains: defaultdict[str, Chains] = defaultdict(frozenset)
    for position, step in enumerate(steps):
        if step.op in _LOADS:
            following = (steps[later] for later in range(position + 1, len(steps)))
            taken = takewhile(lambda later: later.op in _ATTRIBUTES, following)
            chains[step.value] |= {tuple(later.value for later in taken)}
    for reading in inner:
        for name, found in reading.chains.items():
            chains[name] |= found
    parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    signature = parameters, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags & _KINDS
    return Reading(
        digest_of((signature, canonical_flow(code, steps))),
        frozenset(s.value for s in steps if s.op in _GLOBAL_LOADS).union(*(r.globals for r in inner)),
        dict(chains),
        tuple(sorted({*_imports(steps), *(found for reading in inner for found in reading.imports)})),
    )


def _steps(code: CodeType) -> list[Step]:
    """The instructions, with those taken apart that the compiler only joins within one line."""
    steps: list[Step] = []
    for found in dis.get_instructions(code):
        op, offset, value = found.opname, found.offset, found.argval
        if op in ("NOP", "EXTENDED_ARG", "NOT_TAKEN"):
            continue
        if local := _LOCAL.fullmatch(op):
            pairs = zip(local.groups(), value, strict=True) if local[2] else [(local[1], value)]
            steps += [Step(offset, part, name, name) for part, name in pairs]
        elif found.opcode in dis.hasconst or op == "LOAD_SMALL_INT":
            value = value if op == "LOAD_SMALL_INT" else code.co_consts[found.arg or 0]
            steps.append(Step(offset, op if op == "KW_NAMES" else "LOAD_CONST", value, _constant(value)))
            if op == "RETURN_CONST":
                steps.append(Step(offset, "RETURN_VALUE", None, None))
        elif found.opcode in dis.hasjrel:
            steps.append(Step(offset, op, None, None, target=value))
        else:
            if (op, value) == ("STORE_NAME", "__firstlineno__"):
                steps[-1] = steps[-1]._replace(label=None)
            if (op, value) == ("STORE_NAME", "__doc__") and steps[-1].op == "LOAD_CONST":
                steps[-1] = steps[-1]._replace(label=plain_docstring(steps[-1].value))
            named = found.opcode in (*dis.hasname, *dis.haslocal, *dis.hasfree)
            steps.append(Step(offset, op, value, found.argrepr if named else found.arg))
    return steps


def _constant(value: Any) -> str:
    if isinstance(value, CodeType):
        function = FunctionType(value, {}, closure=tuple(CellType() for _ in value.co_freevars))
        has_docstring = value.co_flags & inspect.CO_OPTIMIZED and value.co_name.isidentifier()
        docstring = plain_docstring(function.__doc__) if has_docstring else None
        return ascii((value.co_name, docstring, read_code(value).digest))
    if isinstance(value, frozenset):  # Its order differs from process to process.
        return f"frozenset({sorted(map(_constant, value))})"
    return ascii(tuple(map(_constant, value)) if isinstance(value, tuple) else value)


def _imports(steps: list[Step]) -> list[Import]:
    imports, unbound = [], False
    for position, step in enumerate(steps):
        if step.op == "IMPORT_NAME":
            level, names = (earlier.value for earlier in steps[position - 2 : position])
            statement, unbound = Import(step.value, level, names or (), (), ""), True
        elif step.op == "IMPORT_FROM":
            earlier = statement.attributes if unbound else ()
            statement, unbound = statement._replace(attributes=(*earlier, step.value)), True
        elif unbound and step.op.startswith("STORE_"):
            imports.append(statement._replace(variable=step.value))
            unbound = False
    return imports
