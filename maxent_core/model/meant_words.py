"""The words that a model knows by their meaning alone."""

import numpy as np

from maxent_core.model.classifier import Model


def meant_words(model: Model, count: int) -> list[list[str]]:
    """Return for each class up to so many that speak most for it, and for no other class more."""
    text = model.features.text
    if not (text and text.meaning_only):
        return [[] for _ in model.classes]
    places = np.array(text.meaning_only)
    weights = model.weights[places]
    leads, owners = weights.max(axis=1) - weights.mean(axis=1), weights.argmax(axis=1)
    order = np.argsort(-leads, kind="stable")
    best = (places[order[owners[order] == c][:count]] for c in range(len(model.classes)))
    # Only the words of a script without spaces are several terms long.
    return [[text.word_terms[n].replace(" ", "") for n in own] for own in best]
