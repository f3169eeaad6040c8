"""A model's weights by name, beside what the prior gave."""

import numpy as np
import pandas as pd

from maxent_core.model import Model


def class_weights(model: Model, label: str, search: str = "", letters: bool = True) -> pd.DataFrame:
    """The strongest first. Without `letters`, character n-grams, written as [␣ab], are left out."""
    c = model.classes.index(label)
    weight = model.weights[:, c].astype(float)
    prior = np.zeros_like(weight) if model.prior_mean is None else model.prior_mean[:, c]
    names = pd.Series(model.features.names(), dtype="str")
    table = pd.DataFrame(
        {"feature": names, "weight": weight, "prior": prior, "learned": weight - prior}
    )
    if not letters and (text := model.features.text) and text.word_terms:
        table = table.drop(index=range(len(text.word_terms), text.width))
    if search.strip():
        table = table[table["feature"].str.contains(search.strip(), case=False, regex=False)]
    return table.sort_values("weight", ascending=False, kind="stable").reset_index(drop=True)


def telling_words(model: Model, label: str, count: int) -> list[str]:
    """Of a model with text: the words and phrases with the most weight for a class."""
    text = model.features.text
    assert text
    weights = model.weights[model.features.spans[text]][: len(text.word_terms)]
    order = np.argsort(-weights[:, model.classes.index(label)], kind="stable")
    return [text.word_terms[n] for n in order[:count]]


def all_weights(model: Model) -> pd.DataFrame:
    """A row per feature, with its name first, and a column per class."""
    table = pd.DataFrame(model.weights, columns=list(model.classes))
    table.insert(0, "feature", model.features.names(), allow_duplicates=True)
    return table


def describe_overruling(table: pd.DataFrame) -> str:
    if not table["prior"].any():
        return (
            "The prior mean is zero, so training learned every weight. Pull towards an "
            "oracle to compare."
        )
    raised, lowered = (
        table.loc[pick] for pick in (table["learned"].idxmax(), table["learned"].idxmin())
    )
    return (
        f'The data overruled the oracle most on "{raised["feature"]}" ({raised["learned"]:+.2f}) '
        f'and on "{lowered["feature"]}" ({lowered["learned"]:+.2f}).'
    )
