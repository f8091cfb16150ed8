"""Groups files into families, such as every `*/service.py`, by choosing one reading of each file's path."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, takewhile
from math import sqrt
from statistics import fmean

from wellworn.cli.learn.entities import declared_names, entity_of
from wellworn.cli.learn.files import SourceFile
from wellworn.cli.learn.roles import FAMILY_SIZE, INDEX_NAMES, Form, Reading, readings_of
from wellworn.core.naming import words

# The least similarity for files whose role is not a conventional one. Vaguer forms need more.
_MIN_SIMILARITY = {Form.NAME: 0.25, Form.SUFFIX: 0.35, Form.PREFIX: 0.5, Form.FOLDER: 0.4, Form.TEST: 0.0}
# Files of one folder are also a family if this share declare a type of one kind, such as `*EngineSpec`.
_LEAST_SHARE_OF_ONE_KIND = 0.75
_SAMPLE_FILES, _SAMPLE_CHARS = 10, 8_000
_COMMENTS = re.compile(r'/\*.*?(?:\*/|\Z)|""".*?(?:"""|\Z)|(?:#|//)[^\n]*', re.DOTALL)
_KEYWORDS = frozenset(
    """as class const def else export false for from func function if import in int nil none not null package
    pass private public return self str string this true var void""".split()  # noqa: SIM905
)

Group = dict[SourceFile, Reading]
GroupKey = tuple[Form, str, bool]


@dataclass(frozen=True)
class Member:
    file: SourceFile
    entity: str


def find_families(files: Iterable[SourceFile], learned: Mapping[str, str]) -> dict[str, list[Member]]:
    """The members of each node type, in the order of their paths.

    `learned` has the node type of each path that was learned before. Such a file keeps it, however few or
    unlike its siblings have become.
    """
    by_path = {
        file.path: file for file in files if file.path.stem not in INDEX_NAMES or declared_names(file.content)
    }
    groups: dict[GroupKey, Group] = defaultdict(dict)
    for path, readings in readings_of(by_path).items():
        for reading in readings:
            groups[reading.form, reading.node_type, reading.conventional][by_path[path]] = reading

    assigner = _FamilyAssigner()
    for group in sorted(filter(None, map(_without_fixed_names, groups.values())), key=assigner.rank):
        assigner.take(group)
    families: dict[str, Group] = defaultdict(dict)
    for file, reading in (assigner.chosen | _as_learned(groups.values(), assigner.chosen, learned)).items():
        families[reading.node_type][file] = reading
    return {
        node_type: [
            Member(file, entity_of(reading, file.content))
            for file, reading in sorted(
                _without_shared_prefix(family).items(), key=lambda item: str(item[0].path)
            )
        ]
        for node_type, family in sorted(families.items())
    }


def _as_learned(groups: Iterable[Group], chosen: Group, learned: Mapping[str, str]) -> Group:
    """The readings of files that would lose the node type they were learned with, and of their new siblings."""
    readings = [each for group in sorted(groups, key=len) for each in group.items()]
    types = {file: reading.node_type for file, reading in chosen.items()}
    kept = {
        file: reading
        for file, reading in readings
        if learned.get(str(file.path)) == reading.node_type != types.get(file)
    }
    kept_types = {reading.node_type for reading in kept.values()}
    return kept | {
        file: reading
        for file, reading in readings
        if reading.node_type in kept_types
        and str(file.path) not in learned
        and types.get(file) not in kept_types
    }


def _without_fixed_names(group: Group) -> Group:
    """Drop files whose entity repeats too often to be one: `*/config_flow.py` is not the config of Flow."""
    counts = Counter(reading.entity for reading in group.values())
    most = max(min(len(counts), len(group) // 2), FAMILY_SIZE - 1)
    return {
        file: each for file, each in group.items() if each.form is Form.NAME or counts[each.entity] <= most
    }


def _without_shared_prefix(family: Group) -> Group:
    """Where every file is `resource_aws_*.go`, `aws` is no part of the entity."""
    if len(family) < FAMILY_SIZE or any(reading.form is not Form.PREFIX for reading in family.values()):
        return family
    columns = zip(*(reading.entity.split("_")[:-1] for reading in family.values()), strict=False)
    shared = sum(len(column[0]) + 1 for column in takewhile(lambda column: len(set(column)) == 1, columns))
    return {file: replace(reading, entity=reading.entity[shared:]) for file, reading in family.items()}


class _FamilyAssigner:
    """Assigns each file to the first group whose unassigned files still form a family."""

    def __init__(self) -> None:
        self.chosen: Group = {}
        self._node_types: set[str] = set()
        self._words = cache(_words_of)

    def rank(self, group: Group) -> tuple[int, float, str, int]:
        """Conventional names come first, then conventional folders, then the groups that are most alike."""
        reading = next(iter(group.values()))
        if reading.conventional:
            tier, score = {Form.DOTTED: 0, Form.FOLDER: 2}.get(reading.form, 1), float(len(group))
        else:
            # A few files of a large family are often more alike than the whole.
            tier, score = 3, self._similarity(group) * len(group) ** 0.15
        return tier, -score, reading.node_type, reading.form.value

    def take(self, group: Group) -> None:
        free = {file: reading for file, reading in group.items() if file not in self.chosen}
        if free and self._is_family(free):
            self.chosen |= free
            self._node_types.add(next(iter(free.values())).node_type)

    def _is_family(self, group: Group) -> bool:
        reading = next(iter(group.values()))
        if reading.conventional and reading.node_type in self._node_types:
            return True
        if len({each.entity for each in group.values()}) < FAMILY_SIZE:
            return False
        if reading.conventional:
            return True
        if reading.form is Form.FOLDER and _is_one_feature(group):
            return False
        if self._similarity(group) >= _MIN_SIMILARITY[reading.form]:
            return True
        return reading.form is Form.FOLDER and _share_of_one_kind(group) >= _LEAST_SHARE_OF_ONE_KIND

    def _similarity(self, group: Group) -> float:
        """The mean cosine between the words of two files, without their entities."""
        if len(group) < FAMILY_SIZE:
            return 0.0
        files = sorted(group, key=lambda file: file.path)
        sample = files[:: -(-len(files) // _SAMPLE_FILES)]
        used = [self._words(file) - set(words(group[file].entity)) for file in sample]
        return fmean(len(a & b) / sqrt(len(a) * len(b) or 1) for a, b in combinations(used, 2))


def _is_one_feature(group: Group) -> bool:
    """`weather/` with WeatherSensor and WeatherCamera is about one entity; `hooks/` with QueueHook is not."""
    named_after_folder = (
        any(name.lower().startswith(reading.role.replace("_", "")) for name in declared_names(file.content))
        for file, reading in group.items()
    )
    return sum(named_after_folder) >= len(group) / 2


def _share_of_one_kind(group: Group) -> float:
    """The largest share of the files that declare a type whose name ends in one word."""
    kinds = Counter[str]()
    for file in group:
        names = (name for name in declared_names(file.content) if name[0].isupper() and not name.isupper())
        kinds.update({word for name in names for word in words(name)[1:][-1:]} - {"error", "exception"})
    return max(kinds.values(), default=0) / len(group)


def _words_of(file: SourceFile) -> frozenset[str]:
    code = _COMMENTS.sub(" ", file.content)[:_SAMPLE_CHARS]
    return frozenset(words(code.encode("ascii", "replace").decode())) - _KEYWORDS
