"""The one path from a `Dataset` and a `Config` to a `Fit`."""

from maxent_core.problem.prepared import FeatureCache
from maxent_core.training.driver import train
from maxent_core.training.results import Fit, Point, Progress, Report
from maxent_core.training.rows import training_data
from maxent_core.training.solving import Watch

__all__ = ["FeatureCache", "Fit", "Point", "Progress", "Report", "Watch", "train", "training_data"]
