"""An earlier model on the command line: a stored run as its file, and its columns' roles."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from maxent_core.base.errors import InputError
from maxent_core.config import parse_setting
from maxent_core.config.given import GivenFile
from maxent_core.reading.options import DataOptions

if TYPE_CHECKING:
    from maxent_core.data.dataset import Dataset

_ROLES = ("text", "number", "category")


def resolved(name: str) -> GivenFile | None:
    """The store keeps no weights, so the run that "run:12" names is trained again."""
    if not (run_id := re.fullmatch(r"(?i)run[: ] *#?(\d{1,18})", name.strip())):
        return parse_setting("prior_model", name)
    from maxent_core.priors.earlier import model_as_file
    from maxent_core.store.run_store import RunStore
    from maxent_core.training import train

    store = RunStore()
    run = store.run(int(run_id[1]))
    fit = train(run.drawn_from(store.dataset(run.data_key)), run.config, curves=False)
    return model_as_file(fit.model, f"run:{run.id}")


def load_like(
    file: GivenFile, load: Callable[[DataOptions], "Dataset"], options: DataOptions
) -> "Dataset":
    """A few new rows may suggest other roles than the model's, which then take their place."""
    from maxent_core.priors.earlier import earlier_model

    model = earlier_model(file)
    roles, label = model.features.roles, model.trained_on and model.trained_on.label
    with suppress(InputError):
        dataset = load(options)
        has_label = label not in dataset.roles or dataset.roles[label or ""] == "label"
        if has_label and roles.items() <= dataset.roles.items():
            return dataset
    named = {options.label, *options.ignore, *(c for r in _ROLES for c in getattr(options, r))}
    like = {
        role: (*getattr(options, role), *(c for c in roles if roles[c] == role and c not in named))
        for role in _ROLES
    }
    for its_label in (options.label or label, options.label):
        with suppress(InputError):
            return load(replace(options, **like, label=its_label))  # type: ignore[arg-type]
    return load(options)
