"""A situation in which a template was seen: the parts of the work that its outcome does not copy."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from zlib import crc32

from wellworn.core.canonical import Json, canonical, digest
from wellworn.core.model import READS_FORMAT_1, SlimModel
from wellworn.core.templates.paths import blanked
from wellworn.core.templates.program import Mask
from wellworn.core.templates.rules import WorkFacts
from wellworn.core.templates.wording import Wording

_MOST_DETAILS = 48
_LONGEST_PATH = 120


@dataclass(slots=True, kw_only=True)
class Situation(SlimModel):
    __pydantic_config__ = READS_FORMAT_1

    id: str
    template: str
    position: int
    """How many steps the thread had taken."""
    situation: str
    boundary: str
    wording: Wording | None = None
    details: dict[str, str] = field(default_factory=dict)
    """Digests of some uncopied values, by path, to tell where other work differs."""
    runs: int = 0


def remainders(thread: WorkFacts, mask: Mask) -> Iterator[Json]:
    """Yield the uncopied part of the intent (without its text), and then of each step."""
    intent = blanked(thread.intent, mask.cut)
    intent.pop("text", None)
    yield intent
    cuts = mask.cut.get("steps", {})
    for index, step in enumerate(thread.steps):
        rest = blanked(step, cuts.get(index))
        # The arguments of the template's own steps are checked against those that it gives.
        yield rest if index < mask.given else rest | {"args": None}


def running_digests(thread: WorkFacts, mask: Mask) -> list[str]:
    """For each number of steps, a digest of the uncopied parts of the work up to that step."""
    digests = [str(mask.given)]
    for rest in remainders(thread, mask):
        digests.append(digest([digests[-1], rest]))
    return digests[1:]


def plain_wording(thread: WorkFacts, mask: Mask) -> Wording | None:
    """The wording under a program that copies no span: the whole text, unless that is ignored or an echo."""
    text = thread.intent.get("text")
    return None if text is None or "text" in mask.cut else (text,)


def wording_digest(wording: Wording | None) -> str:
    return "" if wording is None else digest(wording, size=12)


def details_of(rest: Json, position: int) -> dict[str, str]:
    """Checksums of uncopied values by path, outermost first: the intent's at position 0, else the last step's."""
    details: dict[str, str] = {}
    waiting = [(f"steps.{position - 1}." if position else "", rest)]
    for prefix, value in waiting:
        for key in sorted(value) if type(value) is dict else range(len(value)):
            if len(details) == _MOST_DETAILS:
                return details
            if (item := value[key]) and type(item) in (dict, list):
                waiting.append((f"{prefix}{key}.", item))
            elif item is not None and item != []:
                details[f"{prefix}{key}"[:_LONGEST_PATH]] = f"{crc32(canonical(item)):x}"
    return details
