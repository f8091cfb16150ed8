"""Learns a generator: a small program that reproduces a node type's accepted answers from their inputs.

- Spec: the JSON input of a request. An item is one element of a list in it.
- Copy: a piece of an answer that is a spec value, possibly in another form (letter case or plural).
- Unit: a line, a comma-separated element or a token, depending on the level being learned.
- Repeat: text that is written once for each item of a list.
- Draft: the generator's answer. Its doubts name what the examples leave undetermined.

Start with `generalizer` (when to learn), then `generator` and `learner` (how).
"""

from wellworn.core.generalization.generalizer import Fit, Generalizer

__all__ = ["Fit", "Generalizer"]
