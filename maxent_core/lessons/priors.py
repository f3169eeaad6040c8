"""When a prior helps and when it hurts: few examples against many."""

from functools import cache

import numpy as np

from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.data.loading import load_dataset
from maxent_core.experiments import learning_curve
from maxent_core.experiments.analysis import Analysis
from maxent_core.experiments.executors import run_in_memory

SAMPLE = "call_routing"
SHOTS = (2, 5, 10, 20, 50)
FLAT = Config.preset("paper", solver="dual", early_stopping=False)
PRIORS = {
    # At the usual strength, since choosing one for every point would keep the room waiting.
    "keywords": FLAT.replace(keywords=SAMPLE, scale=8),
    "TF*IDF, scaled": FLAT.replace(start="tfidf", prior_mean="tfidf", scale="heldout"),
    "n-gram, far too strong": FLAT.replace(start="ngram", prior_mean="ngram", scale=10, alpha=10),
    "unlabelled rows": FLAT.replace(self_train=True, unlabelled=SAMPLE),
}


@cache
def _data() -> Dataset:
    """Nothing is chosen on the dev rows here, so they join the test rows and lessen the noise."""
    dataset = load_dataset(SAMPLE)
    split = np.where(dataset.split == "train", "train", "test").astype(object)
    return Dataset(
        dataset.name, dataset.inputs, dataset.labels, split, dataset.roles, groups=dataset.groups
    )


@cache
def curves(prior: str) -> Analysis:
    plan = learning_curve.plan(_data(), {"flat": FLAT, prior: PRIORS[prior]}, SHOTS)
    return learning_curve.analyse(run_in_memory(_data(), plan))


def gain(prior: str, shots: int) -> float:
    flat, pulled = (r["accuracy"] for r in curves(prior).records if r["shots"] == shots)
    return pulled - flat


def describe(prior: str, shots: int) -> str:
    return curves(prior).sentences[SHOTS.index(shots)]
