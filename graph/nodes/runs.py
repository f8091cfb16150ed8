"""The nodes of a run: itself, its spec node and its dependencies."""

from functools import lru_cache

from msgspec import field

from wellworn.core.canonical import digest
from wellworn.core.evidence.verdicts import Standing
from wellworn.core.model import READS_FORMAT_1, Model
from wellworn.core.namespace import scope_of
from wellworn.core.policy import Zone
from wellworn.core.work import Run, Usage, Verdict, Work, language_of
from wellworn.graph.nodes.rows import Edges, Packed, Properties, Row, derived_id

COST_UNITS = 10**9
"""Costs are summed as whole billionths, so that a run can be taken out of a sum exactly."""


def user_digest(work: Work, secret: bytes) -> str | None:
    return work.user and digest(work.user, size=8, key=secret)


def amounts_of(usage: Usage | None) -> list[int]:
    return [usage.input_tokens, usage.output_tokens, round(usage.cost * COST_UNITS)] if usage else []


@lru_cache(maxsize=4096)
def file_runs_part(scope: str, node_type: str, layer: str) -> str:
    return f"examples:{scope}:{digest([node_type, layer], size=12)}"


@lru_cache(maxsize=4096)
def evaluator_id(tenant: str, name: str) -> str:
    return derived_id("evaluator", tenant, name)


class ReplayUse(Model):
    """A replay that a run used, or an audit: a replay that was withheld to compare it with the model's
    answer.
    """

    template: str
    audit: bool
    kept: bool
    """Whether the run's outcome is the one that was replayed or withheld."""
    offset: int = 0
    """The number of steps that the run had taken before this point."""
    question: str | None = None
    answer: str | None = None
    """The id of the Question, and the digest of the answer that was replayed or withheld."""
    features: tuple[float, ...] | None = None
    confidence: float = 0.0
    """Both are set under an error budget."""

    @property
    def budgeted(self) -> bool:
        return self.features is not None


class SuspendedEvidence(Model):
    """What an accepted run was evidence for before a recall suspended it. An undo restores these fields."""

    model_config = READS_FORMAT_1

    admitted: int | None
    pattern_id: str | None
    abandoned_id: str | None
    template_id: str | None
    surface: str | None
    delta: float | None


class Impl(Row):
    """A stored run. The fields from `standing` on say what it adds to the running sums."""

    name: str
    seq: int
    namespace: str
    node_type: str
    domain: str
    key: str | None = None
    thread: str | None = None
    user: str | None = None
    """A digest of the end user's name."""
    actor: str
    pipeline_run: str | None = None
    attempts: int
    at: float
    content: str
    """The run as JSON, without its verdict and the ids that it followed."""
    files_layer: str | None = None
    """Its work's layer, if it has files."""
    language: str | None = None
    paths: list[str] = field(default_factory=list)
    operations: list[str] = field(default_factory=list)
    """These three repeat parts of `content`, for people to filter on in Cypher."""
    verdicts: Packed[list[Verdict]] = field(default_factory=list)
    notes: Packed[list[tuple[str, str]]] = field(default_factory=list)
    """Each file that gave no signature, with the reason."""
    zone: Zone | None = None
    seeds: Packed[dict[str, Zone]] = field(default_factory=dict)
    """Every pattern that it was seeded, drafted or replayed from."""
    seed_id: str | None = None
    """The pattern in `seeds` for which this run counts as a use."""
    reused: bool = False
    """Whether its final outcome is a draft, a scaffold or a replay, unchanged."""
    matched: bool = False
    """Whether it copied an offer unchanged, or started from a draft, a scaffold or a seed of code."""
    calls: int = 1
    """The number of model calls that it represents: one for each outcome of its thread."""
    copied_calls: int = 0
    kept_scaffold: bool = False
    """Whether a copied call is a scaffold, which the caller's model or function returned unchanged."""
    copied: list[int] = field(default_factory=list)
    """The offsets at which it copied an offer. An offset is the number of steps taken before that point."""
    kept_drafts: list[str] = field(default_factory=list)
    """The templates whose drafts it copied unchanged."""
    confirms: list[str] = field(default_factory=list)
    """The templates behind the predictions that it agreed with."""
    examples: list[str] = field(default_factory=list)
    """The ids of its Examples. The oldest of a measurement are deleted in time."""
    usage: list[int] = field(default_factory=list)
    saved: list[int] = field(default_factory=list)
    """Input tokens, output tokens and cost: `usage` for this run, `saved` for the original calls that it
    copied.
    """
    replayed: Packed[list[ReplayUse]] = field(default_factory=list)
    decided: int = 0
    """The tenant's revision at the earliest decision that it followed."""
    drafted_from: list[str] = field(default_factory=list)
    """The runs whose content was in the offers that it followed."""
    reached_by: list[str] = field(default_factory=list)
    """The active recalls that affect this run or one of its verdicts."""
    recalls: list[str] = field(default_factory=list)
    """The recalls in `reached_by` that stop it from counting as evidence."""
    place: Packed[SuspendedEvidence | None] = None
    pruned: bool = False
    """Whether `content` is only an outline: no text, input, steps, output or file contents."""
    cleared: bool = False
    """Whether it is an outline because it copied from a run that was erased."""
    pruned_into: str | None = None
    """The pattern whose `pruned_constraints` include this run."""

    standing: Standing = Standing.UNJUDGED
    conclusive: bool = False
    rejected_at: int = 0
    recalled: bool = False
    evaluators: list[str] = field(default_factory=list)
    day: int = 0
    admitted: int | None = None
    """The sequence number at which it became evidence, or None if it is not evidence."""
    pattern_id: str | None = None
    abandoned_id: str | None = None
    template_id: str | None = None
    founder: bool = False
    surface: str | None = None
    delta: float | None = None
    refuted: list[str] = field(default_factory=list)
    answers: Packed[list[tuple[str, str]]] = field(default_factory=list)
    """For each point of its thread, the id of the Question and the digest of its answer."""
    boundary_id: str | None = None
    wording_id: str | None = None

    @property
    def part(self) -> str | None:
        if self.files_layer is None or self.admitted is None or self.pruned:
            return None
        return file_runs_part(scope_of(self.namespace), self.node_type, self.files_layer)

    @property
    def unproven(self) -> list[int]:
        """The offsets at which it copied an offer, unless a conclusive verdict has accepted the run."""
        return [] if self.conclusive else self.copied

    @property
    def is_evidence(self) -> bool:
        only_copies = self.cleared or (bool(self.unproven) and self.copied_calls >= self.calls)
        return self.standing is Standing.ACCEPTED and not only_copies

    def counted_answers(self) -> list[tuple[str, str]]:
        """The answers that count: all of a rejected run's, and an accepted run's except its unproven copies."""
        if self.standing is not Standing.ACCEPTED or not (self.copied or self.replayed):
            return self.answers
        unproven = set(self.unproven)
        # The caller may have said that its answer to an audit means the same as the one withheld.
        same = {one.offset: one.answer for one in self.replayed if one.audit and one.kept}
        return [
            (question, same.get(offset) or answer)
            for offset, (question, answer) in enumerate(self.answers)
            if offset not in unproven
        ]

    def fails(self, audit: ReplayUse) -> bool:
        return not audit.kept or self.standing is Standing.REJECTED

    def failed_audits(self) -> list[tuple[str, str]]:
        """The Question and the withheld answer of each audit to which it gave another answer."""
        return [
            (one.question, one.answer)
            for one in self.replayed
            if not one.kept and one.question and one.answer
        ]

    @property
    def skipped_calls(self) -> int:
        """The calls that a replay or a draft answered.

        Zero if all were copied but the run reports model usage.
        """
        copied = self.copied_calls - self.kept_scaffold
        return 0 if copied == self.calls and any(self.usage) else copied

    @property
    def model_calls(self) -> int:
        """The calls that its model answered, with one more for each retry."""
        answered = self.calls - self.skipped_calls
        return answered and answered + self.attempts - 1

    def usage_of_one_call(self) -> list[int]:
        amounts, calls = (
            (self.usage, self.model_calls) if any(self.usage) else (self.saved, self.copied_calls)
        )
        return [round(amount / max(calls, 1)) for amount in amounts]

    def describe(self, run: Run) -> None:
        """Set the fields that repeat parts of the run."""
        self.files_layer = run.work.layer if run.files else None
        self.language = language_of(run.work.conventions)
        self.paths = [file.path for file in run.files]
        self.operations = sorted({step.op for step in run.steps})

    def derived(self) -> Properties:
        if not self.usage:
            return {}
        input_tokens, output_tokens, cost = self.usage
        return {"inputTokens": input_tokens, "outputTokens": output_tokens, "cost": cost / COST_UNITS}

    def edges(self) -> Edges:
        """Each evaluator's edge holds its latest verdict."""
        return {
            "EVIDENCE_FOR": {self.template_id: {}},
            "JUDGED_BY": {
                evaluator_id(self.tenant, one.evaluator): {
                    "accepted": one.accepted,
                    "conclusive": one.conclusive,
                }
                for one in self.verdicts
            },
        }

    def run(self) -> Run:
        return Run.model_validate_json(self.content)


class SpecNode(Row):
    name: str
    namespace: str
    node_type: str
    key: str | None = None


class Dependency(Row):
    name: str


class Evaluator(Row):
    name: str
