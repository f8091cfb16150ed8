"""Streams of requests with their right outcomes, as runs without an actor or a verdict.

Wellworn sees only text and outcome under one node type, never a set's own labels as input.
"""

import ast
import csv
import json
import re
from collections.abc import Callable, Iterator
from inspect import signature
from itertools import groupby
from pathlib import Path
from random import Random
from typing import Any

from bench.wrong_answers_cases import CASES

Fields = dict[str, Any]
NAMESPACE = "bench/stream"
KINDS = 20
DRIFTING_KIND = 1


def _request(text: str, **outcome: object) -> Fields:
    return {"work": {"namespace": NAMESPACE, "nodeType": "request", "text": text}, **outcome}


def _put_in(text: str, values: dict[str, str]) -> str:
    names = "|".join(sorted(map(re.escape, values), key=len, reverse=True))
    return re.sub(names, lambda name: values[name[0]], text) if values else text


def advising(data: Path) -> Iterator[Fields]:
    for query in json.loads((data / "advising/data/advising.json").read_bytes()):
        examples = {variable["name"]: variable["example"] for variable in query["variables"]}
        for sentence in query["sentences"]:
            values = examples | {name: value for name, value in sentence["variables"].items() if value}
            yield _request(_put_in(sentence["text"], values), output=_put_in(query["sql"][0], values))


def snips(data: Path) -> Iterator[Fields]:
    for path in sorted((data / "snips").glob("*/*/*.json")):
        ((intent, requests),) = json.loads(path.read_text(encoding="utf-8", errors="replace")).items()
        for parts in (request["data"] for request in requests):
            slots = {part["entity"]: part["text"].strip() for part in parts if "entity" in part}
            text = "".join(part["text"] for part in parts).strip()
            yield _request(text, output={"intent": intent, "slots": dict(sorted(slots.items()))})


def banking77(data: Path) -> Iterator[Fields]:
    for name in ("train.csv", "test.csv"):
        with (data / "banking77/banking_data" / name).open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                yield _request(row["text"], output=row["category"])


def _action(call: str) -> Fields:
    parsed = ast.parse(call.replace("\n", "\\n"), mode="eval").body
    assert isinstance(parsed, ast.Call)
    arguments = {keyword.arg: ast.literal_eval(keyword.value) for keyword in parsed.keywords}
    return {"op": ast.unparse(parsed.func).removesuffix(".func"), "args": arguments}


def workbench(data: Path) -> Iterator[Fields]:
    for path in sorted((data / "workbench/data/processed/queries_and_answers").glob("*.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                yield _request(row["query"], steps=list(map(_action, ast.literal_eval(row["answer"]))))


def retail(data: Path) -> Iterator[Fields]:
    for task in json.loads((data / "tau-bench/derived/retail_train.json").read_bytes()):
        steps = [{"op": action["name"], "args": action["kwargs"]} for action in task["actions"]]
        yield _request(task["instruction"], steps=steps)


PUBLIC: dict[str, Callable[[Path], Iterator[Fields]]] = {
    "advising": advising,
    "banking77": banking77,
    "snips": snips,
    "workbench": workbench,
    "retail": retail,
}


def public(name: str, data: Path, seed: int = 0) -> list[Fields]:
    runs = list(PUBLIC[name](data))
    Random(seed).shuffle(runs)
    return runs


def _word(draw: Random) -> str:
    return "".join(draw.choice("bdfgklmnprstvz") + draw.choice("aeiou") for _ in range(draw.randint(3, 4)))


def _json_work(draw: Random, rule: str) -> tuple[Fields, Fields]:
    given = {
        "customer": _word(draw),
        "amount": draw.randint(10, 90_000),
        "currency": draw.choice(["EUR", "USD"]),
    }
    entry = {"account": given["customer"].upper(), "debit": given["amount"], "currency": given["currency"]}
    return given, {"output": {"entry": entry, "rule": rule, "posted": False}}


def _text_work(draw: Random, rule: str) -> tuple[Fields, Fields]:
    given = {"table": _word(draw), "limit": draw.randint(100, 9_999)}
    return given, {
        "output": f"SELECT * FROM {given['table']} WHERE rule = '{rule}' ORDER BY id LIMIT {given['limit']}"
    }


def _file_work(draw: Random, rule: str) -> tuple[Fields, Fields]:
    name = _word(draw)
    fields = [
        {"name": _word(draw), "type": draw.choice(["str", "int", "bool"])} for _ in range(draw.randint(2, 6))
    ]
    lines = "".join(f"    {field['name']}: {field['type']}\n" for field in fields)
    code = f"from pydantic import BaseModel\n\nclass {name.title()}(BaseModel):\n    # Kept under {rule}.\n{lines}"
    return {"entity": name.title(), "fields": fields}, {
        "files": [{"path": f"models/{name}.py", "content": code}]
    }


def _chain_work(draw: Random, rule: str) -> tuple[Fields, Fields]:
    email, order = f"{_word(draw)}@example.com", f"W{draw.randrange(10**6, 10**7)}"
    steps = [
        {
            "op": "find_order",
            "primitive": "GET",
            "args": {"email": email},
            "result": {"email": email, "order": order},
        },
        {
            "op": "check_order",
            "primitive": "GET",
            "args": {"order": order, "rule": rule},
            "result": {"ok": True},
        },
    ]
    return {"email": email}, {
        "steps": steps,
        "output": f"Order {order} has been checked, and all is well with it.",
    }


def constructed(count: int = 20_000, seed: int = 0, *, drift: bool = False) -> list[Fields]:
    """Structured requests of 20 kinds, Zipf-distributed, with fresh values and outputs of all four sorts.

    With `drift`, the right answer of the second commonest kind changes halfway.
    """
    draw, sorts, runs = Random(seed), (_json_work, _text_work, _file_work, _chain_work), []
    for number, kind in enumerate(
        draw.choices(range(KINDS), [1 / (rank + 1) for rank in range(KINDS)], k=count)
    ):
        changed = drift and kind == DRIFTING_KIND and number >= count // 2
        given, outcome = sorts[kind % 4](draw, f"{'new' if changed else 'old'} rule {chr(ord('a') + kind)}")
        work = {
            "namespace": NAMESPACE,
            "nodeType": "request",
            "input": {"kind": f"kind{chr(ord('A') + kind)}", **given},
        }
        runs.append({"work": work, **outcome})
    return runs


def rare_branches(count: int = 6_000, seed: int = 0, share: float = 0.03) -> list[Fields]:
    """The wrong-answer benchmark's functions whose rare requests resemble the others, each as a node type."""
    draw, runs = Random(seed), []
    cases = {name: CASES[name]("") for name in ("looked_up_address", "sql", "rare_branches")}
    for name in draw.choices(list(cases), k=count):
        function = cases[name].function
        given = dict(
            zip(signature(function).parameters, cases[name].request(draw, draw.random() < share), strict=True)
        )
        asked = given if "text" in given else {"input": given}
        runs.append(
            {"work": {"namespace": NAMESPACE, "nodeType": name, **asked}, "output": function(**given)}
        )
    return runs


def in_bursts(runs: list[Fields], length: int, seed: int) -> list[Fields]:
    """Requests with one output come together, `length` at a time."""
    ordered = sorted(runs, key=lambda run: run["output"])
    groups = (list(group) for _, group in groupby(ordered, key=lambda run: run["output"]))
    bursts = [group[start : start + length] for group in groups for start in range(0, len(group), length)]
    Random(seed).shuffle(bursts)
    return [run for burst in bursts for run in burst]


def with_new_labels(runs: list[Fields], seed: int) -> list[Fields]:
    """A third of the outputs first occur halfway."""
    labels = sorted({run["output"] for run in runs})
    late = set(Random(seed).sample(labels, len(labels) // 3))
    half = len(runs) // 2
    return [run for run in runs[:half] if run["output"] not in late] + runs[half:]


def with_changed_labels(runs: list[Fields], seed: int) -> list[Fields]:
    """Halfway, a third of the outputs are renamed."""
    labels = sorted({run["output"] for run in runs})
    renamed = {label: f"{label}_v2" for label in Random(seed).sample(labels, len(labels) // 3)}
    half = len(runs) // 2
    return runs[:half] + [run | {"output": renamed.get(run["output"], run["output"])} for run in runs[half:]]
