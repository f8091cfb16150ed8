"""The cached templates of one project and environment."""

from collections.abc import Iterable, Sequence

from wellworn.core import templates
from wellworn.graph.cache.one_offs import OneOffs
from wellworn.graph.cache.partition import CachePartition
from wellworn.graph.nodes.questions import Question
from wellworn.graph.nodes.rows import Row
from wellworn.graph.nodes.templates import Context, Template, scope_part


class TemplateCache(CachePartition):
    """The content of one project and environment: templates, their contexts, and disputed work."""

    def __init__(self, scope: str) -> None:
        super().__init__(scope_part(scope))
        self.library = templates.Library()
        self.one_offs = OneOffs()
        self.disputed: dict[str, Question] = {}

    def template(self, template_id: str) -> Template | None:
        row = self.rows.get(template_id)
        return row if isinstance(row, Template) else None

    async def apply(self, rows: Sequence[Row], gone: Iterable[str]) -> None:
        await super().apply(rows, gone)
        for row_id in {row.template_id if isinstance(row, Context) else row.id for row in rows}:
            if template := self.template(row_id):
                self.one_offs.put(template, self.library.contexts_of(row_id))

    def put(self, row: Row) -> None:
        if isinstance(row, Template):
            self.library.put_template(row.learned())
        elif isinstance(row, Context):
            self.library.put_context(row.seen)
        elif isinstance(row, Question):
            self.disputed[row.id] = row

    def drop(self, row: Row) -> None:
        if isinstance(row, Template):
            self.library.remove_template(row.id)
            self.one_offs.remove(row)
        elif isinstance(row, Context):
            self.library.remove_context(row.seen.id)
        self.disputed.pop(row.id, None)
