"""Makes an accepted run evidence for exactly one pattern: its seed, the nearest, or a new one."""

from dataclasses import dataclass
from typing import Any

from wellworn.core.canonical import Json, digest
from wellworn.core.hashing import chain
from wellworn.core.namespace import tenant_of
from wellworn.core.patterns.captions import pattern_caption
from wellworn.core.patterns.field_names import rename_in_signature
from wellworn.core.patterns.input_paths import seal
from wellworn.core.patterns.nearest import MemberIndex, delta
from wellworn.core.sharing.disclosure import fields, same_flow
from wellworn.core.signature import Signature
from wellworn.core.templates import Program, Rules
from wellworn.core.work import Work, language_of
from wellworn.graph.cache.patterns import PatternCache
from wellworn.graph.learning.opt_out import private_project
from wellworn.graph.learning.promotion import is_open
from wellworn.graph.learning.run_analysis import RunAnalysis
from wellworn.graph.nodes.patterns import PatternTemplate, patterns_part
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
        if (
            pattern is None
            or pattern.cache_name != self.pattern_cache.name
            or not is_open(self.write, pattern)
        ):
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

    async def unused_id(self, pattern_id: str, *, joinable: bool) -> str:
        """This id or, if it is taken by a pattern that the run cannot join, the next derived from it."""
        while await self._exists(pattern_id):
            if joinable and self.open_pattern(pattern_id):
                break
            pattern_id = derived_id("pat", pattern_id)
        return pattern_id

    async def _exists(self, pattern_id: str) -> bool:
        if self.write.get_cached(PatternTemplate, pattern_id, self.pattern_cache.rows):
            return True
        return self.write.tenant_cache.has_cold and bool(await self.write.get(PatternTemplate, pattern_id))


def _structure(analysis: RunAnalysis, program: Program, secret: bytes) -> Json:
    shape, constants = program.structure()
    effects = (record.effect for record in analysis.records[:-1])
    keyed = digest([tenant_of(analysis.scope), constants], key=secret)
    return {"chain": chain(effects, 1), "shape": shape, "constants": keyed}


def _id_of(work: Work, structure: Json) -> str:
    cache_name = patterns_part(tenant_of(work.namespace), work.node_type, work.layer)
    return derived_id("pat", cache_name, language_of(work.conventions) or "none", digest(structure))


def first_pattern_id(analysis: RunAnalysis, rules: Rules, secret: bytes) -> str:
    """The id of the pattern that the run would found, were it the first of its kind."""
    if signature := signature_of(analysis):
        return _id_of(analysis.work, sorted(signature.members))
    program = analysis.training_example(rules).abstracted()[0]
    return _id_of(analysis.work, _structure(analysis, program, secret))


def index_members(write: Write, pattern: PatternTemplate, signature: Signature | None = None) -> None:
    """Let later runs of this write find a pattern of code that is not cached yet."""
    if pattern.code:
        index = write.new_pattern_indexes.setdefault(pattern.cache_name, MemberIndex())
        index.put(pattern.id, (signature or pattern.code_signature()).members)


async def assign_pattern(
    write: Write, impl: Impl, analysis: RunAnalysis, program: Program, template: Template | None
) -> PatternTemplate:
    search = _Search(
        write, await write.tenant_cache.pattern_cache(analysis.work.node_type, analysis.work.layer), analysis
    )
    signature = signature_of(analysis)
    if signature:
        pattern, impl.delta = search.by_signature(signature, impl.seed_id)
        if pattern is None:
            pattern_id = _id_of(analysis.work, sorted(signature.members))
            pattern = _create_pattern(search, await search.unused_id(pattern_id, joinable=False), None)
    else:
        pattern, impl.delta = search.open_pattern(template.pattern_id if template else None), 0.0
        if pattern is None or pattern.code:
            structure = _structure(analysis, program, write.secret)
            pattern_id = await search.unused_id(_id_of(analysis.work, structure), joinable=True)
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
        index_members(write, pattern, signature)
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
