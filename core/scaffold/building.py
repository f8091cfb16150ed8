"""A scaffold: whole files for new work, from the accepted runs nearest to it."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from wellworn.core.naming import words
from wellworn.core.scaffold.members import syntax_tree
from wellworn.core.scaffold.merging import Merger
from wellworn.core.scaffold.renaming import comparable, fill
from wellworn.core.scaffold.sibling import Sibling, SplitFile
from wellworn.core.scaffold.voters import Voters
from wellworn.core.scaffold.voting import Vote
from wellworn.core.work import File

Siblings = list[tuple[int, SplitFile]]
"""The versions of one file in each run, with the run's index among the voters, nearest first."""
MergeCache = dict[Hashable, Any]
"""Merged files and signatures, keyed by the function and the vote that produced them."""


@dataclass(frozen=True)
class MergedFile:
    text: str
    """With placeholders for the names."""
    sources: int
    """A bit mask of the voters that gave it a line."""
    siblings: Siblings


def merge_files(voters: Voters) -> list[MergedFile]:
    """One file for each file of the nearest run. This is the slow part, and serves all work with the same vote.

    If a merged file does not parse, the nearest run's file is used.
    """
    runs = list(map(Sibling.split, voters.examples, voters.names[1]))
    by_path = [{comparable(file.path): file for file in files} for files in runs]
    merged = []
    for model in runs[0]:
        siblings = [(0, model)]
        for run, theirs in enumerate(runs[1:], 1):
            file = theirs[0] if len(theirs) == len(runs[0]) == 1 else by_path[run].get(comparable(model.path))
            if file and file.language is model.language:
                siblings.append((run, file))
        merged.append(_merged(voters, siblings) or MergedFile(model.root.text() + "\n", 1, siblings))
    return merged


def build(voters: Voters, merged: list[MergedFile]) -> tuple[list[File], list[int]]:
    """The merged files with the work's names, and the indexes of the voters that contributed."""
    files: dict[str, File] = {}
    sources = 0
    for file in merged:
        path = _path(voters, file.siblings)
        files.setdefault(path, File.model_construct(path=path, content=fill(file.text, voters.names[0])))
        sources |= file.sources
    return list(files.values()), [run for run in range(len(voters.examples)) if sources >> run & 1]


def _merged(voters: Voters, siblings: Siblings) -> MergedFile | None:
    """None if the result does not parse."""
    language = siblings[0][1].language
    parsed = [(run, file) for run, file in siblings if file.root.bodies]
    if not (language and parsed):
        return None
    vote = Vote(voters.spec, voters.specs, voters.weights, [file.lines for _, file in parsed])
    merger = Merger(voters, vote, language)
    text = merger.merge([(1 << run, file.root) for run, file in parsed])
    parses = text.strip() and syntax_tree(fill(text, voters.names[0]), language)
    return MergedFile(text, merger.sources, siblings) if parses else None


def _path(voters: Voters, siblings: Siblings) -> str:
    key, (names, theirs) = voters.spec.key, voters.names
    if key and key.endswith(siblings[0][1].suffix) and any(file.is_key for _, file in siblings):
        return key
    # Prefer paths whose name has several words, which show the letter case. A path with no name is least useful.
    clarity = {
        run: (comparable(file.path) != file.path) * min(len(words(theirs[run][0])) or 1, 2)
        for run, file in siblings
    }
    by_path, votes, clearest = (
        defaultdict[str, float](float),
        defaultdict[str, float](float),
        max(clarity.values()),
    )
    for run, file in siblings:
        if clarity[run] == clearest:
            by_path[file.path] += voters.weights[run]
    for path, weight in by_path.items():
        votes[fill(path, names)] += weight
    return max(votes, key=votes.__getitem__)
