"""What a solver is. It only steps: `training` decides when to stop, and says why."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import InputError
from maxent_core.config import Config
from maxent_core.solvers.objective import Problem


@dataclass(frozen=True, eq=False)
class Step:
    """The state after a pass. The solver may reuse the arrays: copy what you keep."""

    weights: Floats
    # What the solver happens to know, so that nobody computes it twice.
    train_scores: Floats | None = None
    objective: float | None = None
    # J is certain to be at most this far above its optimum.
    gap: float | None = None
    duals: Floats | None = None


def _no_objection(problem: Problem, config: Config) -> InputError | None:
    return None


def double_precision(config: Config) -> DTypeLike:
    return np.float64


def precision_for_tolerance(config: Config) -> DTypeLike:
    """Single precision halves the memory traffic, and is ample unless the tolerance is tight."""
    return np.float32 if config.tol >= 1e-5 else np.float64


@dataclass(frozen=True)
class Solver:
    # Yields the start (None stands for zeros) as step 0, then a step a pass. It returns when it
    # can improve no further.
    steps: Callable[[Problem, Floats | None, Config], Iterator[Step]]
    # Says why it can't take the problem, and what to do instead.
    refusal: Callable[[Problem, Config], InputError | None] = _no_objection
    precision: Callable[[Config], DTypeLike] = double_precision
    # Its gap is slow to close, so it also stops when the likelihood no longer moves.
    converges_slowly: bool = False
    takes_constraints: bool = False
    # Has numba loops, which are compiled at their first use.
    compiled: bool = False
