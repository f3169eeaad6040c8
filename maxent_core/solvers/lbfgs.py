"""Limited-memory BFGS, with the preconditioner as its first guess at the inverse Hessian."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.config import Config
from maxent_core.solvers.base import Solver, Step
from maxent_core.solvers.descent import Descent
from maxent_core.solvers.objective import Problem

_MEMORY_BYTES = 400e6


def steps(problem: Problem, start: Floats | None, config: Config) -> Iterator[Step]:
    point = Descent(problem, start, config)
    # A long memory pays when W is small beside the data; else it costs more than the pass itself.
    data_size = problem.design.sparse.nnz + problem.design.dense.size
    affordable = min(
        data_size / problem.design.width / 8, _MEMORY_BYTES / (2 * point.weights.nbytes)
    )
    memory: deque[tuple[Floats, Floats, float]] = deque(maxlen=int(np.clip(affordable, 4, 30)))
    while True:
        yield point.step()
        point.refresh_if_due()
        direction, gradient = _direction(point, memory), point.gradient
        if length := point.move(direction, flatness=0.8):
            moved, turned = length * direction, point.gradient - gradient
            if (curvature := float(np.vdot(moved, turned))) > 0:
                memory.append((moved, turned, curvature))
        elif point.sharpen() or memory:
            memory.clear()
        else:
            return


def _direction(point: Descent, memory: deque[tuple[Floats, Floats, float]]) -> Floats:
    """The two-loop recursion."""
    direction = -point.gradient
    shares = []
    for moved, turned, curvature in reversed(memory):
        shares.append(np.vdot(moved, direction) / curvature)
        direction -= shares[-1] * turned
    direction = point.preconditioner.apply(direction)
    if memory:
        _, turned, curvature = memory[-1]
        direction *= curvature / np.vdot(turned, point.preconditioner.apply(turned))
    for (moved, turned, curvature), share in zip(memory, reversed(shares), strict=True):
        direction += (share - np.vdot(turned, direction) / curvature) * moved
    return direction


SOLVER = Solver(steps)
