"""What one side shares with another, be that a project, a tenant or a peer."""

from dataclasses import replace
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from wellworn.core import limits, templates
from wellworn.core.canonical import Json, canonical
from wellworn.core.model import ExactJson, Model, Name
from wellworn.core.patterns.constraint_counts import MOST_CONSTRAINTS
from wellworn.core.sharing.signing import Message
from wellworn.core.signature import Signature
from wellworn.core.work import StatedConstraint, Work

UNDISCLOSED = ""
"""The node type and layer of a pattern shared at L3. No work has an empty one."""

Token = Annotated[str, Field(pattern=r"^\w{1,64}$")]
Tokens = Annotated[list[Token], Field(max_length=2 * limits.SHARED)]


class ShareLevel(StrEnum):
    """How much is disclosed, from L0 (most) to L3 (least). Each level includes all that the later ones show."""

    L0 = "L0"
    L1 = "L1"
    L2 = "L2"
    L3 = "L3"


class Entry(Model):
    model_config = ConfigDict(allow_inf_nan=False)

    id: Token
    version: Token
    until: float | None = None
    """When the grant under which it is shared expires."""


class SharedPattern(Entry):
    level: ShareLevel
    state: Literal["CANDIDATE", "VALIDATED", "PROMOTED"]
    success: float = Field(ge=0, le=1)
    boundary: Token | None = None
    node_type: Name | None = None
    layer: Name | None = None
    conventions: dict[Name, ExactJson] = Field(default_factory=dict, max_length=limits.LIST_ITEMS)
    constraints: list[StatedConstraint] = Field(default_factory=list, max_length=MOST_CONSTRAINTS)
    signature: Signature | None = None
    flow: dict[Literal["flow"], ExactJson] | None = None


class SharedTemplate(Entry):
    pattern: Token
    node_type: Name
    layer: Name
    template: templates.Template
    contexts: list[templates.Situation] = Field(max_length=limits.SHARED_CONTEXTS)

    def named(self, template_id: str) -> tuple[templates.Template, list[templates.Situation]]:
        """The template and its contexts, with new ids derived from `template_id` to avoid collisions."""
        contexts = [
            replace(context, id=f"{template_id}:{number}", template=template_id)
            for number, context in enumerate(self.contexts)
        ]
        return replace(self.template, id=template_id), contexts

    def is_sound(self) -> bool:
        """Whether the template can be indexed, matched and removed without error. Checked by trying it."""
        library, rules, (template, contexts) = templates.Library(), templates.Rules(), self.named("trial")
        work = Work(namespace="trial/trial", node_type=self.node_type, layer=self.layer)
        try:
            library.put_template(template)
            for context in contexts:
                library.put_context(context)
            library.offers(templates.WorkFacts(work, rules))
            library.remove_template(template.id)
            program = template.program
            canonical([program.key, program.show(), program.mask.key, program.roles, len(program.holes)])
            self.model_validate_json(self.model_dump_json(by_alias=True))
        except Exception:
            return False
        return (program.node_type, program.layer) == (self.node_type, self.layer) and all(
            context.runs > 0 for context in contexts
        )


class Request(Message):
    have: Tokens = Field(default_factory=list)
    """The entry versions that the requester already has."""


class Bundle(Message):
    """Everything shared at present. An entry that is neither included nor listed in `kept` is withdrawn."""

    valid_until: float | None = None
    patterns: list[SharedPattern] = Field(default_factory=list, max_length=limits.SHARED)
    templates: list[SharedTemplate] = Field(default_factory=list, max_length=limits.SHARED)
    kept: Tokens = Field(default_factory=list)
    recalled: Tokens = Field(default_factory=list)
    more: bool = False
    """Whether entries were left out for size. The next pull brings them."""

    @model_validator(mode="after")
    def _each_once(self) -> Self:
        ids: list[Json] = [*(entry.id for entry in (*self.patterns, *self.templates)), *self.kept]
        if len(set(ids)) < len(ids) or len(ids) > 2 * limits.SHARED or set(ids) & set(self.recalled):
            raise ValueError("an entry is listed twice, or there are too many")
        if not all(template.is_sound() for template in self.templates):
            raise ValueError("a template is unsound")
        return self
