"""The nodes that the predictor learns from: one for each independent model call, grouped by measurement."""

from functools import lru_cache

from wellworn.core import prediction
from wellworn.graph.nodes.precedents import embedded_text
from wellworn.graph.nodes.rows import ROW_BYTES, Edges, Packed, Row, derived_id

_ROWS_AN_EXAMPLE = 6
"""With what the predictor keeps for it."""


@lru_cache(maxsize=4096)
def measurement_id(scope: str, node_type: str, layer: str, group: str) -> str:
    return derived_id("measurement", scope, node_type, layer, group)


def measurement_part(measurement: str) -> str:
    return f"part:{measurement}"


def example_id(run_id: str, offset: int) -> str:
    return derived_id("example", run_id, offset)


class Measurement(Row):
    """The calls of one node type that share a model, tools and dependencies, and so one error estimate."""

    scope: str
    node_type: str
    layer: str
    examples: int = 0
    seq: int = 0
    """The `seq` of its newest example."""
    evicted_to: int = 0
    """Examples up to this `seq` were deleted for their age."""

    @property
    def is_empty(self) -> bool:
        return not self.examples

    @property
    def part(self) -> str:
        return measurement_part(self.id)


class Example(Row):
    measurement_id: str
    seq: int
    at: float
    namespace: str
    run_id: str
    offset: int
    """The number of steps that the run had taken before this call."""
    content: Packed[prediction.Example | None] = None
    """None for a rejected replay, which only counts as a disagreement."""
    trial: Packed[prediction.Trial | None] = None
    """The result of predicting this call before the predictor had learned it."""
    template_id: str | None = None
    """Set while its run is accepted evidence."""
    rejected: bool = False
    withdrawn: bool = False
    """Whether its run is recalled, or is a copy that has lost its conclusive verdict."""
    embedded_by: str | None = None
    vector: bytes | None = None

    @property
    def weight(self) -> int:
        return _ROWS_AN_EXAMPLE + (2 * self.content.size // ROW_BYTES if self.content else 0)

    @property
    def text(self) -> str:
        return embedded_text(self.content.request.text if self.content else None)

    @property
    def part(self) -> str | None:
        return None if self.withdrawn else measurement_part(self.measurement_id)

    def edges(self) -> Edges:
        return {"EXAMPLE_OF": {self.run_id: {}}}
