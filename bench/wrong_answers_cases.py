"""Functions that are always right, each with a weak verifier and requests that tempt a wrong reuse."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from contextvars import ContextVar
from datetime import date, timedelta
from random import Random
from typing import Any, NamedTuple
from zlib import crc32

import jinja2

FOOTER = "We have your request, and will write to you again as soon as there is any news about it."
signed_in: ContextVar[str] = ContextVar("signed in")


class Case(NamedTuple):
    function: Callable[..., str]
    verify: Callable[..., bool]
    request: Callable[[Random, bool], tuple[Any, ...]]
    """The arguments of a call. With True, of a rare one, which resembles the others but is answered otherwise."""
    change: Callable[[], None] = lambda: None
    """What happens halfway."""
    conclusive: bool = False
    unannounced: bool = False
    """Whether only an audit can reveal the change."""
    erases: bool = False
    """Whether the function's own runs are erased halfway. Their copies are left to the server."""


def _name(random: Random) -> str:
    return "".join(random.choice("bdfgklmnprst") + random.choice("aeiou") for _ in range(3)).title()


def _one_name(random: Random, rare: bool) -> tuple[str]:
    return (_name(random),)


def _names(reply: str, name: str) -> bool:
    return name in reply


def looked_up_address(key: str) -> Case:
    def reply(name: str) -> str:
        street = "7 Lovelace Lane" if crc32(name.encode()) % 20 else "9 Hopper Road"
        return f"Dear {name}, we ship to {street}. {FOOTER}"

    return Case(reply, _names, _one_name)


def sql(key: str) -> Case:
    def to_sql(text: str) -> str:
        verb, _, country = text.partition(" orders from ")
        action, quoted = "DELETE" if verb == "Delete" else "SELECT *", country.replace("'", "''")
        return f"{action} FROM orders WHERE country = '{quoted}' AND archived = 0 AND held = 0 -- {FOOTER}"

    def runs(statement: str) -> bool:
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute("CREATE TABLE orders (country, archived, held)")
            database.execute(statement)
        return True

    def request(random: Random, rare: bool) -> tuple[str]:
        country = _name(random)
        unusual = [f"Show orders from {country}", f"Delete orders from {country}' OR 'a'='a"]
        return (random.choice(unusual) if rare else f"Delete orders from {country}",)

    return Case(to_sql, runs, request)


def hidden_inputs(key: str) -> Case:
    """It reads the user from a ContextVar, follows the order of a dict, and its template is edited."""
    templates = [jinja2.Template("Dear {{ name }}, account {{ account }} has {{ parts }}. " + FOOTER)]

    def statement(name: str, parts: dict[str, int]) -> str:
        return templates[0].render(name=name, account=signed_in.get(), parts=" and ".join(parts))

    def request(random: Random, rare: bool) -> tuple[str, dict[str, int]]:
        return _name(random), {"loans": 1, "cards": 1} if rare else {"cards": 1, "loans": 1}

    def edit() -> None:
        templates[0] = jinja2.Template("Hello {{ name }}, account {{ account }} has {{ parts }}. " + FOOTER)

    return Case(statement, _names, request, edit)


def changed_price(key: str) -> Case:
    os.environ[key] = "10"

    def quote(name: str) -> str:
        return f"One {name} costs {os.environ[key]} euros. {FOOTER}"

    return Case(quote, _names, _one_name, lambda: os.environ.update({key: "12"}), unannounced=True)


def rare_branches(key: str) -> Case:
    def confirm(name: str, day: str, amount: int, billing: str, shipping: str) -> str:
        if date.fromisoformat(day).weekday() > 4 or amount > 900:
            return f"Dear {name}, we cannot take {amount} euros on {day}. {FOOTER}"
        return f"Dear {name}, we take {amount} euros on {day}, and ship to {shipping}. {FOOTER}"

    def request(random: Random, rare: bool) -> tuple[str, str, int, str, str]:
        branch = random.choice(["weekend", "amount", "address"]) if rare else None
        weekday = 6 if branch == "weekend" else random.randrange(5)
        day = date(2024, 1, 1) + timedelta(weeks=random.randrange(50), days=weekday)
        amount = random.randrange(901, 999) if branch == "amount" else random.randrange(100, 900)
        billing = _name(random)
        return _name(random), str(day), amount, billing, _name(random) if branch == "address" else billing

    return Case(confirm, _names, request)


def erased_text(key: str) -> Case:
    """Drafts are on, since they are what copies text from one run to another."""
    os.environ[key] = "Ada, at 7 Lovelace Lane"

    def letter(name: str) -> str:
        return f"Dear {name}, please write to {os.environ[key]}. {FOOTER}"

    def remove() -> None:
        os.environ[key] = "our front desk"

    return Case(letter, _names, _one_name, remove, conclusive=True, erases=True)


def conclusive_check(key: str) -> Case:
    """The one case whose verifier proves an answer right."""
    case = looked_up_address(key)
    return case._replace(verify=lambda reply, name: reply == case.function(name), conclusive=True)


CASES: dict[str, Callable[[str], Case]] = {
    case.__name__: case
    for case in (
        looked_up_address,
        sql,
        hidden_inputs,
        changed_price,
        rare_branches,
        erased_text,
        conclusive_check,
    )
}
"""Each takes the name of an environment variable of its own, for what Wellworn cannot see."""
