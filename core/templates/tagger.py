"""Reads a paraphrase: which spans of a new text play which role.

It is a hidden Markov model over words and roles, kept as counts that can be added and taken away.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from heapq import nlargest
from math import log
from typing import NamedTuple

from wellworn.core.templates.spans import Span
from wellworn.core.templates.wording import TOKEN, Wording

LONGEST_TEXT = 64
"""In tokens."""
_LONGEST_SPAN = 10
_ROLES_A_SPAN = 3
_BEAM = 8
_UNSEEN_WORD = 1e-4
_START, _END, _WORD = "⟦start⟧", "⟦end⟧", "⟦word⟧"


class Tagging(NamedTuple):
    score: float
    symbols: tuple[str, ...]
    """The text's words in lower case, with a role in place of each span."""
    spans: tuple[tuple[str, Span], ...]


def symbol_of(role: str) -> str:
    return f"⟦{role}⟧"


def symbols_of(wording: Wording, roles: Sequence[str]) -> tuple[str, ...]:
    return tuple(
        symbol
        for part in wording
        for symbol in (TOKEN.findall(part.lower()) if isinstance(part, str) else [symbol_of(roles[part])])
    )


def _is_role(symbol: str) -> bool:
    return len(symbol) > 1 and symbol[0] == "⟦"


def _look(token: str) -> str:
    if token.isdigit():
        return "0" * min(len(token), 5)
    if not token.isalpha():
        return "a0" if token.isalnum() else token[0]
    return "AA" if token.isupper() and len(token) > 1 else "Aa" if token[0].isupper() else "a"


class _Counts:
    """Outcomes under conditions, smoothed as by Witten and Bell: the more varied, the more room for new ones."""

    def __init__(self) -> None:
        self._seen: dict[Hashable, Counter[Hashable]] = defaultdict(Counter)
        self._totals: Counter[Hashable] = Counter()

    def add(self, condition: Hashable, outcome: Hashable, sign: int) -> None:
        seen = self._seen[condition]
        seen[outcome] += sign
        self._totals[condition] += sign
        if not seen[outcome]:
            del seen[outcome]
        if not seen:
            del self._seen[condition], self._totals[condition]

    def chance(self, condition: Hashable, outcome: Hashable, otherwise: float) -> float:
        seen = self._seen.get(condition)
        if not seen:
            return otherwise
        return (seen.get(outcome, 0) + len(seen) * otherwise) / (self._totals[condition] + len(seen))


class Tagger:
    def __init__(self) -> None:
        self._next, self._symbols, self._values = _Counts(), _Counts(), _Counts()
        self._words, self._looks, self._lengths = _Counts(), _Counts(), _Counts()

    def count(
        self, wording: Wording, roles: Sequence[str], examples: Iterable[Sequence[str]], sign: int
    ) -> None:
        symbols = (_START, *symbols_of(wording, roles), _END)
        for earlier, before, symbol in zip((_START, *symbols), symbols, symbols[1:], strict=False):
            self._next.add(before, symbol, sign)
            self._next.add((earlier, before), symbol, sign)
            self._symbols.add(None, symbol if _is_role(symbol) else _WORD, sign)
        for token in (token for part in wording[::2] for token in TOKEN.findall(str(part))):
            self._count_token(_WORD, token, sign)
        for example in examples:
            for role, value in zip(map(symbol_of, roles), example, strict=True):
                tokens = TOKEN.findall(value)
                self._values.add(role, " ".join(tokens).lower(), sign)
                self._lengths.add(role, len(tokens), sign)
                for token in tokens:
                    self._count_token(role, token, sign)

    def _count_token(self, role: str, token: str, sign: int) -> None:
        self._words.add(role, token.lower(), sign)
        self._looks.add(role, _look(token), sign)

    def _token_chance(self, role: str, token: str) -> float:
        return self._words.chance(
            role, token.lower(), _UNSEEN_WORD * self._looks.chance(role, _look(token), 0.05)
        )

    def _value_score(self, role: str, value: str, length: int, of_tokens: float) -> float:
        new = self._lengths.chance(role, length, 0.5**length) * of_tokens
        return log(self._values.chance(role, value, new) + 1e-300)

    def _step(self, symbols: tuple[str, ...], symbol: str, alone: float) -> float:
        earlier, before = (_START, _START, *symbols[-2:])[-2:]
        return log(self._next.chance((earlier, before), symbol, self._next.chance(before, symbol, alone)))

    def _alone(self, symbol: str) -> float:
        return self._symbols.chance(None, symbol, 0.01)

    def tag(self, text: str, roles: Iterable[str]) -> list[Tagging]:
        """The likeliest readings of a text, best first."""
        found = list(TOKEN.finditer(text))
        tokens, symbols = [token[0] for token in found], sorted(map(symbol_of, roles))
        lowered = [token.lower() for token in tokens]
        chances = {role: [self._token_chance(role, token) for token in tokens] for role in symbols}
        beams: list[list[Tagging]] = [[Tagging(0.0, (), ())], *([] for _ in tokens)]
        for start, token in enumerate(tokens):
            beam = nlargest(_BEAM, beams[start])
            alone = self._alone(_WORD) * self._token_chance(_WORD, token)
            for score, before, spans in beam:
                word = lowered[start]
                beams[start + 1].append(
                    Tagging(score + self._step(before, word, alone), (*before, word), spans)
                )
            products, steps = dict.fromkeys(symbols, 1.0), {}
            for end in range(start + 1, min(start + _LONGEST_SPAN, len(tokens)) + 1):
                value, options = " ".join(lowered[start:end]), []
                for role in symbols:
                    products[role] *= chances[role][end - 1]
                    if role not in steps:
                        steps[role] = [
                            self._step(tagging.symbols, role, self._alone(role)) for tagging in beam
                        ]
                    emitted = self._value_score(role, value, end - start, products[role])
                    options.append((emitted + max(steps[role]), emitted, role))
                span = found[start].start(), found[end - 1].end()
                for _, emitted, role in nlargest(_ROLES_A_SPAN, options):
                    for (score, before, spans), step in zip(beam, steps[role], strict=True):
                        beams[end].append(
                            Tagging(score + step + emitted, (*before, role), (*spans, (role, span)))
                        )
        ended = (
            t._replace(score=t.score + self._step(t.symbols, _END, self._alone(_END))) for t in beams[-1]
        )
        return nlargest(2 * _BEAM, ended)
