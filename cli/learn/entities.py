"""Finds a file's entity (the thing that it is about, such as User), spelled as in its code."""

import re

from wellworn.cli.learn.roles import Form, Reading
from wellworn.core.naming import FORMS, singular, word_spans, words

_DECLARATION = re.compile(
    r"^(?:(?:abstract|async|default|export|final|public|sealed) )*"
    r"(?:class|const|def|enum|func|function|interface|record|type) (\w+)",
    re.MULTILINE,
)
_NAMES_READ = 40


def declared_names(content: str) -> list[str]:
    """Top-level names, found by keyword, which is much faster than parsing the file."""
    return _DECLARATION.findall(content)[:_NAMES_READ]


def entity_of(reading: Reading, content: str) -> str:
    """`ipaddresses/service.py` is about IPAddress if it declares IPAddressService.

    Where no declaration has the path's word, the one that is named after the role gives the entity.
    """
    names = sorted(declared_names(content), key=lambda name: not name[0].isupper())
    for wanted in (singular(reading.entity), reading.entity):
        for name in names:
            if spelled := _spelling(name, "".join(words(wanted))):
                return spelled if spelled[0].isupper() and "_" not in spelled else FORMS["pascal"](spelled)
    role = FORMS["pascal"](reading.role)
    subjects = {name.removesuffix(role) for name in names if name.endswith(role) and name[0].isupper()} - {""}
    if len(subjects) == 1 and reading.form in (Form.NAME, Form.FOLDER):
        return subjects.pop()
    return FORMS["pascal"](reading.entity)


def _spelling(name: str, folded: str) -> str | None:
    """The run of whole words in a name that has these letters."""
    if name.isupper() or folded not in name.lower().replace("_", ""):
        return None
    spans = word_spans(name)
    parts = (name[start:end] for start, _ in spans for _, end in spans)
    return next((part for part in parts if part.lower().replace("_", "") == folded), None)
