"""Packs a grant's listings into a bundle: each entry that the receiver lacks, cut down to the grant's level."""

from collections.abc import Collection
from functools import partial
from typing import Any

from pydantic_core import from_json

from wellworn.core import limits, templates
from wellworn.core.canonical import Json, digest
from wellworn.core.hashing import work_hash
from wellworn.core.patterns.field_names import Rename, rename_in_shape, rename_in_signature
from wellworn.core.patterns.input_paths import seal
from wellworn.core.sharing import disclosure
from wellworn.core.sharing.bundle import Bundle, SharedPattern, SharedTemplate, ShareLevel
from wellworn.core.sizes import count_values
from wellworn.core.work import Run
from wellworn.graph.access.audience import Audience
from wellworn.graph.access.store import Store
from wellworn.graph.cache.tenant import TenantCache
from wellworn.graph.nodes.templates import Context, Template
from wellworn.graph.sharing.listings import GrantListings, Listing, grant_covers

_PAGE = 50
_MAX_BYTES = limits.BODY_BYTES * 2 // 3
"""A bundle that is carried as a file goes into a request's body, with its quotes escaped."""
_MAX_VALUES = limits.BUNDLE_VALUES - 10_000
"""The number of JSON values that entries may use. The lists of ids take the rest."""


class Packer:
    def __init__(
        self, store: Store, tenant_cache: TenantCache, found: GrantListings, audience: str | None = None
    ) -> None:
        """`audience` is a peer's public key. If it is given, ids are replaced by keyed hashes."""
        self._store, self._tenant_cache, self._found, self._audience = store, tenant_cache, found, audience
        self._readable = {listing.id: self._readable_names(listing) for listing in found.listings.values()}
        self._facts = {listing.id: self._facts_of(listing) for listing in found.listings.values()}
        self.versions = {
            listing.id: self._keyed_hash(
                [self._facts[listing.id], self._readable[listing.id], listing.source().model_dump()]
            )
            for listing in found.listings.values()
        }

    def _keyed_hash(self, value: Json) -> str:
        return digest(["shared", self._audience, value], size=12, key=self._store.secret)

    def _public_id(self, row_id: str) -> str:
        return self._keyed_hash(row_id) if self._audience else row_id

    def _lends(self, listing: Listing, namespace: str) -> bool:
        """Whether the grant shows this namespace's content."""
        grant = listing.grant
        return (
            grant.level is ShareLevel.L0
            and "/" in namespace
            and grant_covers(self._tenant_cache, grant.namespace, namespace)
        )

    def _readable_names(self, listing: Listing) -> list[str] | None:
        """The field names that are sent in clear, not hashed. None means all."""
        if listing.lent or listing.grant.level is ShareLevel.L3:
            return []
        known = Audience(partial(self._lends, listing)).known_names(listing.pattern)
        return None if known is None else sorted(known)

    def _sealer(self, listing: Listing) -> Rename:
        readable = self._readable[listing.id]
        return lambda name: name if readable is None or name in readable else seal(name)

    def _facts_of(self, listing: Listing) -> dict[str, Any]:
        """All of an entry that is known without reading content."""
        pattern, grant = listing.pattern, listing.grant
        facts: dict[str, Any] = {"id": self._public_id(listing.id), "until": grant.expires_at}
        named = {"nodeType": pattern.node_type, "layer": pattern.layer}
        if listing.stub and listing.lent:
            grown = min(listing.stub.observations, limits.SHARED_CONTEXTS)
            return facts | named | {"pattern": self._public_id(pattern.id), "grown": grown}
        facts |= {
            "level": grant.level.value,
            "state": listing.state.value,
            "success": round(pattern.success, 2),
        }
        if grant.level <= ShareLevel.L2:
            checks = disclosure.constraints(
                pattern.constraints.checks, partial(self._lends, listing), self._sealer(listing)
            )
            facts |= named | {
                "conventions": disclosure.conventions(pattern.conventions),
                "constraints": checks,
            }
        if grant.level <= ShareLevel.L1 and pattern.code:
            facts["signature"] = from_json(rename_in_signature(pattern.signature, self._sealer(listing)))
        return facts

    async def bundle(
        self, have: Collection[str], issued_at: float, valid_until: float | None = None
    ) -> Bundle:
        bundle = Bundle(
            issued_at=issued_at,
            valid_until=valid_until,
            kept=[self._public_id(row_id) for row_id, version in self.versions.items() if version in have],
            recalled=list(map(self._public_id, self._found.recalled)),
        )
        lacking = [row for row in self._found.listings.values() if self.versions[row.id] not in have]
        bytes_left, values_left = _MAX_BYTES, _MAX_VALUES
        for start in range(0, len(lacking), _PAGE):
            for entry in await self._entries(lacking[start : start + _PAGE]):
                written = entry.model_dump_json(by_alias=True)
                size, values = len(written.encode()) + 1, count_values(written)
                too_large = size > limits.SHARED_ENTRY_BYTES or values > limits.SHARED_ENTRY_VALUES
                if too_large or self._would_be_refused(entry):
                    continue
                bytes_left, values_left = bytes_left - size, values_left - values
                if min(bytes_left, values_left) < 0:
                    bundle.more = True
                    return bundle
                if isinstance(entry, SharedPattern):
                    bundle.patterns.append(entry)
                else:
                    bundle.templates.append(entry)
        return bundle

    def _would_be_refused(self, entry: SharedPattern | SharedTemplate) -> bool:
        """A peer rejects a whole bundle for one unsound template, so such a template must be left out."""
        return bool(self._audience) and isinstance(entry, SharedTemplate) and not entry.is_sound()

    async def _entries(self, page: list[Listing]) -> list[SharedPattern | SharedTemplate]:
        db = self._store.db
        patterns, loans = [row for row in page if not row.lent], [row for row in page if row.lent]
        runs = await db.run("sharing/examples", ids=[row.id for row in patterns]) if patterns else []
        entries: list[SharedPattern | SharedTemplate] = [
            self._pattern(self._found.listings[row_id], Run.model_validate_json(content) if content else None)
            for row_id, content in runs
        ]
        where = {"ids": [row.id for row in loans], "limit": limits.SHARED_CONTEXTS}
        for stored, contexts in await db.run("sharing/lent", **where) if loans else ():
            row = Template.of(stored)
            entries.append(
                SharedTemplate(
                    version=self.versions[row.id],
                    template=templates.Template(
                        id=self._public_id(row.id), program=row.program, guard=row.guard
                    ),
                    contexts=[Context.of(context).seen for context in contexts],
                    **{name: fact for name, fact in self._facts[row.id].items() if name != "grown"},
                )
            )
        return entries

    def _pattern(self, listing: Listing, example: Run | None) -> SharedPattern:
        facts, level = dict(self._facts[listing.id]), listing.grant.level
        if example:
            facts["boundary"] = work_hash(example.work, 3)
            if level <= ShareLevel.L2 and "signature" not in facts:
                flow = disclosure.flow(example, operations=level <= ShareLevel.L1)
                facts["flow"] = rename_in_shape(flow, self._sealer(listing))
        return SharedPattern(version=self.versions[listing.id], **facts)
