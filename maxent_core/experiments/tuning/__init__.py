"""Find the best settings, on dev rows or by cross-validation. The test rows are never seen."""

from maxent_core.experiments.tuning.search import ONLY_SIGMA2, Goal, Tuning, tune

__all__ = ["ONLY_SIGMA2", "Goal", "Tuning", "tune"]
