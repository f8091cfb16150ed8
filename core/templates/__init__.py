"""Learns how an outcome depends on its work, and finds the templates that fit new work."""

from wellworn.core.templates.guard import Guard
from wellworn.core.templates.library import Library
from wellworn.core.templates.offer import Offer, Template
from wellworn.core.templates.program import Program
from wellworn.core.templates.rules import Rules, WorkFacts
from wellworn.core.templates.situation import Situation
from wellworn.core.templates.stages import answer_digest, exact_digest, segments, stages, walk, work_digest
from wellworn.core.templates.training import TrainingExample

__all__ = [
    "Guard",
    "Library",
    "Offer",
    "Program",
    "Rules",
    "Situation",
    "Template",
    "TrainingExample",
    "WorkFacts",
    "answer_digest",
    "exact_digest",
    "segments",
    "stages",
    "walk",
    "work_digest",
]
