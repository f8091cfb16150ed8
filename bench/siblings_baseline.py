"""What a short script does in Wellworn's place: copy the nearest earlier file by spec, and rename its entity."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache

from wellworn.core.naming import FORMS, words
from wellworn.core.scaffold.renaming import rename
from wellworn.core.signature import Signature, extract
from wellworn.core.signature.scope import starred
from wellworn.core.work import File, Work

Node = tuple[dict, dict]
"""A work and its file."""

_CASES = ("pascal", "camel", "snake", "screaming", "kebab", "title")


@lru_cache(maxsize=64)
def line_ratio(ours: str, theirs: str) -> float:
    lines = ([line.strip() for line in text.splitlines() if line.strip()] for text in (ours, theirs))
    return SequenceMatcher(None, *lines, autojunk=False).ratio()


def jaccard(ours: set, theirs: set) -> float:
    return len(ours & theirs) / len(ours | theirs) if ours or theirs else 1.0


def _facts(work: dict) -> set[str]:
    facts = set(words(work["input"]["entity"]))
    for key, value in work["input"].items():
        facts.update(f"{key}={json.dumps(item)}" for item in (value if isinstance(value, list) else [value]))
    return facts


_SIMILARITIES: dict[str, Callable[[dict, dict], float]] = {
    "shared facts": lambda a, b: jaccard(_facts(a), _facts(b)),
    "equal fields": lambda a, b: sum(value == b["input"].get(key) for key, value in a["input"].items()),
    "similar JSON": lambda a, b: SequenceMatcher(
        None, json.dumps(a["input"]), json.dumps(b["input"])
    ).ratio(),
}


def nearest(work: dict, earlier: list[Node]) -> Iterator[tuple[str, Node]]:
    """The nearest node under each setting of the script."""
    for label, similarity in _SIMILARITIES.items():
        scored = [(similarity(work, node[0]), node) for node in earlier]
        for tie, step in (("first", 1), ("latest", -1)):
            yield f"{label}, {tie}", max(scored[::step], key=lambda pair: pair[0])[1]


def renamed(node: Node, work: dict) -> Iterator[tuple[str, str]]:
    """The node's file for this work: by replacing each letter case in turn, and by Wellworn's own renaming."""
    (old, new), text = (each["input"]["entity"] for each in (node[0], work)), node[1]["content"]
    yield "whole words", rename(text, [old], [new], "snake" if node[1]["path"].endswith(".py") else "camel")
    for form in (*(f"plural_{case}" for case in _CASES), "as_is", *_CASES):
        text = text.replace(FORMS[form](old), FORMS[form](new))
    yield "replace", text


def signature_members(signature: dict) -> set[str]:
    """What a signature, as the API shows it, declares: one string for each import, route, name, type and base."""
    members = set()

    def add(declaration: dict, within: str, position: int) -> None:
        kind = declaration["kind"]
        path = f"{within}.{position if kind == 'parameter' else declaration.get('name')}"
        members.add(f"{kind} {path}: {declaration.get('type', '')}")
        members.update(f"base {path}: {base}" for base in declaration.get("bases", []))
        if returns := declaration.get("returns"):
            members.add(f"returns {path}: {returns}")
        for number, inner in enumerate([*declaration.get("parameters", []), *declaration.get("members", [])]):
            add(inner, path, number)

    for file in signature.get("files", []):
        members.update(f"{field} {each}" for field in ("imports", "routes") for each in file.get(field, []))
        for declaration in [*file.get("exports", []), *file.get("localTypes", [])]:
            add(declaration, "", 0)
    return set(map(starred, members))


def as_work(work: dict) -> Work:
    return Work.model_validate(work | {"namespace": "org/project"})


@lru_cache(maxsize=128)
def _signature(node: str) -> Signature:
    work, file = json.loads(node)
    return extract([File(**file)], as_work(work)).signature


def declared(node: Node, work: dict) -> set[str]:
    """The members of the node's signature, in this work's names."""
    return signature_members(_signature(json.dumps(node)).fill(as_work(work)))


def baseline(family: list[Node], first_scored: int) -> dict[str, float]:
    """The script's summed scores, each under the setting that turns out best for this family."""
    files, signatures = Counter[tuple[str, str]](), Counter[str]()
    for position, (work, file) in enumerate(family[first_scored:], first_scored):
        real = declared((work, file), work)
        for choice, node in nearest(work, family[:position]):
            signatures[choice] += jaccard(declared(node, work), real)
            for renaming, text in renamed(node, work):
                files[choice, renaming] += line_ratio(text, file["content"])
    return {
        "nearest file": max(files.values(), default=0),
        "nearest signature": max(signatures.values(), default=0),
    }
