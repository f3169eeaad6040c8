"""What the encoder gains and costs, on whole sentences and as word meanings."""

import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from time import process_time
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd

from benchmarks import labelling, priors
from benchmarks.common import TEXTS, argument_parser, load, publish, timed
from maxent_core import Config, Dataset, Model, train
from maxent_core.data.splits import fold_numbers, with_shots
from maxent_core.export.packing import standalone_module
from maxent_core.features.encoder import EncoderBlock
from maxent_core.features.onnx_encoder import USUAL_ENCODER
from maxent_core.labelling import Learner
from maxent_core.labelling.race import Labeller
from maxent_core.priors.earlier import model_as_file

SETS = ("banking77", "clinc150")
FEW = (*(f"{name}_{shots}" for shots in (5, 10) for name in SETS), "sofmattress", "curekart")
DRAWS = 5
MEANINGS: dict[str, Any] = {"encoder": USUAL_ENCODER, "encoder_use": "words"}
Load = Callable[[str], Dataset]
Rows = Iterator[list[str]]


def encoder(data: Load) -> Rows:
    seconds = dict.fromkeys(("full", "quantised"), 0.0)
    with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, MAXENT_CACHE=empty):
        for name in SETS:
            draws = [with_shots(data(name), 5, seed) for seed in range(DRAWS)]
            for weights in seconds:
                block = EncoderBlock.fit(["text"], USUAL_ENCODER, weights)
                _, encoding = timed(partial(block.transform, data(name).inputs))
                seconds[weights] += encoding
                config = Config(encoder=USUAL_ENCODER, encoder_weights=weights)
                fits = (train(own, config, curves=False) for own in (data(name), *draws))
                whole, *few = (fit.report.accuracy or 0 for fit in fits)
                spread = f"{np.mean(few):.2%} ± {np.std(few, ddof=1):.2%}"
                yield [name, weights, f"{encoding:.1f}", f"{whole:.2%}", spread]
    ratio = f"{seconds['full'] / seconds['quantised']:.2f}×"
    yield ["**both**", "full against quantised", ratio, "", ""]


def cpu_ratio(plain: Callable[[], object], meant: Callable[[], object], repeats: int) -> str:
    """Compare the least processor times, taken in turns."""
    seconds = np.zeros((repeats, 2))
    for repeat, which in np.ndindex(seconds.shape):
        began = process_time()
        (plain, meant)[which]()
        seconds[repeat, which] = process_time() - began
    return f"{seconds[:, 1].min() / seconds[:, 0].min():.2f}×"


def one_by_one(model: Model, rows: list[Any]) -> None:
    for row in rows:
        model.predict(row)


def meanings(data: Load) -> Rows:
    for name in (*(f"few/{own}" for own in FEW), *TEXTS):
        dataset = data(name)
        fitting = [partial(priors.fit, dataset, **settings) for settings in ({}, MEANINGS)]
        plain, meant = fits = [work() for work in fitting]
        rows = dataset.part("test").inputs[:100].to_dict("records")
        predicting = [partial(one_by_one, fit.model, rows) for fit in fits]
        sizes = [len(standalone_module(fit.model)) / 1e6 for fit in fits]
        assert meant.model.features.text
        yield [
            name,
            *map(priors.percent, (plain, meant)),
            f"{len(meant.model.features.text.meaning_only):,}",
            cpu_ratio(fitting[0], fitting[1], 1 if len(dataset) > 10_000 else 3),
            cpu_ratio(predicting[0], predicting[1], 5),
            f"{sizes[0]:.1f} → {sizes[1]:.1f}",
        ]


def beside_priors(dataset: Dataset, **settings: Any) -> Iterator[str]:
    fit, pooled = partial(priors.fit, **settings), with_shots(dataset, 0, 0)
    yield priors.percent(fit(replace(pooled, unlabelled=()), keywords="names"))
    yield priors.percent(fit(pooled, keywords="names", self_train=True))
    yield priors.percent(fit(with_shots(dataset, 1, 0), keywords="names"))
    yield priors.percent(fit(with_shots(dataset, 5, 0), self_train=True))

    rows, config = dataset.rows("train"), Config(**settings)
    half = fold_numbers(dataset.labels[rows], None, 2, 0)
    first, second = (np.setdiff1d(np.arange(len(dataset)), rows[half == n]) for n in (0, 1))
    earlier = model_as_file(fit(dataset.subset(first)).model)
    yield priors.percent(priors.fit(dataset.subset(second), prior_model=earlier))

    shuffled = pd.Series(np.random.default_rng(0).permutation(rows))
    known = shuffled.groupby(dataset.labels[shuffled]).head(2).to_numpy()
    pool = labelling.pool_of(dataset, known)
    labeller = Labeller(pool, dataset.labels, Learner(pool, config))
    labelling.label_up_to(labeller, 15, len(set(dataset.labels[rows])))
    yield f"{labelling.accuracy(labeller, config):.2f}"


def meanings_and_priors(data: Load) -> Rows:
    for name in SETS:
        yield [name, "letters", *beside_priors(data(name))]
        yield [name, "meanings", *beside_priors(data(name), **MEANINGS)]


TABLES = {
    encoder: ["Set", "Weights", "Encoding, s", "All rows", f"5 per class, {DRAWS} draws"],
    meanings: ["Set", "Letters", "Meanings", "Words added", "Fit", "One row", "JavaScript, MB"],
    meanings_and_priors: [
        *("Set", "Read by", "Names alone", "Names, self-trained", "Names and 1 a class"),
        *("5 a class, self-trained", "Updated", "15 a class, chosen"),
    ],
}


def main() -> None:
    parser, names = argument_parser(__doc__), [table.__name__ for table in TABLES]
    parser.add_argument("--tables", nargs="+", choices=names, default=names)
    given = parser.parse_args()
    data = cache(lambda name: load(name, given.data))
    for rows, header in TABLES.items():
        if rows.__name__ in given.tables:
            publish(rows.__name__, header, list(rows(data)), given.write)


if __name__ == "__main__":
    main()
