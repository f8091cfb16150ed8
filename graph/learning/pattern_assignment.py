"""Makes an accepted run evidence for exactly one pattern: its seed, the nearest, or a new one."""

from dataclasses import dataclass
from typing import Any

from wellworn.core.canonical import digest
from wellworn.core.hashing import chain, records
from wellworn.core.patterns.captions import pattern_caption
from wellworn.core.patterns.field_names import rename_in_signature
from wellworn.core.patterns.input_paths import seal
from wellworn.core.patterns.nearest import MemberIndex, delta
from wellworn.core.sharing.disclosure import fields, same_flow
from wellworn.core.signature import Signature
from wellworn.core.templates import Program
from wellworn.core.work import language_of
from wellworn.graph.cache.patterns import PatternCache
from wellworn.graph.learning.opt_out import private_project
from wellworn.graph.learning.promotion import is_open
from wellworn.graph.learning.run_analysis import RunAnalysis
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.rows import derived_id, pack
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.nodes.templates import Template
from wellworn.graph.unit_of_work import Write


@dataclass(frozen=True)
class _Search:
    """The search for the pattern that one run joins."""

    write: Write
    pattern_cache: PatternCache
    analysis: RunAnalysis

    def open_pattern(self, pattern_id: str | None) -> PatternTemplate | None:
        pattern = self.write.get_cached(PatternTemplate, pattern_id or "", self.pattern_cache.rows)
        if pattern is None or pattern.part != self.pattern_cache.name or not is_open(self.write, pattern):
            return None
        if pattern.origin_id or pattern.only != self.only:
            return None
        return pattern if language_of(pattern.conventions) == self.language else None

    @property
    def only(self) -> str | None:
        return private_project(self.write, self.analysis.work.namespace)

    @property
    def language(self) -> str | None:
        return language_of(self.analysis.work.conventions)

    def by_signature(self, signature: Signature, seed_id: str | None) -> tuple[PatternTemplate | None, float]:
        threshold = self.write.policy(self.analysis.work.namespace).extraction_threshold
        indexes = (
            self.pattern_cache.members,
            self.write.new_pattern_indexes.setdefault(self.pattern_cache.name, MemberIndex()),
        )
        near = sorted(found for index in indexes for found in index.within(signature.members, threshold))
        for distance, pattern_id in sorted(near, key=lambda found: found[1] != seed_id):
            if pattern := self.open_pattern(pattern_id):
                return pattern, distance
        return None, 0.0

    def unused_id(self, structure: str, *, joinable: bool) -> str:
        """Derive a pattern id from a structure.

        If that id is taken by a pattern that the run cannot join, derive the next.
        """
        pattern_id = derived_id("pat", self.pattern_cache.name, self.language or "none", structure)
        while self.write.get_cached(PatternTemplate, pattern_id, self.pattern_cache.rows):
            if joinable and self.open_pattern(pattern_id):
                break
            pattern_id = derived_id("pat", pattern_id)
        return pattern_id


async def assign_pattern(
    write: Write, impl: Impl, analysis: RunAnalysis, program: Program, template: Template | None
) -> PatternTemplate:
    search = _Search(
        write, await write.tenant_cache.pattern_cache(analysis.work.node_type, analysis.work.layer), analysis
    )
    signature = signature_of(analysis)
    if signature:
        pattern, impl.delta = search.by_signature(signature, impl.seed_id)
        pattern = pattern or _create_pattern(
            search, search.unused_id(digest(sorted(signature.members)), joinable=False), None
        )
    else:
        pattern, impl.delta = search.open_pattern(template.pattern_id if template else None), 0.0
        if pattern is None or pattern.code:
            shape, constants = program.structure()
            effects = (record.effect for record in records(analysis.run)[:-1])
            keyed = digest([write.tenant, constants], key=write.secret)
            structure = {"chain": chain(effects, 1), "shape": shape, "constants": keyed}
            pattern_id = search.unused_id(digest(structure), joinable=True)
            pattern = search.open_pattern(pattern_id) or _create_pattern(
                search, pattern_id, pack(fields(structure))
            )
    impl.pattern_id, impl.surface = pattern.id, _surface(signature)
    if pattern.founder_id is None and not pattern.observations:
        derive_from_founder(write, pattern, impl, analysis)
        impl.delta = None
    pattern.constraints = pattern.constraints.widened(analysis.work, analysis.run.constraints)
    write.link(impl.id, "INSTANCE_OF", pattern.id)
    if impl.seed_id != pattern.id and (seed := await write.get(PatternTemplate, impl.seed_id)):
        if (seed.origin_id or seed.only != search.only) and _matches_seed(search, pattern, seed):
            impl.delta = _distance(analysis, seed) if seed.code else 0.0
        else:
            _abandon(write, impl, analysis, seed)
    return pattern


def _matches_seed(search: _Search, joined: PatternTemplate, seed: PatternTemplate) -> bool:
    """Whether a run has the structure of a seed that it may not join."""
    write, analysis = search.write, search.analysis
    if seed.code:
        return _distance(analysis, seed) <= write.policy(analysis.work.namespace).extraction_threshold
    if seed.origin_id:
        return same_flow(seed.describe(), analysis.run)
    return seed.signature == joined.signature


def _distance(analysis: RunAnalysis, seed: PatternTemplate) -> float:
    signature = signature_of(analysis)
    if not (signature and seed.code):
        return 1.0
    compared = [seed.code_signature().members, signature.members]
    if seed.origin_id:  # A shared copy has hashes in place of its owner's input keys.
        compared = [
            frozenset(rename_in_signature(member, seal) for member in members) for members in compared
        ]
    return delta(*compared)


def signature_of(analysis: RunAnalysis) -> Signature | None:
    signature = analysis.extraction.signature if analysis.extraction else None
    return signature if signature and signature.members else None


def _surface(signature: Signature | None) -> str:
    return digest(sorted(signature.surface), size=6) if signature else "exact"


def _create_pattern(search: _Search, pattern_id: str, structure: str | None) -> PatternTemplate:
    write, work = search.write, search.analysis.work
    return write.put(
        PatternTemplate(
            id=pattern_id,
            tenant=write.tenant,
            name=work.node_type,
            seq=write.next_seq(),
            node_type=work.node_type,
            layer=work.layer,
            conventions={},
            code=structure is None,
            signature=structure or "",
            surface=_surface(None),
            founded_at=write.now,
            only=search.only,
        )
    )


def derive_from_founder(write: Write, pattern: PatternTemplate, founder: Impl, analysis: RunAnalysis) -> None:
    """Derive the pattern from this run: when it is created, or when its founder is no longer evidence."""
    pattern.founder_id, founder.founder = founder.id, True
    pattern.conventions = analysis.work.conventions or {}
    signature = signature_of(analysis)
    pattern.name = pattern_caption(pattern.node_type, signature or analysis.run)
    if signature:
        pattern.signature, pattern.surface = pack(signature), _surface(signature)
        write.new_pattern_indexes.setdefault(pattern.part, MemberIndex()).put(pattern.id, signature.members)
    write.link(pattern.id, "DERIVED_FROM", founder.id)


def _abandon(write: Write, impl: Impl, analysis: RunAnalysis, seed: PatternTemplate) -> None:
    impl.abandoned_id = seed.id
    if seed.origin_id or seed.only == private_project(write, impl.namespace):
        seed.constraints = seed.constraints.abandoned(analysis.work)
    signature, none = signature_of(analysis), frozenset[str]()
    before, after = (
        seed.code_signature().members if seed.code else none,
        signature.members if signature else none,
    )
    impl.delta = _distance(analysis, seed)
    link_seeds(
        write,
        impl,
        abandoned=True,
        delta=impl.delta,
        added=sorted(after - before),
        removed=sorted(before - after),
    )


def link_seeds(write: Write, impl: Impl, **adaptation: Any) -> None:
    if impl.seeds:
        write.unlink(impl.id, "SEEDED_BY")
    for pattern_id, zone in impl.seeds.items():
        write.link(
            impl.id,
            "SEEDED_BY",
            pattern_id,
            zone=zone.value,
            **(adaptation if pattern_id == impl.seed_id else {}),
        )
