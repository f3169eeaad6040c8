"""Where the start and the prior mean come from. Each prior is a file, named in `config.priors`."""

import pkgutil
from dataclasses import replace

import numpy as np

from maxent_core.base.arrays import Mask
from maxent_core.config import PRIORS, Config
from maxent_core.data.dataset import Dataset
from maxent_core.model.pins import Pins
from maxent_core.priors.base import Prior


def prior_class(config: Config) -> type[Prior]:
    if not config.prior:
        return Prior
    is_both = config.prior_model and config.prior_curves
    code = "drawn:DrawnUpdate" if is_both else PRIORS[config.prior].code
    return pkgutil.resolve_name(f"{__name__}.{code}")


def pinned_rows(dataset: Dataset, config: Config) -> Mask:
    if not config.pinned:
        return np.zeros(len(dataset), bool)
    return Pins.among(config.pinned, dataset).matches(dataset.inputs)


def with_seen_rows(dataset: Dataset, *configs: Config) -> Dataset:
    """Mark the rows that any of these settings pins or whose prior has seen, unless that is done.

    The labels are then spelt as such a prior spells its classes.
    """
    if dataset.seen is not None:
        return dataset
    by_prior = {(config.prior, *config.files.values()): config for config in configs}
    for config in by_prior.values():
        dataset = prior_class(config).in_its_spelling(dataset, config)
    marks = [prior_class(config).seen_rows(dataset, config) for config in by_prior.values()]
    marks += [pinned_rows(dataset, config) for config in by_prior.values() if config.pinned]
    found = [seen for seen in marks if seen is not None]
    return replace(dataset, seen=sum(found, start=0 * found[0]) > 0) if found else dataset
