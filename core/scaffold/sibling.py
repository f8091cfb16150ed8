"""An accepted run with files, and its cached parse results."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from wellworn.core.canonical import Json
from wellworn.core.lazy import lazy
from wellworn.core.naming import plural, words
from wellworn.core.scaffold.items import mark_items
from wellworn.core.scaffold.members import CodeMember, split
from wellworn.core.scaffold.renaming import Renamer
from wellworn.core.scaffold.spec import SpecFeatures
from wellworn.core.signature import Signature, extract
from wellworn.core.signature.languages import Language, language_of
from wellworn.core.signature.syntax import path_of
from wellworn.core.work import File, Work

_MOST_SPLIT_CHARS = 200_000
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def words_in(files: Sequence[File]) -> set[str]:
    return {word.lower() for file in files for word in set(_WORD.findall(file.content))}


@dataclass(frozen=True)
class SplitFile:
    path: str
    """With placeholders."""
    is_key: bool
    """Whether the work's key was this file's path."""
    suffix: str
    language: Language | None
    root: CodeMember
    lines: frozenset[str]


class Sibling:
    def __init__(self, work: Work, files: list[File]) -> None:
        self.work, self.files = work, files
        self.spec = SpecFeatures(work)
        self.size = sum(len(file.content) for file in files)
        self._split: tuple[tuple[str, ...], list[SplitFile]] | None = None

    def split(self, names: tuple[str, ...]) -> list[SplitFile]:
        known = self._split
        if known is None or known[0] != names:
            known = self._split = names, [self._split_file(file, names) for file in self.files]
        return known[1]

    def _split_file(self, file: File, names: tuple[str, ...]) -> SplitFile:
        path = path_of(file)
        language = language_of(path) if len(file.content) <= _MOST_SPLIT_CHARS else None
        root = split(file.content, language, Renamer(names, language.case if language else "snake"))
        mark_items(root, self.spec)
        abstracted = Renamer(names, language.file_case if language else "snake").abstract(file.path)
        return SplitFile(
            abstracted, file.path == self.work.key, path.suffix, language, root, frozenset(root.all_lines())
        )

    @property
    def has_words(self) -> bool:
        return "words" in vars(self)

    @lazy
    def words(self) -> set[str]:
        """The words in its files, excluding the names from its own input."""
        listed = (word for items in self.spec.lists.values() for item in items for word in words(item.name))
        named = self.spec.words.union(listed)
        return words_in(self.files).difference(named, map(plural, named))

    @lazy
    def signature(self) -> Signature:
        return extract(self.files, self.work).signature

    @lazy
    def described(self) -> Json:
        return self.signature.describe()
