"""What keywords, unlabelled rows, an earlier model and the joint scale are worth."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from statistics import mean
from typing import Any

import numpy as np

from benchmarks.common import arguments, load, publish
from maxent_core import Config, Dataset, Fit, train
from maxent_core.data.splits import fold_numbers, with_shots
from maxent_core.features import onnx_encoder
from maxent_core.priors.earlier import model_as_file
from maxent_core.priors.keyword_file import from_names

INTENTS = ("banking77", "clinc150")
DRAWS = range(3)
Load = Callable[[str], Dataset]
Rows = Iterator[list[str]]


def fit(dataset: Dataset, /, **settings: Any) -> Fit:
    return train(dataset, Config.preset("auto", **settings), curves=False)


def percent(*fits: Fit) -> str:
    return f"{100 * mean(each.report.accuracy or 0 for each in fits):.2f}"


def over_draws(dataset: Dataset, shots: int | None, **settings: Any) -> str:
    if shots is None:
        return percent(fit(dataset, **settings))
    return percent(*(fit(with_shots(dataset, shots, n), seed=n, **settings) for n in DRAWS))


def no_labels(data: Load) -> Rows:
    for name in INTENTS:
        pooled = with_shots(data(name), 0, 0)
        alone = replace(pooled, unlabelled=())
        fits = [fit(alone, keywords="names"), fit(pooled, keywords="names")]
        fits.append(fit(pooled, keywords="names", self_train=True))
        encoded = "not installed"
        if onnx_encoder.is_installed():
            encoded = percent(fit(alone, keywords="names", encoder=onnx_encoder.USUAL_ENCODER))
        yield [name, *map(percent, fits), encoded]


def keywords(data: Load) -> Rows:
    for name in INTENTS:
        names = from_names(sorted(set(data(name).labels)))
        others = np.random.default_rng(0).permutation(list(names))
        shuffled = {own: names[other] for own, other in zip(names, others, strict=True)}
        for shots in (1, 5, 20, None):
            figures = (over_draws(data(name), shots, keywords=k) for k in (None, "names", shuffled))
            yield [name, str(shots or "all"), *figures]


def self_training(data: Load) -> Rows:
    for name in (*INTENTS, "atis"):
        trained = (over_draws(data(name), 5, self_train=True, keywords=k) for k in (None, "names"))
        yield [name, over_draws(data(name), 5), *trained]


def earlier_model(data: Load) -> Rows:
    for name in INTENTS:
        dataset, figures = data(name), []
        rows, whole = dataset.rows("train"), fit(dataset)
        for draw in DRAWS:
            half = fold_numbers(dataset.labels[rows], None, 2, draw)
            first, second = (
                dataset.subset(np.setdiff1d(np.arange(len(dataset)), rows[half == n]))
                for n in (0, 1)
            )
            old = fit(first)
            fits = (old, fit(second), fit(second, prior_model=model_as_file(old.model)))
            was, *now = (each.report.scored["test"].correct for each in fits)
            figures.append(
                [100 * right.mean() for right in (was, *now)] + [(was & ~r).sum() for r in now]
            )
        before, flat, pulled, flat_broke, broke = np.mean(figures, axis=0)
        yield [
            name,
            f"{before:.2f}",
            f"{flat:.2f}, broke {flat_broke:.0f}",
            f"{pulled:.2f}, broke {broke:.0f}",
            percent(whole),
        ]


def joint_scale(data: Load) -> Rows:
    base = Config.preset("paper", solver="auto", early_stopping=False, max_passes=2000, tol=1e-6)
    flat = train(data("atis"), base, curves=False)
    for oracle in ("tfidf", "ngram"):
        pulled = (base.replace(prior_mean=oracle, scale=k) for k in ("train", "heldout", "joint"))
        yield [
            oracle,
            percent(flat),
            *(percent(train(data("atis"), c, curves=False)) for c in pulled),
        ]


TABLES = {
    no_labels: [
        "set",
        "names alone",
        "with the texts",
        "self-trained on them",
        "names alone, encoder",
    ],
    keywords: ["set", "rows a class", "flat", "names", "shuffled names"],
    self_training: ["set", "flat", "self-trained", "with names too"],
    earlier_model: [
        "set",
        "earlier model",
        "new half, flat",
        "new half, with the prior",
        "all rows",
    ],
    joint_scale: ["oracle", "flat", "train", "heldout", "joint"],
}


def main() -> None:
    given = arguments(__doc__)
    data = cache(lambda name: load(name, given.data))
    for rows, header in TABLES.items():
        publish(rows.__name__, header, list(rows(data)), given.write)


if __name__ == "__main__":
    main()
