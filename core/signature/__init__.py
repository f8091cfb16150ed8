"""Extracts a signature: the declarations, imports and routes of code files, without bodies or literals.

Names that came from the work become placeholders such as `${input.entity|pascal}`, so code for different
entities has the same signature. A member is one string in the set by which signatures are compared; the
surface is the members that are exports, public methods or routes. Start with `extraction`.

Members: each export, base, class decorator, method, parameter, return type, field, route and package is
one. Positional parameters go by position, strings and numbers are one type, and every placeholder is `*`.
Positional names, `async`, `static`, optionality, generics, method decorators and the file's name are
shown in a seed but not compared.

Placeholders: `${text.1/2|pascal}` is the first of two terms in the work's text, `${imported}` a name from
the project, and `${name}` a lone word from the work, an enum value or an id. One that new work cannot
fill stays. Words in vocabulary.txt are not taken for the work's names just because it mentions them.

An import is the project's own if it is relative, starts at a usual folder, or names a folder or module of
the run, the org, the project or the work's subject. A package in `dependencies` is a third party's.

Fields, keyword parameters, enum members and accessors mirror a list in the work from two items on, and
anything else once it covers more than half. A seed repeats them for up to 5,000 items.

Syntax errors are repaired by reparsing up to 4 MB plus 8 times the run's size. A file past that has no
signature, nor has one that would stall the parser: Python with over 300 kinds of indentation or about 600
comment lines in a row, or many unclosed comments.
"""

from wellworn.core.signature.extraction import exports, extract
from wellworn.core.signature.model import Extraction, FileNote, Signature

__all__ = ["Extraction", "FileNote", "Signature", "exports", "extract"]
