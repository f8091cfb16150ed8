"""What every foreign log says about a run: who, when, which one, and whether it was accepted."""

import math
import re
from datetime import datetime

from wellworn.core import limits
from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput
from wellworn.core.logs.options import ReadOptions
from wellworn.core.logs.results import UnreadableLog
from wellworn.core.logs.times import parse_time
from wellworn.core.logs.values import Object, fingerprint, shown
from wellworn.core.work import Run

_WORDS = {
    True: "true t yes y accept accepted pass passed ok correct success succeeded approved verified good ✓ ✔",
    False: "false f no n reject rejected fail failed failure incorrect wrong error bad ✗ ✘",
    None: "null none nan na n/a #n/a \\n - ? pending unknown unjudged skipped",
}
_VERDICTS = {word: accepted for accepted, words in _WORDS.items() for word in words.split()}
_WHOLE = re.compile(r"(?<=\d)\.0$")  # pandas writes a column of ids that has a gap as floats


def build(work: Object, done: Object, about: Object, options: ReadOptions) -> Run:
    """A run from its work, what was done, and the fields in `columns.ABOUT`."""
    namespace = _label(about.get("namespace")) or options.namespace
    if not namespace:
        raise UnreadableLog("does not say where its runs go; set --namespace, as in acme/shop")
    times = about.get("time")
    at = parse_time(" ".join(map(str, times)), options.date_order) if times else None
    place = {"namespace": namespace, "node_type": _label(about.get("node_type")) or options.node_type}
    run = {
        "work": work | place,
        "actor": _label(about.get("actor")) or options.actor,
        "thread": _thread(about.get("id", []), at),
        "verdict": _verdict(about, options),
        "at": at,
    }
    return Run.parse(run | done)


def dependency(name: str, content: Json) -> str:
    """Names what an answer rests on by its digest, so that a change to it stops a replay."""
    return f"{name}@{fingerprint(content, name)}"


def _label(value: Json) -> str:
    return "" if value is None or isinstance(value, dict | list) else str(value).strip()


def _thread(ids: list[Json], at: datetime | None) -> str | None:
    """Made of the record alone, never its file or position, so that any copy gives the same run."""
    parts = [_WHOLE.sub("", _label(part)) for part in ids] + ([at.isoformat()] if at else [])
    thread = "/".join(parts)
    return fingerprint(thread, "the id") if len(thread) > limits.NAME_CHARS else thread or None


def _verdict(about: Object, options: ReadOptions) -> Object | None:
    given = about.get("verdict")
    evaluator = _label(about.get("evaluator")) or options.evaluator
    if isinstance(given, dict):
        return {"evaluator": evaluator} | given
    accepted = _accepted(given, options.pass_mark)
    if accepted is None:
        return None
    return {"evaluator": evaluator, "accepted": accepted, "reason": _label(about.get("reason")) or None}


def _accepted(given: Json, pass_mark: float | None) -> bool | None:
    word = str(given).strip().casefold()
    if word in _VERDICTS:
        return _VERDICTS[word]
    try:
        score = float(re.sub(r",(?=\d\d?$)", ".", word))
    except ValueError:
        score = math.nan
    if not math.isfinite(score):
        raise BadInput(f"the verdict {shown(given)} is neither an accept nor a reject; write true or false")
    if pass_mark is not None:
        return score >= pass_mark
    if score not in (0, 1):
        raise BadInput(f"the verdict {shown(given)} is a score; set --pass-mark to the lowest that passes")
    return score == 1
