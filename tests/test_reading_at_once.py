import gc
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from maxent_core import load_model, save_model, train
from maxent_core.store.run_store import RunStore


@pytest.fixture
def restless_collector():
    """Have garbage collection hand over to another thread often, as finalizers do now and then."""

    def hand_over(phase, details):
        time.sleep(0)

    thresholds = gc.get_threshold()
    gc.callbacks.append(hand_over)
    gc.set_threshold(5, 1_000_000, 1_000_000)
    yield
    gc.set_threshold(*thresholds)
    gc.callbacks.remove(hand_over)


def test_threads_can_read_runs_and_models_at_once(calls, tmp_path, request):
    result = train(calls)
    run_id = RunStore().add_run(calls, result.report).id
    save_model(result.model, tmp_path / "calls.maxent")

    def read(depth):
        # Python's parser trips only when the threads' stacks differ in depth.
        if depth:
            return read(depth - 1)
        return RunStore().run(run_id), load_model(tmp_path / "calls.maxent")

    request.getfixturevalue("restless_collector")
    with ThreadPoolExecutor(8) as pool:
        readings = list(pool.map(read, range(40)))
    for run, model in readings:
        np.testing.assert_array_equal(model.weights, result.model.weights)
        np.testing.assert_array_equal(
            run.report.scored["test"].decisions, result.report.scored["test"].decisions
        )
