"""Policy: every threshold, with the direction in which a child namespace may narrow it."""

from collections.abc import Iterable, Mapping
from enum import Enum, StrEnum, auto
from functools import cached_property
from typing import Annotated

from pydantic import AfterValidator, Field

from wellworn.core import limits
from wellworn.core.budget import OUT_OF_RANGE, is_budget
from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput, Forbidden
from wellworn.core.evidence.trust import DAY
from wellworn.core.model import Model, Name
from wellworn.core.namespace import ancestry, project_of, scope_of, tenant_of
from wellworn.core.patterns.score import Weights
from wellworn.core.templates.rules import Rules, ignorable
from wellworn.core.work import Primitive, Step

ANY_OPERATION = "*"
_UNUSED = {"openAfter"}
"""Stored policies may set this field, which no longer has an effect."""
PRESETS: dict[str, dict[str, Json]] = {
    "default": {},
    "solo": {"pairs": 1, "validateProjects": 1, "observations": 35, "ownVerdicts": True},
}

Settings = dict[str, Json]
"""The policy fields that one namespace sets, by their camel-case names."""


class Zone(StrEnum):
    REPLAY = "REPLAY"
    ADAPT = "ADAPT"
    EXPLORE = "EXPLORE"
    CREATE = "CREATE"


class Narrower(Enum):
    """The direction in which a child namespace may change a field, which is always the stricter one."""

    HIGHER = auto()
    LOWER = auto()
    FEWER = auto()
    EACH_LOWER = auto()
    NEVER = auto()
    """The field applies to the whole tenant, so namespaces below the org cannot set it."""


Share = Annotated[float, Field(ge=0, le=1, strict=True)]
Count = Annotated[int, Field(ge=1, lt=2**31, strict=True)]
Span = Annotated[float, Field(gt=0, le=10**6, strict=True)]
Names = Annotated[list[Name], Field(max_length=limits.LIST_ITEMS)]


def _within_budget_range(value: float) -> float:
    if not is_budget(value):
        raise ValueError(OUT_OF_RANGE)
    return value


MaxError = Annotated[float, Field(strict=True), AfterValidator(_within_budget_range)]


class Policy(Model):
    zones: Annotated[list[Zone], Narrower.FEWER] = Field(default_factory=lambda: list(Zone))
    ignore: Annotated[Names, AfterValidator(ignorable), Narrower.FEWER] = Field(default_factory=list)
    replay_operations: Annotated[Names, Narrower.FEWER] = Field(default_factory=list)
    expiry_days: Annotated[Span | None, Narrower.LOWER] = None
    share_structure: Annotated[bool, Field(strict=True), Narrower.LOWER] = True
    prune_content_days: Annotated[Span | None, Narrower.LOWER] = None
    prune_pattern_days: Annotated[Span | None, Narrower.LOWER] = None

    weights: Annotated[Weights, Narrower.NEVER] = Weights()
    seed_threshold: Annotated[Share, Narrower.HIGHER] = 0.70
    trial_threshold: Annotated[Share, Narrower.HIGHER] = 0.55
    extraction_threshold: Annotated[Share, Narrower.LOWER] = 0.15
    similarity: Annotated[Share, Narrower.HIGHER] = 0.60

    validate_projects: Annotated[Count, Narrower.NEVER] = 3
    promote_projects: Annotated[Count, Narrower.NEVER] = 5
    promote_uses: Annotated[Count, Narrower.NEVER] = 20
    promote_bound: Annotated[Share, Narrower.NEVER] = 0.70
    demote_bound: Annotated[Share, Narrower.NEVER] = 0.60

    trust: Annotated[Share, Narrower.HIGHER] = 0.90
    trust_floor: Annotated[Share, Narrower.HIGHER] = 0.80
    half_life_days: Annotated[Span, Narrower.NEVER] = 90.0
    own_verdicts: Annotated[bool, Narrower.NEVER] = False
    observations: Annotated[Count, Narrower.HIGHER] = 100
    compression: Annotated[Span, Narrower.LOWER] = 0.8
    pairs: Annotated[Count, Narrower.HIGHER] = 2
    max_error: Annotated[MaxError | None, Narrower.LOWER] = None
    max_error_by_node_type: Annotated[
        dict[Name, MaxError], Field(max_length=limits.LIST_ITEMS), Narrower.EACH_LOWER
    ] = Field(default_factory=dict)
    audit_rate: Annotated[Share, Narrower.HIGHER] = 0.02
    retire_rejections: Annotated[Count, Narrower.LOWER] = 2
    retire_window: Annotated[Count, Field(le=1000), Narrower.HIGHER] = 50

    @cached_property
    def rules(self) -> Rules:
        return Rules(ignore=self.ignore)

    def budget(self, node_type: str, asked: float | None = None) -> float | None:
        """The error budget in force: the smallest of those that the match and the policy set."""
        budgets = asked, self.max_error, self.max_error_by_node_type.get(node_type)
        return min((budget for budget in budgets if budget is not None), default=None)

    def expired(self, founded_at: float, now: float) -> bool:
        return self.expiry_days is not None and now >= founded_at + self.expiry_days * DAY

    def may_replay(self, step: Step) -> bool:
        if step.primitive in (Primitive.GET, Primitive.MAP):
            return True
        return step.op in self.replay_operations or ANY_OPERATION in self.replay_operations


# Pairs of thresholds to enter and to stay in a state. If the second were higher, every write would flip it.
_HYSTERESIS = (("trust", "trustFloor"), ("promoteBound", "demoteBound"))
_NARROWER = {
    field.alias: next(mark for mark in field.metadata if isinstance(mark, Narrower))
    for field in Policy.model_fields.values()
}


def _narrowest(name: str, parent: Json, child: Json) -> Json:
    match _NARROWER[name]:
        case Narrower.HIGHER:
            return max(parent, child)
        case Narrower.LOWER:
            return min((value for value in (parent, child) if value is not None), default=None)
        case Narrower.FEWER:
            return [item for item in child if item in parent or ANY_OPERATION in parent]
        case Narrower.EACH_LOWER:
            return parent | {key: min(value, parent.get(key, value)) for key, value in child.items()}
        case Narrower.NEVER:
            return parent


def _fold(levels: Iterable[str], settings: Mapping[str, Settings]) -> Settings:
    folded = Policy().model_dump(mode="json", by_alias=True)
    for level in levels:
        for name, value in settings.get(level, {}).items():
            if name not in _UNUSED:
                folded[name] = value if level == tenant_of(level) else _narrowest(name, folded[name], value)
    return folded


def effective(namespace: str, settings: Mapping[str, Settings]) -> Policy:
    """The policy in force: the root and the org set it freely, and each level below narrows it."""
    folded = _fold(ancestry(namespace), settings)
    for entry, floor in _HYSTERESIS:
        folded[entry] = max(folded[entry], folded[floor])
    return Policy.model_validate(folded)


def overlay(own: Settings, changes: Settings) -> Settings:
    """Apply changes to settings. Each replaces its field, except that node type budgets are merged by key."""
    name, merged = "maxErrorByNodeType", own | changes
    if isinstance(changes.get(name), dict):
        budgets = own.get(name, {}) | changes[name]
        merged[name] = {key: budget for key, budget in budgets.items() if budget is not None} or None
    return merged


def checked(namespace: str, wanted: Settings, settings: Mapping[str, Settings]) -> Settings:
    """Validate that the namespace may set `wanted`, and return it as stored, without null fields."""
    unset = _UNUSED | {name for name, value in wanted.items() if value is None and name in _NARROWER}
    wanted = {name: value for name, value in wanted.items() if name not in unset}
    own = Policy.parse(wanted, "policy").model_dump(mode="json", by_alias=True, exclude_unset=True)
    folded = _fold(ancestry(namespace), {**settings, namespace: own})
    for entry, floor in _HYSTERESIS:
        if folded[entry] < folded[floor] and own.keys() & {entry, floor}:
            raise BadInput(f"policy.{entry}: must be at least {floor}; set both", field=f"policy.{entry}")
    for node_type, budget in own.get("maxErrorByNodeType", {}).items():
        if folded["maxError"] is not None and budget > folded["maxError"]:
            raise BadInput(
                f"policy.maxErrorByNodeType: {node_type} is above maxError, {folded['maxError']}, which caps it",
                field="policy.maxErrorByNodeType",
            )
    if namespace != tenant_of(namespace):
        for name, value in own.items():
            _refuse_widening(namespace, name, value, folded[name], settings)
    return own


def _refuse_widening(
    namespace: str, name: str, value: Json, kept: Json, settings: Mapping[str, Settings]
) -> None:
    field = f"policy.{name}"
    if name == "ignore" and namespace != scope_of(namespace):
        raise BadInput(
            f"{field}: templates span an environment's jobs, so set it on the environment", field=field
        )
    if name == "shareStructure" and namespace != project_of(namespace):
        raise BadInput(
            f"{field}: patterns span a project's environments, so set it on the project", field=field
        )
    if (kept | value if _NARROWER[name] is Narrower.EACH_LOWER else value) != kept:
        above = ancestry(namespace)[:-1]
        setters = [level for level in above if name in settings.get(level, {})]
        ancestor = (setters[-1] or "the root") if setters else tenant_of(namespace)
        verb = (
            "is set for the whole tenant by"
            if _NARROWER[name] is Narrower.NEVER
            else "would widen the policy of"
        )
        raise Forbidden(
            f"{field}: {verb} {ancestor}, where it is {_fold(above, settings)[name]}. Change it there.",
            field=field,
        )
