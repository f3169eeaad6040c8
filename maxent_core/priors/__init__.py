"""Oracles: linear classifiers computed by counting, to start from or to pull towards."""

from maxent_core.priors.oracle import Oracle, Scale

__all__ = ["Oracle", "Scale"]
