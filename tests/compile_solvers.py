"""Run before the tests, so that their workers don't each compile the same solvers at once."""

from maxent_core.config import Config
from maxent_core.solvers.compiling import make_ready

if __name__ == "__main__":
    for config in (Config(solver="dual"), Config(solver="dual", tol=1e-20), Config(solver="sga")):
        make_ready(config)
