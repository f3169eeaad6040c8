"""Seconds to come within 0.1% of the optimum of J, beside scikit-learn's fastest solver.

Both get the same features, σ² = 10 and one thread. Our time includes finding out when to stop.
scikit-learn is told: each of its solvers gets the fewest iterations found to reach the target.
"""

import math
import warnings
from functools import partial

from scipy.sparse import hstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from benchmarks.common import arguments, load, publish, timed
from maxent_core import Config, train
from maxent_core.objective import Problem
from maxent_core.training import FeatureCache

CONFIG = Config.preset("paper", solver="auto", early_stopping=False, max_passes=2000)
SETS = {"atis": "counts", "banking77": "counts", "clinc150": "counts", "letter": "splines, K = 8"}


def peer_seconds(problem: Problem, solver: str, target: float, patience: float) -> float:
    """Infinite if the solver is still short of the target after `patience` seconds."""
    design = problem.design
    features = hstack([design.sparse, design.dense], "csr") if design.sparse_width else design.dense

    def attempt(iterations: int) -> tuple[bool, float]:
        peer = LogisticRegression(
            C=problem.sigma2, solver=solver, fit_intercept=False, tol=1e-12, max_iter=iterations
        )
        _, seconds = timed(lambda: peer.set_params(random_state=0).fit(features, problem.labels))
        return problem.value(peer.coef_.T.copy()) <= target, seconds

    too_few, enough = 0, 2
    reached, seconds = attempt(enough)
    while not reached:
        if seconds > patience:
            return math.inf
        too_few, enough = enough, enough * 2
        reached, seconds = attempt(enough)
    while enough - too_few > max(1, enough / 12):
        middle = (too_few + enough) // 2
        reached, its_seconds = attempt(middle)
        too_few, enough, seconds = (too_few, middle, its_seconds) if reached else (middle, enough, seconds)
    return min(seconds, attempt(enough)[1])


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
        problem = Problem(design, labels, prepared.row_weights(), len(prepared.classes), CONFIG.sigma2)
        peers: dict[str, float] = {}
        # newton-cholesky holds the whole Hessian, which only the dense problem allows.
        for solver in ["newton-cg", "lbfgs", "sag", "saga"] + ["newton-cholesky"] * (name == "letter"):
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
