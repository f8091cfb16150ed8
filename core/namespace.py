"""Namespaces: `org/project[/env[/job]]` under the instance's root, which is the empty string."""

import re
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator

from wellworn.core.errors import BadInput

ROOT = ""

_PATH = re.compile(r"\w[\w.@-]{0,99}(/\w[\w.@-]{0,99}){0,3}")


def _subtree(path: str) -> str:
    if path != ROOT and not _PATH.fullmatch(path):
        raise ValueError(
            "must be org[/project[/env[/job]]], each part up to 100 letters, digits, '_', '.', '@' or '-'"
        )
    return path


def _in_project(path: str) -> str:
    if "/" not in _subtree(path):
        raise ValueError("must name a project, as in acme/shop")
    return path


Subtree = Annotated[str, AfterValidator(_subtree)]
Namespace = Annotated[str, AfterValidator(_in_project)]


def subtree(path: str, field: str = "namespace") -> str:
    """Validate a namespace that is passed as a plain argument rather than in a model."""
    try:
        return _subtree(path)
    except ValueError as error:
        raise BadInput(f"{field}: {error}", field=field) from None


def tenant_of(namespace: str) -> str:
    return namespace.partition("/")[0]


@lru_cache(maxsize=4096)
def project_of(namespace: str) -> str:
    return "/".join(namespace.split("/")[:2])


@lru_cache(maxsize=4096)
def scope_of(namespace: str) -> str:
    """The project and environment: the bounds within which content is matched."""
    return "/".join(namespace.split("/")[:3])


def within(namespace: str, subtree: str) -> bool:
    return subtree in (ROOT, namespace) or namespace.startswith(subtree + "/")


def ancestry(namespace: str) -> list[str]:
    """Every level from the root down to the namespace itself."""
    parts = namespace.split("/") if namespace else []
    return ["/".join(parts[:depth]) for depth in range(len(parts) + 1)]
