"""Learns how an outcome depends on its work, and finds the templates that fit new work."""

from wellworn.core.templates.context import Context
from wellworn.core.templates.guard import Guard
from wellworn.core.templates.lesson import Lesson
from wellworn.core.templates.library import Library
from wellworn.core.templates.offer import Offer, Template
from wellworn.core.templates.program import Program
from wellworn.core.templates.rules import Rules, Thread
from wellworn.core.templates.stages import answer_digest, exact_digest, segments, stages, walk, work_digest

__all__ = [
    "Context",
    "Guard",
    "Lesson",
    "Library",
    "Offer",
    "Program",
    "Rules",
    "Template",
    "Thread",
    "answer_digest",
    "exact_digest",
    "segments",
    "stages",
    "walk",
    "work_digest",
]
