"""A signature as it is stored, compared and shown."""

from typing import Annotated

from pydantic import Field, PlainSerializer

from wellworn.core.canonical import Json
from wellworn.core.model import Model
from wellworn.core.signature.filling import fill
from wellworn.core.work import Work

Members = Annotated[frozenset[str], PlainSerializer(sorted, return_type=list[str])]


class Declaration(Model):
    kind: str
    name: str = ""
    each: str | None = None  # it stands once for each value at this path in the work
    modifiers: list[str] = Field(default_factory=list)
    decorators: list[str] = Field(default_factory=list)
    generics: str = ""
    bases: list[str] = Field(default_factory=list)
    parameters: list["Declaration"] = Field(default_factory=list)
    type: str = ""
    returns: str = ""
    members: list["Declaration"] = Field(default_factory=list)


class Outline(Model):
    """One file."""

    name: str
    language: str
    imports: list[str] = Field(default_factory=list)
    exports: list[Declaration] = Field(default_factory=list)
    local_types: list[Declaration] = Field(default_factory=list)
    routes: list[str] = Field(default_factory=list)


class Signature(Model):
    files: list[Outline] = Field(default_factory=list)
    members: Members = frozenset()
    surface: Members = frozenset()  # the exports, public methods and routes

    def describe(self) -> Json:
        """The structure, with its placeholders."""
        return {"files": [file.model_dump(by_alias=True, exclude_defaults=True) for file in self.files]}

    def fill(self, work: Work) -> Json:
        """The structure with its placeholders filled from `work`. Those that it cannot fill are left in."""
        return fill(self.describe(), work)


class FileNote(Model):
    """Why a file adds nothing to a signature."""

    path: str
    reason: str
    line: int | None = None


class Extraction(Model):
    signature: Signature
    notes: list[FileNote]
