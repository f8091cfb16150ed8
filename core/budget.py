"""The valid range of an error budget: the share of wrong answers that a user accepts.

The SDK imports this module, so it must stay free of heavy dependencies.
"""

from wellworn.core.errors import BadInput

LARGEST_BUDGET = 0.2
OUT_OF_RANGE = f"must be a share from 0 to {LARGEST_BUDGET}, such as 0.02 for 2%"


def is_budget(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= LARGEST_BUDGET


def checked_budget(value: float | None, field: str = "max_error") -> float | None:
    if value is not None and not is_budget(value):
        raise BadInput(f"{field}: {OUT_OF_RANGE}", field=field)
    return value
