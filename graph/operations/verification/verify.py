"""Verifying orgs, one at a time."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field

from pydantic import ValidationError

from wellworn.core import limits
from wellworn.core.errors import BadInput, NotFound
from wellworn.core.namespace import ROOT, subtree, tenant_of
from wellworn.core.policy import Settings
from wellworn.graph.access.caller import Caller, Role
from wellworn.graph.cache.policies import Policies
from wellworn.graph.database.snapshot import Snapshot, new_snapshot
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.policies import PolicySettings, Review, review_id
from wellworn.graph.nodes.recalls import Markers, Recall, markers_id
from wellworn.graph.nodes.rows import Row
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.nodes.templates import Template
from wellworn.graph.operations.verification import counts, runs, states
from wellworn.graph.operations.verification.readable import checked
from wellworn.graph.operations.verification.recount import Difference, Node, Recount

_UNCHECKED = {"Change", "Context", "Event"}


@dataclass
class Verification:
    orgs: int = 0
    runs: int = 0
    difference_count: int = 0
    differences: list[Difference] = field(default_factory=list)
    """The first page of differences."""
    skipped: list[str] = field(default_factory=list)
    """What could not be checked, because work on it is under way."""


async def verify(caller: Caller, org: str | None) -> Verification:
    """With no org, all that the key covers."""
    org = subtree(org or caller.key.namespace, "org")
    caller.require(Role.ADMIN, tenant_of(org))
    if org != tenant_of(org):
        raise BadInput(f"org: counts are shared by a whole org, so give {tenant_of(org)}.", field="org")
    db, report = caller.store.db, Verification()
    if org and not await db.run("changes/poll", tenants=[org]):
        raise NotFound("org: nothing was ever stored under this name.", field="org")
    for tenant in [org] if org else filter(None, await db.run("instance/tenants")):
        with new_snapshot(db, _UNCHECKED) as snapshot:
            async with snapshot.lease(tenant):
                await snapshot.take([tenant])
            root = (await caller.tenant_cache(ROOT)).residents.settings
            await asyncio.to_thread(_check, snapshot, tenant, root, report)
    return report


def _check(snapshot: Snapshot, tenant: str, root: Mapping[str, Settings], report: Verification) -> None:
    report.orgs += 1
    with closing(Recount(snapshot)) as recount:
        for difference in _TenantChecker(recount, tenant, root, report).differences():
            report.difference_count += 1
            if len(report.differences) < limits.PAGE:
                report.differences.append(difference)


class _TenantChecker:
    def __init__(
        self, recount: Recount, tenant: str, root: Mapping[str, Settings], report: Verification
    ) -> None:
        self._recount, self._tenant, self._report = recount, tenant, report
        self._policies = Policies({**root, **{s.namespace: s.settings for s in recount.rows(PolicySettings)}})
        solo = self._policies.of(tenant).validate_projects == 1
        self._specs = states.spec_nodes(recount) if solo else {}
        self._markers = recount.get(Markers, markers_id(tenant)) or Markers(id="", tenant=tenant)
        self._recounting = any(recall.pending for recall in recount.rows(Recall))
        review = recount.get(Review, review_id(tenant))
        self._reviewing = review is not None and (review.pending or review.stamp != self._policies.stamp)
        self._day = review.day if review else 0
        """States were decided on this day, and decay since is applied before the next write."""

    def differences(self) -> Iterator[Difference]:
        if any(hold.erasing and hold.namespace == self._tenant for hold in self._markers.holds):
            self._report.skipped.append(f"{self._tenant}: everything, since its erasure has not finished")
            return
        if self._recounting:
            self._report.skipped.append(f"{self._tenant}: the standing of runs, during a recall")
        if self._reviewing:
            self._report.skipped.append(f"{self._tenant}: states, while a new policy or day is applied")
        for node in self._recount.nodes():
            try:
                yield from self._check_node(node, checked(node.properties))
            except ValidationError as error:
                first = error.errors(include_input=False)[0]
                yield from node.differs(
                    ".".join(map(str, first["loc"])) or "content", first["type"], "readable"
                )
        for row_id, kind, name, stored, expected in self._recount.unequal_sums():
            if not counts.outlives_runs(name, stored, expected):
                yield Difference(row_id, kind or "missing node", name, str(stored), str(expected))

    def _check_node(self, node: Node, row: Row) -> Iterator[Difference]:
        recount = self._recount
        recount.note_stored(row.id, counts.stored(row))
        for row_id, sums in counts.expected(recount, row):
            if row_id:
                recount.note_expected(row_id, sums)
        for name, value in (row.derived() | {"part": row.part}).items():
            yield from node.differs(name, node.properties.get(name), value)
        for kind, targets in row.edges().items():
            due = sorted(target for target in targets if target and recount.get(Row, target))
            yield from node.differs(f"{kind} edges", node.linked(kind), due)
        if isinstance(row, Impl):
            self._report.runs += 1
            if not self._recounting:
                yield from runs.check_standing(node, row, self._markers.recalls)
            yield from runs.check_places(recount, node, row)
            yield from runs.check_edges(recount, node, row)
        elif isinstance(row, PatternTemplate):
            yield from runs.check_founder(recount, node, row)
            if not self._reviewing:
                yield from states.check_pattern(
                    node, row, self._policies.of(self._tenant), len(self._specs.get(row.id, ()))
                )
        elif isinstance(row, Template):
            yield from states.check_guard(node, row)
            if not self._reviewing:
                yield from states.check_template(recount, node, row, self._policies.of(row.scope), self._day)
