"""A model as files that need no MaxEnt Lab: a predictor, its weights, and a script to repeat it."""

from collections.abc import Callable

from maxent_core.base import spreadsheet
from maxent_core.base.errors import InputError
from maxent_core.explain.weights import all_weights
from maxent_core.export.packing import standalone_predictor
from maxent_core.export.repeating import script
from maxent_core.model import Model


def weights_csv(model: Model) -> str:
    return spreadsheet.to_csv(all_weights(model))


def repeat_script(model: Model) -> str:
    if model.origin is None:
        raise InputError(
            "This model was trained on data from Python, so no script can load it again."
        )
    return script(model.origin, model.config, model.is_refitted)


EXPORTS: dict[str, Callable[[Model], str]] = {
    "python": standalone_predictor,
    "csv": weights_csv,
    "script": repeat_script,
}
