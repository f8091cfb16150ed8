"""Whether an import is the project's own, the standard library's or a third party's."""

import re
from collections.abc import Sequence
from typing import Literal

from wellworn.core.signature.names import WorkNames, fold
from wellworn.core.signature.source import ParsedSource
from wellworn.core.signature.syntax import path_of
from wellworn.core.work import File, Work

Origin = Literal["own", "standard", "third party"]

_RELATIVE = (".", "/", "@/", "~", "#", "$")
_USUAL_FOLDERS = re.compile(
    r"@?(api|apps?|backend|common|components|config|core|crud|database|db|deps|dependencies|domain|exceptions|"
    r"hooks|internal|lib|main|models?|pkg|repo|repositories|routers|routes|schemas|services|settings|shared|src|"
    r"tests|types|utils|example\.com)"
)
_GO_MODULE = re.compile(r"^module[ \t]+(\S+)", re.MULTILINE)


class Origins:
    """Classifies imports using all the run's paths and the work's dependencies, as one file is often not enough."""

    def __init__(self, files: Sequence[File], work: Work, names: WorkNames) -> None:
        paths = [path_of(file) for file in files]
        self._dependencies = {fold(re.split(r"(?<=.)[@=<>~ ]", name)[0]) for name in work.dependencies}
        self._folders = {folder for path in paths for folder in path.parts[:-1]}
        self._modules = {path.stem for path in paths if path.suffix == ".py"}
        self._go_modules = tuple(
            found[1]
            for file, path in zip(files, paths, strict=True)
            if path.name == "go.mod" and (found := _GO_MODULE.search(file.content.removeprefix("\ufeff")))
        )
        self._project = set(map(fold, work.namespace.split("/")[:2]))
        self._names = names

    def of(self, module: str, source: ParsedSource) -> Origin:
        language = source.language
        segments = re.split(r"[/:]" if "/" in module or language.name == "go" else r"[.:]", module)
        package = package_of(module, source)
        if module.startswith(_RELATIVE + self._go_modules):
            return "own"
        if segments[0] in language.standard:
            return "standard"
        if package and fold(package) in self._dependencies:
            return "third party"
        own = (
            not package
            or _USUAL_FOLDERS.fullmatch(segments[0])
            or "internal" in segments
            or not self._project.isdisjoint(map(fold, segments[:3]))
            or any(map(self._names.is_subject, segments))  # as in invoices.models
        )
        if source.package:
            own = own or source.package.split(".")[:2] == segments[:2]
        elif language.name == "python":
            own = (
                own or package in self._folders or (package in self._modules and package != source.path.stem)
            )
        return "own" if own else "third party"


def package_of(module: str, source: ParsedSource) -> str:
    found = source.language.package.match(module)
    return found[0] if found else ""
