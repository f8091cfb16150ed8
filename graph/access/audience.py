"""Hides a pattern's field names from a reader, except those that occur in the reader's own work or runs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from pydantic_core import from_json

from wellworn.core.canonical import Json
from wellworn.core.lazy import lazy
from wellworn.core.namespace import project_of
from wellworn.core.patterns.constraints import UNKNOWN_PROJECT, Constraint
from wellworn.core.patterns.field_names import (
    HIDDEN,
    Rename,
    keys_in,
    names_in_path,
    names_in_shape,
    rename_in_path,
    rename_in_shape,
    rename_in_signature,
)
from wellworn.core.patterns.input_paths import is_sealed, keys_of, seal
from wellworn.core.work import Work
from wellworn.graph.access.caller import Caller
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.rows import pack

_PROJECTS_TO_SHARE_A_SHAPE = 2


@dataclass
class Audience:
    reads: Callable[[str], bool]
    """Whether it may see the keys that came from a namespace."""
    work: Work | None = None
    _last_renamer: tuple[PatternTemplate, Rename | None] | None = field(default=None, init=False)

    @classmethod
    def of_key(cls, caller: Caller) -> "Audience":
        return cls(lambda namespace: caller.sees(namespace) or project_of(namespace) == caller.project)

    @classmethod
    def of_work(cls, work: Work) -> "Audience":
        """Limited to the work's project even if the API key sees more, because a seed goes into the work's prompt."""
        return cls(lambda namespace: project_of(namespace) == project_of(work.namespace), work)

    @lazy
    def _own_keys(self) -> set[str]:
        if self.work is None:
            return set()
        steps = (part for step in self.work.steps for part in (step.args, step.result))
        return keys_in(self.work.input, self.work.conventions, *steps)

    @lazy
    def _own_keys_by_hash(self) -> dict[str, str]:
        return {seal(key): key for key in self._own_keys}

    def known_names(self, pattern: PatternTemplate) -> set[str] | None:
        """The field names that the reader may see, given which projects ran the pattern. None means all."""
        if self.reads(pattern.tenant) or all(map(self.reads, _contributors(pattern))):
            return None
        known: set[str] = set()
        took_part = any(map(self.reads, {*pattern.constraints.projects} - {UNKNOWN_PROJECT}))
        for check in pattern.constraints.checks:
            if (took_part and _every_run_has(check)) or (check.origin and self.reads(check.origin)):
                known |= names_in_path(check.path)
        # Without code, all of a pattern's runs have the same shape.
        if not pattern.code and any(map(self.reads, pattern.projects)):
            known |= names_in_shape(pattern.describe())
        elif not pattern.code and len({*pattern.projects} - {*pattern.muted}) >= _PROJECTS_TO_SHARE_A_SHAPE:
            known |= keys_in(pattern.describe())
        return known

    def _renamer(self, pattern: PatternTemplate) -> Rename | None:
        """How to show each of the pattern's names, or None to show them as they are."""
        if self._last_renamer is None or self._last_renamer[0] is not pattern:
            self._last_renamer = pattern, self._new_renamer(pattern)
        return self._last_renamer[1]

    def _new_renamer(self, pattern: PatternTemplate) -> Rename | None:
        if pattern.origin_id:  # A shared copy: its owner has sealed (hashed) the private names.
            return lambda name: self._own_keys_by_hash.get(name, HIDDEN) if is_sealed(name) else name
        if (known := self.known_names(pattern)) is None:
            return None
        return lambda name: name if name in known or name in self._own_keys else HIDDEN

    def paths(self, pattern: PatternTemplate, checks: Iterable[Constraint]) -> list[str]:
        """The paths of some of the pattern's constraints."""
        rename = self._renamer(pattern)
        return [rename_in_path(check.path, rename) if rename else check.path for check in checks]

    def shown_shape(self, pattern: PatternTemplate) -> Json:
        """The description of a pattern that is not code."""
        rename = self._renamer(pattern)
        return rename_in_shape(pattern.describe(), rename) if rename else pattern.describe()

    def with_shown_signature(self, pattern: PatternTemplate) -> PatternTemplate:
        """A copy of the row, to describe or to fill. A name that the work could fill is never hidden."""
        if (rename := self._renamer(pattern)) is None:
            return pattern
        if pattern.code:
            return pattern.copy(signature=rename_in_signature(pattern.signature, rename))
        return pattern.copy(signature=pack(self.shown_shape(pattern)))

    def shown_code(self, pattern: PatternTemplate, described: Json) -> Json:
        """The same for a described signature that was worked out from the pattern's runs."""
        rename = self._renamer(pattern)
        return from_json(rename_in_signature(pack(described), rename)) if rename else described


def _every_run_has(check: Constraint) -> bool:
    return not (check.stated or check.joins) and all(type(step) is str for step in keys_of(check.path))


def _contributors(pattern: PatternTemplate) -> set[str]:
    """The projects that the pattern's field names came from. If that is uncertain, it includes the tenant."""
    projects = {*pattern.projects, *pattern.constraints.sources}
    # Runs that are no longer evidence leave names behind until a rebuild, and pruned ones for good.
    stale = pattern.pending or pattern.set_aside or pattern.pruned_constraints
    unsure = (UNKNOWN_PROJECT in projects and stale) or not pattern.projects
    if unsure or (pattern.code and pattern.founder_id is None):
        projects.add(pattern.tenant)
    return projects - {UNKNOWN_PROJECT}
