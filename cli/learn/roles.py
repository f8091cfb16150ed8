"""The ways to read a path as a role and an entity: `UserController.java` is the controller of User."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import PurePosixPath

from wellworn.core.naming import singular, words

FAMILY_SIZE = 3

# Words that name a kind of file, and seldom its subject.
CONVENTIONAL_ROLES = frozenset(
    """action adapter admin api builder client command component config configuration controller converter
    crud dao decorator dto endpoint entity exception factory filter fixture form gateway guard handler hook
    interceptor job listener loader manager mapper middleware migration model modal module mutation page
    parser plugin presenter processor provider query reducer repo repository request resolver resource response
    route router saga schema screen selector serializer service slice store strategy task url usecase validator
    view worker""".split()  # noqa: SIM905
)
_CONVENTIONAL_PREFIXES = CONVENTIONAL_ROLES | {"cmd", "data_source", "datasource", "use"}
_GENERIC_NAMES = {
    "base",
    "common",
    "conftest",
    "constant",
    "helper",
    "main",
    "misc",
    "setup",
    "shared",
    "util",
}
_JOINING_WORDS = {"and", "by", "for", "from", "of", "to", "with"}
INDEX_NAMES = ("__init__", "index")
_TEST_FOLDERS = {"__tests__", "test", "tests"}
_TEST_MARK = re.compile(
    r"^tests?(?:[-_]|$)|[-_.](?:e2e[-.])?tests?$|[-.](?:e2e-)?spec$|(?<=[a-z\d])(?:Tests?|IT)$"
)


class Form(Enum):
    DOTTED = auto()  # user.controller.ts
    NAME = auto()  # user/service.py
    SUFFIX = auto()  # UserController.java
    PREFIX = auto()  # resource_user.go
    FOLDER = auto()  # models/user.py
    TEST = auto()  # test_user.py


@dataclass(frozen=True)
class Reading:
    form: Form
    role: str
    entity: str
    node_type: str
    conventional: bool


@dataclass(frozen=True)
class _NormalizedPath:
    """A path with its test markers removed. An index file, such as `__init__.py`, takes its folder's name."""

    folders: tuple[str, ...]
    stem: str
    suffix: str
    is_test: bool
    is_marked: bool

    @classmethod
    def of(cls, path: PurePosixPath) -> "_NormalizedPath":
        folders = [folder for folder in path.parts[:-1] if folder not in _TEST_FOLDERS]
        stem, marks = _TEST_MARK.subn("", path.stem, count=1)
        is_test = bool(marks) or len(folders) < len(path.parts) - 1
        if folders and stem in ("", *INDEX_NAMES):
            stem = folders.pop()
        return cls(tuple(folders), stem, path.suffix.lower(), is_test, bool(marks))

    def tail(self, depth: int) -> tuple[object, ...]:
        """The file's name, with this many folders above it."""
        return self.folders[len(self.folders) - depth :], self.stem, self.suffix, self.is_test

    def reading(self, form: Form, role: list[str], entity: str, conventional: bool = False) -> Reading:
        name = singular("_".join(role))
        node_type = "_".join(filter(None, [name, "test" * self.is_test])) + self.suffix
        return Reading(form, name, entity, node_type, conventional)


def readings_of(paths: Iterable[PurePosixPath]) -> dict[PurePosixPath, list[Reading]]:
    normalized_paths = {path: _NormalizedPath.of(path) for path in paths}
    above: dict[tuple[object, ...], set[str]] = defaultdict(set)
    for normalized in normalized_paths.values():
        for depth, folder in enumerate(reversed(normalized.folders)):
            above[normalized.tail(depth)].add(folder)
    return {
        path: [each for each in (*_by_name(normalized, above), *_by_words(normalized)) if words(each.entity)]
        for path, normalized in normalized_paths.items()
    }


def _is_conventional(role: list[str]) -> bool:
    return bool(role) and singular(role[-1]) in CONVENTIONAL_ROLES


def _by_name(normalized: _NormalizedPath, above: dict[tuple[object, ...], set[str]]) -> Iterator[Reading]:
    """The entity is a folder. One that recurs, as in `*/api/views.py`, is part of the role instead."""
    if not normalized.folders or normalized.stem[:1].isdigit() or "." in normalized.stem:
        return
    role, depth = words(normalized.stem), 0
    conventional = len(role) == 1 and _is_conventional(role)
    while len(outer := above.get(normalized.tail(depth + 1), ())) >= FAMILY_SIZE:
        folder = words(normalized.folders[-1 - depth])
        if len(outer) < len(above[normalized.tail(depth)]) and not _is_conventional(folder):
            break
        role, depth = (role if folder == role else folder + role), depth + 1
    if role:
        yield normalized.reading(Form.NAME, role, normalized.folders[-1 - depth], conventional)


def _by_words(normalized: _NormalizedPath) -> Iterator[Reading]:
    """The entity is in the file's name."""
    subject, _, dotted = normalized.stem.rpartition(".")
    if subject and words(dotted):
        yield normalized.reading(Form.DOTTED, words(dotted), subject, conventional=True)
    parts = words(normalized.stem)
    if not parts or singular("_".join(parts)) in _GENERIC_NAMES:
        return
    if len(parts) > 1 and not parts[0].isdigit():
        yield from _by_affix(normalized, parts)
    if normalized.is_marked:
        yield normalized.reading(Form.TEST, [], normalized.stem)
    # In Button/Button.tsx, the folder above says what it is.
    folders = normalized.folders[:-1] if normalized.folders[-1:] == (normalized.stem,) else normalized.folders
    folder = words(folders[-1]) if folders else []
    if _is_conventional(folder) or not normalized.is_test:
        is_repeated = len(parts) > 1 and folder and singular(parts[-1]) == singular(folder[-1])
        entity = "_".join(parts[:-1]) if is_repeated else normalized.stem
        yield normalized.reading(Form.FOLDER, folder or ["file"], entity, _is_conventional(folder))


def _by_affix(normalized: _NormalizedPath, parts: list[str]) -> Iterator[Reading]:
    length = 2 if parts[-1] == "impl" and len(parts) > 2 else 1
    suffix = parts[-length:]
    if not suffix[0].isdigit() and parts[-length - 1] not in _JOINING_WORDS:
        yield normalized.reading(Form.SUFFIX, suffix, "_".join(parts[:-length]), _is_conventional(suffix[:1]))
    length = 2 if "_".join(parts[:2]) in _CONVENTIONAL_PREFIXES else 1
    # A class's name starts with its subject, as in ClientMapper.
    conventional = "_".join(parts[:length]) in _CONVENTIONAL_PREFIXES and normalized.stem[0].islower()
    yield normalized.reading(Form.PREFIX, parts[:length], "_".join(parts[length:]), conventional)
