"""The backup file: gzipped lines of JSON, from a header to a digest of all before it.

Each line is `[part, value]`, in this order:

- `wellworn-backup`: the layout's `version`, `madeAt`, and `instance`, with the graph's `format` and the
  signing secret.
- `nodes`, many: lists of `[labels, properties]`. Bytes are `{"$bytes": BASE64}`; a float may be
  `Infinity`.
- `edges`, many: lists of `[source id, type, target id, properties]`.
- `end`: the BLAKE3 digest of all earlier lines. It detects damage, and is not a signature.
"""

import gzip
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import IO, Any

from blake3 import blake3

from wellworn.core.errors import BadInput, Conflict
from wellworn.graph.database.migrations import MIGRATIONS
from wellworn.graph.database.snapshot import from_json, to_json

VERSION = 1
_MAGIC = b'["wellworn-backup",'
_LINE_BYTES = 2**29
PARTS = ("nodes", "edges")


@dataclass(frozen=True)
class Contents:
    made_at: str
    instance: dict[str, Any]
    """The properties of the instance's own node: the graph's format, and the signing secret."""
    nodes: int
    edges: int


class BackupWriter:
    def __init__(self, file: IO[bytes], made_at: str, instance: dict[str, Any]) -> None:
        self._file, self._digest = gzip.GzipFile("", "wb", 1, file, mtime=0), blake3()
        self.write("wellworn-backup", {"version": VERSION, "madeAt": made_at, "instance": instance})

    def write(self, part: str, value: Any) -> None:
        self.write_json(part, to_json(value))

    def write_json(self, part: str, value: str) -> None:
        line = f'["{part}",{value}]\n'.encode()
        self._digest.update(line)
        self._file.write(line)

    def end(self) -> None:
        self.write("end", self._digest.hexdigest())

    def close(self) -> None:
        self._file.close()


def read(path: Path) -> Iterator[tuple[str, Any]]:
    """Yield the header, then each page of nodes or edges. The digest is checked only at the end of the file."""
    digest = blake3()
    try:
        with gzip.open(path) as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                raise BadInput(f"{path} is not a Wellworn backup.")
            file.seek(0)
            for number in count():
                line = file.readline(_LINE_BYTES)
                part, value = from_json(line.decode())
                if not number:
                    _require_readable(path, value)
                elif (part, value) == ("end", digest.hexdigest()) and not file.read(1):
                    return
                elif part not in PARTS or not isinstance(value, list):
                    raise ValueError
                digest.update(line)
                yield part, value
    except (EOFError, gzip.BadGzipFile, zlib.error, ValueError, TypeError, KeyError, RecursionError):
        raise BadInput(
            f"{path} is not a whole Wellworn backup: it is cut off, changed, or another kind of file."
        ) from None
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None


def _require_readable(path: Path, header: dict[str, Any]) -> None:
    if header["version"] > VERSION or header["instance"]["format"] > len(MIGRATIONS):
        raise Conflict(f"{path} was written by a newer Wellworn. Upgrade Wellworn to restore it.")


def check(path: Path) -> Contents:
    """Read the whole file to verify its digest, and count its contents."""
    pages, counts = read(path), Counter[str]()
    _, header = next(pages)
    for part, page in pages:
        counts[part] += len(page)
    return Contents(header["madeAt"], header["instance"], counts["nodes"], counts["edges"])
