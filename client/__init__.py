"""Wellworn's Python SDK. Its modules are imported on first use, so the server and the CLI start quickly."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wellworn.calls import Attempt, Call, Rejected, attempt, last
    from wellworn.clients import AsyncClient, Client
    from wellworn.core.errors import (
        BadInput,
        Conflict,
        Forbidden,
        NotFound,
        TooLarge,
        Unauthenticated,
        Unavailable,
        WellwornError,
    )
    from wellworn.decorator import reuse
    from wellworn.inputs import Constraint, File, Run, Step, Usage, Verdict, Work
    from wellworn.recording.session import flush
    from wellworn.results import Decision, Impl, Lineage, Outcome, Precedent, Recall, Recorded, Scaffold, Seed
    from wellworn.threads import AsyncThread, Replayed, Thread
else:

    def __getattr__(name: str) -> object:
        for module in _MODULES if name in __all__ else ():
            if found := vars(import_module(f"wellworn.{module}")).get(name):
                globals()[name] = found
                return found
        raise AttributeError(f"module 'wellworn' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


_MODULES = (
    "core.errors",
    "inputs",
    "results",
    "clients",
    "recording.session",
    "calls",
    "decorator",
    "threads",
)
__all__ = [
    "AsyncClient",
    "AsyncThread",
    "Attempt",
    "BadInput",
    "Call",
    "Client",
    "Conflict",
    "Constraint",
    "Decision",
    "File",
    "Forbidden",
    "Impl",
    "Lineage",
    "NotFound",
    "Outcome",
    "Precedent",
    "Recall",
    "Recorded",
    "Rejected",
    "Replayed",
    "Run",
    "Scaffold",
    "Seed",
    "Step",
    "Thread",
    "TooLarge",
    "Unauthenticated",
    "Unavailable",
    "Usage",
    "Verdict",
    "WellwornError",
    "Work",
    "attempt",
    "flush",
    "last",
    "reuse",
]
