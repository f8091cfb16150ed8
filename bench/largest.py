"""Requests at the edge of each limit, in the shapes that cost the server most.

A shape takes a namespace and a number, and gives a batch of runs. Another number gives other values.
"""

import time
from collections.abc import Callable
from functools import partial

from wellworn.core import limits
from wellworn.core.canonical import Json

Shape = Callable[[str, int], list[Json]]
Make = Callable[[int, int], Json]

# Room is left for the fields around the data.
VALUES = limits.BODY_VALUES - 300
CHARS = limits.RUN_CHARS - 50_000
_LETTERS = str.maketrans("0123456789", "ghiklmnopr")
_WIDE = "\N{GRINNING FACE}"
"""With one such character, Python takes four bytes for each in the string."""


def run(namespace: str, work: Json, **fields: Json) -> Json:
    work = {"namespace": namespace, "nodeType": "task", **work}
    return {"work": work, "actor": "model", "verdict": {"evaluator": "ci", "accepted": True}, **fields}


def _word(number: int) -> str:
    return f"{number * 7919 % 2**20:05x}".translate(_LETTERS)


def _nested(count: int, seed: int) -> Json:
    value: Json = [f"{_word(n + seed)}Item" for n in range(count - limits.JSON_DEPTH)]
    for _ in range(limits.JSON_DEPTH - 3):
        value = {"a": value}
    return value


def _chains(count: int, seed: int) -> Json:
    chains: list[Json] = list(range(seed, seed + count // limits.JSON_DEPTH))
    for _ in range(limits.JSON_DEPTH - 3):
        chains = [{"a": chain} for chain in chains]
    return chains


def _prose(chars: int, seed: int) -> str:
    words = "".join(f"{_word(n + seed)} " for n in range(min(chars // 6, 50_000)))
    return _WIDE + (words * (chars // len(words) + 1))[: chars - 1]


DATA: dict[str, Make] = {
    "integers": lambda count, seed: list(range(seed, seed + count)),
    "floats": lambda count, seed: [float(n + seed) for n in range(count)],
    "tiny strings": lambda count, seed: [f"{_word(n + seed)}Id" for n in range(count)],
    "sentences": lambda count, seed: [f"{_word(n + seed)} " * 5 for n in range(count)],
    "wide map": lambda count, seed: {_word(n): _word(n + seed + 1) for n in range(count)},
    "records": lambda count, seed: [{"id": n + seed, "name": _word(n + seed)} for n in range(count // 3)],
    "deep nest": _nested,
    "deep chains": _chains,
}


def _reversed(value: Json) -> Json:
    """The same leaves in another order, so that each is a copy of its own."""
    if isinstance(value, dict):
        return {key: _reversed(item) for key, item in value.items()}
    return value[::-1] if isinstance(value, list) else value


def _in_input(make: Make, namespace: str, seed: int) -> list[Json]:
    return [run(namespace, {"input": make(VALUES, seed)}, output="done")]


def _in_output(make: Make, namespace: str, seed: int) -> list[Json]:
    return [run(namespace, {"input": {"name": _word(seed)}}, output=make(VALUES, seed))]


def _copied(make: Make, namespace: str, seed: int) -> list[Json]:
    data = make(VALUES // 2, seed)
    return [run(namespace, {"input": data}, output=_reversed(data))]


def _in_result(make: Make, namespace: str, seed: int) -> list[Json]:
    step = {"op": "read", "primitive": "GET", "args": {"name": _word(seed)}, "result": make(VALUES, seed)}
    return [run(namespace, {"steps": [step]}, output="done")]


def _full_batch(namespace: str, seed: int) -> list[Json]:
    count, chars = VALUES // limits.BATCH // 2 - 10, limits.BODY_BYTES // limits.BATCH - 6_000
    runs = []
    for n in range(seed * limits.BATCH, (seed + 1) * limits.BATCH):
        data = DATA["tiny strings"](count, n)
        runs.append(run(namespace, {"input": data}, output=[_prose(chars, n), *_reversed(data)]))
    return runs


def _steps(namespace: str, seed: int) -> list[Json]:
    each = VALUES // (2 * limits.STEPS) - 8
    steps = [
        {
            "op": "read",
            "args": {"page": _word(n + seed)},
            "result": [_word(n + seed + k) for k in range(each)],
        }
        for n in range(2 * limits.STEPS)
    ]
    return [run(namespace, {"steps": steps[: limits.STEPS]}, steps=steps[limits.STEPS :], output="done")]


def threads_of(threads: int, namespace: str, seed: int) -> list[Json]:
    """Each step is a model call of its own, which is learned with the whole input."""
    steps = [{"op": "read", "result": n} for n in range(64)]
    return [
        run(namespace, {"input": {"prompt": f"{n} {seed} " + "word " * 5_000}}, steps=steps, output="done")
        for n in range(threads)
    ]


def _json_in_a_message(namespace: str, seed: int) -> list[Json]:
    result = {"role": "tool", "tool_call_id": "1", "content": f"[{'[[]],' * (CHARS // 5)}{seed}]"}
    return [run(namespace, {"input": {"messages": [result]}}, output="done")]


def _names_in_a_prompt(namespace: str, seed: int) -> list[Json]:
    return [run(namespace, {"input": {"system": f"{seed}" + ", Al" * (CHARS // 4)}}, output="done")]


def _dense_batch(namespace: str, seed: int) -> list[Json]:
    output = "7," * (limits.BODY_BYTES // limits.BATCH // 2 - 200)
    return [run(namespace, {"input": [7, _word(n + seed)]}, output=output) for n in range(limits.BATCH)]


def _long_key_in_many_holes(namespace: str, seed: int) -> list[Json]:
    return [run(namespace, {"input": {"k" * (CHARS // 2): _word(seed)}}, output=[_word(seed)] * 10_000)]


def _long_text(namespace: str, seed: int) -> list[Json]:
    text = _prose(limits.TEXT_CHARS, seed)
    return [run(namespace, {"text": text, "key": text}, output=text[::-1] + text[1000:-1000])]


def _long_strings(namespace: str, seed: int) -> list[Json]:
    count = limits.BODY_BYTES // limits.RUN_CHARS
    return [run(namespace, {"input": _word(seed + n)}, output=_prose(CHARS, seed + n)) for n in range(count)]


def _long_input(namespace: str, seed: int) -> list[Json]:
    return [run(namespace, {"input": {"document": _prose(CHARS, seed)}}, files=_code(1, 100))]


def _dense_copies(namespace: str, seed: int) -> list[Json]:
    return [run(namespace, {"input": {"n": seed + 1}}, output=f"{seed + 1}," * (CHARS // 2))]


def _long_keys(namespace: str, seed: int) -> list[Json]:
    data = DATA["tiny strings"](VALUES // 2, seed)
    return [
        run(
            namespace, {"input": {"k" * (limits.PATH_CHARS // VALUES * 2 - 40): data}}, output=_reversed(data)
        )
    ]


def _large_value_in_many_holes(namespace: str, seed: int) -> list[Json]:
    name = _word(seed) + "x" * (CHARS - 100) * (seed > 1)
    return [run(namespace, {"input": {"name": name}}, output=f"{name} and " * 10_000 if seed < 2 else "")]


def _large_value_in_many_items(namespace: str, seed: int) -> list[Json]:
    """The second run's first item suggests a repeat that the other items do not follow."""
    names = [_word(n) for n in range(2 if seed == 0 else VALUES // 3)]
    items = [{"name": name, "notes": "x" * 2**20} for name in names[:2]]
    return [run(namespace, {"input": names}, output=[*items, *names[2:]])]


def _large_answer_to_a_batch(text: str | None, namespace: str, seed: int) -> list[Json]:
    if seed < 2:
        return [
            run(namespace, {"input": {"n": "a"}}, output=[_prose(CHARS // 2, seed), *[[]] * (VALUES // 2)])
        ]
    return [run(namespace, {"input": {"n": "a"}, "text": text})] * limits.BATCH


def _code(count: int, chars: int) -> list[Json]:
    line = "    total = total + price(order, 1)\n"
    body = line * ((chars - 50) // len(line))
    return [{"path": f"part{n}.py", "content": f"def sum_{n}(order):\n{body}"} for n in range(count)]


def _files(count: int, namespace: str, seed: int) -> list[Json]:
    files = _code(count, min(CHARS // count, limits.FILE_CHARS))
    return [run(namespace, {"input": {"name": "order", "n": seed}}, files=files)]


def _long_name_in_a_scaffold(namespace: str, seed: int) -> list[Json]:
    name = _word(seed)[-2:] if seed < 2 else _word(seed) * 39
    content = f"{name} " * (limits.FILE_CHARS // 3) if seed < 2 else ""
    return [run(namespace, {"input": {"name": name}}, files=[{"path": "names.txt", "content": content}])]


def _dense_syntax(namespace: str, seed: int) -> list[Json]:
    content = "x = [" + "1," * (limits.FILE_CHARS // 2 - 10) + "]"
    return [run(namespace, {"input": _word(seed)}, files=[{"path": "table.py", "content": content}])]


def _names(namespace: str, seed: int) -> list[Json]:
    names = [
        f"{_word(n + seed * limits.LIST_ITEMS)}@".ljust(limits.NAME_CHARS, "1")
        for n in range(2 * limits.LIST_ITEMS)
    ]
    stated = [
        {"path": f"metadata.{_word(n)}", "type": "EQUALS", "value": [n] * 400}
        for n in range(limits.CONSTRAINTS)
    ]
    work = {"dependencies": names[: limits.LIST_ITEMS]}
    return [run(namespace, work, dependencies=names[limits.LIST_ITEMS :], constraints=stated)]


def _conventions(namespace: str, seed: int) -> list[Json]:
    return [run(namespace, {"conventions": DATA["wide map"](VALUES, seed)}, output="done")]


def _long_integers(namespace: str, seed: int) -> list[Json]:
    data = [
        10 ** (limits.INTEGER_DIGITS - 1) + n + seed for n in range(CHARS // limits.INTEGER_DIGITS * 4 // 9)
    ]
    return [run(namespace, {"input": data}, output=data[::-1])]


def bundle(values: int) -> Json:
    """A peer's bundle of one template, which is all holes."""
    output = ["list", [["copy", ["input", n]] for n in range((values - 100) // 5)]]
    named = {"nodeType": "task", "layer": "default"}
    template = {"id": "a", "program": named | {"output": output}, "guard": {}}
    entry = {"id": "a", "version": "1", "pattern": "p", "template": template, "contexts": []}
    return {"issuedAt": time.time(), "validUntil": time.time() + 3_600, "templates": [named | entry]}


_PLACES = {"input": _in_input, "output": _in_output, "result": _in_result, "copied": _copied}
SHAPES: dict[str, Shape] = {
    **{
        f"{kind}, {place}": partial(put, make)
        for kind, make in DATA.items()
        for place, put in _PLACES.items()
    },
    "full batch": _full_batch,
    "many steps": _steps,
    "large value in many items": _large_value_in_many_items,
    "many threads": partial(threads_of, 70),
    "JSON in a message": _json_in_a_message,
    "names in a prompt": _names_in_a_prompt,
    "dense batch": _dense_batch,
    "long key in many holes": _long_key_in_many_holes,
    "long text": _long_text,
    "long input": _long_input,
    "long outputs": _long_strings,
    "long keys": _long_keys,
    "long integers": _long_integers,
    "dense copies": _dense_copies,
    "large value in many holes": _large_value_in_many_holes,
    "large draft for a batch": partial(_large_answer_to_a_batch, None),
    "large precedent for a batch": partial(_large_answer_to_a_batch, "something else"),
    "many files": partial(_files, limits.FILES),
    "large files": partial(_files, 2),
    "long name in a scaffold": _long_name_in_a_scaffold,
    "dense syntax": _dense_syntax,
    "dependencies and constraints": _names,
    "conventions": _conventions,
}
