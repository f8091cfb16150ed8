"""A scaffold: whole files for new work, from the accepted runs nearest to it."""

from collections import Counter
from collections.abc import Hashable

from wellworn.core.naming import words
from wellworn.core.scaffold.members import syntax_tree
from wellworn.core.scaffold.merging import Merger
from wellworn.core.scaffold.renaming import comparable, fill
from wellworn.core.scaffold.sibling import Sibling, SplitFile
from wellworn.core.scaffold.voters import Voters
from wellworn.core.scaffold.voting import Vote
from wellworn.core.work import File

_QUICK_CHARS = 600_000
_MOST_CACHED = 16

Siblings = list[tuple[int, SplitFile]]
"""The versions of one file in each run, with the run's index among the voters, nearest first."""
MergeCache = dict[Hashable, tuple[str, int]]
"""Merged files that still have placeholders for names, keyed by the vote that produced them."""


def is_quick(voters: Voters) -> bool:
    """Whether `build` takes only milliseconds: each run is parsed already, and they are not large."""
    parsed = all(map(Sibling.is_split, voters.examples, voters.names[1]))
    return parsed and sum(example.size for example in voters.examples) < _QUICK_CHARS


def build(voters: Voters, cache: MergeCache | None = None) -> tuple[list[File], list[int]]:
    """Build one file for each file of the nearest run. Also returns the indexes of the voters that contributed.

    If a merged file does not parse, the nearest run's file is used, with the work's names substituted.
    """
    cache = {} if cache is None else cache
    runs = list(map(Sibling.split, voters.examples, voters.names[1]))
    by_path = [{comparable(file.path): file for file in files} for files in runs]
    files: dict[str, File] = {}
    sources = 0
    for position, model in enumerate(runs[0]):
        siblings = [(0, model)]
        for run, theirs in enumerate(runs[1:], 1):
            file = theirs[0] if len(theirs) == len(runs[0]) == 1 else by_path[run].get(comparable(model.path))
            if file and file.language is model.language:
                siblings.append((run, file))
        key = voters.cache_key, position
        if merged := cache.get(key) or _merged(voters, siblings):
            if len(cache) >= _MOST_CACHED:
                cache.clear()
            cache[key] = merged
        text, used = merged or (model.root.text() + "\n", 1)
        content = fill(text, voters.names[0])
        path = _path(voters, siblings)
        files.setdefault(path, File.model_construct(path=path, content=content))
        sources |= used
    return list(files.values()), [run for run in range(len(runs)) if sources >> run & 1]


def _merged(voters: Voters, siblings: Siblings) -> tuple[str, int] | None:
    """The siblings merged, with placeholders, and the runs that gave a line. None if that does not parse."""
    language = siblings[0][1].language
    parsed = [(run, file) for run, file in siblings if file.root.bodies]
    if not (language and parsed):
        return None
    vote = Vote(voters.spec, voters.specs, voters.weights, [file.lines for _, file in parsed])
    merger = Merger(voters, vote, language)
    text = merger.merge([(run, file.root) for run, file in parsed])
    return (
        (text, merger.sources)
        if text.strip() and syntax_tree(fill(text, voters.names[0]), language)
        else None
    )


def _path(voters: Voters, siblings: Siblings) -> str:
    key, (names, theirs) = voters.spec.key, voters.names
    if key and key.endswith(siblings[0][1].suffix) and any(file.is_key for _, file in siblings):
        return key
    # Prefer paths whose name has several words, which show the letter case. A path with no name is least useful.
    clarity = {
        run: (comparable(file.path) != file.path) * min(len(words(theirs[run][0])) or 1, 2)
        for run, file in siblings
    }
    votes, clearest = Counter[str](), max(clarity.values())
    for run, file in siblings:
        if clarity[run] == clearest:
            votes[fill(file.path, names)] += voters.weights[run]  # type: ignore[assignment]
    return votes.most_common(1)[0][0]
