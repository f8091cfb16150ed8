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
_MISCELLANY = {"base", "common", "conftest", "constant", "helper", "main", "misc", "setup", "shared", "util"}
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
class _Place:
    """A path without its marks of a test. A file that stands for its folder has the folder's place."""

    folders: tuple[str, ...]
    stem: str
    suffix: str
    is_test: bool
    is_marked: bool

    @classmethod
    def of(cls, path: PurePosixPath) -> "_Place":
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
    places = {path: _Place.of(path) for path in paths}
    above: dict[tuple[object, ...], set[str]] = defaultdict(set)
    for place in places.values():
        for depth, folder in enumerate(reversed(place.folders)):
            above[place.tail(depth)].add(folder)
    return {
        path: [each for each in (*_by_name(place, above), *_by_words(place)) if words(each.entity)]
        for path, place in places.items()
    }


def _is_conventional(role: list[str]) -> bool:
    return bool(role) and singular(role[-1]) in CONVENTIONAL_ROLES


def _by_name(place: _Place, above: dict[tuple[object, ...], set[str]]) -> Iterator[Reading]:
    """The entity is a folder. One that recurs, as in `*/api/views.py`, is part of the role instead."""
    if not place.folders or place.stem[:1].isdigit() or "." in place.stem:
        return
    role, depth = words(place.stem), 0
    conventional = len(role) == 1 and _is_conventional(role)
    while len(outer := above.get(place.tail(depth + 1), ())) >= FAMILY_SIZE:
        folder = words(place.folders[-1 - depth])
        if len(outer) < len(above[place.tail(depth)]) and not _is_conventional(folder):
            break
        role, depth = (role if folder == role else folder + role), depth + 1
    if role:
        yield place.reading(Form.NAME, role, place.folders[-1 - depth], conventional)


def _by_words(place: _Place) -> Iterator[Reading]:
    """The entity is in the file's name."""
    subject, _, dotted = place.stem.rpartition(".")
    if subject and words(dotted):
        yield place.reading(Form.DOTTED, words(dotted), subject, conventional=True)
    parts = words(place.stem)
    if not parts or singular("_".join(parts)) in _MISCELLANY:
        return
    if len(parts) > 1 and not parts[0].isdigit():
        yield from _by_affix(place, parts)
    if place.is_marked:
        yield place.reading(Form.TEST, [], place.stem)
    # In Button/Button.tsx, the folder above says what it is.
    folders = place.folders[:-1] if place.folders[-1:] == (place.stem,) else place.folders
    folder = words(folders[-1]) if folders else []
    if _is_conventional(folder) or not place.is_test:
        is_repeated = len(parts) > 1 and folder and singular(parts[-1]) == singular(folder[-1])
        entity = "_".join(parts[:-1]) if is_repeated else place.stem
        yield place.reading(Form.FOLDER, folder or ["file"], entity, _is_conventional(folder))


def _by_affix(place: _Place, parts: list[str]) -> Iterator[Reading]:
    length = 2 if parts[-1] == "impl" and len(parts) > 2 else 1
    suffix = parts[-length:]
    if not suffix[0].isdigit() and parts[-length - 1] not in _JOINING_WORDS:
        yield place.reading(Form.SUFFIX, suffix, "_".join(parts[:-length]), _is_conventional(suffix[:1]))
    length = 2 if "_".join(parts[:2]) in _CONVENTIONAL_PREFIXES else 1
    # A class's name starts with its subject, as in ClientMapper.
    conventional = "_".join(parts[:length]) in _CONVENTIONAL_PREFIXES and place.stem[0].islower()
    yield place.reading(Form.PREFIX, parts[:length], "_".join(parts[length:]), conventional)
