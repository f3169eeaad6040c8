"""Maximum-entropy classifiers. The names in `__all__` are the public interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from maxent_core.base.errors import InputError
    from maxent_core.config import Config
    from maxent_core.data.dataset import Dataset
    from maxent_core.data.loading import load_dataset
    from maxent_core.data.options import DataOptions
    from maxent_core.estimator import MaxEntClassifier
    from maxent_core.explain.evaluation import evaluate
    from maxent_core.model import Model
    from maxent_core.model.file import load_model, save_model
    from maxent_core.reports.review import write_report
    from maxent_core.training import Fit, train
    from maxent_core.training.every_row import cross_validate, refit

__version__ = "0.1.0"

__all__ = [
    "Config",
    "DataOptions",
    "Dataset",
    "Fit",
    "InputError",
    "MaxEntClassifier",
    "Model",
    "cross_validate",
    "evaluate",
    "load_dataset",
    "load_model",
    "refit",
    "save_model",
    "train",
    "write_report",
]

# Imported on first use, so that `maxent --help` need not wait for NumPy and its kin.
_HOMES = {
    "Config": "config",
    "DataOptions": "data.options",
    "Dataset": "data.dataset",
    "Fit": "training",
    "InputError": "base.errors",
    "MaxEntClassifier": "estimator",
    "Model": "model",
    "cross_validate": "training.every_row",
    "evaluate": "explain.evaluation",
    "load_dataset": "data.loading",
    "load_model": "model.file",
    "refit": "training.every_row",
    "save_model": "model.file",
    "train": "training",
    "write_report": "reports.review",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
