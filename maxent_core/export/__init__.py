"""A model as files that need no MaxEnt Lab: predictors, tables, and a script to repeat it."""

from collections.abc import Callable

from maxent_core.base import spreadsheet
from maxent_core.base.errors import InputError
from maxent_core.explain.term_tables import curves_table
from maxent_core.explain.weights import all_weights
from maxent_core.export.packing import standalone_module, standalone_predictor
from maxent_core.export.repeating import script
from maxent_core.model import Model


def weights_csv(model: Model) -> str:
    return spreadsheet.to_csv(all_weights(model))


def curves_csv(model: Model) -> str:
    return spreadsheet.to_csv(curves_table(model))


def repeat_script(model: Model) -> str:
    if model.origin is None:
        raise InputError(
            "This model was trained on data from Python, so no script can load it again."
        )
    return script(model.origin, model.config, model.is_refitted)


# SQL needs a table's name too, and is in `sql`.
EXPORTS: dict[str, Callable[[Model], str]] = {
    "python": standalone_predictor,
    "javascript": standalone_module,
    "curves": curves_csv,
    "csv": weights_csv,
    "script": repeat_script,
}
