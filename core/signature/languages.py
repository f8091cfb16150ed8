"""The languages that have signatures: each is a grammar, a query file and a few facts."""

import builtins
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.resources import files
from pathlib import PurePosixPath

import tree_sitter
import tree_sitter_go
import tree_sitter_java
import tree_sitter_javascript
import tree_sitter_python
import tree_sitter_typescript


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


@dataclass(frozen=True)
class Language:
    name: str
    load: Callable[[], object]
    queries: tuple[str, ...]
    scalars: frozenset[str]  # its string and number types
    built_in: frozenset[str]  # other types that need no import
    standard: frozenset[str]  # the first segments of its standard library's modules
    package: re.Pattern[str]  # the part of a module's name that says which package it is
    case: str = "camel"  # how it would write a one-word, lower-case name that had two words
    file_case: str = "kebab"
    hides: Callable[[str], bool] = lambda name: False
    needs_export: bool = False
    synonyms: Mapping[str, str] = field(default_factory=dict)
    newer_syntax: re.Pattern[bytes] | None = None  # valid, unknown to the grammar, and safe to leave out

    @cached_property
    def grammar(self) -> tree_sitter.Language:
        return tree_sitter.Language(self.load())

    @cached_property
    def query(self) -> tree_sitter.Query:
        folder = files("wellworn.core.signature") / "queries"
        source = "".join((folder / f"{name}.scm").read_text("utf-8") for name in self.queries)
        return tree_sitter.Query(self.grammar, source)


_PYTHON = Language(
    "python",
    tree_sitter_python.language,
    ("python",),
    scalars=_names("str int float"),
    built_in=frozenset(dir(builtins)),
    standard=sys.stdlib_module_names | {"typing_extensions"},
    package=re.compile(r"[^.]*"),
    case="snake",
    file_case="snake",
    hides=lambda name: name.startswith("_") and not (name.startswith("__") and name.endswith("__")),
    synonyms={name: name.lower() for name in ("List", "Dict", "Set", "Tuple", "Type")},
)
_JAVASCRIPT = Language(
    "javascript",
    tree_sitter_javascript.language,
    ("ecmascript", "javascript"),
    scalars=_names("string number bigint"),
    built_in=_names(
        "any boolean never null object symbol undefined unknown void Array Awaited Blob Date Error Exclude "
        "Extract Map Omit Partial Pick Promise Readonly Record Required ReturnType Set"
    ),
    standard=_names(
        "node assert buffer child_process crypto events fs http https net os path process querystring "
        "readline stream timers url util worker_threads zlib"
    ),
    package=re.compile(r"(@[^/]*/)?[^/]*"),
    needs_export=True,
)
_TYPESCRIPT = replace(
    _JAVASCRIPT,
    name="typescript",
    load=tree_sitter_typescript.language_typescript,
    queries=("ecmascript", "typescript"),
    # Variance annotations, and `export type *`.
    newer_syntax=re.compile(
        rb"(?<=[<,\s])(?:in out|in|out) (?=[A-Z]\w{0,64}(?: extends | =|[,>]|\n\s{0,64}>))"
        rb"|(?<=export )type (?=\*)"
    ),
)
_GO = Language(
    "go",
    tree_sitter_go.language,
    ("go",),
    scalars=_names("string int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 float32 float64"),
    built_in=_names("any bool byte comparable error rune"),
    standard=_names(
        "archive bufio bytes cmp compress container context crypto database embed encoding errors flag fmt "
        "hash html image io iter log maps math mime net os path reflect regexp runtime slices sort strconv "
        "strings sync syscall testing text time unicode unsafe"
    ),
    package=re.compile(r"[^/.]*\.[^/]*(/[^/]*){0,2}|"),
    file_case="snake",
    hides=lambda name: not name[:1].isupper(),
)
_JAVA = Language(
    "java",
    tree_sitter_java.language,
    ("java",),
    scalars=_names("String int long short float double Integer Long Short Float Double"),
    built_in=_names(
        "boolean byte char void Boolean Exception Iterable Object Override RuntimeException Void"
    ),
    standard=_names("java javax"),
    package=re.compile(r"(com|org|io|net|dev)\.[^.]*|[^.]*"),
)

_BY_SUFFIX = {
    suffix: language
    for language, suffixes in (
        (_PYTHON, ".py .pyi"),
        (_JAVASCRIPT, ".js .jsx .mjs .cjs"),
        (_TYPESCRIPT, ".ts .mts .cts"),
        (replace(_TYPESCRIPT, name="tsx", load=tree_sitter_typescript.language_tsx), ".tsx"),
        (_GO, ".go"),
        (_JAVA, ".java"),
    )
    for suffix in suffixes.split()
}


def language_of(path: PurePosixPath) -> Language | None:
    return _BY_SUFFIX.get(path.suffix.lower())
