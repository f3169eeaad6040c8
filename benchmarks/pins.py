"""Ten wrong answers are pinned: whether they last through updates, and what the other rows pay."""

import numpy as np
import pandas as pd

from benchmarks.common import arguments, load, publish
from maxent_core import Config, Dataset, Model, train
from maxent_core.data.splits import fold_numbers
from maxent_core.priors.earlier import model_as_file

SETS = ("few/curekart", "few/banking77_10", "medium/fico")
PINS, UPDATES, DRAWS = 10, 3, 5
# The first model has so many parts of the training rows, and each update one more.
FIRST_PARTS = 5


def fitted(rows: Dataset, config: Config) -> Model:
    return train(rows, config, curves=False).model


def history(parts: list[Dataset], pinned: pd.DataFrame | None = None) -> list[Model]:
    """The first model and its updates, which are told nothing of the pins."""
    models = [fitted(parts[0], Config(pinned=pinned))]
    for part in parts[1:]:
        models.append(fitted(part, Config(prior_model=model_as_file(models[-1]))))
    return models


def is_right(model: Model, rows: Dataset) -> np.ndarray:
    return model.predict(rows.inputs).labels == rows.labels


def measure(data: Dataset) -> list[str]:
    rows, test = data.part("train"), data.part("test")
    numbers = fold_numbers(rows.labels, rows.groups, FIRST_PARTS + UPDATES, 0)
    numbers = np.maximum(numbers - FIRST_PARTS + 1, 0)
    parts = [rows.subset(np.flatnonzero(numbers == n)) for n in range(UPDATES + 1)]
    plain = history(parts)
    right = [is_right(plain[n], test) for n in (0, -1)]
    wrong = np.flatnonzero(~right[0] & np.isin(test.labels, plain[0].classes))
    held, changes = [], []
    for seed in range(DRAWS):
        chosen = np.random.default_rng(seed).choice(wrong, PINS, replace=False)
        pins = test.subset(chosen)
        models = history(parts, pinned=pins.inputs.assign(label=pins.labels))
        others = ~models[-1].has_seen(test)
        held.append(is_right(models[-1], pins).sum())
        pairs = zip((models[0], models[-1]), right, strict=True)
        changes.append(
            [is_right(own, test)[others].mean() - was[others].mean() for own, was in pairs]
        )
    spans = [f"{own.mean():+.1f} ({own.min():+.1f})" for own in 100 * np.transpose(changes)]
    return [f"{right[0].mean():.1%}", f"{sum(held)} of {PINS * DRAWS}", *spans]


def main() -> None:
    options = arguments(__doc__)
    if options.data is None:
        raise SystemExit("Name a folder with the sets (--data).")
    rows = []
    for name in SETS:
        rows.append([f"`{name}`", *measure(load(name, options.data))])
        print(*rows[-1], flush=True)
    header = ["Data", "Accuracy at first", "Pins right after three updates"]
    header += ["Other test rows, once pinned", "Other test rows, after the updates"]
    publish("pins", header, rows, options.write)


if __name__ == "__main__":
    main()
