"""What the server answers: typed views of its JSON, which `to_json` gives back as it came."""

from collections.abc import Callable
from typing import Any, Generic, Literal, TypeVar

from wellworn.inputs import File, Json, Step, camel

T = TypeVar("T")
Zone = Literal["REPLAY", "ADAPT", "EXPLORE", "CREATE"]
Level = Literal["L1", "L2", "RANKED", "L3", "SEMANTIC", "NONE"]


class Result:
    def __init__(self, **fields: Json) -> None:
        self._fields = fields

    def to_json(self) -> dict[str, Json]:
        return self._fields

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other._fields == self._fields

    def __repr__(self) -> str:
        kinds = type(self).__mro__
        names = [name for kind in kinds for name, field in vars(kind).items() if isinstance(field, Field)]
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"


class Field(Generic[T]):
    """One field of a result. `kind` makes an object of its value, or of each item of its list."""

    def __init__(self, kind: Callable[..., object] | None = None, key: str = "") -> None:
        self._kind, self._key = kind, key

    def __set_name__(self, owner: type, name: str) -> None:
        self._key = self._key or camel(name)

    def __get__(self, result: Result | None, owner: type) -> T:
        value: Any = self if result is None else result._fields.get(self._key)
        if self._kind and isinstance(value, list):
            value = [self._kind(**item) for item in value]
        elif self._kind and isinstance(value, dict):
            value = self._kind(**value)
        typed: T = value
        return typed


class Pattern(Result):
    id = Field[str]()
    state = Field[Literal["CANDIDATE", "VALIDATED", "PROMOTED", "DEPRECATED"]]()
    observations = Field[int]()


class CheckedConstraint(Result):
    path = Field[str]()
    type = Field[str]()
    value = Field[Json]()
    required = Field[bool]()
    passed = Field[bool]()


class Seed(Result):
    pattern = Field[Pattern](Pattern)
    signature = Field[Json]()
    outline = Field[str]()
    """The signature as compact stub code, for a prompt."""
    constraints = Field[list[CheckedConstraint]](CheckedConstraint)
    trial = Field[bool]()
    score = Field[float]()
    constraint_satisfaction = Field[float]()
    promotion_state_weight = Field[float]()
    convention_match_bonus = Field[float]()
    historical_success_rate = Field[float]()


class Answer(Result):
    """Its steps have no results; `output` and `files` are set once it is complete."""

    complete = Field[bool]()
    steps = Field[list[Step]](Step)
    output = Field[Json]()
    files = Field[list[File]](File)


class Scaffold(Result):
    """Whole files to start from."""

    id = Field[str]()
    files = Field[list[File]](File)
    sources = Field[list[str]](key="from")
    """The ids of the runs that it came from, nearest first."""


class Outcome(Answer):
    """A replay or a draft."""

    id = Field[str]()
    pattern_id = Field[str]()
    observations = Field[int]()
    confidence = Field[float]()


class WithheldAnswer(Answer):
    """What Wellworn would have said to one call that the model answered."""

    position = Field[int]()
    audit = Field[bool]()
    agreed = Field[bool]()


class Precedent(Result):
    id = Field[str]()
    namespace = Field[str]()
    actor = Field[str]()
    key = Field[str | None]()
    text = Field[str | None]()
    input = Field[Json]()
    steps = Field[list[Step]](Step)
    output = Field[Json]()
    files = Field[list[File]](File)


class LevelTried(Result):
    level = Field[Level]()
    matched = Field[bool]()
    detail = Field[str]()


class Explanation(Result):
    levels = Field[list[LevelTried]](LevelTried)
    nearest_miss = Field[Seed | None](Seed)


class Decision(Result):
    id = Field[str]()
    zone = Field[Zone]()
    level = Field[Level]()
    reason = Field[str]()
    audit = Field[bool]()
    lacking = Field[list[str]]()
    pattern = Field[Pattern | None](Pattern)
    pattern_seed = Field[Seed | None](Seed)
    scaffold = Field[Scaffold | None](Scaffold)
    replay = Field[Outcome | None](Outcome)
    drafts = Field[list[Outcome]](Outcome)
    precedents = Field[list[Precedent]](Precedent)
    explain = Field[Explanation | None](Explanation)


class Impl(Result):
    id = Field[str]()
    accepted = Field[bool]()
    standing = Field[Literal["UNJUDGED", "ACCEPTED", "REJECTED"]]()


class FileNote(Result):
    path = Field[str]()
    reason = Field[str]()


class Recorded(Result):
    impl = Field[Impl](Impl)
    pattern = Field[Pattern | None](Pattern)
    extracted = Field[bool]()
    duplicate = Field[bool]()
    structural_delta = Field[float | None]()
    notes = Field[list[FileNote]](FileNote)
    withheld = Field[list[WithheldAnswer]](WithheldAnswer)


class LineageNode(Result):
    id = Field[str]()
    kind = Field[str]()
    label = Field[str]()
    depth = Field[int]()
    relation = Field[str]()


class LineageEdge(Result):
    source = Field[str]()
    target = Field[str]()
    type = Field[str]()


class Lineage(Result):
    nodes = Field[list[LineageNode]](LineageNode)
    edges = Field[list[LineageEdge]](LineageEdge)
    truncated = Field[bool]()


class Artifact(Result):
    """A delivered run to regenerate."""

    id = Field[str]()
    namespace = Field[str]()
    node_type = Field[str]()
    key = Field[str | None]()


class Recall(Result):
    id = Field[str]()
    state = Field[Literal["PREVIEW", "RECOUNTING", "APPLIED", "UNDOING", "UNDONE"]]()
    target = Field[str]()
    subject = Field[str]()
    reason = Field[str]()
    pattern_count = Field[int]()
    impl_count = Field[int]()
    artifacts = Field[list[Artifact]](Artifact)
    """The newest 100 of `impl_count`. A client's `artifacts` gives them all."""


class Erased(Result):
    impl_count = Field[int]()
    copy_count = Field[int]()
    """Other runs that had copied from those, and lost their content."""


class BudgetSaving(Result):
    max_error = Field[float]()
    saved = Field[float]()
    saved_if_listed = Field[float]()


class MeasuredError(Result):
    audits = Field[int]()
    failed = Field[int]()
    rate = Field[float]()
    low = Field[float]()
    high = Field[float]()


class Savings(Result):
    """What each error budget would save for one node type, and the error that its audits measured."""

    namespace = Field[str]()
    node_type = Field[str]()
    layer = Field[str]()
    examples = Field[int]()
    max_error = Field[float | None]()
    curve = Field[list[BudgetSaving]](BudgetSaving)
    unlisted_tools = Field[list[str]]()
    measured_error = Field[MeasuredError | None](MeasuredError)
    shortfall = Field[str | None]()


class ExampleRun(Result):
    id = Field[str]()
    work = Field[dict[str, Json]]()
    paths = Field[list[str]]()


class NodeType(Result):
    name = Field[str]()
    runs = Field[int]()
    """How many are accepted."""
    example = Field[ExampleRun | None](ExampleRun)


class Pruned(Result):
    impl_count = Field[int]()
    pattern_count = Field[int]()


class Policy(Result):
    namespace = Field[str]()
    own = Field[dict[str, Json]]()
    effective = Field[dict[str, Json]]()


class Health(Result):
    status = Field[Literal["ok", "unavailable"]]()
    version = Field[str]()
    neo4j = Field[str]()
    embedding = Field[str]()
