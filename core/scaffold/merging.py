"""Merges sibling files into one: the members that they agree on, each in its most common form."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from wellworn.core.naming import words
from wellworn.core.scaffold.items import ItemMembers, group_item_members
from wellworn.core.scaffold.layout import lay_out
from wellworn.core.scaffold.members import Body, CodeMember, RenderedMember
from wellworn.core.scaffold.ordering import merged_order
from wellworn.core.scaffold.renaming import MARKS
from wellworn.core.scaffold.spec import Item
from wellworn.core.scaffold.voters import Voters
from wellworn.core.scaffold.voting import Vote
from wellworn.core.signature.languages import Language
from wellworn.core.signature.names import fold

_KEEP_MEMBER, _KEEP_LINE = 0.3, 0.2
"""A member or a line is kept above this probability, where it saves more writing than it costs to delete."""
_INHERITED = 0.8
"""Nested members start from their parent's probability raised to this power."""
_MOST_NEW_ITEMS = 300
_ARGUMENTS = ("parameters", "argument_list")
_NEVER_EMPTY = ("parameters", "import_from_statement", "named_imports")

Variants = list[tuple[int, CodeMember]]
"""The versions of one member, nearest first, each with the runs that have it as a bit mask."""
Bodies = list[tuple[int, Body]]
T = TypeVar("T", CodeMember, Body)


def _distinct(versions: Iterable[tuple[int, T]]) -> list[tuple[int, T]]:
    """Join equal versions, so that the work of a merge grows with the differences and not with the runs."""
    found: dict[int, tuple[int, T]] = {}
    for runs, version in versions:
        known = found.get(fingerprint := version.fingerprint())
        found[fingerprint] = (known[0] | runs, known[1]) if known else (runs, version)
    return list(found.values())


@dataclass(slots=True)
class _MemberCandidate:
    variants: Variants = field(default_factory=list)
    runs: int = 0
    places: float = 0.0
    """The sum of its relative positions in their bodies."""
    chance: float = 0.0
    written: RenderedMember | None = None


class Merger:
    def __init__(self, voters: Voters, vote: Vote, language: Language) -> None:
        self._vote, self._language, self._lists = vote, language, voters.spec.lists
        self._listed = {path: {fold(item.name) for item in items} for path, items in self._lists.items()}
        self._clear = sum(1 << run for run, names in enumerate(voters.names[1]) if len(words(names[0])) > 1)
        """The runs whose entity has several words, and so shows each letter case."""
        self._room = _MOST_NEW_ITEMS
        self.sources = 0
        """A bit mask of the runs that contributed a line."""

    def merge(self, files: Variants) -> str:
        return "\n".join(self._write(files, 1.0, set()).lines).strip("\n") + "\n"

    def _write(self, variants: Variants, chance: float, needed: set[str]) -> RenderedMember:
        """`needed` holds the names that an import should bind."""
        variants = _distinct(variants)
        runs, member = self._most_usual(variants, needed)
        if member.lines:
            self._credit(runs)
        written = RenderedMember(member, [], set(member.uses), set(member.defines))
        arguments: set[str] = set()
        for part in member.parts:
            if isinstance(part, str):
                written.lines.append(part)
                continue
            bodies = _distinct(
                (r, body) for r, each in variants for body in each.bodies if body.key == part.key
            )
            chosen = self._unchanged(bodies, chance) or self._choose(
                bodies, chance, needed if member.is_import else set()
            )
            if part.key[0] in _ARGUMENTS:
                arguments.update(re.split(r"[=:,]", line)[0].strip() for line in member.lines)
                chosen = [child for child in chosen if child.member.key not in arguments]
                arguments.update(child.member.key for child in chosen)
            written.lines += lay_out(chosen, part, self._language)
            defined = {name for child in chosen for name in child.defines}
            written.uses |= {name for child in chosen for name in child.uses} - defined
            if member.is_import:
                written.defines |= defined
        return written

    def _credit(self, runs: int) -> None:
        """Count the nearest of the runs that have a line as its source."""
        runs = runs & self._clear or runs
        self.sources |= runs & -runs

    def _unchanged(self, bodies: Bodies, parent: float) -> list[RenderedMember] | None:
        """All members of a body that has only one version, if a vote would keep them at every depth."""
        if len(bodies) > 1:
            return None
        runs, body = bodies[0]
        presence = self._vote.presence(runs, runs)
        # With depth, a member's probability moves steadily from the first of these towards the second.
        if min(parent * presence, presence ** (1 / (1 - _INHERITED))) <= _KEEP_MEMBER:
            return None
        if body.rendered is None and body.is_plain():
            body.rendered = [self._write([(runs, member)], 1.0, set()) for member in body.members]
        if body.rendered:
            self._credit(runs)
        return body.rendered

    def _most_usual(self, variants: Variants, needed: set[str]) -> tuple[int, CodeMember]:
        if len(variants) == 1:
            return variants[0]
        among, holders, forms = 0, defaultdict[str, int](int), dict[tuple[str, ...], tuple[int, CodeMember]]()
        for runs, member in variants:
            among |= runs
            known = forms.setdefault(member.lines, (runs, member))
            if runs & self._clear and not known[0] & self._clear:
                forms[member.lines] = runs, member
            for line in member.lines:
                holders[line] |= runs

        def worth(variant: tuple[int, CodeMember]) -> tuple[int, float]:
            gain = sum(self._vote.chance(holders[line], among) - _KEEP_LINE for line in variant[1].lines)
            # If all names differ, prefer one with a placeholder for the entity to one specific to another run.
            gain += _KEEP_LINE * bool(re.search(f"[{MARKS}]", variant[1].name))
            return len(needed & variant[1].binds()) if needed else 0, round(gain, 9)

        return max(forms.values(), key=worth) if len(forms) > 1 else next(iter(forms.values()))

    def _choose(self, bodies: Bodies, parent: float, needed: set[str]) -> list[RenderedMember]:
        candidates, among = self._candidates(bodies), sum(runs for runs, _ in bodies)
        imports, others = list[_MemberCandidate](), list[_MemberCandidate]()
        for candidate in candidates.values():
            candidate.chance = parent * self._vote.presence(candidate.runs, among)
            (imports if candidate.variants[0][1].is_import else others).append(candidate)
        for candidate in others:
            if candidate.chance > _KEEP_MEMBER:
                self._take(candidate, set())
        orders = [[member.key for member in body.members] for _, body in bodies]
        for group in group_item_members(bodies) if self._lists else ():
            if group.path in self._lists and self._vote.presence(group.runs, among) > _KEEP_MEMBER:
                orders.append(self._add_items(group, bodies, candidates))
        needed = self._add_definitions(list(candidates.values()), needed)
        self._add_imports(imports, among, parent, needed)
        if (
            bodies[0][1].key[0] in _NEVER_EMPTY
            and candidates
            and not any(c.written for c in candidates.values())
        ):
            self._take(max(candidates.values(), key=lambda each: each.chance), needed)
        places = {
            key: each.places / each.runs.bit_count() for key, each in candidates.items() if each.written
        }
        return [written for key in merged_order(places, orders) if (written := candidates[key].written)]

    def _candidates(self, bodies: Bodies) -> dict[str, _MemberCandidate]:
        candidates: dict[str, _MemberCandidate] = defaultdict(_MemberCandidate)
        for runs, body in bodies:
            step = runs.bit_count() / len(body.members)
            for position, member in enumerate(body.members):
                if member.item and not self._keeps(*member.item):
                    continue
                candidate = candidates[member.key]
                candidate.variants.append((runs, member))
                candidate.runs |= runs
                candidate.places += (position + 0.5) * step
        return candidates

    def _keeps(self, path: str, item: Item) -> bool:
        """Whether a member for another run's item is voted on. Those for items with attributes are written anew."""
        listed = self._listed.get(path)
        return listed is None or (not item.attributes and fold(item.name) in listed)

    def _take(self, candidate: _MemberCandidate, needed: set[str]) -> RenderedMember:
        candidate.written = self._write(candidate.variants, candidate.chance**_INHERITED, needed)
        return candidate.written

    def _add_imports(
        self, imports: list[_MemberCandidate], among: int, parent: float, needed: set[str]
    ) -> None:
        """Keep the imports that are needed or common, without binding any name twice."""
        bound = set[str]()
        for candidate in sorted(imports, key=lambda each: -each.chance):
            candidate.variants = [each for each in candidate.variants if bound.isdisjoint(each[1].binds())]
            forms = defaultdict[tuple[str, ...], int](int)
            for runs, member in candidate.variants:
                forms[member.lines] |= runs
            usual = candidate.chance > _KEEP_MEMBER and any(
                parent * self._vote.presence(runs, among) > _KEEP_LINE for runs in forms.values()
            )
            if usual or any(needed & member.binds() for _, member in candidate.variants):
                bound |= self._take(candidate, needed - bound).defines
                needed = needed - bound

    def _add_definitions(self, candidates: list[_MemberCandidate], needed: set[str]) -> set[str]:
        """Add the members that define names used by those already kept. Returns the names still undefined."""
        while True:
            taken = [candidate.written for candidate in candidates if candidate.written]
            missing = needed.union(*(each.uses for each in taken)).difference(
                *(each.defines for each in taken)
            )
            definers = [
                candidate
                for candidate in candidates
                if not candidate.written
                and not (member := candidate.variants[0][1]).is_import
                and candidate.runs & self.sources
                and not missing.isdisjoint(member.defines)
            ]
            if not definers:
                return missing
            for candidate in sorted(definers, key=lambda each: -each.chance):
                if not missing.isdisjoint(candidate.variants[0][1].defines):
                    missing -= self._take(candidate, set()).defines | candidate.variants[0][1].defines

    def _add_items(
        self, group: ItemMembers, bodies: Bodies, candidates: dict[str, _MemberCandidate]
    ) -> list[str]:
        """Give each item of the work's list its members. Returns an order that says where the new ones go."""
        nearest = next(iter(group.members))[0]
        model = next(body for runs, body in bodies if runs == nearest).members
        first = next(n for n, each in enumerate(model) if each.item and each.kind == group.kind)
        added = []
        for item in self._lists[group.path]:
            if known := [candidates[member.key] for member in group.named(item)]:
                if not any(candidate.written for candidate in known):
                    best = max(known, key=lambda each: each.chance)
                    best.chance = max(best.chance, _KEEP_MEMBER)
                    self._take(best, set())
            elif self._room > 0 and not group.has_plain(item):
                self._room -= 1
                runs, members = group.adapted(item, self._language.case)
                run = runs & -runs
                for member in members:
                    new = candidates[member.key] = _MemberCandidate([(run, member)], run, first / len(model))
                    new.chance = 1.0 if item.attributes else _KEEP_MEMBER * self._vote.regularity
                    self._take(new, set())
                    added.append(member.key)
        return (
            [each.key for each in model[:first]]
            + added
            + [each.key for each in model[first:] if not each.item]
        )
