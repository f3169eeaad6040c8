"""A problem with two weights, so that J can be drawn: why the start matters, and what σ² does.

The words "thank" and "you" always come together here, as many words nearly do in real text. The
data then fixes only the sum of their weights. A weight is the word's lead for the class "happy".
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist

from maxent_core.base.arrays import Floats
from maxent_core.config import Config
from maxent_core.features.design import Design
from maxent_core.solvers import SOLVERS
from maxent_core.solvers.compiling import make_ready
from maxent_core.solvers.objective import Problem

Pair = tuple[float, float]
STARTS: dict[str, Pair] = {"flat": (0, 0), "one oracle": (3.5, 1.5), "another": (-2.5, 1.0)}
AXIS = np.linspace(-3, 4, 36)
MOST_PASSES = 300
_LABELS = np.array([1] * 17 + [0] * 3)
_SGA = Config(solver="sga", learning_rate=0.02, early_stopping=True)


def _matrix(pair: Pair) -> Floats:
    return np.outer(pair, [-0.5, 0.5])


def _pair(weights: Floats) -> Floats:
    return weights[:, 1] - weights[:, 0]


def problem(sigma2: float, mean: Pair = (0, 0)) -> Problem:
    design = Design(csr_array((len(_LABELS), 0)), np.ones((len(_LABELS), 2)))
    return Problem(design, _LABELS, np.ones(len(_LABELS)), 2, sigma2, _matrix(mean))


@lru_cache(maxsize=64)
def surface(sigma2: float, mean: Pair = (0, 0)) -> Floats:
    """J over `AXIS` × `AXIS`, a row per second weight."""
    posed = problem(sigma2, mean)
    return np.array([[posed.value(_matrix((x, y))) for x in AXIS] for y in AXIS])


@dataclass(frozen=True, eq=False)
class Paths:
    sigma2: float
    # By start: a row of two weights for each pass.
    points: dict[str, Floats]

    @property
    def distance(self) -> float:
        """Between the two ends that lie farthest apart."""
        return float(pdist([path[-1] for path in self.points.values()]).max())

    @property
    def objectives(self) -> list[float]:
        return [problem(self.sigma2).value(_matrix(path[-1])) for path in self.points.values()]

    def describe(self) -> str:
        spread = np.ptp(self.objectives)
        if self.distance < 0.1:
            return "The prior leaves one optimum, and every start has reached it."
        apart = f"The paths end {self.distance:.1f} apart"
        if math.isinf(self.sigma2) and spread < 0.01:
            return (
                f"{apart}, though J differs by under 0.01: with no prior, nothing will ever "
                "join them."
            )
        return (
            f"{apart}, and J differs by {spread:.2f}. If training stops here, each start gives a "
            "different model."
        )


def descend(sigma2: float, passes: int) -> Paths:
    make_ready(_SGA)
    points = {}
    for name, start in STARTS.items():
        steps = SOLVERS["sga"].steps(problem(sigma2), _matrix(start), _SGA)
        points[name] = np.array([_pair(step.weights) for step in islice(steps, passes + 1)])
    return Paths(sigma2, points)


def optimum(sigma2: float, mean: Pair) -> Floats:
    *_, last = islice(SOLVERS["lbfgs"].steps(problem(sigma2, mean), None, Config(tol=1e-12)), 30)
    return _pair(last.weights)


def describe_prior(sigma2: float, mean: Pair) -> str:
    first, second = optimum(sigma2, mean)
    wanted = math.log(_LABELS.mean() / (1 - _LABELS.mean()))
    return (
        f"The data wants the weights to sum to {wanted:.2f}, and the prior wants {sum(mean):.2f}; "
        f"at σ² = {sigma2:g} they sum to {first + second:.2f}. The data says nothing about their "
        f"difference, so the prior mean alone sets that to {round(first - second, 2) + 0:.2f}."
    )
