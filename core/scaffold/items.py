"""Finds the members that correspond to items of an input list, such as fields, and adapts them to new items."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from wellworn.core.naming import words
from wellworn.core.scaffold.members import Body, CodeMember
from wellworn.core.scaffold.renaming import comparable, rename
from wellworn.core.scaffold.spec import Item, SpecFeatures
from wellworn.core.signature.names import fold
from wellworn.core.signature.vocabulary import is_common

_MOST_WORDS = 8
_MOST_CHARS = 2_000


def mark_items(member: CodeMember, spec: SpecFeatures) -> None:
    """Set `item` wherever the members of one kind in a body name most of a list's items, one each."""
    lists = {path: {fold(item.name): item for item in items} for path, items in spec.lists.items() if items}
    pending = member.bodies if lists else []
    for body in pending:
        phrases = list(map(_phrases, body.members))
        for path, known in lists.items():
            by_kind: dict[str, list[tuple[CodeMember, str]]] = defaultdict(list)
            for each, said in zip(body.members, phrases, strict=True):
                named = said & known.keys()
                longest = max(sorted(named), key=len, default="")
                if named and each.item is None and all(name in longest for name in named):
                    by_kind[each.kind].append((each, longest))
            for found in by_kind.values():
                covered, first = len({name for _, name in found}), found[0][0]
                if covered > len(known) / 2 and (covered > 1 or first.name or not first.bodies):
                    for each, name in found:
                        each.item = path, known[name]
        pending += [inner for each in body.members if each.item is None for inner in each.bodies]


def _phrases(member: CodeMember) -> set[str]:
    """Every short word sequence in a declaration's name or, for other members, in their text."""
    if member.is_import or member.kind in ("comment", "docstring"):
        return set()
    said = words(member.name or comparable(member.text()[:_MOST_CHARS]))
    return {"".join(said[start : start + n]) for start in range(len(said)) for n in range(1, _MOST_WORDS)}


@dataclass
class ItemMembers:
    """The members of one kind that correspond to the items of one list, across the versions of one body."""

    path: str
    kind: str
    members: dict[tuple[int, Item], list[CodeMember]] = field(default_factory=dict)
    """By the runs that have one version of the body, as a bit mask, and the item."""

    @property
    def runs(self) -> int:
        return sum({runs for runs, _ in self.members})

    def has_plain(self, item: Item) -> bool:
        return any(
            not theirs.attributes and fold(theirs.name) == fold(item.name) for _, theirs in self.members
        )

    def named(self, item: Item) -> list[CodeMember]:
        """The members for an item without attributes, such as an operation, that would suit any entity."""
        name = fold(item.name)
        return [
            member
            for (_, theirs), members in self.members.items()
            if not theirs.attributes and fold(theirs.name) == name
            for member in members
            if _is_general(member, theirs)
        ]

    def adapted(self, item: Item, case: str) -> tuple[int, list[CodeMember]]:
        """Copy the members of the most similar known item, renamed for this one. Also returns their runs."""
        runs, donor = max(self.members, key=lambda pair: (_likeness(item, pair[1]), -len(self.members[pair])))
        members = self.members[runs, donor]
        if not item.attributes:
            members = [member for member in members if _is_general(member, donor)][:1]
        copied = list(self._copied())
        old, new = (
            [each.name, *(dict(each.attributes).get(a, "") for a in copied)] for each in (donor, item)
        )
        return runs, [_renamed(member, old, new, case) for member in members]

    def _copied(self) -> Iterator[str]:
        """The attributes whose value appears in every item's members, such as a type or a label."""
        values, missed = defaultdict[str, set[str]](set), set()
        for (_, item), members in self.members.items():
            text = "".join(member.text() for member in members) if item.attributes else ""
            for attribute, value in item.attributes:
                values[attribute].add(value)
                if value not in text:
                    missed.add(attribute)
        return (attribute for attribute in sorted(values.keys() - missed) if len(values[attribute]) > 1)


def group_item_members(bodies: Sequence[tuple[int, Body]]) -> list[ItemMembers]:
    found: dict[tuple[str, str], ItemMembers] = {}
    for runs, body in bodies:
        for member in body.members:
            if member.item:
                path, item = member.item
                mirror = found.setdefault((path, member.kind), ItemMembers(path, member.kind))
                mirror.members.setdefault((runs, item), []).append(member)
    return list(found.values())


def _is_general(member: CodeMember, item: Item) -> bool:
    """Whether the name suits any entity: true for `create` and `create_<entity>`, false for `create_cluster`."""
    own = words(item.name)
    return all(word in own or is_common(word) for word in words(member.name))


def _likeness(ours: Item, theirs: Item) -> float:
    """Equal attributes come first, since a field's type shapes its line more than its name does."""
    shared = ours.attributes & theirs.attributes
    ours_said, theirs_said = set(words(ours.name)), set(words(theirs.name))
    named = len(ours_said & theirs_said) / max(1, len(ours_said | theirs_said))
    return sum(1.0 if value in ("True", "False") else 1.5 for _, value in shared) + 0.9 * named


def _renamed(member: CodeMember, old: Sequence[str], new: Sequence[str], case: str) -> CodeMember:
    def renamed(text: str) -> str:
        return rename(text, old, new, case)

    parts: list[str | Body] = [
        renamed(part)
        if isinstance(part, str)
        else Body(part.key, [_renamed(each, old, new, case) for each in part.members])
        for part in member.parts
    ]
    defines = frozenset(map(renamed, member.defines))
    return replace(member, key=f"{member.key} for {new[0]}", parts=parts, defines=defines, item=None)
