"""Wellworn's Python SDK."""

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
from wellworn.inputs import Constraint, File, Run, Step, Verdict, Work
from wellworn.results import Decision, Impl, Lineage, Outcome, Precedent, Recall, Recorded, Seed

__all__ = [
    "AsyncClient",
    "BadInput",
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
    "Run",
    "Seed",
    "Step",
    "TooLarge",
    "Unauthenticated",
    "Unavailable",
    "Verdict",
    "WellwornError",
    "Work",
]
