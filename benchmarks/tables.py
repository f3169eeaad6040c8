"""Default settings on tables, beside scikit-learn, EBM, LightGBM and CatBoost, on one thread."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold, train_test_split
from threadpoolctl import threadpool_limits

from benchmarks.common import TABLES, argument_parser, load, publish, timed
from maxent_core import Config, Dataset, load_dataset, train
from maxent_core.base.arrays import Floats

SMALL = ("colic", "glass", "heart_hungary", "hepatitis", "ionosphere", "vehicle", "vote")
MEDIUM = (
    *("ann_thyroid", "churn", "dna", "fico", "nursery", "optdigits"),
    *("pima", "satimage", "segmentation", "vowel", "waveform_21", "yeast"),
)
# From inputs to probabilities, with the classes in sorted order.
Predictor = Callable[[pd.DataFrame], Floats]
Contender = Callable[[Dataset], Predictor]


def maxent(preset: str, rows: Dataset) -> Predictor:
    model = train(rows, Config.preset(preset), curves=False).model
    return lambda inputs: model.predict(inputs).probabilities


def logistic(rows: Dataset) -> Predictor:
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), rows.columns("number")),
        (OneHotEncoder(handle_unknown="ignore"), rows.columns("category")),
    )
    pipeline = make_pipeline(columns, LogisticRegression(max_iter=1000))
    return pipeline.fit(rows.inputs, rows.labels).predict_proba


def _with_categories(rows: Dataset) -> Callable[[pd.DataFrame], pd.DataFrame]:
    kinds = {c: pd.CategoricalDtype(rows.inputs[c].unique()) for c in rows.columns("category")}
    return lambda inputs: inputs.astype(kinds)


def _fitted(model: Any, rows: Dataset, **options: Any) -> Predictor:
    typed = _with_categories(rows)
    model.fit(typed(rows.inputs), rows.labels.astype(str), **options)
    return lambda inputs: model.predict_proba(typed(inputs))


def ebm(rows: Dataset) -> Predictor:
    from interpret.glassbox import ExplainableBoostingClassifier

    model = ExplainableBoostingClassifier(
        outer_bags=1, learning_rate=0.04, n_jobs=1, random_state=0
    )
    return _fitted(model, rows)


def light_gbm(rows: Dataset, rate: float = 0.1) -> Predictor:
    import lightgbm

    parts = train_test_split(
        np.arange(len(rows)), test_size=0.1, stratify=rows.labels, random_state=0
    )
    fitted, watched = map(rows.subset, parts)
    return _fitted(
        lightgbm.LGBMClassifier(n_estimators=2000, learning_rate=rate, n_jobs=1, verbose=-1),
        fitted,
        eval_set=[(_with_categories(fitted)(watched.inputs), watched.labels.astype(str))],
        callbacks=[lightgbm.early_stopping(30, verbose=False)],
    )


def cat_boost(rows: Dataset) -> Predictor:
    from catboost import CatBoostClassifier

    model = CatBoostClassifier(thread_count=1, verbose=False, allow_writing_files=False)
    model.fit(rows.inputs, rows.labels.astype(str), cat_features=rows.columns("category"))
    order = np.argsort(model.classes_)  # CatBoost puts "10" after "9"
    return lambda inputs: model.predict_proba(inputs)[:, order]


def boosted_trees(rows: Dataset) -> Predictor:
    from sklearn.ensemble import HistGradientBoostingClassifier

    return _fitted(HistGradientBoostingClassifier(), rows)


AUTO = partial(maxent, "auto")


def measure(contender: Contender, rows: Dataset, held_out: Dataset) -> list[float]:
    """Accuracy, log loss, and the processor's seconds from raw rows to a fitted model."""
    began = process_time()
    predict = contender(rows)
    seconds, probabilities = process_time() - began, predict(held_out.inputs)
    codes = np.searchsorted(np.unique(rows.labels), held_out.labels)
    own = probabilities[np.arange(len(codes)), codes].clip(1e-15)
    return [np.mean(probabilities.argmax(axis=1) == codes), -np.log(own).mean(), seconds]


def all_for_training(dataset: Dataset) -> Dataset:
    return replace(dataset, split=np.full(len(dataset), "train", dtype=object))


def on_folds(contender: Contender, dataset: Dataset) -> Floats:
    dataset = all_for_training(dataset)
    folds = StratifiedKFold(5, shuffle=True, random_state=0).split(dataset.inputs, dataset.labels)
    return np.mean([measure(contender, *map(dataset.subset, fold)) for fold in folds], axis=0)


def small_tables(folder: Path, write: bool) -> None:
    contenders: dict[str, Contender] = {
        "auto": AUTO,
        "accurate": partial(maxent, "accurate"),
        "Logistic": logistic,
    }
    sets = [load(name, folder / "small") for name in SMALL]
    found = np.array(
        [[on_folds(contender, own) for contender in contenders.values()] for own in sets]
    )
    rows = [
        [name, *(f"{accuracy:.1%} / {loss:.3f}" for accuracy, loss, _ in own)]
        for name, own in zip((*SMALL, "**mean**"), (*found, found.mean(axis=0)), strict=True)
    ]
    publish("small_tables", ["Set", *contenders], rows, write)


def on_test_rows(
    names: Sequence[str], folder: Path, contenders: dict[str, Contender], peer: str
) -> list[list[str]]:
    """A row for each set, one for all, and one that has each contender's time over the peer's."""
    found = np.empty((len(names), len(contenders), 3))
    for n, name in enumerate(names):
        dataset = load(name, folder)
        parts = [dataset.subset(dataset.rows(split)) for split in ("train", "test")]
        found[n] = [measure(contender, *parts) for contender in contenders.values()]
    overall = found.mean(axis=0) * [1, 1, len(names)]
    rows = [
        [
            name,
            *(f"{accuracy:.2%} / {loss:.3f}, {seconds:.1f} s" for accuracy, loss, seconds in own),
        ]
        for name, own in zip((*names, "**mean, and all seconds**"), (*found, overall), strict=True)
    ]
    ratios = overall[:, 2] / overall[list(contenders).index(peer), 2]
    return [*rows, [f"Time against {peer}'s", *(f"{ratio:.3g}" for ratio in ratios)]]


def medium_tables(folder: Path, write: bool) -> None:
    contenders: dict[str, Contender] = {
        "auto": AUTO,
        "CatBoost": cat_boost,
        "LightGBM": partial(light_gbm, rate=0.07),
    }
    rows = on_test_rows(MEDIUM, folder / "medium", contenders, "LightGBM")
    publish("medium_tables", ["Set", *contenders], rows, write)


def large_tables(folder: Path, write: bool) -> None:
    contenders: dict[str, Contender] = {"auto": AUTO, "EBM": ebm, "LightGBM": light_gbm}
    rows = on_test_rows(TABLES, folder, contenders, "EBM")
    publish("large_tables", ["Set", *contenders], rows, write)


def credit(folder: Path, write: bool) -> None:
    rows = all_for_training(load_dataset(folder / "formats" / "credit_g.arff"))
    ours, theirs = (timed(partial(fit, rows), 9)[1] for fit in (AUTO, boosted_trees))
    header = ["auto, s", "HistGradientBoostingClassifier, s", "Ratio"]
    publish("credit", header, [[f"{ours:.3f}", f"{theirs:.3f}", f"{ours / theirs:.2f}"]], write)


# Each part, and the peers that it needs beside scikit-learn.
PARTS = {
    "small": (small_tables, ()),
    "credit": (credit, ()),
    "medium": (medium_tables, ("catboost", "lightgbm")),
    "large": (large_tables, ("interpret.glassbox", "lightgbm")),
}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to run")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for part, peers in map(PARTS.__getitem__, options.only):
        for peer in peers:  # so that importing is not timed, and its threads are limited below
            import_module(peer)
        with threadpool_limits(1):
            part(options.data, options.write)


if __name__ == "__main__":
    main()
