"""Which column of a table, or key of an object, holds what."""

import re
from collections.abc import Iterable
from functools import lru_cache

from wellworn.core.errors import BadInput
from wellworn.core.logs.options import ReadOptions
from wellworn.core.messages.json_values import Object, blank, shown

# For each role, its usual names in tiers: a later tier counts only when no earlier one is there.
# `status` and `success` are no verdicts: in most logs they say only that a call returned.
_USUAL = {
    "request": [
        "request prompt question query instruction utterance userprompt usermessage userinput userquery "
        "requesttext prompttext inputtext",
        "text task message",
        "requestbody",
        "messages",
    ],
    "input": ["input inputs", "arguments args"],
    "context": ["context"],
    "history": ["history", "chathistory"],
    "image": ["image", "images", "imageurl"],
    "outcome": [
        "outcome output response completion answer reply outputs outputtext responsetext "
        "modeloutput modelresponse assistantmessage",
        "result sql code prediction",
        "responsebody",
        "chosen",
    ],
    "verdict": ["verdict accepted isaccepted", "passed pass correct iscorrect verified approved", "reward"],
    "evaluator": ["evaluator", "judge", "reviewer"],
    "reason": ["reason"],
    "actor": ["actor", "model", "modelname", "agent"],
    "system": ["systemprompt", "system"],
    "namespace": ["namespace"],
    "user": ["enduser", "enduserid", "userid", "requestuserid", "user"],
    "input_tokens": ["inputtokens", "prompttokens", "inputtokencount"],
    "output_tokens": ["outputtokens", "completiontokens"],
    "cost": ["cost", "costusd", "totalcost", "responsecost", "spend"],
    "node_type": ["nodetype"],
    "time": [
        "timestamp",
        "at",
        "createdat",
        "created",
        "datetime",
        "starttime",
        "startedat",
        "ts",
        "date time",
        "requestcreatedat",
    ],
    "id": [
        "id uuid runid requestid responseid customid traceid thread threadid conversationid sessionid "
        "taskid trial epoch"
    ],
}
_TIERS = {role: [tier.split() for tier in tiers] for role, tiers in _USUAL.items()}
_JOINED = {"id", "time"}

ASKED = ("request", "input", "context", "history", "image")
PAIR = (*ASKED, "outcome", "system")
ABOUT = tuple(role for role in _USUAL if role not in PAIR)

Columns = dict[str, list[int]]


def plain(name: str) -> str:
    """A name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()


def named(role: str, options: ReadOptions) -> str | None:
    return getattr(options, f"{role}_column", None)


@lru_cache(maxsize=256)
def find(names: tuple[str, ...], options: ReadOptions, roles: tuple[str, ...] = PAIR + ABOUT) -> Columns:
    """The positions of each role's columns. A column that the user has named plays no other role."""
    plains = [plain(name) for name in names]
    given = {role: plain(name) for role in roles if (name := named(role, options)) is not None}
    columns: Columns = {}
    for role in roles:
        usual = ([name for name in tier if name not in given.values()] for tier in _TIERS[role])
        for tier in [[given[role]]] if role in given else usual:
            if found := [at for name in tier for at, there in enumerate(plains) if name and there == name]:
                columns[role] = found
                break
    return columns


def has_pair(columns: Columns) -> bool:
    return "outcome" in columns and ("request" in columns or "input" in columns)


def check_distinct(columns: Columns, names: tuple[str, ...]) -> None:
    for role, found in columns.items():
        if len(found) > 1 and role not in _JOINED:
            choices = " or ".join(shown(names[at]) for at in found[:5])
            option = f"set --{role}-column, or " if hasattr(ReadOptions, f"{role}_column") else ""
            raise BadInput(f"the {role} could be {choices}; {option}rename one")


def pick(columns: Columns, cells: Iterable[object]) -> Object:
    """Each role's value, where it has one; for the id and the time, a list of parts."""
    row = list(cells)
    picked: Object = {}
    for role, found in columns.items():
        if values := [row[at] for at in found if not blank(row[at])]:
            picked[role] = values if role in _JOINED else values[0]
    return picked


def unused(columns: Columns, names: Iterable[str], cells: Iterable[object]) -> Object:
    """The cells that have no role, by name."""
    taken = {at for found in columns.values() for at in found}
    return {name: cell for at, (name, cell) in enumerate(zip(names, cells, strict=False)) if at not in taken}


def split(
    record: Object, options: ReadOptions, roles: tuple[str, ...] = PAIR + ABOUT
) -> tuple[Object, Object]:
    """An object's fields by role, and those that have none."""
    names = tuple(record)
    columns = find(names, options, roles)
    check_distinct(columns, names)
    return pick(columns, record.values()), unused(columns, names, record.values())
