"""Rough fits by the fastest solver, for trials whose model nobody keeps."""

from dataclasses import replace

import numpy as np

from maxent_core import solvers
from maxent_core.base import progress
from maxent_core.base.arrays import Floats
from maxent_core.config import Config
from maxent_core.solvers.base import Step
from maxent_core.solvers.compiling import make_ready
from maxent_core.solvers.objective import Problem

_MOST_PASSES = 200
# A trial stands in for a fit without a prior, too.
LOOSEST = 1000.0


def quick_fit(problem: Problem, doing: str, tol: float = 1e-2) -> Floats:
    """Return W within about `tol` of the optimum, by the fastest solver and without constraints."""
    if not len(problem.labels):
        return np.zeros(problem.shape) if problem.mean is None else problem.mean
    plain = replace(problem, warm=None, curvature=None, constraints=None)
    return np.ascontiguousarray(quick_step(plain, doing, tol).weights)


def quick_step(problem: Problem, doing: str, tol: float = 1e-2) -> Step:
    """Return the last step of such a fit, which begins at the problem's warm start, if any."""
    problem = replace(problem, sigma2=min(problem.sigma2, LOOSEST))
    config = solvers.resolve(problem, Config(tol=tol)).replace(tol=tol)
    solver = solvers.SOLVERS[config.solver]
    precision = solver.precision(config)
    mean = None if problem.mean is None else problem.mean.astype(precision, copy=False)
    problem = replace(problem, design=problem.design.astype(precision), mean=mean)
    make_ready(config, lambda: progress.report("compiling"))
    for passes, step in enumerate(solver.steps(problem, mean, config)):
        progress.report(doing)
        is_near = step.gap is not None and step.gap <= tol * (step.objective or 0)
        if is_near or passes >= _MOST_PASSES:
            break
    return step
