"""Every operation of a client, written once for `Client` and `AsyncClient`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from wellworn.connection import encoding
from wellworn.connection.requester import Requester
from wellworn.connection.verdicts import dated, send_verdict, send_verdicts
from wellworn.core import limits
from wellworn.core.budget import checked_budget
from wellworn.core.errors import NotFound, TooLarge, WellwornError
from wellworn.inputs import Json, RunLike, VerdictLike, WorkLike, as_json, camel
from wellworn.results import (
    Artifact,
    Decision,
    Erased,
    Health,
    Impl,
    Lineage,
    NodeType,
    Policy,
    Pruned,
    Recall,
    Recorded,
    Savings,
)

_NODE_TYPES_PER_PAGE = 50
_POLICY = "{ namespace own effective }"
_ARTIFACTS = "edges { node { id namespace nodeType key } }"
_RECALL = (
    f"{{ id state target subject reason patternCount implCount artifacts(first: 100) {{ {_ARTIFACTS} }} }}"
)


class Operations:
    def __init__(self, requester: Requester) -> None:
        self._requester = requester

    async def query(self, text: str, /, **variables: Json) -> dict[str, Json]:
        """The data of any GraphQL operation. A mutation that may have arrived is not sent again."""
        return await self._requester.graphql(text, variables, repeatable="mutation" not in text)

    async def match(
        self,
        work: WorkLike,
        *,
        development: bool = False,
        explain: bool = False,
        max_error: float | None = None,
    ) -> Decision:
        """What may be reused for this work. In development, candidate patterns are offered too.

        `max_error` is the largest share of replays that may differ from the model's answer, from 0 to 0.2.
        """
        return (await self.match_many([work], development=development, explain=explain, max_error=max_error))[
            0
        ]

    async def match_many(
        self,
        works: Iterable[WorkLike],
        *,
        development: bool = False,
        explain: bool = False,
        max_error: float | None = None,
    ) -> list[Decision]:
        """A decision for each work, in order, in as many requests as that takes."""
        plain = [as_json(work) for work in works]
        encoded = [encoding.encode(work, f"works[{number}]") for number, work in enumerate(plain)]
        options: dict[str, Json] = {"mode": "DEVELOPMENT"} if development else {}
        if explain:
            options["explain"] = True
        if max_error is not None:
            options["maxError"] = checked_budget(max_error)
        decisions = []
        for start, batch in encoding.batches(encoded):
            tenants = [_tenant(work) for work in plain[start : start + len(batch)]]
            try:
                body = encoding.batch_body("works", batch, options)
                data = await self._requester.post("/api/match", body, tenants=tenants)
            except WellwornError as error:
                raise encoding.offset_error(error, start) from None
            decisions += [Decision(**fields) for fields in data]
        return decisions

    async def record(self, run: RunLike, *, compare: bool = False) -> Recorded:
        """Store a run. One that is sent again is reported as a duplicate.

        The result's `withheld` holds the answer that an audit held back; with `compare`, any that was predicted.
        """
        return (await self.record_many([run], compare=compare))[0]

    async def record_many(
        self, runs: Iterable[RunLike], *, atomic: bool = True, compare: bool = False
    ) -> list[Recorded]:
        """Store all of the runs or none. With `atomic=False` any number go, a request's worth at a time."""
        encoded = [encoding.encode(as_json(run), f"runs[{number}]") for number, run in enumerate(runs)]
        batches = list(encoding.batches(encoded))
        if atomic and len(batches) > 1:
            raise TooLarge(
                f"runs: at most {limits.BATCH:,} runs and {limits.BODY_BYTES // 2**20} MB are stored as one. "
                "Pass atomic=False to store them in parts.",
                field="runs",
            )
        results = []
        for start, batch in batches:
            try:
                results += await record_encoded(self._requester, batch, compare=compare)
            except WellwornError as error:
                raise encoding.offset_error(error, start) from None
        return results

    async def report_same(self, impl_id: str, position: int | None = None) -> Impl:
        """State that a run's answer means the same as the one withheld from it, so that it counts as agreeing."""
        text = """mutation($implId: ID!, $position: Int) {
            reportSame(implId: $implId, position: $position) { id accepted standing } }"""
        return Impl(**await self._field(text, implId=impl_id, position=position))

    async def savings(
        self, namespace: str | None = None, node_type: str | None = None, *, first: int = 20
    ) -> list[Savings]:
        """For the busiest node types, what each error budget would save, and the error that audits measured."""
        text = """query($namespace: String, $nodeType: String, $first: Int!) {
            savings(namespace: $namespace, nodeType: $nodeType, first: $first) {
                namespace nodeType layer examples maxError shortfall
                curve { maxError saved savedIfListed } unlistedTools
                measuredError { audits failed rate low high } } }"""
        found = await self._field(text, namespace=namespace, nodeType=node_type, first=first)
        return [Savings(**fields) for fields in found]

    async def node_types(self, namespace: str) -> list[NodeType]:
        """The node types with accepted runs in a project or environment, by name, each with an example."""
        text = f"""query($namespace: String!, $after: String) {{
            nodeTypes(namespace: $namespace, first: {_NODE_TYPES_PER_PAGE}, after: $after) {{
                name runs example {{ id work paths }} }} }}"""
        found: list[NodeType] = []
        while True:
            page = await self._field(text, namespace=namespace, after=found[-1].name if found else None)
            found += [NodeType(**fields) for fields in page]
            if len(page) < _NODE_TYPES_PER_PAGE:
                return found

    async def judge(self, impl_id: str, verdict: VerdictLike) -> Impl:
        """Accept or reject a stored run. The verdict is dated, so that a retry cannot undo a later one."""
        return await send_verdict(self._requester, dated(self._requester, impl_id, verdict))

    async def judge_many(self, verdicts: Iterable[tuple[str, VerdictLike]]) -> list[Impl]:
        """Apply (impl id, verdict) pairs in order. An error stops it, and those before it stand."""
        return await send_verdicts(self._requester, verdicts)

    async def lineage(
        self,
        id: str,
        *,
        direction: Literal["ANCESTORS", "DESCENDANTS", "BOTH"] = "BOTH",
        depth: int = 10,
        limit: int = 1000,
    ) -> Lineage:
        """Where a run, a pattern, a spec node or a dependency came from, and what came of it."""
        text = """query($id: ID!, $direction: Direction!, $depth: Int!, $limit: Int!) {
            lineage(id: $id, direction: $direction, depth: $depth, limit: $limit) {
                nodes { id kind label depth relation } edges { source target type } truncated } }"""
        return Lineage(**await self._field(text, id=id, direction=direction, depth=depth, limit=limit))

    async def recall(self, id: str, reason: str, *, dry_run: bool = True) -> Recall:
        """Preview all that descends from a run, a pattern or a dependency; `dry_run=False` withdraws it."""
        text = f"""mutation($id: ID!, $reason: String!, $dryRun: Boolean!) {{
            recall(id: $id, reason: $reason, dryRun: $dryRun) {_RECALL} }}"""
        return _recall(await self._field_without_retry(text, id=id, reason=reason, dryRun=dry_run))

    async def recall_named(
        self,
        namespace: str,
        target: Literal["ACTOR", "EVALUATOR", "DEPENDENCY"],
        name: str,
        reason: str,
        *,
        dry_run: bool = True,
        allow_unknown: bool = False,
    ) -> Recall:
        """`recall`, of an actor, an evaluator or a `name@version` within a namespace.

        A name that no run has is refused, unless `allow_unknown` recalls it ahead of its runs.
        """
        text = f"""mutation($namespace: String!, $target: NamedTarget!, $name: String!, $reason: String!,
            $dryRun: Boolean!, $allowUnknown: Boolean!) {{ recallNamed(
                namespace: $namespace, target: $target, name: $name, reason: $reason, dryRun: $dryRun,
                allowUnknown: $allowUnknown
            ) {_RECALL} }}"""
        named = {"namespace": namespace, "target": target, "name": name, "allowUnknown": allow_unknown}
        return _recall(await self._field_without_retry(text, **named, reason=reason, dryRun=dry_run))

    async def undo_recall(self, id: str) -> Recall:
        return _recall(
            await self._field_without_retry(f"mutation($id: ID!) {{ undoRecall(id: $id) {_RECALL} }}", id=id)
        )

    async def artifacts(self, recall_id: str) -> list[Artifact]:
        """Every delivered run that an applied recall lists for regenerating."""
        text = f"""query($id: ID!, $after: String) {{ recall(id: $id) {{
            artifacts(first: {limits.PAGE}, after: $after) {{ {_ARTIFACTS} pageInfo {{ hasNextPage endCursor }} }}
        }} }}"""
        artifacts, after = [], None
        while found := await self._field(text, id=recall_id, after=after):
            page = found["artifacts"]
            artifacts += [Artifact(**edge["node"]) for edge in page["edges"]]
            if not page["pageInfo"]["hasNextPage"]:
                return artifacts
            after = page["pageInfo"]["endCursor"]
        raise NotFound("recall_id: no such recall. A preview is not stored.", field="recall_id")

    async def erase(self, impl_id: str) -> Erased:
        """Remove a run and its content everywhere. It cannot be undone."""
        text = "mutation($implId: ID!) { erase(implId: $implId) { implCount copyCount } }"
        return Erased(**await self._field_without_retry(text, implId=impl_id))

    async def erase_namespace(self, namespace: str, *, dry_run: bool = False) -> Erased:
        """Erase all within an org, a project, an environment or a job. It cannot be undone."""
        text = """mutation($namespace: String!, $dryRun: Boolean!) {
            eraseNamespace(namespace: $namespace, dryRun: $dryRun) { implCount copyCount } }"""
        return Erased(**await self._field_without_retry(text, namespace=namespace, dryRun=dry_run))

    async def prune(
        self,
        namespace: str,
        *,
        content_days: float | None = None,
        pattern_days: float | None = None,
        dry_run: bool = True,
    ) -> Pruned:
        """Preview or drop the content of old runs, and old one-off patterns. Ages default to the policy's."""
        text = """mutation($namespace: String!, $contentDays: Float, $patternDays: Float, $dryRun: Boolean!) {
            prune(namespace: $namespace, contentDays: $contentDays, patternDays: $patternDays, dryRun: $dryRun) {
                implCount patternCount } }"""
        ages = {"contentDays": content_days, "patternDays": pattern_days}
        return Pruned(**await self._field_without_retry(text, namespace=namespace, **ages, dryRun=dry_run))

    async def policy(self, namespace: str) -> Policy:
        text = f"query($namespace: String!) {{ policy(namespace: $namespace) {_POLICY} }}"
        return Policy(**await self._field(text, namespace=namespace))

    async def set_policy(
        self,
        /,
        namespace: str,
        policy: Mapping[str, Json] | None = None,
        *,
        preset: str | None = None,
        **fields: Json,
    ) -> Policy:
        """Apply a preset, such as "solo", and override its fields, as in `audit_rate=0.1`. None unsets one."""
        text = f"""mutation($namespace: String!, $policy: JSON, $preset: String) {{
            setPolicy(namespace: $namespace, policy: $policy, preset: $preset) {_POLICY} }}"""
        wanted = {camel(name): value for name, value in {**(policy or {}), **fields}.items()}
        return Policy(**await self._field(text, namespace=namespace, policy=wanted, preset=preset))

    async def trust(self, namespace: str, actor: str, domain: str) -> float:
        """The lower bound on an actor's share of accepted runs. A domain is a node type, unless named."""
        text = """query($namespace: String!, $actor: String!, $domain: String!) {
            trust(namespace: $namespace, actor: $actor, domain: $domain) }"""
        return float(await self._field(text, namespace=namespace, actor=actor, domain=domain))

    async def health(self) -> Health:
        """How the server is. It needs no key."""
        return Health(**await self._requester.get("/healthz", "neo4j"))

    async def _field(self, text: str, /, **variables: Json) -> Json:
        """Run an operation that is safe to retry, and return its one field."""
        (value,) = (await self._requester.graphql(text, variables)).values()
        return value

    async def _field_without_retry(self, text: str, /, **variables: Json) -> Json:
        """Run a mutation that must not be sent twice, and return its one field."""
        (value,) = (await self.query(text, **variables)).values()
        return value


def _recall(fields: Json) -> Recall:
    return Recall(**fields | {"artifacts": [edge["node"] for edge in fields["artifacts"]["edges"]]})


async def record_encoded(requester: Requester, runs: Sequence[bytes], *, compare: bool) -> list[Recorded]:
    data = await requester.post(
        "/api/record", encoding.batch_body("runs", runs, {"compare": True} if compare else {})
    )
    return [Recorded(**fields) for fields in data]


def _tenant(work: Json) -> str:
    return str(work.get("namespace")).partition("/")[0] if isinstance(work, dict) else ""
