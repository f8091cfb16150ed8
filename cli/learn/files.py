"""A folder's own source files. No symbolic link is followed, so nothing outside the folder is read."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from pathspec import GitIgnoreSpec

from wellworn.core.signature.languages import language_of

MAX_BYTES = 256 * 2**10
_MINIFIED_LINE_CHARS = 300
_VENDORED = {
    *("__pycache__", "_vendor", "bower_components", "node_modules", "site-packages"),
    *("third-party", "third_party", "thirdparty", "vendor", "vendored"),
}
# These are build output only beside a manifest: elsewhere `build` may be a feature's name.
_OUTPUT = {"build", "coverage", "dist", "out", "target"}
_MANIFESTS = {"build.gradle", "build.gradle.kts", "package.json", "pom.xml", "pyproject.toml", "setup.py"}
_BUILT_SUFFIXES = {".bundle", ".d", ".min"}

IgnoreRules = list[tuple[PurePosixPath, GitIgnoreSpec]]


@dataclass(frozen=True, eq=False)
class SourceFile:
    path: PurePosixPath
    content: str


@dataclass(frozen=True)
class SourceTree:
    root: Path
    encoding: str
    skip: Callable[[PurePosixPath, str], None]
    """Called with each file or folder that cannot be read, and the reason."""

    def __iter__(self) -> Iterator[SourceFile]:
        pending: list[tuple[PurePosixPath, IgnoreRules]] = [(PurePosixPath(), [])]
        while pending:
            folder, rules = pending.pop()
            try:
                entries = {entry.name: entry for entry in os.scandir(self.root / folder)}
                if "pyvenv.cfg" in entries and folder.parts:
                    continue
                if ".gitignore" in entries and entries[".gitignore"].is_file(follow_symlinks=False):
                    rules = [(folder, _read_rules(self.root / folder / ".gitignore")), *rules]
            except OSError as error:
                self.skip(folder, f"{error.strerror}: {Path(error.filename).name}")
                continue
            not_own = _VENDORED if _MANIFESTS.isdisjoint(entries) else _VENDORED | _OUTPUT
            for name, entry in sorted(entries.items()):
                path = folder / name
                if name.startswith("."):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    if name not in not_own and not _is_ignored(path, rules, "/"):
                        pending.append((path, rules))
                elif entry.is_file(follow_symlinks=False) and (file := self._read(path, rules)):
                    yield file

    def _read(self, path: PurePosixPath, rules: IgnoreRules) -> SourceFile | None:
        if not language_of(path) or _BUILT_SUFFIXES & set(path.suffixes) or _is_ignored(path, rules):
            return None
        try:
            str(path).encode()
            if (self.root / path).stat().st_size > MAX_BYTES:
                self.skip(path, f"larger than {MAX_BYTES // 2**10} KB")
                return None
            content = (self.root / path).read_text(self.encoding).removeprefix("\ufeff")
        except OSError as error:
            self.skip(path, str(error.strerror))
        except UnicodeEncodeError:
            self.skip(path, "its name is not UTF-8")
        except UnicodeError:
            self.skip(path, f"not {self.encoding} text; set --encoding, such as cp1252 or utf-16")
        else:
            is_minified = len(content) > _MINIFIED_LINE_CHARS * (content.count("\n") + 1)
            return SourceFile(path, content) if content.strip() and not is_minified else None
        return None


def _read_rules(path: Path) -> GitIgnoreSpec:
    valid = []
    for line in path.read_text("utf-8-sig", errors="surrogateescape").splitlines():
        try:
            GitIgnoreSpec.from_lines([line])
        except ValueError:  # git takes an invalid pattern to match nothing
            continue
        valid.append(line)
    return GitIgnoreSpec.from_lines(valid)


def _is_ignored(path: PurePosixPath, rules: IgnoreRules, ending: str = "") -> bool:
    """The nearest .gitignore that has a rule for the path decides."""
    for folder, spec in rules:
        ignored = spec.check_file(f"{path.relative_to(folder)}{ending}").include
        if ignored is not None:
            return ignored
    return False
