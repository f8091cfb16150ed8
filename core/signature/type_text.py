"""Normalizes type expressions: unions are sorted and deduplicated, and literal values are removed."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from wellworn.core.signature.symbols import BOOLEAN, NUMBER, QUOTE, STRING, Tokens

_CLOSERS = {"(": ")", "[": "]", "<": ">", "{": "}"}
_SEPARATORS = {",": ", ", ";": "; ", ":": ": ", "=>": " => ", "=": " = ", "?": "?"}
_LITERALS = {STRING: "string", NUMBER: "number", BOOLEAN: "boolean"}
_NOTHING = {"None", "null", "undefined"}
_NAME = re.compile(r"(?!\d)[\w$]+")
_ENDS_A_WORD = re.compile(r"[\w$…})>&]")
_STARTS_A_WORD = re.compile(r"[\w$…&{]")


@dataclass(frozen=True)
class TypeWriter:
    name: Callable[[str], str]  # rewrites a dotted name
    knows: Callable[[str], bool]  # whether a name is declared, imported or built in
    vague: frozenset[str] = frozenset()  # left out of a union that has a kind that says more

    def write(self, tokens: Tokens) -> str:
        if tokens[:1] == ["("] and tokens[-1] == ")" and tokens.count("(") == 1:
            inside = self._parts(iter(self._dotted(tokens[1:-1])), "", "")
            if len(inside) == 1:  # a formatter put these brackets round a long line
                return self._join(inside)
        return self._join(self._parts(iter(self._dotted(tokens)), "", ""))

    def _dotted(self, tokens: Tokens) -> Tokens:
        joined: Tokens = []
        for token in tokens:
            if len(joined) > 1 and joined[-1] == "." and _NAME.match(joined[-2]) and _NAME.match(token):
                joined[-2:] = [f"{joined[-2]}.{token}"]
            elif token:
                joined.append(token)
        return joined

    def _parts(self, tokens: Iterator[str], closer: str, head: str) -> list[tuple[list[str], str]]:
        """Up to `closer`: each part as the alternatives of its union, with the separator after it."""
        parts: list[tuple[list[str], str]] = []
        union, text, last = [], "", ""
        for token in tokens:
            if token == closer:
                break
            if token == "|" or token in _SEPARATORS:
                union.append(text)
                text = last = ""
                if token != "|":
                    parts.append((union, _SEPARATORS[token]))
                    union = []
            elif token in _CLOSERS:
                special = last.rpartition(".")[2] if token == "[" and text == last else ""
                inside = self._parts(tokens, _CLOSERS[token], special)
                if (alternatives := _as_union(special, inside)) is not None:
                    *others, text = alternatives or [""]
                    union += others
                else:
                    text += token + self._join(inside) + _CLOSERS[token]
            elif token.startswith(QUOTE):
                *others, text = self._quoted(token[1:], head)
                union += others
            elif token != "-":
                last = _LITERALS.get(token) or (self.name(token) if _NAME.match(token) else token)
                text += " " * bool(_ENDS_A_WORD.match(text[-1:]) and _STARTS_A_WORD.match(last)) + last
        return [*parts, ([*union, text], "")]

    def _join(self, parts: list[tuple[list[str], str]]) -> str:
        text = ""
        for union, separator in parts:
            kinds = set(filter(None, union))
            telling = kinds - self.vague
            text += " | ".join(sorted(telling if telling - _NOTHING else kinds, key=_none_last)) + separator
        return re.sub(r"\?(?=[\w$])", "? ", text).removesuffix(", ")

    def _quoted(self, text: str, head: str) -> list[str]:
        """A string in a Python type is a forward reference, or else a value."""
        tokens = self._dotted(re.findall(r"\w+|\S", text))
        names = [token for token in tokens if token not in "[],|"]
        if head == "Literal" or not names or not all(self.knows(name.partition(".")[0]) for name in names):
            return ["string" if head == "Literal" else "${name}"]
        return self._parts(iter(tokens[:100]), "", "")[0][0]


def _as_union(head: str, inside: list[tuple[list[str], str]]) -> list[str] | None:
    if head == "Annotated":
        return inside[0][0]
    if head not in ("Optional", "Union", "Literal"):
        return None
    kinds = [kind for union, _ in inside for kind in union if kind]
    return (
        [f"Literal[{', '.join(sorted(set(kinds)))}]"]
        if head == "Literal"
        else kinds + ["None"] * (head == "Optional")
    )


def _none_last(kind: str) -> tuple[bool, str]:
    return kind in _NOTHING, kind
