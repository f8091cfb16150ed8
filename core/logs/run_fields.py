"""Completes a run with what logs of every format may say: its actor, time, ids, user, usage and verdict."""

import math
import re
import shlex
import unicodedata
from dataclasses import replace
from datetime import datetime

from wellworn.core import limits
from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput
from wellworn.core.logs.options import ReadOptions
from wellworn.core.logs.results import Entry, UnreadableLog
from wellworn.core.logs.times import order_shown_by, parse_time
from wellworn.core.messages import Conversation
from wellworn.core.messages.json_values import Object, fingerprint, is_empty, shown
from wellworn.core.messages.settings import short_name
from wellworn.core.messages.usage import merged, usage_of
from wellworn.core.work import Run

_WORDS = {
    True: "true t yes y accept accepted pass passed ok correct success succeeded approved verified good ✓ ✔",
    False: "false f no n reject rejected fail failed failure incorrect wrong error bad ✗ ✘",
    None: "null none nan na n/a #n/a \\n - ? pending unknown unjudged skipped",
}
_VERDICTS = {word: accepted for accepted, words in _WORDS.items() for word in words.split()}
_VERDICT_NAMES = ("label", "score", "rating", "grade", "success", "resolved", "feedback")
_USAGE = ("input_tokens", "output_tokens", "cost")
_GROUPED_DIGITS = re.compile(r"\d{1,3}([,. ']\d{3})+")
_DECIMAL_COMMA = re.compile(r"0,\d+|\d+,(?!\d{3}$)\d+")  # 1,200 could be either
_WHOLE = re.compile(r"(?<=\d)\.0$")  # pandas writes a column of ids that has a gap as floats


def build_entry(work: Object, outcome: Object, about: Object, unused: Object, options: ReadOptions) -> Entry:
    """`about` has the fields in `columns.ABOUT`, and `unused` those of the record that were not read."""
    namespace = _label(about.get("namespace")) or options.namespace
    if not namespace:
        raise UnreadableLog("does not say where its runs go; set --namespace, as in acme/shop")
    time = " ".join(map(str, about.get("time", [])))
    at = parse_time(time, options.date_order) if time else None
    user = short_name(_WHOLE.sub("", _label(about.get("user")))) or work.get("user")
    place = {
        "namespace": namespace,
        "node_type": _label(about.get("node_type")) or options.node_type,
        "user": None if options.user_column == "" else user,
    }
    figures = {role: _figure(about[role], role) for role in _USAGE if role in about}
    logged = usage_of(*map(figures.get, _USAGE))
    fields = {
        "work": work | place,
        "actor": _label(about.get("actor")) or options.actor,
        "thread": _thread(about.get("id", []), at),
        "verdict": _verdict(about, options),
        "usage": merged(outcome.get("usage"), logged),
        "at": at,
    }
    run = Run.parse(outcome | fields)
    notes = [_left_out(name, value, run) for name, value in unused.items() if not is_empty(value)]
    notes += [f"Left out: {role}, which is not a plain number" for role in figures if figures[role] is None]
    return Entry(run, notes=tuple(notes), date_order=order_shown_by(time))


def conversation_entry(chat: Conversation, about: Object, unused: Object, options: ReadOptions) -> Entry:
    work = chat.work_fields()
    entry = build_entry(work, chat.outcome_fields() | {"usage": chat.usage}, about, unused, options)
    notes = [f"Left out: {name}" for name in sorted(chat.left_out)]
    notes += [f"Kept but not understood: {name}" for name in sorted(chat.unknown - chat.left_out)]
    notes += [f"The answer was cut off: {chat.cut_off}"] if chat.cut_off else []
    if chat.last_role == "user" and entry.run.steps and chat.output is not None:
        notes.append("The conversation ends with a user turn, so the output is the answer before it")
    return replace(entry, notes=(*entry.notes, *notes))


def _left_out(name: str, value: Json, run: Run) -> str:
    key = name.removeprefix("metadata.")
    is_yes_or_no = isinstance(value, bool) or str(value)[:9].casefold() in ("true", "false", "pass", "fail")
    if run.verdict is None and (key.casefold() in _VERDICT_NAMES or is_yes_or_no):
        return f"Left out: {name}. If it is the verdict, set --verdict-column {shlex.quote(key)}"
    return f"Left out: {name}"


def _figure(cell: Json, role: str) -> float | None:
    """A count of tokens or a cost, as a spreadsheet may write it."""
    text = unicodedata.normalize("NFKC", _label(cell)).removeprefix("$")
    if role != "cost" and _GROUPED_DIGITS.fullmatch(text):
        text = re.sub(r"\D", "", text)
    elif _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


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
