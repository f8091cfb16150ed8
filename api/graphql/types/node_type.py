"""A kind of work that a project has done."""

import strawberry

from wellworn.api.graphql.context import Info
from wellworn.api.graphql.fields import resolver
from wellworn.api.graphql.types.impl import Impl, load_impl


@strawberry.type
class NodeType:
    name: str
    runs: int = strawberry.field(description="How many are accepted.")
    example_id: strawberry.Private[str | None]

    @resolver(description="The newest accepted run that has its content and names no end user.")
    async def example(self, info: Info) -> Impl | None:
        return await load_impl(info, self.example_id)
