"""Learns templates from accepted runs, and finds the templates that fit new work.

- Program: an outcome with holes. A hole is filled with a value copied from the work.
- Template: a program with its guard, the counts of how often it was right and wrong.
- Span: a part of the request's text that is copied. The wording is the text without its spans.
- Mask: the paths that a program copies.
- Situation (or context): what remains of the work under the mask. A template is offered only in situations
  in which it has been seen.
- Offer: a template filled in for one piece of work.
- Echo: a value that merely repeats another, as a tool's result repeats an id.

Start with `library`, then `abstraction` and `nodes`.
"""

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
