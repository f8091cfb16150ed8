"""Signatures and annotations, read without failing on a name that only a type checker sees."""

import inspect
import sys
from collections.abc import Callable
from typing import Any

# From 3.14, reading an annotation evaluates it.
if sys.version_info >= (3, 14):
    from annotationlib import Format, get_annotations

    def signature_of(function: Callable[..., Any]) -> inspect.Signature:
        return inspect.signature(function, annotation_format=Format.FORWARDREF)

    def annotations_of(owner: Any) -> dict[str, Any]:
        return get_annotations(owner, format=Format.FORWARDREF)

else:

    def signature_of(function: Callable[..., Any]) -> inspect.Signature:
        return inspect.signature(function)

    def annotations_of(owner: Any) -> dict[str, Any]:
        return inspect.get_annotations(owner)
