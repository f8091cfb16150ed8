"""Imports a bundle into the receiving tenant, in one transaction."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass, replace
from operator import add
from typing import Any

from wellworn.core.namespace import project_of
from wellworn.core.patterns.captions import pattern_caption
from wellworn.core.patterns.constraints import Constraint, Constraints
from wellworn.core.patterns.input_paths import holds_text
from wellworn.core.sharing.bundle import UNDISCLOSED, Bundle, SharedPattern, SharedTemplate
from wellworn.core.signature import Signature
from wellworn.graph.database.connection import Database, Transaction
from wellworn.graph.nodes.patterns import PatternTemplate, SharedSource, SharingTerms
from wellworn.graph.nodes.recalls import Recall, Target
from wellworn.graph.nodes.rows import derived_id, pack
from wellworn.graph.nodes.shared import Loan, Origin
from wellworn.graph.removal.recall_stages import begin_recall, begin_undo
from wellworn.graph.unit_of_work import Write

WITHDRAWN = "no longer shared by its owner"
RECALLED = "recalled by its owner"


@dataclass
class Receipt:
    patterns: int = 0
    templates: int = 0
    """How many of each arrived new or changed."""
    withdrawn: int = 0
    recalled: int = 0
    more: bool = False

    def then(self, later: "Receipt") -> "Receipt":
        return replace(Receipt(*map(add, astuple(self), astuple(later))), more=later.more)


async def received_versions(db: Database | Transaction, origin_id: str) -> dict[str, str]:
    """The version of each copy and loan that came from an origin, by its id here."""
    return dict(await db.run("sharing/held", id=origin_id))


def _copy_id(origin: Origin, entry_id: str) -> str:
    return derived_id("pat", origin.id, entry_id)


def _loan_id(origin: Origin, entry_id: str) -> str:
    return derived_id("loan", origin.id, entry_id)


async def receive(
    write: Write, origin: Origin, bundle: Bundle, sources: Mapping[str, SharedSource]
) -> Receipt:
    """`origin` is this write's own row. `sources` are known only for a giver on this instance."""
    await write.flush()
    held = await received_versions(write.tx, origin.id)
    copies = {_copy_id(origin, entry.id) for entry in bundle.patterns}
    loans = {_loan_id(origin, entry.id) for entry in bundle.templates}
    replaced = held.keys() & (copies | loans)
    copies |= held.keys() & {_copy_id(origin, entry_id) for entry_id in bundle.kept}
    loans |= held.keys() & {_loan_id(origin, entry_id) for entry_id in bundle.kept}
    recalled = {_copy_id(origin, entry_id) for entry_id in bundle.recalled}
    gone = held.keys() - copies - loans
    await write.fetch([*gone, *recalled, *(_copy_id(origin, entry.id) for entry in bundle.patterns)])
    receipt = Receipt(len(bundle.patterns), len(bundle.templates), more=bundle.more)
    for row in [write.rows[row_id] for row_id in sorted(gone | recalled) if row_id in write.rows]:
        if isinstance(row, Loan):
            write.delete(row)
            receipt.withdrawn += 1
        elif isinstance(row, PatternTemplate) and row.withdrawn != RECALLED:
            _withdraw(write, row, RECALLED if row.id in recalled else WITHDRAWN)
            if row.id in recalled:
                await _recall(write, origin, row)
            receipt.recalled += row.id in recalled
            receipt.withdrawn += row.id not in recalled
    for pattern in bundle.patterns:
        await _store_copy(write, origin, pattern, sources.get(pattern.id))
    for template in bundle.templates:
        _store_loan(write, origin, template, sources.get(template.id))
    origin.patterns, origin.templates = len(copies), len(loans)
    origin.issued_at, origin.valid_until = max(origin.issued_at, bundle.issued_at), bundle.valid_until
    # On one instance a match looks at the owner's own rows, so no worker can serve a stale copy.
    write.revokes |= origin.owner is None and bool(gone or replaced)
    return receipt


def _withdraw(write: Write, copy: PatternTemplate, reason: str) -> None:
    write.mark_for_transition(copy).withdrawn = reason
    copy.code, copy.signature, copy.conventions, copy.constraints = False, "null", {}, Constraints()
    copy.terms = copy.terms and copy.terms.model_copy(update={"until": None, "boundary": None})


async def _recall(write: Write, origin: Origin, copy: PatternTemplate) -> None:
    """Apply the owner's recall to everything that was made here from the copy. An admin can undo it."""
    await begin_recall(
        write,
        Recall(
            id=derived_id("recall", copy.id, write.change.revision),
            tenant=write.tenant,
            name=f"recall by {origin.name}"[:60],
            at=write.now,
            namespace=write.tenant,
            origin=write.tenant,
            target=Target.PATTERN,
            subject=copy.id,
            reason=f"{origin.name} recalled the pattern of which this is a copy",
            key_id=origin.id,
        ),
    )


async def _store_copy(
    write: Write, origin: Origin, entry: SharedPattern, source: SharedSource | None
) -> None:
    copy_id = _copy_id(origin, entry.id)
    checks = [
        Constraint(**dict(check), origin=origin.into if holds_text(check.value) else None)
        for check in entry.constraints
    ]
    caption = pattern_caption(entry.node_type or "boundary", entry.signature or Signature())
    shared: dict[str, Any] = {
        "name": f"{caption} from {origin.name}",
        "node_type": entry.node_type or UNDISCLOSED,
        "layer": entry.layer or UNDISCLOSED,
        "conventions": entry.conventions,
        "code": entry.signature is not None,
        "signature": pack(entry.signature or entry.flow),
        "constraints": Constraints(checks=checks, founded=True),
        "terms": SharingTerms(source=source, **entry.model_dump(include=set(SharingTerms.model_fields))),
        "withdrawn": None,
    }
    if copy := await write.get(PatternTemplate, copy_id):
        for recall_id in copy.barred_by if copy.withdrawn == RECALLED else ():
            if (theirs := await write.get(Recall, recall_id)) and theirs.key_id == origin.id:
                await begin_undo(write, theirs)
        for name, value in shared.items():
            setattr(copy, name, value)
    else:
        own: dict[str, Any] = {
            "id": copy_id,
            "tenant": write.tenant,
            "seq": write.next_seq(),
            "founded_at": write.now,
        }
        only = project_of(origin.into) if origin.into != write.tenant else None
        copy = write.put(PatternTemplate(**shared, **own, surface="", origin_id=origin.id, only=only))
        write.link(copy_id, "DERIVED_FROM", origin.id)
    write.mark_for_transition(copy)


def _store_loan(write: Write, origin: Origin, entry: SharedTemplate, source: SharedSource | None) -> None:
    ours = source is not None and origin.owner == write.tenant and source.only is None
    write.put(
        Loan(
            id=_loan_id(origin, entry.id),
            tenant=write.tenant,
            into=origin.into,
            origin_id=origin.id,
            pattern_id=entry.pattern if ours else _copy_id(origin, entry.pattern),
            version=entry.version,
            shared=entry,
            source=source,
            lent_at=write.now,
        )
    )
