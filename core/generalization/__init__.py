"""Learns the generator behind a node type: the simplest program that gives each accepted answer from its spec."""

from wellworn.core.generalization.generalizer import Fit, Generalizer

__all__ = ["Fit", "Generalizer"]
