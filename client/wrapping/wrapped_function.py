"""A decorated function, and how its calls and results are written as work and runs."""

import inspect
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

from wellworn.core.errors import BadInput
from wellworn.identity.annotations import signature_of
from wellworn.identity.arguments import (
    CONTEXT,
    KEY_ORDER,
    class_identities,
    context_of,
    key_order,
    objects_in,
)
from wellworn.identity.bytecode import digest_of
from wellworn.identity.digests import Identity, IdentityCache, NotReusable
from wellworn.identity.origins import Origin, origin_of, package_of
from wellworn.identity.walk import WalkOptions
from wellworn.inputs import File, Json, Usage, Work
from wellworn.recording.outbox import log
from wellworn.results import Answer
from wellworn.serialization.codec import Codec, Unrepresentable, is_record
from wellworn.serialization.model_responses import ModelResponses
from wellworn.wrapping.verifier import name_of

_TEXT_PARAMETERS = ("text", "prompt", "question", "request", "query", "message", "instruction", "task")
_OWNERS = ("self", "cls")
_ONE_FILE = "file"
_NOT_REUSABLE = "not-reusable"
_CHANGES_BEFORE_WARNING = 3


@dataclass(frozen=True)
class WorkOptions:
    """The decorator's options that shape the work."""

    namespace: str
    node_type: str | None
    layer: str | None
    text: str | None
    conventions: Mapping[str, Json] | None
    dependencies: Sequence[str]
    ignore: Collection[str]
    version: str | None


class WrappedFunction:
    def __init__(self, function: Callable[..., Any], work_options: WorkOptions) -> None:
        self.function, self.name, self._work_options = function, name_of(function), work_options
        self.signature = signature_of(function)
        names = [name for name in self.signature.parameters if name not in work_options.ignore]
        if work_options.text and work_options.text not in names:
            raise BadInput(f"text: {self.name} has no parameter {work_options.text}", field="text")
        self._text = work_options.text or next((name for name in names if name in _TEXT_PARAMETERS), None)
        self._owner = names[0] if names and names[0] in _OWNERS else None
        self._codec = Codec()
        self._walk_options = WalkOptions(
            frozenset(work_options.ignore), work_options.version, package_of(function), self._codec
        )
        self._identities = IdentityCache(self._walk_options)
        self._classes_registered = False
        self._changes = 0
        self._changed_argument: str | None = None

    def work(self, call: inspect.BoundArguments) -> Json:
        """Raises NotReusable for a call that cannot be told from others, or that must not be skipped."""
        self._require_no_changed_argument()
        if not self._classes_registered:
            self._register_classes(self.signature.return_annotation, {})
            self._register_classes(self.function, {})
            self._classes_registered = True
        identity = self._identity(call)
        if identity.changed:
            self._note_change(identity)
        return self._work(call, identity)

    def require_unchanged(self, call: inspect.BoundArguments, work: Json) -> None:
        """Once the function has run on this work, raise NotReusable if a replay would lose one of its effects."""
        before = work.get("input") or {}
        for name, value in self._named_arguments(call):
            with suppress(Unrepresentable):
                if name not in before or repr(self._codec.encode(value)) == repr(before[name]):
                    continue
            self._changed_argument = name
        self._require_no_changed_argument()
        identity = self._identity(call)
        now = self._work(call, identity)
        contexts = [(found.get("input") or {}).get(CONTEXT, {}) for found in (work, now)]
        keys = [key for key in contexts[0] | contexts[1] if len({repr(c.get(key)) for c in contexts}) > 1]
        names = [key.rpartition(":")[2] for key in keys]
        if now["produces"] != work["produces"]:
            names.insert(0, self._changed_name(identity, now))
        if names:
            raise NotReusable(
                f"is not reused while `{names[0]}` changes as it runs, since a replay would lose that change. "
                f"If it has no bearing on the result, as with a counter or a log, name `{names[0]}` in `ignore`. "
                "For a global, a `version` does as well."
            )

    def _changed_name(self, identity: Identity, work: Json) -> str:
        classes = class_identities(list(objects_in(work.get("input"))), self._identities, self._walk_options)
        changed = next((found for found in (identity, *classes) if found.changed), identity)
        name, changed.changed = changed.changed or "self", ""  # So that it is not reported a second time.
        return name

    def _identity(self, call: inspect.BoundArguments) -> Identity:
        return self._identities.of(self.function, owner=call.arguments[self._owner] if self._owner else None)

    def _named_arguments(self, call: inspect.BoundArguments) -> Iterator[tuple[str, Any]]:
        ignore = self._walk_options.ignore
        for name, value in call.arguments.items():
            kind = self.signature.parameters[name].kind
            if name == self._owner or name in ignore:
                continue
            if kind is inspect.Parameter.VAR_KEYWORD:
                value = {key: item for key, item in value.items() if key not in ignore}
            yield name, [*value] if kind is inspect.Parameter.VAR_POSITIONAL else value

    def _work(self, call: inspect.BoundArguments, identity: Identity) -> Json:
        text, given = self._arguments(call)
        objects = list(objects_in([*given.values()]))
        classes = class_identities(objects, self._identities, self._walk_options) if objects else []
        if context := context_of([identity, *classes], self._identities, self._walk_options):
            given[CONTEXT] = context
            objects += objects_in([*context.values()])
        if objects and (order := key_order(objects)):
            given[KEY_ORDER] = order
        digest = identity.digest
        if classes and not self._work_options.version:
            digest = digest_of([digest, *(found.digest for found in classes)])
        return self._as_work(text, given, digest)

    def unreusable_work(self, call: inspect.BoundArguments, work: Json = None) -> Json:
        """Work that no call ever matches, so that a run is still recorded. None if an argument prevents that.

        Once the function has run, `work` gives the arguments as they were before.
        """
        if work:
            return work | self._as_work(work.get("text"), work.get("input"), _NOT_REUSABLE)
        try:
            return self._as_work(*self._arguments(call), _NOT_REUSABLE)
        except NotReusable:
            return None

    def _arguments(self, call: inspect.BoundArguments) -> tuple[str | None, dict[str, Json]]:
        """The request in words, and the other arguments."""
        given = {}
        for name, value in self._named_arguments(call):
            try:
                given[name] = self._codec.encode(value)
            except Unrepresentable as error:
                if value is not self.signature.parameters[name].default:  # That is part of the identity.
                    raise NotReusable(
                        f"is not reused, since Wellworn cannot represent `{name}`, {error}. "
                        f"If that has no bearing on the result, name `{name}` in `ignore`."
                    ) from None
        return given.pop(self._text) if self._text and isinstance(given.get(self._text), str) else None, given

    def _as_work(self, text: str | None, given: Json, digest: str) -> Json:
        # As `produces` it separates the drafts of different versions; as a dependency it can be recalled.
        work_options, produces = self._work_options, f"{self.name}@{digest}"
        return Work(
            work_options.namespace,
            work_options.node_type or self.name,
            layer=work_options.layer,
            text=text,
            input=given or None,
            conventions=work_options.conventions,
            dependencies=[produces, *work_options.dependencies],
            produces=produces,
        ).to_json()

    def _require_no_changed_argument(self) -> None:
        if name := self._changed_argument:
            raise NotReusable(
                f"is not reused, since it changes its argument `{name}`, which a replay would not do. "
                f"Have it change a copy. Or, if `{name}` has no bearing on the result, name it in `ignore`."
            )

    def _note_change(self, identity: Identity) -> None:
        name, identity.changed = identity.changed, ""
        self._changes += 1
        if self._changes == _CHANGES_BEFORE_WARNING:
            log.warning(
                "%s depends on `%s`, which keeps changing, so little of its work can be reused. "
                "If that has no bearing on the result, name it in `ignore`.",
                *(self.name, name),
            )

    def _register_classes(self, hint: Any, seen: dict[int, object]) -> None:
        """Register the annotated classes, so that a process's first call can already return a stored one."""
        if id(hint) in seen:
            return
        seen[id(hint)] = hint
        inner = [get_origin(hint), *get_args(hint)]
        if record := isinstance(hint, type) and is_record(hint):
            self._codec.register(hint)
        if record or hint is self.function:
            with suppress(
                NameError, TypeError, AttributeError, SyntaxError
            ):  # It names what only a type checker sees.
                inner += get_type_hints(hint).values()
        for part in inner:
            self._register_classes(part, seen)

    def encode_result(self, value: Any, work: Json) -> tuple[dict[str, Json], Usage | None]:
        """A result as the fields of a run, and the tokens that the models' responses in it report."""
        files = [value] if type(value) is File else value
        if type(files) is list and files and all(type(file) is File for file in files):
            output = None if files is value else _ONE_FILE
            return {"files": [file.to_json() for file in files], "output": output}, None
        try:
            encoded = self._codec.encode(value)
        except Unrepresentable as error:
            raise NotReusable(
                f"is not recorded, since its result holds {error}, which Wellworn cannot represent."
            ) from None
        # An id that came with the work is never taken for a response's.
        given = cache(lambda: repr([work.get("text"), work.get("input")]))
        responses = ModelResponses(
            encoded,
            self._is_library,
            lambda id: repr(id)[1:-1] in given(),
            "usage" in self._walk_options.ignore,
        )
        return {"output": responses.normalized}, responses.usage

    def _is_library(self, class_name: str) -> bool:
        kind = self._codec.class_named(class_name)
        return kind is not None and origin_of(kind, self._walk_options.package) is Origin.LIBRARY

    def decode_result(self, outcome: Answer, *, validate: bool) -> Any:
        if outcome.steps or not outcome.complete:
            raise Unrepresentable("an outcome with steps")
        if files := outcome.files:
            return files[0] if outcome.output == _ONE_FILE else files
        return self._codec.decode(outcome.output, validate=validate)
