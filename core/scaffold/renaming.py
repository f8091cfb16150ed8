"""Replaces a work's names in text with placeholders, in any case or number, and fills them with other names."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from wellworn.core.naming import FORMS, plural, singular, words

# Unicode reserves these for a program's own use, so no source file holds them.
_OPEN, _CLOSE, _FIRST_MARK = "\ufdee", "\ufdef", 0xFDD0
_PLACEHOLDER = re.compile(f"{_OPEN}(\\d+):(\\w*):(\\w+){_CLOSE}")
_WHOLE_PLACEHOLDER = re.compile(f"{_OPEN}(\\d+:\\w*:\\w+){_CLOSE}")
MARKS = "\ufdd0-\ufded"
"""A regex character range: the characters that replace names in `comparable` text."""

_NUMBERS: dict[str, Callable[[str], str]] = {"": str, "plural": plural, "singular": singular}
_CASES = {
    name: FORMS[name] for name in ("as_is", "snake", "screaming", "kebab", "camel", "pascal", "title")
} | {
    "joined": lambda name: "".join(words(name)),
    "joined_upper": lambda name: "".join(words(name)).upper(),
    "spaced": lambda name: " ".join(words(name)),
    "sentence": lambda name: " ".join(words(name)).capitalize(),
}
# A name starts and ends where a word of an identifier does.
_START = r"(?:(?<![^\W_])|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]))"
_END = r"(?:(?![^\W_])|(?<=[a-z0-9])(?=[A-Z])|(?=[A-Z][a-z]))"
_PROSE = re.compile(r"""(?:#|//|^\s*/?\*|\"\"\"|["'>])[^"'(){}=<]*$""")
_RESERVED = re.compile(
    "async|await|break|case|catch|class|const|def|default|else|enum|export|final|for|from|func|function|if|import|in|"
    "interface|let|new|package|private|public|range|return|select|self|static|string|struct|switch|this|try|type|"
    "var|void|while|with|map"
)


class Renamer:
    """Finds some names in text. `case` is how the language writes a variable whose name has two words."""

    def __init__(self, names: Sequence[str], case: str) -> None:
        self._names, self._case = names, case
        self._slots: dict[str, tuple[int, str]] = {}
        for number, inflect in _NUMBERS.items():
            for slot, name in enumerate(names):
                if len(folded := "".join(words(inflect(name)))) > 1:
                    self._slots.setdefault(folded, (slot, number))
        self._pattern = _pattern(tuple(self._slots))

    def abstract(self, text: str) -> str:
        return self._pattern.sub(self._placeholder, text) if self._slots else text

    def _placeholder(self, found: re.Match[str]) -> str:
        written, text = found[0], found.string
        before = text[max(0, found.start() - 80) : found.start()].rpartition("\n")[2]
        after = text[found.end() : found.end() + 2]
        alone = not (before[-1:].isalnum() or before[-1:] == "_" or after[:1].isalnum() or after[:1] == "_")
        known = self._slots.get("".join(words(written)))
        if known is None or (alone and _RESERVED.fullmatch(written) and not _PROSE.search(before)):
            return written
        slot, number = known
        name = _NUMBERS[number](self._names[slot])
        if len(words(name)) > 1 and written in (_CASES["joined"](name), _CASES["joined_upper"](name)):
            case = "joined" if written.islower() else "joined_upper"
        elif written == name and not (name.islower() or name.isupper()) and not _in_prose(before, after):
            case = (
                "pascal"
                if name[0].isupper() and " " not in name
                else _case_of(written, before, after, self._case)
            )
        else:
            case = _case_of(written, before, after, self._case)
        return f"{_OPEN}{slot}:{number}:{case}{_CLOSE}"


@lru_cache(maxsize=1024)
def _pattern(spellings: tuple[str, ...]) -> re.Pattern[str]:
    loose = ("[-_ ]?".join(map(re.escape, each)) for each in sorted(spellings, key=len, reverse=True))
    first = re.escape("".join({each[0] for each in spellings}) or "_")
    return re.compile(f"(?=(?i:[{first}])){_START}(?i:{'|'.join(loose)}){_END}")


def _in_prose(before: str, after: str) -> bool:
    between_words = before[-1:] in " \"'>" and (after[:1] in " \"',<\n" or after in (". ", '."', ".\n"))
    return between_words and " " in before[-1:] + after[:1] and bool(_PROSE.search(before))


def _case_of(written: str, before: str, after: str, usual: str) -> str:
    """Guess the letter case of a name. A single word is ambiguous, so the surrounding text decides."""
    if " " in written or (written.isalnum() and len(words(written)) == 1 and _in_prose(before, after)):
        return "spaced" if written.islower() else "sentence" if written[1:].islower() else "title"
    if "-" in written:
        return "kebab"
    around = before[-1:] + after[:1]
    if written.isupper():
        return "pascal" if after[:1].isupper() or before[-1:].islower() else "screaming"
    if written[0].isupper():
        return "pascal"
    if "_" in written or "_" in around:
        return "snake"
    if not written.islower() or after[:1].isupper():
        return "camel"
    return "kebab" if "-" in around or (usual == "camel" and "/" in around) else usual


def comparable(text: str) -> str:
    """Abstracted text with one character for each name, whatever its case and number."""
    return _PLACEHOLDER.sub(lambda found: chr(_FIRST_MARK + int(found[1])), text) if _OPEN in text else text


def fill(text: str, names: Sequence[str]) -> str:
    pieces = _WHOLE_PLACEHOLDER.split(text)
    spellings = {}
    for placeholder in set(pieces[1::2]):
        slot, number, case = placeholder.split(":")
        spellings[placeholder] = _spelled(names[int(slot)], number, case)
    pieces[1::2] = map(spellings.__getitem__, pieces[1::2])
    return "".join(pieces)


@lru_cache(maxsize=1024)
def _spelled(name: str, number: str, case: str) -> str:
    name = _NUMBERS[number](name)
    if case == "pascal" and name.isalnum() and name[0].isupper() and not (name.isupper() and name.isalpha()):
        return name  # `OAuth2` stays as the work spells it.
    return _CASES[case](name)


def rename(text: str, old: Sequence[str], new: Sequence[str], case: str) -> str:
    """Replace the `old` names with the `new` ones, leaving existing placeholders unchanged."""
    pieces = re.split(f"({_OPEN}.*?{_CLOSE})", text)
    renamer = Renamer([name if other else "" for name, other in zip(old, new, strict=True)], case)
    pieces[::2] = [fill(renamer.abstract(piece), new) for piece in pieces[::2]]
    return "".join(pieces)
