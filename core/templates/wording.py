"""A request's text with its copied spans left out, and an index that finds the wordings that fit a text."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from wellworn.core.templates.spans import Span

Wording = tuple[str | int, ...]
"""Literal text and span numbers in turn, beginning and ending with text."""

TOKEN = re.compile(r"\w+|[^\w\s]")
_MOST_PARSES = 24
_PARSE_STEPS = 400
_INDEXED_SYMBOLS = 200
_GAP = ""
# With few wordings, or against a long text, trying each is quicker than walking the trie.
_FEW = 8
_LONG_TEXT = 8_000


def wording_of(text: str, spans: Sequence[Span]) -> Wording:
    parts: list[str | int] = []
    done = 0
    for (start, end), number in sorted((span, number) for number, span in enumerate(spans)):
        parts += [text[done:start], number]
        done = end
    return (*parts, text[done:])


def parses(wording: Wording, text: str) -> tuple[list[list[str]], bool]:
    """The ways to read a text as a wording, each as its spans; and whether those are all of them."""
    literals, numbers = [str(part) for part in wording[::2]], [int(part) for part in wording[1::2]]
    start, end = len(literals[0]), len(text) - len(literals[-1])
    if start >= end or not text.startswith(literals[0]) or not text.endswith(literals[-1]):
        return [], True
    # The latest place of each inner literal. Within these bounds every choice leads to a parse.
    latest = [end]
    for literal in reversed(literals[1:-1]):
        if (place := text.rfind(literal, start + 1, latest[-1] - 1)) < 0:
            return [], True
        latest.append(place)
    latest.reverse()
    found: list[list[str]] = []
    stack: list[tuple[int, int, tuple[Span, ...]]] = [(start, start + 1, ())]
    for _ in range(_PARSE_STEPS + 2 * len(numbers)):
        if not stack or len(found) == _MOST_PARSES:
            break
        begin, least, spans = stack.pop()
        if len(spans) == len(numbers) - 1:
            found.append(
                [text[slice(*span)] for _, span in sorted(zip(numbers, (*spans, (begin, end)), strict=True))]
            )
            continue
        literal = literals[len(spans) + 1]
        if (place := text.find(literal, least, latest[len(spans)] + len(literal))) >= 0:
            after = place + len(literal)
            stack += [(begin, place + 1, spans), (after, after + 1, (*spans, (begin, place)))]
    return found, not stack


def _symbols(part: str | int) -> Iterator[str]:
    return (token[0] for token in TOKEN.finditer(part)) if isinstance(part, str) else iter([_GAP])


def _nodes(wording: Wording) -> Iterator[int]:
    """The wording's path through a trie of tokens and gaps. Each node is the hash of the path to it."""
    symbols = chain.from_iterable(_symbols(part) for part in wording)
    node = 0
    for symbol in islice(symbols, _INDEXED_SYMBOLS):
        yield (node := hash((node, symbol)))


class WordingIndex:
    def __init__(self) -> None:
        self._uses: Counter[Wording] = Counter()
        self._nodes: Counter[int] = Counter()
        self._ends: dict[int, set[Wording]] = defaultdict(set)

    def count(self, wording: Wording, sign: int) -> None:
        """Add a use of a wording with spans (sign 1), or take one away (sign -1)."""
        self._uses[wording] += sign
        if self._uses[wording] != (sign > 0):
            return
        if sign < 0:
            del self._uses[wording]
        # Only a long text can fit a long wording, and that does not walk the trie.
        if sum(len(str(part)) for part in wording[::2]) > _LONG_TEXT:
            return
        for node in _nodes(wording):
            self._nodes[node] += sign
            if not self._nodes[node]:
                del self._nodes[node]
        if sign > 0:
            self._ends[node].add(wording)
        else:
            self._ends[node].discard(wording)
            if not self._ends[node]:
                del self._ends[node]

    def candidates(self, text: str) -> Iterator[Wording]:
        """The wordings whose tokens occur in the text in order. `parses` must confirm each one."""
        if len(self._uses) <= _FEW or len(text) > _LONG_TEXT:
            yield from (w for w in self._uses if text.startswith(str(w[0])) and text.endswith(str(w[-1])))
            return
        tokens, nodes = TOKEN.findall(text), self._nodes
        places: dict[str, list[int]] = defaultdict(list)
        for position, token in enumerate(tokens):
            places[token].append(position)
        # A gap matches any tokens, so only the earliest position at which it is reached matters.
        gaps: dict[int, int] = {}
        stack, budget, ends = [(0, 0)], 50 * len(tokens) + 5_000, set()
        while stack and (budget := budget - 1) > 0:
            node, position = stack.pop()
            ends.add(node)
            if position == len(tokens):
                continue
            if (child := hash((node, tokens[position]))) in nodes:
                stack.append((child, position + 1))
            if (gap := hash((node, _GAP))) in nodes and position < gaps.get(gap, len(tokens)):
                gaps[gap] = position
                stack.append((gap, position + 1))
                budget -= len(places) // 8
                for token, found in places.items():
                    if (child := hash((gap, token))) in nodes:
                        stack += [(child, place + 1) for place in found[bisect_left(found, position + 1) :]]
        for node in filter(self._ends.__contains__, ends):
            yield from self._ends[node]
