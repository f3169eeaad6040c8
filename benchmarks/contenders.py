"""The classifiers that `peers` measures. Each takes raw training rows, and returns a predictor."""

import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.common import timed
from maxent_core import Config, Dataset, train

Predictor = Callable[[pd.DataFrame], Any]
Settings = dict[str, Any]


def maxent(rows: Dataset, settings: Settings) -> Predictor:
    model = train(rows, Config(**settings), curves=False).model
    return lambda inputs: model.predict(inputs).labels


def _scikit_learn(is_svm: bool, rows: Dataset, settings: Settings) -> Predictor:
    from sklearn.compose import make_column_transformer
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    # As an expert would for Chinese, whose words are one or two characters long.
    is_unspaced = rows.inputs["text"].str.contains(" ").mean() < 0.5
    words = TfidfVectorizer(
        ngram_range=(1, 2), token_pattern=r"\w" if is_unspaced else r"\w+", sublinear_tf=True
    )
    letters = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(1, 3) if is_unspaced else (2, 5), sublinear_tf=True
    )
    parts = [(words, "text"), (letters, "text")]
    classifier = (
        LinearSVC(random_state=0, **settings)
        if is_svm
        else LogisticRegression(max_iter=300, **settings)
    )
    return (
        make_pipeline(make_column_transformer(*parts), classifier)
        .fit(rows.inputs, rows.labels)
        .predict
    )


def fast_text(rows: Dataset, settings: Settings) -> Predictor:
    import fasttext

    def lines(inputs: pd.DataFrame) -> list[str]:
        spaced = inputs["text"].str.lower().str.replace(r"([^a-z0-9\s])", r" \1 ", regex=True)
        return [" ".join(text.split()) for text in spaced]

    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        examples = pd.Series(lines(rows.inputs), rows.labels).sample(frac=1, random_state=0)
        file.writelines(f"__label__{label} {text}\n" for label, text in examples.items())
        file.flush()
        model = fasttext.train_supervised(
            file.name, thread=1, verbose=0, bucket=500_000, **settings
        )
    return lambda inputs: [
        best[0].removeprefix("__label__") for best in model.predict(lines(inputs))[0]
    ]


@dataclass(frozen=True)
class Contender:
    fit: Callable[[Dataset, Settings], Predictor]
    # The best of these on dev rows is measured.
    choices: list[Settings]


CONTENDERS = {
    "MaxEnt Lab": Contender(maxent, [{}]),
    "LinearSVC": Contender(
        partial(_scikit_learn, True),
        [{"C": c, "class_weight": w} for w in (None, "balanced") for c in (0.1, 0.3, 1, 3, 10)],
    ),
    "Logistic": Contender(partial(_scikit_learn, False), [{"C": c} for c in (1, 10, 100, 1000)]),
    "fastText": Contender(
        fast_text,
        [
            {"wordNgrams": n, "epoch": epochs, "lr": rate}
            for n in (1, 2)
            for epochs, rate in ((10, 0.5), (25, 1.0), (50, 0.5))
        ],
    ),
}


def fit_and_score(
    dataset: Dataset, contender: str, settings: Settings, split: str
) -> tuple[float, float]:
    fit = CONTENDERS[contender].fit
    train, held_out = (dataset.subset(dataset.rows(part)) for part in ("train", split))
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        if split == "test":
            # A small fit first, so that importing and loading compiled code are not timed.
            fit(train.subset(np.random.default_rng(0).permutation(len(train))[:300]), settings)
        predict, seconds = timed(lambda: fit(train, settings))
    return float(np.mean(np.asarray(predict(held_out.inputs)) == held_out.labels)), seconds
