"""The templates that were lent to one namespace, as a worker caches them."""

from collections.abc import Iterable, Sequence

from wellworn.core import templates
from wellworn.graph.cache.partition import CachePartition
from wellworn.graph.nodes.rows import Row
from wellworn.graph.nodes.shared import Loan, loans_part


class LoanCache(CachePartition):
    """All that was lent to one namespace, by however many grants."""

    def __init__(self, into: str) -> None:
        super().__init__(loans_part(into))
        self.library = templates.Library()

    async def apply(self, rows: Sequence[Row], gone: Iterable[str]) -> None:
        await super().apply(rows, [*gone, *(row.id for row in rows)])

    def put(self, row: Row) -> None:
        if isinstance(row, Loan):
            template, contexts = row.shared.named(row.id)
            self.library.put_template(template)
            for context in contexts:
                self.library.put_context(context)

    def drop(self, row: Row) -> None:
        self.library.remove_template(row.id)
