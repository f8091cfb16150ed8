"""One file from several siblings: the members that they agree on, each in its most usual form."""

from collections import defaultdict
from dataclasses import dataclass, field

from wellworn.core.naming import words
from wellworn.core.scaffold import items
from wellworn.core.scaffold.members import Body, Member
from wellworn.core.scaffold.ordering import merged_order
from wellworn.core.scaffold.spec import Item
from wellworn.core.scaffold.voters import Voters
from wellworn.core.scaffold.voting import Vote
from wellworn.core.signature.languages import Language

LINE = 0.2
KEEP = 0.3
FEW = 2
CLOSURE = 2
DONORS = 4
_MOST_NEW_ITEMS = 200

Variants = list[tuple[int, Member]]
"""The counterparts of one member, each with its run's position in the vote, nearest first."""


@dataclass(slots=True)
class _Written:
    member: Member
    lines: list[str]
    uses: set[str]
    defines: set[str]


@dataclass(slots=True)
class _Candidate:
    variants: Variants = field(default_factory=list)
    runs: int = 0
    places: float = 0.0
    """The sum of its relative positions in their bodies."""
    chance: float = 0.0
    written: _Written | None = None

    @property
    def place(self) -> float:
        return self.places / len(self.variants)


class Merger:
    def __init__(self, voters: Voters, vote: Vote, language: Language) -> None:
        spec = voters.spec
        self._voters, self._vote, self._case = voters.specs, vote, language.case
        self._python = language.name == "python"
        self._clear = sum(1 << run for run, names in enumerate(voters.names[1]) if len(words(names[0])) > 1)
        """The runs whose entity has several words, and so shows each letter case."""
        self._wanted = {path: {items.fold(i.name): i for i in listed} for path, listed in spec.lists.items()}
        self._room = _MOST_NEW_ITEMS
        self.sources = 0
        """The runs that gave a line."""

    def merge(self, files: Variants) -> str:
        self._few = len(files) <= FEW
        return "\n".join(self._write(files, 1.0, set()).lines) + "\n"

    def _write(self, variants: Variants, chance: float, needed: set[str]) -> _Written:
        run, member = self._most_usual(variants, needed)
        self.sources |= 1 << run
        written = _Written(member, [], set(member.uses), set(member.defines))
        for part in member.parts:
            if isinstance(part, str):
                written.lines.append(part)
                continue
            bodies = [(r, body) for r, each in variants for body in each.bodies if body.key == part.key]
            chosen = self._choose(bodies, part, chance, needed if member.is_import else set())
            indent = part.members[0].indent
            for position, child in enumerate(chosen):
                written.lines += [""] * (position and _blanks(chosen[position - 1].member, child.member))
                old = child.member.indent
                written.lines += (
                    child.lines if old == indent else [_moved(x, old, indent) for x in child.lines]
                )
            defined = {name for child in chosen for name in child.defines}
            written.uses |= {name for child in chosen for name in child.uses} - defined
            if member.is_import:
                written.defines |= defined
            if part.key[0] == "block" and self._python and all(c.member.kind == "comment" for c in chosen):
                written.lines.append(indent + "...")
        return written

    def _most_usual(self, variants: Variants, needed: set[str]) -> tuple[int, Member]:
        if len(variants) == 1:
            return variants[0]
        among, holders, forms = 0, defaultdict[str, int](int), dict[tuple[str, ...], tuple[int, Member]]()
        for run, member in variants:
            among |= 1 << run
            known = forms.setdefault(member.lines, (run, member))
            if self._clear >> run & 1 and not self._clear >> known[0] & 1:
                forms[member.lines] = run, member
            for line in member.lines:
                holders[line] |= 1 << run

        def worth(variant: tuple[int, Member]) -> tuple[int, float]:
            member = variant[1]
            gain = sum(self._vote.chance(holders[line], among) - LINE for line in member.lines)
            return len(needed & _bound(member)) if needed else 0, round(gain, 9)

        return max(forms.values(), key=worth) if len(forms) > 1 else next(iter(forms.values()))

    def _choose(
        self, bodies: list[tuple[int, Body]], own: Body, parent: float, needed: set[str]
    ) -> list[_Written]:
        candidates: dict[str, _Candidate] = defaultdict(_Candidate)
        among = 0
        for run, body in bodies:
            among |= 1 << run
            for position, member in enumerate(body.members):
                if member.item is None or self._keeps_item(run, member):
                    candidate = candidates[member.key]
                    candidate.variants.append((run, member))
                    candidate.runs |= 1 << run
                    candidate.places += (position + 0.5) / len(body.members)
        imports = []
        for candidate in candidates.values():
            candidate.chance = parent * self._vote.chance(candidate.runs, among)
            if self._few and candidate.runs & among & -among:
                candidate.chance = 1.0
            if candidate.variants[0][1].is_import:
                imports.append(candidate)
            elif candidate.chance > KEEP:
                self._take(candidate, set())
        orders = self._add_items(bodies, candidates, parent)
        needed = self._define([c for c in candidates.values() if not c.variants[0][1].is_import], needed, own)
        for candidate in sorted(imports, key=lambda c: -c.chance):
            if candidate.chance > KEEP or any(needed & _bound(member) for _, member in candidate.variants):
                needed = needed - self._take(candidate, needed).defines
        if imports and own.key[0] != "import_spec_list" and not any(c.written for c in candidates.values()):
            self._take(max(imports, key=lambda c: c.chance), needed)
        taken = {key: candidate for key, candidate in candidates.items() if candidate.written}
        orders = [[member.key for member in body.members] for _, body in bodies] + orders
        return [
            written
            for key in merged_order({key: c.place for key, c in taken.items()}, orders)
            if (written := taken[key].written)
        ]

    def _take(self, candidate: _Candidate, needed: set[str]) -> _Written:
        candidate.written = self._write(candidate.variants, max(candidate.chance, 0.0) ** POWER, needed)
        return candidate.written

    def _define(self, candidates: list[_Candidate], needed: set[str], body: Body) -> set[str]:
        """Take the members that define what those taken use. Returns the names that remain undefined."""
        while True:
            taken = [candidate.written for candidate in candidates if candidate.written]
            missing = needed.union(*(w.uses for w in taken)).difference(*(w.defines for w in taken))
            runs = 0
            for candidate in candidates:
                runs |= candidate.runs if candidate.written else 0
            definers = [
                c
                for c in candidates
                if not c.written
                and c.runs & self.sources
                and not missing.isdisjoint(c.variants[0][1].defines)
            ]
            if not definers or body.key[0] == "class_body" or CLOSURE == 0:
                return missing
            self._take(max(definers, key=lambda c: c.chance), set())

    def _item(self, run: int, member: Member) -> Item:
        assert member.item is not None
        return self._voters[run].lists[member.item[0]][member.item[1]]

    def _keeps_item(self, run: int, member: Member) -> bool:
        assert member.item is not None
        wanted, item = self._wanted.get(member.item[0]), self._item(run, member)
        return wanted is None or (not item.attributes and items.fold(item.name) in wanted)

    def _add_items(
        self, bodies: list[tuple[int, Body]], candidates: dict[str, _Candidate], parent: float
    ) -> list[list[str]]:
        """Give each item of the work's lists its members. Returns orders that say where the new ones go."""
        groups: dict[tuple[str, str], dict[tuple[int, Item], list[Member]]] = defaultdict(
            lambda: defaultdict(list)
        )
        among = 0
        for run, body in bodies:
            among |= 1 << run
            for member in body.members:
                if member.item and member.item[0] in self._wanted:
                    groups[member.item[0], member.kind][run, self._item(run, member)].append(member)
        orders = []
        for (path, kind), donors in groups.items():
            runs = sum({1 << run for run, _ in donors})
            if not (self._few and runs & among & -among) and self._vote.chance(runs, among) <= KEEP:
                continue
            copied = items.copied_attributes(
                [(item, found[0].text()) for (_, item), found in donors.items() if item.attributes]
            )
            keys = []
            for name, item in self._wanted[path].items():
                own = [
                    candidates[member.key]
                    for (_, theirs), found in donors.items()
                    if not theirs.attributes and items.fold(theirs.name) == name
                    for member in found
                ]
                if own:
                    if not any(candidate.written for candidate in own):
                        self._take(max(own, key=lambda c: c.chance), set())
                elif self._room > 0:
                    self._room -= 1
                    keys += self._add_item(item, donors, copied, candidates, parent)
            run = next(iter(donors))[0]
            model = next(body for r, body in bodies if r == run).members
            first = next(n for n, m in enumerate(model) if m.item and (m.item[0], m.kind) == (path, kind))
            for key in keys:
                candidates[key].places = (first + 0.5) / len(model) * len(candidates[key].variants)
            orders.append(
                [m.key for m in model[:first]] + keys + [m.key for m in model[first:] if not m.item]
            )
        return orders

    def _add_item(
        self,
        item: Item,
        donors: dict[tuple[int, Item], list[Member]],
        copied: list[str],
        candidates: dict[str, _Candidate],
        parent: float,
    ) -> list[str]:
        run, donor = max(donors, key=lambda pair: (items.likeness(item, pair[1]), -len(donors[pair])))
        old, new = (
            [each.name, *(dict(each.attributes).get(a, "") for a in copied)] for each in (donor, item)
        )
        keys = []
        for member in donors[run, donor][: None if item.attributes else 1]:
            member = items.for_item(member, old, new, self._case)
            keys.append(f"{member.key} for {item.name}")
            candidates[keys[-1]] = candidate = _Candidate([(run, member)], 1 << run)
            if item.attributes or self._few:
                self.sources |= 1 << run
                candidate.written = _Written(
                    member, member.text().split("\n"), _uses(member), set(member.defines)
                )
            else:
                self._take(candidate, set())
        return keys


POWER = 0.5


def _uses(member: Member) -> set[str]:
    return set(member.uses).union(*(_uses(each) for body in member.bodies for each in body.members))


def _bound(member: Member) -> frozenset[str]:
    return member.defines.union(*(each.defines for body in member.bodies for each in body.members))


def _blanks(before: Member, member: Member) -> int:
    apart = before.kind != member.kind and (before.is_import or before.name or member.name)
    return member.blanks or int(bool(apart and not member.is_import))


def _moved(line: str, old: str, new: str) -> str:
    return new + line[len(old) :] if line and line.startswith(old) else line
