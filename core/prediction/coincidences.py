"""Finds words that a request and its answer share by chance, as "card" in the label `card_arrival`.

A span is judged by its gap: the words on either side of it in the answer. A gap that has had a few values,
none of them ever as constant text, is a real slot. In any other gap, a value is constant if some answer has
had it there without copying it, or if many wordings have led to it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from wellworn.core.canonical import Json
from wellworn.core.prediction.example import Example, with_constants
from wellworn.core.templates.nodes import Const, Each, List, Node, Object, Text
from wellworn.core.templates.paths import leaves

_WORD = re.compile(r"[^\W_]+")
_MOST_WORDS = 400
_OPEN_AFTER = 3
_MANY_WORDINGS = 5

_Word = tuple[str, int | None]
"""A word of an answer, and the span that it copies."""
_Trigram = tuple[str, str, str]


def _words(text: Json, span: int | None = None) -> Iterator[_Word]:
    found = _WORD.findall(text[: 12 * _MOST_WORDS].lower()) if type(text) is str else [str(text)]
    return ((word, span) for word in found)


def _node_words(node: Node, spans: list[str], key: str = "") -> Iterator[_Word]:
    """Each value stands between its key and an empty word."""
    if isinstance(node, Object):
        for name, child in node.fields.items():
            yield from _node_words(child, spans, name)
    elif isinstance(node, List):
        for item in node.items:
            yield from _node_words(item, spans, key)
    elif isinstance(node, Const):
        for path, value in leaves(node.value):
            name = next((part for part in reversed(path) if isinstance(part, str)), key)
            yield from [(f".{name}", None), *_words(value), ("", None)]
    elif not isinstance(node, Each):
        yield f".{key}", None
        for part in node.parts if isinstance(node, Text) else [node]:
            if isinstance(part, str):
                yield from _words(part)
            elif part.path[0] == "spans" and isinstance(number := part.path[1], int):
                yield from _words(spans[number], number)
            else:
                yield "*", None
        yield "", None


def _answer_words(example: Example) -> list[_Word]:
    program, spans = example.program, example.facts["spans"]
    nodes = [*(action.args for action in program.actions), program.output]
    nodes += [node for file in program.files for node in file]
    return list(islice((word for node in nodes for word in _node_words(node, spans)), _MOST_WORDS))


def _trigrams(words: list[_Word]) -> Iterator[tuple[_Trigram, int | None]]:
    for (before, _), (word, span), (after, _) in zip(words, words[1:], words[2:], strict=False):
        yield (before, word, after), span


Copied = dict[int, list[_Trigram]]
"""For each span of an example, its words with their neighbours in the answer."""


class Coincidences:
    def __init__(self) -> None:
        self._constant: set[_Trigram] = set()
        self._texts: dict[_Trigram, set[int]] = defaultdict(set)
        self._values: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._counted: set[str] = set()

    def count(self, example: Example) -> Copied:
        copied: Copied = defaultdict(list)
        if not example.spans and example.program.key in self._counted:
            return copied
        self._counted.add(example.program.key)
        trigrams = list(_trigrams(_answer_words(example)))
        self._constant.update(trigram for trigram, span in trigrams if span is None)
        text = example.request.text or ""
        for trigram, span in trigrams:
            if span is not None:
                copied[span].append(trigram)
                if len(self._texts[trigram]) < _MANY_WORDINGS:
                    start, end = example.spans[span]
                    self._texts[trigram].add(hash((text[:start].split()[-2:] or [""])[-1] + text[end:][:8]))
                self._values[trigram[0], trigram[2]].add(trigram[1])
        return copied

    def _is_constant(self, trigram: _Trigram) -> bool:
        if trigram not in self._constant and len(self._texts[trigram]) < _MANY_WORDINGS:
            return False
        before, _, after = trigram
        copies = (word for word in self._values[before, after] if (before, word, after) not in self._constant)
        return len(list(islice(copies, _OPEN_AFTER))) < _OPEN_AFTER

    def without(self, example: Example, copied: Copied) -> Example:
        """The example without its chance copies."""
        chance = {span for span, trigrams in copied.items() if all(map(self._is_constant, trigrams))}
        return with_constants(example, chance) if chance else example
