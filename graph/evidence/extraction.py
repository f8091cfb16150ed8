"""Makes an accepted run evidence for exactly one pattern: its seed, the nearest, or a new one."""

from dataclasses import dataclass
from typing import Any

from wellworn.core.canonical import digest
from wellworn.core.captions import pattern_caption
from wellworn.core.disclosure import fields, same_flow
from wellworn.core.hashing import chain, records
from wellworn.core.nearest import MemberIndex, delta
from wellworn.core.signature import Signature
from wellworn.core.templates import Program
from wellworn.core.work import language_of
from wellworn.graph.evidence.privacy import keeper
from wellworn.graph.evidence.promotion import is_open
from wellworn.graph.evidence.study import Study
from wellworn.graph.memory.parts import Shelf
from wellworn.graph.storage.patterns import PatternTemplate
from wellworn.graph.storage.rows import derived_id, pack
from wellworn.graph.storage.runs import Impl
from wellworn.graph.storage.templates import Template
from wellworn.graph.storage.write import Write


@dataclass(frozen=True)
class _Search:
    """Where one run looks for its pattern."""

    write: Write
    shelf: Shelf
    study: Study

    def open_pattern(self, pattern_id: str | None) -> PatternTemplate | None:
        pattern = self.write.held(PatternTemplate, pattern_id or "", self.shelf.rows)
        if pattern is None or pattern.part != self.shelf.name or not is_open(self.write, pattern):
            return None
        if pattern.origin_id or pattern.only != self.only:
            return None
        return pattern if language_of(pattern.conventions) == self.language else None

    @property
    def only(self) -> str | None:
        return keeper(self.write, self.study.work.namespace)

    @property
    def language(self) -> str | None:
        return language_of(self.study.work.conventions)

    def by_signature(self, signature: Signature, seed_id: str | None) -> tuple[PatternTemplate | None, float]:
        threshold = self.write.policy(self.study.work.namespace).extraction_threshold
        indexes = (self.shelf.members, self.write.founded.setdefault(self.shelf.name, MemberIndex()))
        near = sorted(found for index in indexes for found in index.within(signature.members, threshold))
        for distance, pattern_id in sorted(near, key=lambda found: found[1] != seed_id):
            if pattern := self.open_pattern(pattern_id):
                return pattern, distance
        return None, 0.0

    def unused_id(self, structure: str, *, joinable: bool) -> str:
        """The id of the pattern with this structure. Each pattern that has closed passes it on to the next."""
        pattern_id = derived_id("pat", self.shelf.name, self.language or "none", structure)
        while self.write.held(PatternTemplate, pattern_id, self.shelf.rows):
            if joinable and self.open_pattern(pattern_id):
                break
            pattern_id = derived_id("pat", pattern_id)
        return pattern_id


async def place(
    write: Write, impl: Impl, study: Study, program: Program, template: Template | None
) -> PatternTemplate:
    search = _Search(write, await write.view.shelf(study.work.node_type, study.work.layer), study)
    signature = signature_of(study)
    if signature:
        pattern, impl.delta = search.by_signature(signature, impl.seed_id)
        pattern = pattern or _found(
            search, search.unused_id(digest(sorted(signature.members)), joinable=False), None
        )
    else:
        pattern, impl.delta = search.open_pattern(template.pattern_id if template else None), 0.0
        if pattern is None or pattern.code:
            shape, constants = program.structure()
            effects = (record.effect for record in records(study.run)[:-1])
            keyed = digest([write.tenant, constants], key=write.secret)
            structure = {"chain": chain(effects, 1), "shape": shape, "constants": keyed}
            pattern_id = search.unused_id(digest(structure), joinable=True)
            pattern = search.open_pattern(pattern_id) or _found(search, pattern_id, pack(fields(structure)))
    impl.pattern_id, impl.surface = pattern.id, _surface(signature)
    if pattern.founder_id is None and not pattern.observations:
        derive(write, pattern, impl, study)
        impl.delta = None
    pattern.constraints = pattern.constraints.widened(study.work, study.run.constraints)
    write.link(impl.id, "INSTANCE_OF", pattern.id)
    if impl.seed_id != pattern.id and (seed := await write.get(PatternTemplate, impl.seed_id)):
        if (seed.origin_id or seed.only != search.only) and _keeps_to(search, pattern, seed):
            impl.delta = _distance(study, seed) if seed.code else 0.0
        else:
            _abandon(write, impl, study, seed)
    return pattern


def _keeps_to(search: _Search, joined: PatternTemplate, seed: PatternTemplate) -> bool:
    """Whether a run has the structure of a seed that it may not join."""
    write, study = search.write, search.study
    if seed.code:
        return _distance(study, seed) <= write.policy(study.work.namespace).extraction_threshold
    if seed.origin_id:
        return same_flow(seed.describe(), study.run)
    return seed.signature == joined.signature


def _distance(study: Study, seed: PatternTemplate) -> float:
    signature = signature_of(study)
    return delta(seed.code_signature().members, signature.members) if signature and seed.code else 1.0


def signature_of(study: Study) -> Signature | None:
    signature = study.extraction.signature if study.extraction else None
    return signature if signature and signature.members else None


def _surface(signature: Signature | None) -> str:
    return digest(sorted(signature.surface), size=6) if signature else "exact"


def _found(search: _Search, pattern_id: str, structure: str | None) -> PatternTemplate:
    write, work = search.write, search.study.work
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


def derive(write: Write, pattern: PatternTemplate, founder: Impl, study: Study) -> None:
    """Make the pattern that of this run: at its founding, or when its founder is no longer evidence."""
    pattern.founder_id, founder.founder = founder.id, True
    pattern.conventions = study.work.conventions or {}
    signature = signature_of(study)
    pattern.name = pattern_caption(pattern.node_type, signature or study.run)
    if signature:
        pattern.signature, pattern.surface = pack(signature), _surface(signature)
        write.founded.setdefault(pattern.part, MemberIndex()).put(pattern.id, signature.members)
    write.link(pattern.id, "DERIVED_FROM", founder.id)


def _abandon(write: Write, impl: Impl, study: Study, seed: PatternTemplate) -> None:
    impl.abandoned_id = seed.id
    if seed.origin_id or seed.only == keeper(write, impl.namespace):
        seed.constraints = seed.constraints.abandoned(study.work)
    signature, none = signature_of(study), frozenset[str]()
    before, after = (
        seed.code_signature().members if seed.code else none,
        signature.members if signature else none,
    )
    impl.delta = _distance(study, seed)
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
