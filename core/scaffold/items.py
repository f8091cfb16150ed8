"""Members that are there for one item of a list in the input, such as a field, and their like for a new item."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from wellworn.core.naming import words
from wellworn.core.scaffold.members import Body, Member
from wellworn.core.scaffold.renaming import comparable, rename
from wellworn.core.scaffold.spec import Item, Spec

_MOST_WORDS = 6
_MOST_CHARS = 2_000


def fold(name: str) -> str:
    return "".join(words(name))


def mark_items(member: Member, spec: Spec) -> None:
    """Set `item` wherever the members of one kind in a body name most of a list's items, one each."""
    positions = {
        path: {fold(item.name): n for n, item in enumerate(items)} for path, items in spec.lists.items()
    }
    pending = member.bodies if any(positions.values()) else []
    for body in pending:
        phrases = [set() if each.is_import else _phrases(each) for each in body.members]
        for path, known in positions.items():
            by_kind: dict[str, list[tuple[Member, str]]] = defaultdict(list)
            for each, said in zip(body.members, phrases, strict=True):
                named = said & known.keys()
                longest = max(sorted(named), key=len, default="")
                if named and each.item is None and all(name in longest for name in named):
                    by_kind[each.kind].append((each, longest))
            for found in by_kind.values():
                covered = len({name for _, name in found})
                if covered > len(known) / 2 and (covered > 1 or not found[0][0].bodies or found[0][0].name):
                    for each, name in found:
                        each.item = path, known[name]
        pending += [inner for each in body.members if each.item is None for inner in each.bodies]


def _phrases(member: Member) -> set[str]:
    """Each run of words in a declaration's name, or anywhere in another member."""
    if member.kind in ("comment", "docstring"):
        return set()
    said = words(member.name or comparable(member.text()[:_MOST_CHARS]))
    return {"".join(said[start : start + n]) for start in range(len(said)) for n in range(1, _MOST_WORDS)}


def likeness(ours: Item, theirs: Item) -> float:
    """Equal attributes come first, since a field's type shapes its line more than its name does."""
    shared = ours.attributes & theirs.attributes
    ours_said, theirs_said = set(words(ours.name)), set(words(theirs.name))
    named = len(ours_said & theirs_said) / max(1, len(ours_said | theirs_said))
    return sum(1.0 if value in ("True", "False") else 1.5 for _, value in shared) + 0.9 * named


def copied_attributes(examples: Sequence[tuple[Item, str]]) -> list[str]:
    """The attributes whose value each item's text spells out, as it may a type or a label."""
    values: dict[str, set[str]] = defaultdict(set)
    missed = set()
    for item, text in examples:
        for attribute, value in item.attributes:
            values[attribute].add(value)
            if value not in text:
                missed.add(attribute)
    return sorted(attribute for attribute in values.keys() - missed if len(values[attribute]) > 1)


def for_item(member: Member, old: Sequence[str], new: Sequence[str], case: str) -> Member:
    """The member with one item's names in place of another's."""

    def renamed(text: str) -> str:
        return rename(text, old, new, case)

    parts: list[str | Body] = [
        renamed(part)
        if isinstance(part, str)
        else Body(part.key, [for_item(each, old, new, case) for each in part.members])
        for part in member.parts
    ]
    lines = tuple(filter(None, (comparable(part).strip() for part in parts if isinstance(part, str))))
    defines = frozenset(map(renamed, member.defines))
    return replace(member, key=renamed(member.key), parts=parts, lines=lines, defines=defines, item=None)
