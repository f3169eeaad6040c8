"""Quick fits of the whole model, by which a prior's strength is chosen on held-out rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from maxent_core import solvers
from maxent_core.base import progress
from maxent_core.base.arrays import Floats, Ints
from maxent_core.config import Config
from maxent_core.data.splits import make_folds
from maxent_core.features.design import Design
from maxent_core.priors.scale import SMOOTHING, ScaleProblem
from maxent_core.solvers.base import Step
from maxent_core.solvers.compiling import make_ready
from maxent_core.solvers.objective import Problem, softmax_and_loss

_FOLDS = 5
# Folds of the training rows join the dev rows until there are this many held-out rows.
_ENOUGH_ROWS = 800
_MOST_PASSES = 200
# A trial stands in for a fit without a prior, too.
LOOSEST = 1000.0


def quick_fit(problem: Problem, doing: str, tol: float = 1e-2) -> Floats:
    """W within about `tol` of the optimum, by the fastest solver, and without constraints."""
    if not len(problem.labels):
        return np.zeros(problem.shape) if problem.mean is None else problem.mean
    plain = replace(problem, warm=None, curvature=None, constraints=None)
    return np.ascontiguousarray(quick_step(plain, doing, tol).weights)


def quick_step(problem: Problem, doing: str, tol: float = 1e-2) -> Step:
    """The last step of such a fit, which begins at the problem's warm start if it has one."""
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


@dataclass(frozen=True, eq=False)
class _Part:
    train: Ints | slice
    held: Design
    labels: Ints


class Trials:
    """Dev rows are used if there are any, and folds of the training rows until there are enough."""

    def __init__(self, problem: Problem, dev: tuple[Design, Ints] | None) -> None:
        self._problem, self._parts = problem, []
        if dev and len(known := np.flatnonzero(dev[1] >= 0)):
            self._parts.append(_Part(slice(None), dev[0].rows(known), dev[1][known]))

    def with_folds(self, rows: int, groups: Ints | None, seed: int) -> "Trials":
        """Of the problem's first `rows`. Any others are made up, and are never held out."""
        for part in self._folds(rows, groups, seed):
            if self.rows < _ENOUGH_ROWS:
                self._parts.append(part)
        return self

    def _folds(self, rows: int, groups: Ints | None, seed: int) -> Iterator[_Part]:
        design, labels = self._problem.design, self._problem.labels
        folds = np.full(len(labels), -1)
        if rows:
            folds[:rows] = make_folds(labels[:rows], groups, _FOLDS, seed)
        for fold in np.unique(folds[:rows]):
            # A row whose class the rest lacks would speak for any prior, however poor.
            rest = np.flatnonzero(folds != fold)
            if len(held := np.flatnonzero((folds == fold) & np.isin(labels, labels[rest]))):
                yield _Part(rest, design.rows(held), labels[held])

    @property
    def rows(self) -> int:
        return sum(len(part.labels) for part in self._parts)

    def losses(self, **changes: object) -> Floats:
        """Of each held-out row, with these fields of the problem changed.

        The scores get their best temperature first, or a prior would gain by making a timid model
        bolder, with no more answers right.
        """
        whole = replace(self._problem, **changes)  # type: ignore[arg-type]
        scores = []
        for part in self._parts:
            rows = part.train
            rest = replace(
                whole,
                design=whole.design.rows(rows),
                labels=whole.labels[rows],
                row_weights=whole.row_weights[rows],
            )
            scores.append(part.held.scores(quick_fit(rest, "Choosing the prior's strength")))
        labels = np.concatenate([part.labels for part in self._parts])
        scale = ScaleProblem(
            np.vstack(scores).astype(float), labels, np.ones(len(labels)), SMOOTHING
        )
        return softmax_and_loss((scale.best() or 0.0) * scale.scores, labels)[1]


def best_of(values: Sequence[float], usual: float, losses: Callable[[float], Floats]) -> float:
    """Walk from `usual` along the sorted `values` while the loss falls.

    `usual` stays unless it is beaten by a standard error, so a few rows can't lead far astray.
    Where the rows ask for less than the usual, it is 0 unless that is beaten likewise.
    """
    losses = cache(losses)
    first = losses(usual)
    best, least = usual, first
    place = values.index(usual)
    for onward in (values[:place][::-1], values[place + 1 :]):
        for value in onward:
            if (tried := losses(value)).mean() >= least.mean():
                break
            best, least = value, tried
        if best != usual:
            break
    if not _is_gain(first - least):
        return usual
    return 0.0 if best < usual and 0 in values and not _is_gain(losses(0.0) - least) else best


def _is_gain(gains: Floats) -> bool:
    return gains.mean() > gains.std() / np.sqrt(len(gains)) + 1e-4
