"""Have the compiled solvers ready before any clock starts."""

import threading
from collections.abc import Callable
from itertools import islice
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from maxent_core.base import progress
from maxent_core.config import Config
from maxent_core.features.design import Design
from maxent_core.solvers import SOLVERS
from maxent_core.solvers.objective import Problem

_lock = threading.Lock()
_ready: set[tuple[str, Any]] = set()
_compiling = threading.Event()


def is_compiling() -> bool:
    return _compiling.is_set()


def make_ready(config: Config, announce: Callable[[], object] = lambda: None) -> None:
    """Load the solver's machine code from disk, or else call `announce` and compile it."""
    solver = SOLVERS[config.solver]
    key = (config.solver, solver.precision(config))
    if not solver.compiled or key in _ready:
        return
    # Importing belongs under the lock too: two threads that import numba at once can deadlock.
    with progress.holding(_lock, "Loading the solver"):
        try:
            _run_once(config, announce)
        finally:
            _compiling.clear()
        _ready.add(key)


def _run_once(config: Config, announce: Callable[[], object]) -> None:
    from numba.core import event  # numba is slow to import

    class Listener(event.Listener):
        def on_start(self, started: event.Event) -> None:
            if not _compiling.is_set():
                _compiling.set()
                announce()

        def on_end(self, ended: event.Event) -> None:
            """A helper's end is not the end of the whole."""

    design = Design(csr_array(np.eye(2)), np.ones((2, 1)))
    problem = Problem(design, np.arange(2), np.ones(2), 2, 1.0)
    with event.install_listener("numba:compile", Listener()):
        list(islice(SOLVERS[config.solver].steps(problem, None, config), 3))
