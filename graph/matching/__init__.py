"""The levels of a match, and the decision that they lead to."""
