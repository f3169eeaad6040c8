"""BLAS runs on one thread while any fit runs.

Its sums then have one order, so a seed gives the same result on any number of cores or workers.
The matrices here are too narrow to gain much from more; grids use the cores, a fit on each.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_limit = ExitStack()
_fits = 0
_controller = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    # The limit is the whole process's, so only the last fit to end may lift it.
    global _fits
    with _lock:
        if _fits == 0:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _fits += 1
    try:
        yield
    finally:
        with _lock:
            _fits -= 1
            if _fits == 0:
                _limit.close()
