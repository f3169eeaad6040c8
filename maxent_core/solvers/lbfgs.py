"""Limited-memory BFGS, with the preconditioner as its first guess at the inverse Hessian."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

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
    inverse = partial(_times_inverse_hessian, point, memory)
    limits, gap = problem.constraints, None
    while True:
        yield replace(point.step(), gap=gap) if limits else point.step()
        point.refresh_if_due()
        gradient = point.gradient
        if limits:
            direction, multipliers = limits.step(point.weights, gradient, inverse)
            # By duality. The next point is no worse than this one, so the bound holds for it too.
            gap = problem.gap_bound(gradient - limits.push(multipliers, problem.shape))
            gap += max(float(multipliers @ limits.slack(point.weights)), 0.0)
        else:
            direction = inverse(-gradient)
        if length := point.move(direction, flatness=0.8, longest=1.0 if limits else np.inf):
            moved, turned = length * direction, point.gradient - gradient
            if (curvature := float(np.vdot(moved, turned))) > 0:
                memory.append((moved, turned, curvature))
        elif point.sharpen() or memory:
            memory.clear()
        else:
            return


def _times_inverse_hessian(
    point: Descent, memory: deque[tuple[Floats, Floats, float]], vector: Floats
) -> Floats:
    """The two-loop recursion."""
    direction = vector.copy()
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


SOLVER = Solver(steps, takes_constraints=True)
