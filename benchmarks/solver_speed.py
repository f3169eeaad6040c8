"""Seconds to come within 0.1% of the optimum of J, beside scikit-learn's fastest solver.

Both get the same features, σ² = 10 and one thread. Our time includes finding out when to stop.
scikit-learn is told: its clock stops at the first evaluation that meets the target.
"""

import math
import warnings
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any
from unittest import mock

from scipy.sparse import hstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.linear_model._linear_loss import LinearModelLoss
from threadpoolctl import threadpool_limits

from benchmarks.common import arguments, load, publish, timed
from maxent_core import Config, train
from maxent_core.solvers.objective import Problem
from maxent_core.training import FeatureCache

CONFIG = Config.preset("paper", solver="auto", early_stopping=False, max_passes=2000)
SETS = {"atis": "counts", "banking77": "counts", "clinc150": "counts", "letter": "splines, K = 8"}


class Ended(Exception):
    """Carries the weights that met the target, or None when patience ran out."""


def peer_seconds(problem: Problem, solver: str, target: float, patience: float) -> float:
    """Infinite if the solver is still short of the target after `patience` seconds."""
    design = problem.design
    features = hstack([design.sparse, design.dense], "csr") if design.sparse_width else design.dense
    peer = LogisticRegression(
        C=problem.sigma2, solver=solver, fit_intercept=False, tol=1e-12, random_state=0
    )

    def fit(iterations: int) -> LogisticRegression:
        return peer.set_params(max_iter=iterations).fit(features, problem.labels)

    if solver in ("sag", "saga"):
        # These never evaluate the objective, so they are run again with more and more passes.
        passes, seconds = 4, 0.0
        while seconds < patience:
            _, seconds = timed(partial(fit, passes))
            if problem.value(peer.coef_.T.copy()) <= target:
                return seconds
            passes *= 2
        return math.inf

    def watched(evaluate: Callable[..., Any]) -> Callable[..., Any]:
        def call(loss: object, coef: Any, *more: Any, **named: Any) -> Any:
            result = evaluate(loss, coef, *more, **named)
            mean_objective = result[0] if isinstance(result, tuple) else result
            if mean_objective * len(problem.labels) <= target:
                raise Ended(coef.reshape(problem.shape[::-1], order="F").T)
            if perf_counter() - began > patience:
                raise Ended(None)
            return result

        return call

    hooks = {name: watched(getattr(LinearModelLoss, name)) for name in ("loss", "loss_gradient")}
    began = perf_counter()
    try:
        with mock.patch.multiple(LinearModelLoss, **hooks):  # type: ignore[call-overload]
            fit(100_000)
    except Ended as ended:
        seconds, weights = perf_counter() - began, ended.args[0]
        if weights is not None:
            assert problem.value(weights.copy()) <= target * (1 + 1e-9)
            return seconds
    return math.inf


def main() -> None:
    options = arguments(__doc__)
    warnings.simplefilter("ignore", ConvergenceWarning)
    rows = []
    for name, features in SETS.items():
        dataset, cache = load(name, options.data), FeatureCache()
        fit = partial(train, dataset, cache=cache, curves=False)
        optimum = fit(CONFIG.replace(tol=1e-6)).report.objective
        reports = sorted((fit(CONFIG).report for _ in range(5)), key=lambda r: r.seconds["fit"])
        report, ours = reports[2], reports[2].seconds["fit"]

        prepared = cache.prepare(dataset, CONFIG)
        design, labels = prepared.designs["train"].astype(float), prepared.labels["train"]
        problem = Problem(
            design, labels, prepared.row_weights(), len(prepared.classes), CONFIG.sigma2
        )
        peers: dict[str, float] = {}
        # newton-cholesky holds the whole Hessian, which only the dense problem allows.
        for solver in ["lbfgs", "newton-cg", "sag", "saga"] + ["newton-cholesky"] * (
            name == "letter"
        ):
            best = min(peers.values(), default=math.inf)
            peers[solver] = peer_seconds(problem, solver, optimum * 1.001, best)
        fastest = min(peers, key=peers.__getitem__)
        print(name, f"ours {ours:.3f}", peers, flush=True)
        rows.append(
            [
                f"{name} {features}",
                f"{ours:.3f} ({report.solver})",
                f"{report.objective / optimum - 1:.3%}",
                f"{peers[fastest]:.2f} ({fastest})",
                f"{peers[fastest] / ours:.1f}×",
            ]
        )
    header = ["Problem", "Ours, s", "Above the optimum", "scikit-learn, s", "Ratio"]
    publish("solver_speed", header, rows, options.write)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
