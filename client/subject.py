"""A decorated function, and how its calls and results are written as work and runs."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import MethodType
from typing import Any, get_args, get_origin, get_type_hints

from wellworn.core.errors import BadInput
from wellworn.identity import Identity
from wellworn.inputs import File, Json, Work
from wellworn.outbox import log
from wellworn.results import Answer
from wellworn.values import Codec, Inexact, is_record
from wellworn.verifier import name_of

_TEXT_PARAMETERS = ("text", "prompt", "question", "request", "query", "message", "instruction", "task")
_OWNERS = ("self", "cls")
_ONE_FILE = "file"
_CHANGES_BEFORE_WARNING = 3


@dataclass(frozen=True)
class Asking:
    """The decorator's options that shape the work."""

    namespace: str
    node_type: str | None
    layer: str | None
    text: str | None
    conventions: Mapping[str, Json] | None
    dependencies: Sequence[str]
    ignore: Collection[str]
    version: str | None


class Subject:
    def __init__(self, function: Callable[..., Any], asking: Asking) -> None:
        self.function, self.name, self._asking = function, name_of(function), asking
        self.signature = inspect.signature(function)
        names = [name for name in self.signature.parameters if name not in asking.ignore]
        if asking.text and asking.text not in names:
            raise BadInput(f"text: {self.name} has no parameter {asking.text}", field="text")
        self._text = asking.text or next((name for name in names if name in _TEXT_PARAMETERS), None)
        self._owner = names[0] if names and names[0] in _OWNERS else None
        self._codec = Codec()
        self._identity: tuple[object, Identity] | None = None
        self._changes = 0

    def work(self, call: inspect.BoundArguments) -> Json:
        """Raises Inexact for a call that cannot be told from others."""
        asking, given = self._asking, {}
        for name, value in call.arguments.items():
            parameter = self.signature.parameters[name]
            if name == self._owner or name in asking.ignore:
                continue
            if parameter.kind is parameter.VAR_KEYWORD:
                value = {key: item for key, item in value.items() if key not in asking.ignore}
            try:
                given[name] = self._codec.encode(
                    [*value] if parameter.kind is parameter.VAR_POSITIONAL else value
                )
            except Inexact as error:
                if value is not parameter.default:  # A default is part of the function's identity.
                    raise Inexact(f"`{name}`, {error}") from None
        text = given.pop(self._text) if self._text and isinstance(given.get(self._text), str) else None
        # As what is produced, it keeps drafts apart; as a dependency, it can be recalled.
        identity = f"{self.name}@{self._digest(call.arguments[self._owner] if self._owner else None)}"
        return Work(
            asking.namespace,
            asking.node_type or self.name,
            layer=asking.layer,
            text=text,
            input=given or None,
            conventions=asking.conventions,
            dependencies=[identity, *asking.dependencies],
            produces=identity,
        ).to_json()

    def _digest(self, owner: object) -> str:
        known = self._identity
        if known is None:
            self._learn(self.signature.return_annotation, {})
            self._learn(self.function, {})
        elif known[0] is owner:
            if (changed := known[1].changed()) is None:
                return known[1].digest
            self._changes += 1
            if self._changes == _CHANGES_BEFORE_WARNING:
                log.warning(
                    "%s depends on `%s`, which keeps changing, so little of its work can be reused. "
                    "If that has no bearing on the result, name it in `ignore`.",
                    *(self.name, changed),
                )
        function = self.function if owner is None else MethodType(self.function, owner)
        identity = Identity(function, self._asking.ignore, self._asking.version, self._codec)
        self._identity = owner, identity
        return identity.digest

    def _learn(self, hint: Any, met: dict[int, object]) -> None:
        """Meet the annotated classes, so that a process's first call can already return a stored one."""
        if id(hint) in met:
            return
        met[id(hint)] = hint
        inner = [get_origin(hint), *get_args(hint)]
        if record := isinstance(hint, type) and is_record(hint):
            self._codec.learn(hint)
        if record or hint is self.function:
            with suppress(NameError, TypeError):  # It names what only a type checker sees.
                inner += get_type_hints(hint).values()
        for part in inner:
            self._learn(part, met)

    def written(self, value: Any) -> dict[str, Json]:
        """A result, as the fields of a run."""
        files = [value] if type(value) is File else value
        if type(files) is list and files and all(type(file) is File for file in files):
            return {
                "files": [file.to_json() for file in files],
                "output": None if files is value else _ONE_FILE,
            }
        return {"output": self._codec.encode(value)}

    def read(self, outcome: Answer, *, validate: bool) -> Any:
        if outcome.steps or not outcome.complete:
            raise Inexact("an outcome with steps")
        if files := outcome.files:
            return files[0] if outcome.output == _ONE_FILE else files
        return self._codec.decode(outcome.output, validate=validate)
