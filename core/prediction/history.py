"""The parts of a thread's history that may bear on its next step."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from wellworn.core.canonical import Json, digest
from wellworn.core.lazy import lazy
from wellworn.core.messages.conversation import USER_STEP
from wellworn.core.messages.json_values import Object, as_object, structured
from wellworn.core.prediction import mentions
from wellworn.core.prediction.chat_input import MOST_PARSED_VALUES
from wellworn.core.prediction.fields import LAST_STEP
from wellworn.core.sizes import count_values
from wellworn.core.templates.paths import leaves

NEXT_ITEM, UNUSED = PENDING = "next item", "unused from the user"
"""The derived values that no call has taken yet."""
SUMMARY_FIELDS = ("the last tool", "called ", "unused ", "walk of ")
"""How the names begin of the fields that only sum up the steps."""
_RECENT_STEPS = 100
_RECENT_TURNS = 12
_LAST_CALLS = 3
_MOST_KEPT = 16
_MOST_ITEMS = 100
_MOST_LISTS = 8
_DEEPEST = 3


def _decoded(value: Json, depth: int = 0) -> Json:
    """The value with the JSON inside its strings parsed, as in {"body": "{...}"}."""
    if type(value) is str:
        is_json = value.lstrip()[:1] in ("[", "{") and count_values(value) <= MOST_PARSED_VALUES >> 3 * depth
        if not is_json or type(value := structured(value)) is str:
            return value
    if type(value) not in (dict, list) or depth == _DEEPEST or len(value) > _MOST_ITEMS:
        return value
    if type(value) is list:
        return [_decoded(item, depth + 1) for item in value]
    return {key: _decoded(item, depth + 1) for key, item in value.items()}


def _scalars(value: Json) -> set[str]:
    return {str(leaf) for _, leaf in islice(leaves(value), _MOST_ITEMS) if leaf and leaf is not True}


def _lists(value: Json, name: str, depth: int = 0) -> Iterator[tuple[str, list[Json]]]:
    if type(value) is list and value:
        yield name[:120], value[:_MOST_ITEMS]
    elif type(value) is dict and depth < _DEEPEST:
        for key in sorted(value)[:_MOST_ITEMS]:
            yield from _lists(value[key], f"{name}.{key}", depth + 1)


def _item_keys(items: list[Json]) -> list[set[str]]:
    """For each item, the values that tell it from the others."""
    values = [_scalars(item) for item in items]
    counts = Counter(value for each in values for value in each)
    return [{value for value in each if counts[value] == 1} for each in values]


def _is_user_turn(step: Object) -> bool:
    return step["op"] == USER_STEP and type(step.get("args")) is not dict


def _user_text(step: Object) -> str:
    content = step.get("result")
    text = content if type(content) is str else as_object(content).get("text")
    return text if type(text) is str else ""


class History:
    def __init__(self, text: str | None, steps: list[Object], joined: set[int]) -> None:
        """`joined` has the positions of the steps that the model asked for together with the step before."""
        rounds: list[list[Object]] = []
        for position in range(max(0, len(steps) - _RECENT_STEPS), len(steps)):
            if position not in joined or not rounds:
                rounds.append([])
            rounds[-1].append(steps[position])
        self._rounds = [sorted(each, key=lambda step: step["op"], reverse=True) for each in reversed(rounds)]
        """The steps of each model call, latest first. The order of parallel calls is dropped."""
        recent = [step for each in rounds for step in each][::-1]
        self._turns = [step for step in recent if _is_user_turn(step)]
        self._calls = [step for step in recent if not _is_user_turn(step)]
        self._first_text = text
        texts = list(filter(None, [*map(_user_text, self._turns[:_RECENT_TURNS]), text]))
        self.user_texts: list[str] = texts
        """Latest first."""
        self.assistant_texts: list[str] = [
            step["args"] for step in self._turns[:_RECENT_TURNS] if type(step.get("args")) is str
        ]

    @lazy
    def _arguments(self) -> list[set[str]]:
        return [_scalars(step.get("args")) for step in self._calls]

    @lazy
    def steps(self) -> dict[str, Json]:
        """The last few calls, the last of each other tool, and the calls about what the user last named.

        They go by tool, so that a path into them holds whatever other steps came between.
        """
        kept: dict[str, Object] = {}
        counts = Counter[str]()
        last = max(_LAST_CALLS, len(self._rounds[0]) if self._rounds else 0)
        for age, step in enumerate(self._calls):
            if len(kept) < _MOST_KEPT and (age < last or not counts[step["op"]]):
                before = counts[step["op"]]
                kept[f"{step['op']} ({before} before)" if before else step["op"]] = step
                counts[step["op"]] += 1
        repeated = {op for op, count in Counter(step["op"] for step in self._calls).items() if count > 1}
        for text in self._dialogue[:4] if repeated else ():
            named = {value for _, value in mentions.values_in(text)}
            for step, arguments in zip(self._calls, self._arguments, strict=True):
                if step["op"] in repeated and named & arguments and len(kept) < _MOST_KEPT:
                    kept.setdefault(f"{step['op']} (last named)", step)
        return {
            name: {"args": step.get("args"), "result": _decoded(step.get("result"))}
            for name, step in kept.items()
        }

    @property
    def latest_steps(self) -> set[str]:
        """The names, in `steps`, of the calls that the model has just got results for."""
        ops = Counter(step["op"] for each in self._rounds[:1] for step in each)
        return {f"{op} ({n} before)" if n else op for op, count in ops.items() for n in range(count)}

    @lazy
    def _dialogue(self) -> list[str]:
        """What the user and the assistant said, latest first."""
        texts = [
            text for step in self._turns[:_RECENT_TURNS] for text in (_user_text(step), step.get("args"))
        ]
        return [text for text in [*texts, self._first_text] if text and type(text) is str]

    @lazy
    def _unused(self) -> dict[str, list[Json]]:
        return mentions.unused_by_format(self.user_texts, set[str]().union(*self._arguments))

    @lazy
    def _walks(self) -> dict[str, tuple[str, Json]]:
        """For each list in a result: how far the calls have gone through it, and the next item."""
        walks: dict[str, tuple[str, Json]] = {}
        results = ((name, step["result"]) for name, step in self.steps.items() if not name.endswith(")"))
        for op, result in results:
            since = next(age for age, step in enumerate(self._calls) if step["op"] == op)
            for name, items in islice(_lists(result, op), _MOST_LISTS):
                keys = _item_keys(items)
                every = set[str]().union(*keys)
                walker = next(
                    (self._calls[age]["op"] for age in range(since) if every & self._arguments[age]), ""
                )
                used = set[str]().union(
                    *(
                        args
                        for step, args in zip(self._calls, self._arguments, strict=True)
                        if step["op"] == walker
                    )
                )
                left = [item for item, key in zip(items, keys, strict=True) if key and not key & used]
                state = "not begun" if not walker else f"{walker}: {'more' if left else 'done'}"
                walks[name] = state, left[0] if left else None
        return dict(islice(walks.items(), 2 * _MOST_LISTS))

    def derived(self) -> dict[str, Json]:
        """Values that a program may copy, besides those in `steps`. Where two are equal, the earlier is taken."""
        texts = {name: step["result"] for name, step in self.steps.items() if type(step["result"]) is str}
        found: dict[str, Json] = {
            NEXT_ITEM: {name: item for name, (_, item) in self._walks.items() if item is not None},
            UNUSED: mentions.with_numbers(self._unused),
            "from the user": mentions.with_numbers(mentions.first_of_each_format(self.user_texts)),
            "from the assistant": mentions.first_of_each_format(self.assistant_texts[:1]),
            "from a result": {
                name: values
                for name, text in texts.items()
                if " " in text and (values := mentions.with_numbers(mentions.first_of_each_format([text])))
            },
            "name after": mentions.names_by_word_before(self.user_texts[1:]),
        }
        return {name: values for name, values in found.items() if values}

    def state(self) -> dict[str, Json]:
        """Where the thread stands, as fields to compare."""
        ops = [" + ".join(sorted({step["op"] for step in each})) for each in self._rounds]
        called = [op for op in ops if op != USER_STEP]
        turns = [[step.get("args"), step.get("result")] for step in self._turns]
        more = [content | {"text": None} for _, content in turns if type(content) is dict]
        return {
            LAST_STEP: ops[0] if ops else None,
            "the step before": ops[1] if ops[1:] else None,
            "the last tool": called[0] if called else None,
            "the last turn": digest(turns[0][0]) if turns else None,
            "the earlier turns": digest([self._first_text, turns[1:]]) if turns else None,
            "attachments and system messages": digest(more) if more else None,
            **{f"called {step['op']}": True for step in self._calls[::-1][:_MOST_ITEMS]},
        }

    def progress(self) -> dict[str, Json]:
        """What is left to look up, as fields to compare."""
        unused = islice(self._unused.items(), _MOST_LISTS)
        return {f"unused {format}": str(min(len(values), 3)) for format, values in unused} | {
            f"walk of {name}": state for name, (state, _) in self._walks.items() if state != "not begun"
        }
