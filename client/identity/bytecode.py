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

from wellworn.identity.control_flow import Instruction, canonical_flow

AttributeChains = frozenset[tuple[str, ...]]
"""The attributes taken from a variable: `a.b.c` is `("b", "c")`, and any other use of `a` is `()`."""
WHOLE_VALUE: AttributeChains = frozenset({()})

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
    """The attribute path from the result of `__import__` to the imported value."""
    variable: str


class CodeSummary(NamedTuple):
    digest: str
    globals: frozenset[str]
    chains: dict[str, AttributeChains]
    imports: tuple[Import, ...]


def digest_of(description: object) -> str:
    return blake2b(ascii(description).encode(), digest_size=10).hexdigest()


def plain_docstring(text: object) -> str | None:
    """Without the white space that a formatter changes, or the addresses in a dataclass's generated one."""
    if not isinstance(text, str):
        return None
    return "\n".join(map(str.rstrip, inspect.cleandoc(_ADDRESS.sub("", text)).strip().splitlines()))


@lru_cache(maxsize=4096)
def summarize_code(code: CodeType) -> CodeSummary:
    """It covers the functions and classes that the code defines, but not the code's own docstring."""
    instructions = _instructions(code)
    inner = [
        summarize_code(instruction.value)
        for instruction in instructions
        if isinstance(instruction.value, CodeType)
    ]
    chains: defaultdict[str, AttributeChains] = defaultdict(frozenset)
    for position, instruction in enumerate(instructions):
        if instruction.op in _LOADS:
            following = (instructions[later] for later in range(position + 1, len(instructions)))
            taken = takewhile(lambda later: later.op in _ATTRIBUTES, following)
            chains[instruction.value] |= {tuple(later.value for later in taken)}
    for summary in inner:
        for name, found in summary.chains.items():
            chains[name] |= found
    parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    signature = parameters, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags & _KINDS
    return CodeSummary(
        digest_of((signature, canonical_flow(code, instructions))),
        frozenset(s.value for s in instructions if s.op in _GLOBAL_LOADS).union(*(r.globals for r in inner)),
        dict(chains),
        tuple(sorted({*_imports(instructions), *(found for summary in inner for found in summary.imports)})),
    )


def _instructions(code: CodeType) -> list[Instruction]:
    """The instructions. Combined ones are split, since the compiler combines only within one line."""
    instructions: list[Instruction] = []
    for found in dis.get_instructions(code):
        op, offset, value = found.opname, found.offset, found.argval
        if op in ("NOP", "EXTENDED_ARG", "NOT_TAKEN"):
            continue
        if local := _LOCAL.fullmatch(op):
            pairs = zip(local.groups(), value, strict=True) if local[2] else [(local[1], value)]
            instructions += [Instruction(offset, part, name, name) for part, name in pairs]
        elif found.opcode in dis.hasconst or op == "LOAD_SMALL_INT":
            value = value if op == "LOAD_SMALL_INT" else code.co_consts[found.arg or 0]
            instructions.append(
                Instruction(offset, op if op == "KW_NAMES" else "LOAD_CONST", value, _constant(value))
            )
            if op == "RETURN_CONST":
                instructions.append(Instruction(offset, "RETURN_VALUE", None, None))
        elif found.opcode in dis.hasjrel:
            instructions.append(Instruction(offset, op, None, None, target=value))
        else:
            if (op, value) == ("STORE_NAME", "__firstlineno__"):
                instructions[-1] = instructions[-1]._replace(label=None)
            if (op, value) == ("STORE_NAME", "__doc__") and instructions[-1].op == "LOAD_CONST":
                instructions[-1] = instructions[-1]._replace(label=plain_docstring(instructions[-1].value))
            named = found.opcode in (*dis.hasname, *dis.haslocal, *dis.hasfree)
            instructions.append(Instruction(offset, op, value, found.argrepr if named else found.arg))
    return instructions


def _constant(value: Any) -> str:
    if isinstance(value, CodeType):
        function = FunctionType(value, {}, closure=tuple(CellType() for _ in value.co_freevars))
        has_docstring = value.co_flags & inspect.CO_OPTIMIZED and value.co_name.isidentifier()
        docstring = plain_docstring(function.__doc__) if has_docstring else None
        return ascii((value.co_name, docstring, summarize_code(value).digest))
    if isinstance(value, frozenset):  # Its order differs from process to process.
        return f"frozenset({sorted(map(_constant, value))})"
    return ascii(tuple(map(_constant, value)) if isinstance(value, tuple) else value)


def _imports(instructions: list[Instruction]) -> list[Import]:
    imports, unbound = [], False
    for position, instruction in enumerate(instructions):
        if instruction.op == "IMPORT_NAME":
            level, names = (earlier.value for earlier in instructions[position - 2 : position])
            statement, unbound = Import(instruction.value, level, names or (), (), ""), True
        elif instruction.op == "IMPORT_FROM":
            earlier = statement.attributes if unbound else ()
            statement, unbound = statement._replace(attributes=(*earlier, instruction.value)), True
        elif unbound and instruction.op.startswith("STORE_"):
            imports.append(statement._replace(variable=instruction.value))
            unbound = False
    return imports
