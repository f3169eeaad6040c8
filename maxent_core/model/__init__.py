"""A trained model: predicting with it, saving it and loading it."""

from maxent_core.model.classifier import Model, Predictions

__all__ = ["Model", "Predictions"]
