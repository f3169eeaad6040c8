"""From counts to an oracle's weights, on six sentences, and why the weights must be scaled."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.priors import prior_class
from maxent_core.priors.counted import CountedPrior
from maxent_core.problem.prepared import Prepared
from maxent_core.stats.scale import ScaleProblem

SENTENCES = (
    ("pay my bill", "billing", "train"),
    ("my bill is wrong", "billing", "train"),
    ("my line is slow", "fault", "train"),
    ("slow slow line", "fault", "train"),
    ("move my line", "moving", "train"),
    ("i move house", "moving", "train"),
    # New sentences, to judge the scale by. The oracles get the last one wrong, as oracles do.
    ("bill is wrong", "billing", "dev"),
    ("line is slow", "fault", "dev"),
    ("move house", "moving", "dev"),
    ("pay bill", "billing", "dev"),
    ("my house is slow", "fault", "dev"),
    ("slow line i pay", "billing", "dev"),
)
LARGEST_K = 8.0


def dataset() -> Dataset:
    texts, labels, split = (
        np.array(column, dtype=object) for column in zip(*SENTENCES, strict=True)
    )
    inputs = pd.DataFrame({"text": texts}, index=range(1, len(texts) + 1))
    return Dataset("six sentences", inputs, labels, split, {"text": "text", "label": "label"})


def settings(oracle: str, k: float) -> Config:
    """TF*IDF is shown on single words, to keep its table short."""
    words = "1" if oracle == "tfidf" else "1-2"
    return Config.preset("paper", start=oracle, scale=k, word_ngrams=words)


@dataclass(frozen=True, eq=False)
class Counted:
    # A row per term: its counts by class, its IDF for TF*IDF, and its weights by class.
    table: pd.DataFrame
    k: float
    # The unscaled oracle's scores of the "train" and "dev" sentences.
    problems: dict[str, ScaleProblem]

    def likelihood(self, k: float, split: str = "dev") -> float:
        return self.problems[split].mean_log_likelihood(k)

    @property
    def accuracy(self) -> float:
        """On the new sentences."""
        dev = self.problems["dev"]
        return float(np.mean((self.k * dev.scores).argmax(axis=1) == dev.labels))

    @property
    def best_k(self) -> float:
        """For the new sentences."""
        return self.problems["dev"].best() or 0.0

    def describe(self) -> str:
        return (
            f"The oracle gets {self.accuracy:.0%} of six new sentences right at every k, but k "
            f"changes how sure it is. Their mean log likelihood is {self.likelihood(self.k):.2f} "
            f"at k = {self.k:g}, and is best at k = {self.best_k:.1f}. It gets every training "
            "sentence right, so fitting k on those would raise it without end."
        )


def count(oracle: str, k: float) -> Counted:
    config = settings(oracle, k)
    prepared = Prepared(dataset(), config)
    classes, names = list(prepared.classes), prepared.features.names()
    members = np.eye(len(classes))[prepared.labels["train"]]
    counts = pd.DataFrame(prepared.designs["train"].totals(members), names, classes).astype(int)
    prior = prior_class(config)(dataset(), config)
    assert isinstance(prior, CountedPrior)
    weights = pd.DataFrame(
        prior.oracle(prepared).weights.matrix(prepared.features, 1.0), names, classes
    )
    columns = [counts.add_prefix("in "), weights.add_prefix("for ")]
    if oracle == "tfidf":
        columns.insert(1, np.log(len(classes) / (counts > 0).sum(axis=1)).rename("IDF"))
    problems = {
        split: ScaleProblem(
            design.scores(weights.to_numpy()), prepared.labels[split], np.ones(len(design))
        )
        for split, design in prepared.designs.items()
    }
    return Counted(pd.concat(columns, axis=1).rename_axis("term"), k, problems)
