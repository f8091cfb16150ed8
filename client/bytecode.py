"""What a function's compiled code says: its digest, and the names that it reads or only writes to."""

import dis
from collections import Counter
from functools import lru_cache
from hashlib import blake2b
from types import CodeType
from typing import NamedTuple

_VARIABLE_LOADS = ("LOAD_GLOBAL", "LOAD_NAME")
_ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR")
_LOADS = (*_VARIABLE_LOADS, *_ATTRIBUTE_LOADS, "LOAD_DEREF")
_STORES = ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR")
_COLLECTING = ("append", "appendleft", "add", "extend", "update", "clear")


class Reading(NamedTuple):
    digest: str
    globals: frozenset[str]
    read: frozenset[str]
    """Variables and attributes whose value it uses."""
    written: frozenset[str]
    """Those that it assigns, counts up or adds to."""


def digest_of(description: object) -> str:
    return blake2b(ascii(description).encode(), digest_size=10).hexdigest()


@lru_cache(maxsize=4096)
def read_code(code: CodeType) -> Reading:
    """Comments, layout and the place in the file leave the digest as it is."""
    steps = [step for step in dis.get_instructions(code) if step.opname not in ("NOP", "EXTENDED_ARG")]
    uses = Counter(step.argval for step in steps if step.opname in _LOADS)
    written = {step.argval for step in steps if step.opname in _STORES}
    for position, step in enumerate(steps):
        if _only_writes(step, steps[max(position - 2, 0) : position], steps[position + 1 : position + 3]):
            uses[step.argval] -= 1
            written.add(step.argval)
    inner = [read_code(constant) for constant in code.co_consts if isinstance(constant, CodeType)]
    signature = code.co_argcount, code.co_kwonlyargcount, code.co_varnames, code.co_freevars
    constants = list(map(_constant, code.co_consts))
    return Reading(
        digest_of((code.co_code, code.co_exceptiontable, code.co_names, signature, constants)),
        frozenset(s.argval for s in steps if s.opname in _VARIABLE_LOADS).union(*(r.globals for r in inner)),
        frozenset(+uses).union(*(reading.read for reading in inner)),
        frozenset(written).union(*(reading.written for reading in inner)),
    )


def _only_writes(step: dis.Instruction, before: list[dis.Instruction], after: list[dis.Instruction]) -> bool:
    """Whether a step is part of `x += 1`, `x.append(y)`, `x[key] = y` or `x[key] += 1`."""
    if step.opname in _STORES:
        operation = [earlier for earlier in before if earlier.opname != "SWAP"][-1:]
        return any(earlier.opname == "BINARY_OP" and earlier.argrepr.endswith("=") for earlier in operation)
    if step.opname not in _LOADS or len(after) < 2:
        return False
    if after[0].opname in _ATTRIBUTE_LOADS:
        return after[0].argval in _COLLECTING
    keyed = after[0].opname.startswith("LOAD_") and after[0].opname.count("LOAD_") == 1  # Some load two.
    return keyed and (after[1].opname == "STORE_SUBSCR" or (after[1].opname, after[1].arg) == ("COPY", 2))


def _constant(value: object) -> object:
    if isinstance(value, CodeType):
        return read_code(value).digest
    if isinstance(value, frozenset):  # Its order differs from process to process.
        return sorted(ascii(_constant(item)) for item in value)
    return tuple(map(_constant, value)) if isinstance(value, tuple) else value
