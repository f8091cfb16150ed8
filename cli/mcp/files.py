"""The files that an agent records by path."""

from collections.abc import Sequence
from pathlib import Path

from wellworn.core import limits
from wellworn.core.errors import BadInput, Forbidden, TooLarge
from wellworn.core.work import File


def read_files(root: Path | None, paths: Sequence[str]) -> list[File]:
    """Each is stored under its path from `root`, which is absolute and has its links resolved."""
    if not paths:
        return []
    if root is None:
        raise Forbidden(
            "result.paths: `wellworn mcp` was started without --root, so it reads no files. "
            "Send their content in result.files."
        )
    if len(paths) > limits.FILES:
        raise TooLarge(f"result.paths: at most {limits.FILES:,} files a run")
    files, chars = [], 0
    for path in paths:
        files.append(_read(root, path))
        if (chars := chars + len(files[-1].content)) > limits.BODY_BYTES:
            raise TooLarge(f"result.paths: these files hold more than {limits.BODY_BYTES // 2**20} MB")
    return files


def _read(root: Path, given: str) -> File:
    where = f"result.paths: {given!r}"
    try:
        path = (root / given).resolve()
        if not path.is_relative_to(root):
            raise Forbidden(f"{where} lies outside {root}")
        if not path.is_file():
            raise BadInput(f"{where} is not a file in {root}")
        with path.open(encoding="utf-8-sig") as opened:
            content = opened.read(limits.FILE_CHARS + 1)
    except UnicodeDecodeError:
        raise BadInput(f"{where} is not UTF-8 text") from None
    except (OSError, ValueError, RuntimeError) as error:  # the last is a loop of links
        raise BadInput(f"{where} cannot be read: {error}") from None
    if len(content) > limits.FILE_CHARS:
        raise TooLarge(f"{where} has more than {limits.FILE_CHARS:,} characters")
    return File(path=path.relative_to(root).as_posix(), content=content)
