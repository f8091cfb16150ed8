"""POST /api/backup. The file is made in full before it is sent, so that a slow client holds up nothing."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from wellworn.api.http import web
from wellworn.core.errors import Unavailable
from wellworn.graph.operations.admin.backup import back_up


async def backup(request: Request) -> Response:
    caller = await web.caller_of(request)
    try:
        with ExitStack() as stack:
            file = stack.enter_context(tempfile.TemporaryFile())
            await back_up(caller, file)
            file.flush()
            stack.pop_all()
    except OSError as error:
        raise Unavailable(f"The server cannot write to its temporary folder: {error.strerror}.") from None
    headers = {"content-length": str(file.tell()), "cache-control": "no-store"}
    return StreamingResponse(_chunks(file), headers=headers, media_type="application/gzip")


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(2**20):
            yield chunk
