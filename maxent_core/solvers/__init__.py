"""The solvers, and the choice among them."""

from maxent_core.config import Config
from maxent_core.solvers import cg, dual, gis, lbfgs, sga
from maxent_core.solvers.base import Solver
from maxent_core.solvers.objective import Problem

SOLVERS: dict[str, Solver] = {
    "sga": sga.SOLVER,
    "gis": gis.SOLVER,
    "lbfgs": lbfgs.SOLVER,
    "cg": cg.SOLVER,
    "dual": dual.SOLVER,
}

# Up to this many multiplications a pass, solving to the last digit takes no time to speak of.
_TINY = 100_000
_TINY_TOLERANCE = 1e-20
# The dual's passes grow with σ²‖x‖², and past this lbfgs is the safer choice.
_LOOSEST_FOR_DUAL = 10_000


def resolve(problem: Problem, config: Config) -> Config:
    """The settings with `auto` replaced by the fastest solver that honours them."""
    if config.solver != "auto":
        return config
    design = problem.design
    cost = (design.sparse.nnz + design.dense.size + design.width) * problem.classes
    if cost <= _TINY and problem.has_prior and not config.early_stopping:
        return config.replace(solver="lbfgs", tol=min(config.tol, _TINY_TOLERANCE))
    # A flat start is the default, and can't change an optimum that is reached.
    starts_at_mean = config.start == config.prior_mean or (
        config.start == "flat" and (config.prior_mean == "zero" or not config.early_stopping)
    )
    # The dual crawls when rows far outnumber features, or the prior hardly holds the weights.
    is_wide = design.sparse_width > len(design) / 10
    if not (starts_at_mean and is_wide) or problem.constraints:
        return config.replace(solver="lbfgs")
    is_held = problem.sigma2 * design.squared_lengths().mean() <= _LOOSEST_FOR_DUAL
    return config.replace(solver="dual" if is_held else "lbfgs")
