"""The classifiers that `peers` measures. Each takes raw training rows, and returns a predictor."""

import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from maxent_core import Dataset

Predictor = Callable[[pd.DataFrame], Any]


def maxent(rows: Dataset, setting: None) -> Predictor:
    from maxent_core import train

    model = train(rows, curves=False).model
    return lambda inputs: model.predict(inputs).labels


def _scikit_learn(is_svm: bool, rows: Dataset, strength: float) -> Predictor:
    from sklearn.compose import make_column_transformer
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, SplineTransformer
    from sklearn.svm import LinearSVC

    parts: list[tuple[Any, Any]]
    if rows.columns("text"):
        # As an expert would for Chinese, whose words are one or two characters long.
        is_unspaced = rows.inputs["text"].str.contains(" ").mean() < 0.5
        words = TfidfVectorizer(
            ngram_range=(1, 2), token_pattern=r"\w" if is_unspaced else r"\w+", sublinear_tf=True
        )
        letters = TfidfVectorizer(
            analyzer="char_wb", ngram_range=(1, 3) if is_unspaced else (2, 5), sublinear_tf=True
        )
        parts = [(words, "text"), (letters, "text")]
    else:
        categories = OneHotEncoder(handle_unknown="ignore")
        parts = [
            (SplineTransformer(n_knots=8), rows.columns("number")),
            (categories, rows.columns("category")),
        ]
    classifier = (
        LinearSVC(C=strength, random_state=0)
        if is_svm
        else LogisticRegression(C=strength, max_iter=300)
    )
    return (
        make_pipeline(make_column_transformer(*parts), classifier)
        .fit(rows.inputs, rows.labels)
        .predict
    )


def fast_text(rows: Dataset, setting: dict[str, Any]) -> Predictor:
    import fasttext

    def lines(inputs: pd.DataFrame) -> list[str]:
        spaced = inputs["text"].str.lower().str.replace(r"([^a-z0-9\s])", r" \1 ", regex=True)
        return [" ".join(text.split()) for text in spaced]

    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        examples = pd.Series(lines(rows.inputs), rows.labels).sample(frac=1, random_state=0)
        file.writelines(f"__label__{label} {text}\n" for label, text in examples.items())
        file.flush()
        model = fasttext.train_supervised(
            file.name, epoch=25, lr=1.0, thread=1, verbose=0, bucket=200_000, **setting
        )
    return lambda inputs: [
        best[0].removeprefix("__label__") for best in model.predict(lines(inputs))[0]
    ]


def ebm(rows: Dataset, setting: None) -> Predictor:
    from interpret.glassbox import ExplainableBoostingClassifier

    def plain(inputs: pd.DataFrame) -> pd.DataFrame:
        return inputs.astype(dict.fromkeys(rows.columns("category"), object))

    model = ExplainableBoostingClassifier(
        interactions=0, outer_bags=1, learning_rate=0.04, n_jobs=1, random_state=0
    )
    model.fit(plain(rows.inputs), rows.labels)
    return lambda inputs: model.predict(plain(inputs))


# Name: how it is fitted, the settings that it may choose from, and the kinds of data that it takes.
CONTENDERS: dict[str, tuple[Callable[[Dataset, Any], Predictor], list[Any], tuple[str, ...]]] = {
    "MaxEnt Lab": (maxent, [None], ("text", "table")),
    "LinearSVC": (partial(_scikit_learn, True), [0.3, 1, 3], ("text", "table")),
    "Logistic": (partial(_scikit_learn, False), [10, 100], ("text", "table")),
    "fastText": (fast_text, [{"wordNgrams": 1}, {"wordNgrams": 2}], ("text",)),
    "EBM": (ebm, [None], ("table",)),
}
