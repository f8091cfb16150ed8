"""What stands in the way of a replay."""

import strawberry


@strawberry.type(description="A reason why work does not replay, and what would change that.")
class Advice:
    cause: str
    change: str
