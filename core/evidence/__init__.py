"""Decides how far a stored answer can be trusted.

A verdict is an evaluator's acceptance or rejection of a run. Trust is a lower confidence bound on the share
of accepted verdicts. A template crystallizes (may be replayed without a model call) once it meets the
criteria. An audit calls the model instead of replaying, to check the answer. Start with `verdicts`, then
`trust`.
"""
