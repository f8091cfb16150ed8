"""The cached templates of one project and environment."""

from wellworn.core import templates
from wellworn.graph.cache.partition import CachePartition
from wellworn.graph.nodes.questions import Question
from wellworn.graph.nodes.rows import Row
from wellworn.graph.nodes.templates import Context, Template, scope_part


class TemplateCache(CachePartition):
    """The content of one project and environment: templates, their contexts, and disputed work."""

    def __init__(self, scope: str) -> None:
        super().__init__(scope_part(scope))
        self.library = templates.Library()
        self.disputed: dict[str, Question] = {}

    def template(self, template_id: str) -> Template | None:
        row = self.rows.get(template_id)
        return row if isinstance(row, Template) else None

    def put(self, row: Row) -> None:
        if isinstance(row, Template):
            self.library.put_template(templates.Template(id=row.id, program=row.program, guard=row.guard))
        elif isinstance(row, Context):
            self.library.put_context(row.seen)
        elif isinstance(row, Question):
            self.disputed[row.id] = row

    def drop(self, row: Row) -> None:
        if isinstance(row, Template):
            self.library.remove_template(row.id)
        elif isinstance(row, Context):
            self.library.remove_context(row.seen.id)
        self.disputed.pop(row.id, None)
