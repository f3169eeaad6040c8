"""How often drift is claimed in error, and how often a column that was moved is named."""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.common import argument_parser, load, publish
from maxent_core import Config, Dataset, evaluate, train

SETS = ("medium/pima", "medium/yeast", "medium/churn", "medium/fico", "uci_sentiment")
MOST_ROWS = 3000


def moved(cells: pd.Series, role: str, rng: np.random.Generator) -> pd.Series:
    is_changed = rng.random(len(cells)) < 0.2
    if role == "number":
        return cells.mask(is_changed, cells.clip(lower=cells.quantile(0.9)))
    if role == "text":
        return cells.mask(is_changed, cells + " zorblax")
    return cells.mask(is_changed, cells.value_counts().index[-1])


def trial(data: Dataset, seed: int) -> list[float]:
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(data))[:MOST_ROWS]
    known, new = np.split(rows, [int(0.6 * len(rows))])
    split = np.where(np.arange(len(known)) < len(rows) / 2, "train", "test").astype(object)
    data, fresh = replace(data.subset(known), split=split), data.inputs.iloc[new]
    model = train(data, Config(abstain_below=0.7), curves=False).model
    # A column of nearly one value has no 90th percentile to be raised to.
    column = rng.choice([c for c in fresh if fresh[c].value_counts(normalize=True).max() < 0.9])
    shifted = fresh.assign(**{column: moved(fresh[column], data.roles[column], rng)})
    like, unlike = (evaluate(model, own).drift for own in (fresh, shifted))
    assert like and unlike
    named = {own.term for own in unlike.terms if own.beyond_noise} & {*fresh}
    any_term = any(own.beyond_noise for own in like.terms)
    return [len(new), any_term, like.beyond_noise, column in named, bool(named - {column})]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--seeds", type=int, default=40)
    options, table = parser.parse_args(), []
    for name in SETS:
        data = load(name, options.data)
        rows, *counts = np.sum([trial(data, seed) for seed in range(options.seeds)], axis=0)
        shown = (f"{count} of {options.seeds}" for count in counts)
        table.append([f"`{name.rpartition('/')[2]}`", f"{rows // options.seeds:,}", *shown])
    header = ["Set", "New rows", "False alarm for a term", "For anything"]
    publish("drift", [*header, "Moved column named", "Another named"], table, options.write)


if __name__ == "__main__":
    main()
