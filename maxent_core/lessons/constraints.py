"""What maximum entropy means: the flattest distribution that meets the constraints."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import entr, softmax

from maxent_core.config import Config
from maxent_core.features.design import Design
from maxent_core.solvers import SOLVERS
from maxent_core.solvers.objective import Problem

CLASSES = ("billing", "fault", "sales")
# How many callers said each thing, by what they turned out to want.
CALLS = {"hello": (3, 4, 3), "bill": (8, 1, 1), "slow": (1, 7, 2), "bill slow": (5, 4, 1)}
CONSTRAINTS = ("every call", "bill", "slow")
MOST_PASSES = 12


@dataclass(frozen=True, eq=False)
class Constrained:
    # A row per thing said, a column per class.
    probabilities: pd.DataFrame
    # A row per constraint in force and class: the observed count, and the model's expected one.
    counts: pd.DataFrame
    entropy: float

    @property
    def largest_miss(self) -> float:
        return float(
            np.abs(self.counts["observed"] - self.counts["expected"]).to_numpy().max(initial=0)
        )

    def describe(self) -> str:
        entropy = (
            f"The entropy is {self.entropy:.3f} nats per call; the most that it can be is "
            f"{np.log(len(CLASSES)):.3f}."
        )
        if self.counts.empty:
            return (
                "With no constraint, the flattest distribution gives every class a third. "
                f"{entropy}"
            )
        if self.largest_miss > 0.05:
            return (
                "The expected counts still miss the observed ones by up to "
                f"{self.largest_miss:.2f}. {entropy}"
            )
        return (
            f"Every expected count meets the observed one, and nothing more is assumed. {entropy}"
        )


def constrain(constraints: int, passes: int) -> Constrained:
    calls = np.array(list(CALLS.values()), float)
    features = np.array([[1.0, "bill" in said, "slow" in said] for said in CALLS])
    features[:, constraints:] = 0
    rows = np.repeat(features, len(CLASSES), axis=0)
    labels = np.tile(np.arange(len(CLASSES)), len(CALLS))
    problem = Problem(
        Design(csr_array((len(rows), 0)), rows), labels, calls.ravel(), len(CLASSES), np.inf
    )
    *_, last = islice(SOLVERS["lbfgs"].steps(problem, None, Config()), passes + 1)
    probabilities = softmax(features @ last.weights, axis=1)
    sizes = calls.sum(axis=1)
    counts = pd.DataFrame(
        {
            "observed": (features.T @ calls)[:constraints].ravel(),
            "expected": (features.T @ (probabilities * sizes[:, None]))[:constraints].ravel(),
        },
        index=[f"{name}: {label}" for name in CONSTRAINTS[:constraints] for label in CLASSES],
    )
    entropy = float(np.average(entr(probabilities).sum(axis=1), weights=sizes))
    return Constrained(pd.DataFrame(probabilities, list(CALLS), list(CLASSES)), counts, entropy)
