"""Redacts a pattern before it leaves its tenant. At levels L1 to L3, only types and sealed names remain."""

import re
from collections.abc import Callable, Iterable

from wellworn.core import limits
from wellworn.core.canonical import Json, canonical
from wellworn.core.hashing import records
from wellworn.core.patterns.constraints import Constraint
from wellworn.core.patterns.field_names import Rename, rename_in_path, rename_in_shape
from wellworn.core.patterns.inference import FIELD
from wellworn.core.patterns.input_paths import keys_of, names_of, seal
from wellworn.core.patterns.score import seal_convention
from wellworn.core.work import ConstraintType, Run

_DEEPEST = 24
_PATH_MARKS = re.compile(r"[⟦⟧\[\].]|, ")


def conventions(own: dict[str, Json]) -> dict[str, Json]:
    return {
        key: value if key == "language" or type(value) in (bool, type(None)) else seal_convention(key, value)
        for key, value in own.items()
        if FIELD.fullmatch(key)
    }


def constraints(checks: Iterable[Constraint], lent: Callable[[str], bool], rename: Rename) -> list[Json]:
    """Redact constraints: a test of a private value becomes an existence test, unless `lent` allows its scope."""
    shown: dict[bytes, Json] = {}
    for check in checks:
        names = (name for key in keys_of(check.path) for name in names_of(key))
        path = rename_in_path(check.path, rename)
        if len(path) > limits.NAME_CHARS or not all(map(FIELD.fullmatch, names)):
            continue
        if check.origin is not None and not lent(check.origin):
            check = Constraint(path=check.path, type=ConstraintType.EXISTS, required=check.required)
        bare = {
            "path": path,
            "type": check.type.value,
            "value": check.value,
            "required": check.required,
        }
        shown[canonical(bare)] = bare
    return list(shown.values())


def fields(shape: Json, room: int = _DEEPEST) -> Json:
    """Redact a shape: an object becomes "map" if any of its keys may be data, such as an address.

    A hole, such as ⟦input.name⟧, loses its path if the path has such a key.
    """
    if type(shape) is list:
        return [fields(item, room - 1) for item in shape] if room else "list"
    if type(shape) is str and shape.startswith("⟦"):
        names = _PATH_MARKS.split(shape)
        return shape if all(FIELD.fullmatch(name) or len(name) < 3 for name in names) else "⟦⟧"
    if type(shape) is not dict:
        return shape
    if not room or not all(map(FIELD.fullmatch, shape)):
        return "map"
    return {name: fields(item, room - 1) for name, item in shape.items()}


def flow(run: Run, *, operations: bool) -> Json:
    """The shapes that each record of a run takes and gives."""
    return {
        "flow": [
            ({"op": effect.op} if operations else {})
            | {"primitive": effect.primitive.value, "in": fields(effect.takes), "out": fields(effect.gives)}
            for effect in (record.effect for record in records(run))
        ]
    }


def same_flow(shared: Json, run: Run) -> bool:
    """Whether the run has the shared flow, whose names may be sealed."""
    own = (rename_in_shape(flow(run, operations=operations), seal) for operations in (True, False))
    return rename_in_shape(shared, seal) in own
