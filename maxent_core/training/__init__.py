"""The one path from a `Dataset` and a `Config` to a `Fit`."""

from maxent_core.training.driver import train
from maxent_core.training.preparing import FeatureCache, Prepared
from maxent_core.training.results import Fit, OracleReport, Point, Progress, Report

__all__ = [
    "FeatureCache",
    "Fit",
    "OracleReport",
    "Point",
    "Prepared",
    "Progress",
    "Report",
    "train",
]
