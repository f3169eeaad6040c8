"""Preconditioned conjugate gradients, in Polak and Ribière's form."""

from collections.abc import Iterator

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.config import Config
from maxent_core.solvers.base import Solver, Step
from maxent_core.solvers.descent import Descent
from maxent_core.solvers.objective import Problem


def steps(problem: Problem, start: Floats | None, config: Config) -> Iterator[Step]:
    point = Descent(problem, start, config)
    direction = old_gradient = point.gradient
    old_size, length = 0.0, 1.0
    while True:
        yield point.step()
        # Directions are conjugate only under one preconditioner.
        is_restart = point.refresh_if_due() or not length
        steepest = -point.preconditioner.apply(point.gradient)
        if is_restart:
            direction = steepest
        else:
            beta = float(np.vdot(steepest, old_gradient - point.gradient)) / old_size
            direction = steepest + max(beta, 0.0) * direction
        old_gradient, old_size = point.gradient, -float(np.vdot(steepest, point.gradient))
        length = point.move(direction, flatness=0.1, length=length or 1.0)
        if is_restart and not length and not point.sharpen():
            return


SOLVER = Solver(steps)
