"""Any weights: a table with a row per feature and a column per class, as `maxent export` writes."""

from collections import defaultdict, deque
from functools import lru_cache

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError, counted, quoted, quoted_listing
from maxent_core.base.notices import Notice
from maxent_core.base.spreadsheet import as_typed
from maxent_core.config.given import GivenFile
from maxent_core.data.columns import feature_cells, typed
from maxent_core.data.label_matching import match_labels
from maxent_core.data.readings import settle_readings
from maxent_core.features.feature_map import FeatureMap
from maxent_core.priors.base import Prior, Pull
from maxent_core.priors.strength import brought, chosen_strength, judging_folds
from maxent_core.problem.posed import Posed
from maxent_core.problem.prepared import Prepared
from maxent_core.reading.cells.spelling import normalise
from maxent_core.reading.options import DataOptions
from maxent_core.reading.readers import read_to_predict
from maxent_core.reading.readers.grid import joined
from maxent_core.reading.source import Source

_LARGEST = 1e6
_STRENGTHS = (0.0, 0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)


class WeightsPrior(Prior):
    def pull(self, prepared: Prepared, posed: Posed, with_curves: bool) -> Pull:
        config = self.config
        assert config.prior_weights
        weights, notices = _given_weights(config.prior_weights, posed.features, prepared.classes)
        if posed.scaling:  # a learned curve can't take every shape
            weights = posed.scaling.weights(posed.scaling.scaled(weights))
        judges = prepared, posed, judging_folds(prepared, config.seed)
        strength = chosen_strength(config.scale, _STRENGTHS, 1.0, lambda k: k * weights, judges)
        return brought(prepared, posed, strength.k * weights, strength, *notices)


def _refusal(fault: str) -> InputError:
    return InputError(
        f"{fault} A file of weights needs the features' names in its first column, and a column "
        "of numbers for each class, as maxent export writes.",
        Cure("prior_weights"),
    )


@lru_cache(maxsize=2)
def _read(file: GivenFile) -> pd.DataFrame:
    """Indexed by feature. A blank is 0."""
    options = DataOptions(header=True)
    try:
        table = joined(read_to_predict(Source(file.title, file.read()), options, ["feature"]))
        first = table.find("feature") or table.columns[0]
        named = table.cells[(table.cells != "").any(axis=1)]
        cells = feature_cells(named, {c: "number" for c in table.columns if c != first}, table)
        weights = typed(cells, settle_readings(cells, options, table.decimal, {}), table).fillna(0)
    except InputError as error:  # the options for reading data don't reach this file
        raise _refusal(error.message.partition(" Correct or empty")[0]) from error
    for name, numbers in weights.items():
        if (bad := numbers.abs() > _LARGEST).any():
            raise _refusal(
                f"{quoted(file.title)} has {quoted(cells[name][bad].iloc[0])} in row "
                f"{bad.idxmax()} of column {quoted(name)}, which is not within ±{_LARGEST:,.0f}."
            )
    return weights.rename(columns=as_typed).set_axis(named[first].map(as_typed))


def _places(names: list[str], features: FeatureMap) -> list[int]:
    """Each name's feature, or −1. Features that share a name take its rows in turn."""
    free: dict[str, deque[int]] = defaultdict(deque)
    for place, name in enumerate(features.names()):
        free[name].append(place)
    case = features.text.case if features.text else "fold"
    spelled = (n if n in free else normalise(" ".join(n.split()), case) for n in names)
    return [free[name].popleft() if free.get(name) else -1 for name in spelled]


def _given_weights(
    file: GivenFile, features: FeatureMap, classes: tuple[str, ...]
) -> tuple[Floats, list[Notice]]:
    """Return them in the shape of W, with notices of what matched nothing."""
    table, title = _read(file), quoted(file.title)
    matched: list[Notice] = []
    spelled = {name: name for name in table} | match_labels(table.columns, classes, title, matched)
    known = [name for name in table.columns if spelled[name] in classes]
    if not known:
        raise _refusal(f"No column of {title} is one of the classes, {quoted_listing(classes)}.")
    places = np.array(_places(table.index.tolist(), features), int)
    if not (found := places >= 0).any():
        examples = quoted_listing(features.names()[:: features.width // 3 + 1])
        raise _refusal(f"No row of {title} names a feature of this data, such as {examples}.")
    weights = np.zeros((features.width, len(classes)))
    for name in known:
        weights[places[found], classes.index(spelled[name])] = table[name].to_numpy()[found]
    notices = []
    if not found.all():
        notices.append(
            f"Left out {(~found).sum():,} of the {counted(len(table), 'row')} of {title}, for "
            f"matching no feature or repeating one: {quoted_listing(table.index[~found], 3)}."
        )
    if strays := [name for name in table.columns if name not in known]:
        notices.append(
            f"Left out the columns of {title} that name no class: {quoted_listing(strays)}."
        )
    return weights, [*matched, *(Notice("weights-left-out", notice) for notice in notices)]
