"""An accepted run with files, as a worker keeps it for scaffolds and seeds."""

from dataclasses import dataclass

from wellworn.core.evidence.tokens import intent_digest
from wellworn.core.scaffold.sibling import Sibling
from wellworn.graph.nodes.runs import Impl

_CHARS_PER_ROW = 100
"""This many characters of parsed file content take about as much memory as one cached row."""


@dataclass(slots=True)
class CachedRun:
    id: str
    seq: int
    at: float
    namespace: str
    pattern_id: str | None
    spec_node: str
    chars: int
    example: Sibling

    @classmethod
    def of(cls, impl: Impl, example: Sibling | None = None) -> "CachedRun":
        if example is None:
            run = impl.run()
            example = Sibling(run.work, run.files)
        spec_node = impl.key or intent_digest(example.work)
        chars = len(impl.content)
        return cls(impl.id, impl.seq, impl.at, impl.namespace, impl.pattern_id, spec_node, chars, example)

    @property
    def weight(self) -> int:
        return 1 + self.chars // _CHARS_PER_ROW
