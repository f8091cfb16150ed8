"""Wellworn's logic, without I/O.

Work is a request that an application would send to a model. A run is work with its outcome: steps (tool
calls), output and files. `work` defines these, so read it first. `patterns` and `templates` are what is
learned from runs, `evidence` decides how far they are trusted, and `policy` holds the thresholds.
"""
