"""Checking what is stored against the runs and verdicts."""

import strawberry

from wellworn.api.graphql.context import Info
from wellworn.api.graphql.fields import resolver
from wellworn.graph.operations.verification.verify import verify


@strawberry.type
class Difference:
    id: strawberry.ID
    kind: str = strawberry.field(description="The node's label.")
    field: str
    stored: str
    expected: str


@strawberry.type
class Verification:
    orgs: int
    runs: int
    difference_count: int
    differences: list[Difference] = strawberry.field(description="The first 1,000.")
    skipped: list[str] = strawberry.field(
        description="What was not checked, because work on it is under way."
    )


@strawberry.type
class VerificationQuery:
    @resolver(
        description="Works out every count, trust and state again, for one org or all that the key covers. "
        "An org's writes wait while it is read."
    )
    async def verify(self, info: Info, org: str | None = None) -> Verification:
        found = await verify(info.context.caller, org)
        return Verification(
            orgs=found.orgs,
            runs=found.runs,
            difference_count=found.difference_count,
            differences=[Difference(**vars(one)) for one in found.differences],
            skipped=found.skipped,
        )
