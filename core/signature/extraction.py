"""The signature of a run's files."""

from collections.abc import Sequence

from wellworn.core import limits
from wellworn.core.signature.languages import language_of
from wellworn.core.signature.model import Extraction, FileNote, Signature
from wellworn.core.signature.names import WorkNames
from wellworn.core.signature.origins import Origins
from wellworn.core.signature.outline import Outliner
from wellworn.core.signature.parsing import InvalidSyntax, Unreadable, parse
from wellworn.core.signature.recovery import Recovery
from wellworn.core.signature.scope import NameScope
from wellworn.core.signature.source import read, walk
from wellworn.core.signature.syntax import path_of
from wellworn.core.work import File, Work


def extract(files: Sequence[File], work: Work) -> Extraction:
    """Extract the files' signature. Each file that is unreadable, or only partly readable, adds a note.

    Past the limit on declarations the signature is empty, since a partial one could match unrelated code.
    """
    sources, notes, declared = [], [], 0
    recovery = Recovery(sum(len(file.content) for file in files))
    for file in sorted(files, key=lambda file: file.path):
        try:
            source = read(file, recovery)
        except Unreadable as error:
            notes.append(FileNote(path=file.path, reason=str(error), line=error.line))
            continue
        if line := source.lost_line:
            notes.append(FileNote(path=file.path, reason=f"syntax error on line {line}", line=line))
        sources.append(source)
        declared += len(walk(source.exported + source.local_types)) + len(source.imports) + len(source.routes)
        if declared > limits.DECLARATIONS:
            reason = (
                f"with it, the run has more than {limits.DECLARATIONS:,} declarations, and so no signature"
            )
            return Extraction(
                signature=Signature(), notes=[*notes, FileNote(path=file.path, reason=reason, line=None)]
            )
    if not sources:
        return Extraction(signature=Signature(), notes=notes)

    symbols = walk([symbol for source in sources for symbol in source.exported + source.local_types])
    names = WorkNames(
        work, {name for source in sources for name in source.declared}, {s.name for s in symbols}
    )
    origins = Origins(files, work, names)
    outliners = [Outliner(source, names, NameScope(source, names, origins)) for source in sources]
    outlines = [(outliner.outline(), outliner.members) for outliner in outliners]
    signature = Signature(
        files=[outline for outline, members in outlines if members],
        members=frozenset(member for outliner in outliners for member in outliner.members),
        surface=frozenset(member for outliner in outliners for member in outliner.surface),
    )
    return Extraction(signature=signature, notes=notes)


def exports(file: File) -> list[str] | None:
    """The names that a file exports, as it writes them; None if it cannot be read whole.

    `default` is the default export, and `*` stands for all of another module's.
    """
    try:
        source = read(file)
    except Unreadable:
        return None
    return None if source.lost_line else source.export_names


def why_unreadable(file: File) -> str | None:
    """Why a source file is invalid. None if it parses, or if its errors may be gaps in the grammar."""
    try:
        if language := language_of(path_of(file)):
            parse(file.content, language)
    except InvalidSyntax as error:
        try:
            source = read(file)
        except Unreadable:
            return str(error)
        return str(error) if source.lost_line or not (source.declared or source.imports) else None
    except Unreadable as error:
        return str(error)
    return None
