"""Learns a generator: a small program that reproduces a node type's accepted answers from their inputs.

- Spec: the JSON input of a request. An item is one element of a list in it.
- Copy: a piece of an answer that is a spec value, possibly in another form (letter case or plural).
- Unit: a line, a comma-separated element or a token, depending on the level being learned.
- Repeat: text that is written once for each item of a list.
- Draft: the generator's answer. Its doubts name what the examples leave undetermined.

Start with `generalizer` (when to learn), then `generator` and `learner` (how).

It learns from the newest 300 runs, up to 400,000 characters, of the namespace with most accepted runs of
the node type. Of several programs it takes the one that explains most runs, then the shortest. If none
fits, it tries again once there are half as many runs more. An erased, recalled or rejected run leaves at
once.
"""

from wellworn.core.generalization.generalizer import Fit, Generalizer

__all__ = ["Fit", "Generalizer"]
