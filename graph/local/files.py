"""Folders and files that belong to one user and one process."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from wellworn.core.errors import Conflict, Unavailable


@contextmanager
def claim(folder: Path, taken: str) -> Iterator[None]:
    """Create the folder and lock it until the block or the process ends. `taken` is the error if it is locked."""
    lock = FileLock(folder / "lock", blocking=False)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise Conflict(taken) from None
    except OSError as error:
        raise Unavailable(f"Cannot use {folder} as a folder to write in: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def write_private(path: Path, text: str) -> None:
    """Atomically write a file that only its owner can read."""
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(descriptor)
    Path(name).replace(path)
