"""An in-memory index of templates by situation. Look-up time does not grow with the number of templates."""

from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Iterator
from heapq import nlargest

from wellworn.core.templates.offer import Template
from wellworn.core.templates.program import Mask
from wellworn.core.templates.situation import Situation
from wellworn.core.templates.wording import Wording, WordingIndex

_MOST_MASKS = 32
_MOST_SEARCHED = 12


class _Family:
    """The contexts of one node type, layer and boundary."""

    def __init__(self) -> None:
        self.masks: dict[str, Mask] = {}
        self.runs: Counter[str] = Counter()
        self.wordings = WordingIndex()
        self._commonest: dict[str, Mask] | None = None

    def count(self, mask: Mask, context: Situation, sign: int) -> None:
        self.masks[mask.key], self._commonest = mask, None
        self.runs[mask.key] += sign * context.runs
        if not self.runs[mask.key]:
            del self.runs[mask.key], self.masks[mask.key]
        if context.wording and len(context.wording) > 1:
            self.wordings.count(context.wording, sign)

    @property
    def commonest(self) -> dict[str, Mask]:
        """Each mask costs a digest of the work, so the rare ones are left to the predictor."""
        if len(self.masks) <= _MOST_MASKS:
            return self.masks
        if self._commonest is None:
            keys = nlargest(_MOST_MASKS, self.masks, key=lambda key: (self.runs[key], key))
            self._commonest = {key: self.masks[key] for key in keys}
        return self._commonest


class _Situations:
    """The contexts of each situation, as (runs, id). Only those with the most runs are searched.

    An unexplained output value, such as a timestamp, creates a new template on every run, all in one
    situation. Without the cap, look-ups there would keep getting slower.
    """

    def __init__(self) -> None:
        self.leading: dict[str, list[tuple[int, str]]] = {}
        self._overflow: dict[str, dict[str, int]] = {}

    def put(self, context: Situation, old: Situation | None) -> None:
        if old and context.runs < old.runs:
            self.remove(old)
        elif old:
            self._take_out(old)
        leading = self.leading.setdefault(context.situation, [])
        insort(leading, (context.runs, context.id))
        if len(leading) > _MOST_SEARCHED:
            runs, last = leading.pop(0)
            self._overflow.setdefault(context.situation, {})[last] = runs

    def remove(self, context: Situation) -> None:
        self._take_out(context)
        situation = context.situation
        leading, overflow = self.leading[situation], self._overflow.get(situation)
        if overflow and len(leading) < _MOST_SEARCHED:
            leading.insert(0, max(zip(overflow.values(), overflow, strict=True)))
            del overflow[leading[0][1]]
        if not overflow:
            self._overflow.pop(situation, None)
        if not leading:
            del self.leading[situation]

    def _take_out(self, context: Situation) -> None:
        if self._overflow.get(context.situation, {}).pop(context.id, None) is None:
            self.leading[context.situation].remove((context.runs, context.id))


class TemplateIndex:
    """With a parent it is an overlay: reads fall back to the parent, and writes never change the parent."""

    def __init__(self, parent: "TemplateIndex | None" = None) -> None:
        self.templates: dict[str, Template] = {}
        self.contexts: dict[str, Situation] = {}
        self._parent = parent
        self._removed: set[str] = set()
        self._emptied: set[str] = set()
        self._by_key: dict[str, str] | None = None
        self._of_template: dict[str, dict[str, None]] = defaultdict(dict)
        self._situations = _Situations()
        self._families: dict[tuple[str, str, str], _Family] = defaultdict(_Family)

    def template(self, template_id: str) -> Template | None:
        if template_id in self.templates or not self._parent or template_id in self._removed:
            return self.templates.get(template_id)
        return self._parent.template(template_id)

    def context(self, context_id: str) -> Situation | None:
        if context_id in self.contexts or not self._parent:
            return self.contexts.get(context_id)
        inherited = self._parent.context(context_id)
        return None if inherited and inherited.template in self._emptied else inherited

    def contexts_of(self, template_id: str) -> Iterator[Situation]:
        """The newest first."""
        return (self.contexts[context_id] for context_id in reversed(self._of_template.get(template_id, {})))

    def with_program(self, key: str) -> Template | None:
        if self._by_key is None:  # Only a worker that writes needs it.
            self._by_key = {template.program.key: template.id for template in self.templates.values()}
        found = self.templates.get(self._by_key.get(key, ""))
        inherited = self._parent.with_program(key) if self._parent and not found else None
        return self.template(inherited.id) if inherited else found

    def put_template(self, template: Template) -> None:
        new = template.id not in self.templates
        self.templates[template.id] = template
        if new and self._by_key is not None:
            self._by_key[template.program.key] = template.id
        for context_id in self._of_template.get(template.id, ()) if new else ():
            self._count(self.contexts[context_id], 1)

    def put_context(self, context: Situation) -> None:
        old = self.contexts.get(context.id)
        self.contexts[context.id] = context
        self._of_template[context.template][context.id] = None
        self._count(context, 1)
        if old:
            self._count(old, -1)
        self._situations.put(context, old)

    def remove_context(self, context_id: str) -> None:
        if context := self.contexts.pop(context_id, None):
            self._count(context, -1)
            self._situations.remove(context)
            self._of_template[context.template].pop(context_id, None)

    def remove_contexts(self, template_id: str) -> None:
        for context_id in list(self._of_template.get(template_id, ())):
            self.remove_context(context_id)
        self._of_template.pop(template_id, None)
        if self._parent:
            self._emptied.add(template_id)

    def remove_template(self, template_id: str) -> None:
        self.remove_contexts(template_id)
        removed = self.templates.pop(template_id, None)
        if removed and self._by_key and self._by_key.get(removed.program.key) == template_id:
            del self._by_key[removed.program.key]
        if self._parent:
            self._removed.add(template_id)

    def _count(self, context: Situation, sign: int) -> None:
        """Update the family's counts. A context counts only while its template is present; either may come first."""
        if (template := self.templates.get(context.template)) is None:
            return
        program = template.program
        family = program.node_type, program.layer, context.boundary
        self._families[family].count(program.mask, context, sign)
        if not self._families[family].masks:
            del self._families[family]

    def _layers(self) -> tuple["TemplateIndex", ...]:
        return (self, self._parent) if self._parent else (self,)

    def masks_and_wordings(
        self, family: tuple[str, str, str], text: str | None
    ) -> tuple[list[Mask], set[Wording]]:
        masks: dict[str, Mask] = {}
        wordings: set[Wording] = set()
        for layer in self._layers():
            if each := layer._families.get(family):
                masks |= each.commonest
                wordings.update(each.wordings.candidates(text) if text else ())
        return list(masks.values()), wordings

    def in_situation(self, situation: str) -> Iterator[tuple[Template, Situation]]:
        for context_id in {
            i for layer in self._layers() for _, i in layer._situations.leading.get(situation, ())
        }:
            if (context := self.context(context_id)) and (template := self.template(context.template)):
                yield template, context
