"""A model's weights by name, beside what the prior gave."""

from typing import Any

import numpy as np
import pandas as pd

from maxent_core.model import Model
from maxent_core.model.classifier import as_model, place_of


def class_weights(
    model: Model | Any, label: str, search: str = "", letters: bool = True
) -> pd.DataFrame:
    """List the features of a model by their weight for one class.

    Parameters
    ----------
    model : Model, Fit or MaxEntClassifier
        The trained model.
    label : str
        The class.
    search : str, default=""
        Keep only the features whose name contains this.
    letters : bool, default=True
        Whether to include character n-grams, which are written as [␣ab].

    Returns
    -------
    DataFrame
        The strongest first. The columns are feature, weight, and the weight's two parts: what the
        prior gave, and what was learned.

    Examples
    --------
    >>> from maxent_core import MaxEntClassifier
    >>> from maxent_core.explain import class_weights
    >>> model = MaxEntClassifier().fit(["good", "bad"], ["yes", "no"])
    >>> class_weights(model, "yes", letters=False)["feature"][0]
    'good'
    """
    model = as_model(model)
    c = place_of(label, model.classes)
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
        return "The prior mean is zero, so training learned every weight."
    raised, lowered = (
        table.loc[pick] for pick in (table["learned"].idxmax(), table["learned"].idxmin())
    )
    return (
        f'The data overruled the oracle most on "{raised["feature"]}" ({raised["learned"]:+.2f}) '
        f'and on "{lowered["feature"]}" ({lowered["learned"]:+.2f}).'
    )
