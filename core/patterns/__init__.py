"""Chooses the pattern that best fits new work.

A pattern is the structure shared by similar accepted runs. Its constraints are tests on the input of the work
that it suits. The best-scoring pattern is offered as the seed, a starting point for the model. An accepted
run founds a new pattern or joins an existing one; it abandons its seed if it ends up in another pattern.

Start with `score` and `constraints`. `ranking` computes the same score for all patterns at once.
"""
