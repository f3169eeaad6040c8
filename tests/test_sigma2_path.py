import json
import threading
from dataclasses import replace

import numpy as np
import pytest

from maxent_core import Config, train
from maxent_core.experiments.sigma2_path import dev_path
from maxent_core.training import FeatureCache
from pages.ui.runtime import jobs
from pages.ui.runtime.jobs import Job, Queue, Slots

SIGMA2S = (30, 0.3, 3)


@pytest.fixture(autouse=True)
def no_quiet_time(monkeypatch):
    monkeypatch.setattr(jobs, "_QUIET_SECONDS", 0)


def test_the_path_agrees_with_fits_from_the_start_and_changes_no_later_one(calls):
    cache = FeatureCache()
    points = list(dev_path(calls, Config(sigma2=1), SIGMA2S, cache))
    assert [point.sigma2 for point in points] == sorted(SIGMA2S)
    for point in points:
        alone = train(calls, Config(sigma2=point.sigma2))
        dev = alone.report.metrics["dev"]
        assert point.log_loss == pytest.approx(dev.log_loss, rel=0.01)
        assert point.accuracy == pytest.approx(dev.accuracy, abs=1.5 / dev.rows)
    later = train(calls, Config(sigma2=30), cache=cache)
    np.testing.assert_array_equal(later.model.weights, alone.model.weights)


@pytest.mark.parametrize("has_dev", [True, False])
def test_test_rows_play_no_part(calls, has_dev):
    data = calls if has_dev else calls.subset(np.flatnonzero(calls.split != "dev"))
    other = replace(data, labels=np.where(data.split == "test", data.labels[0], data.labels))
    own, others = (list(dev_path(d, Config(), [3], FeatureCache())) for d in (data, other))
    assert own == others != []


def test_a_spare_job_waits_to_be_asked_for_and_gives_way_to_jobs_and_pages():
    queue, order = Queue(2), []
    idler = Slots(queue).get("kind", 1, lambda job: order.append("spare"), is_spare=True)
    assert not queue.spare_line
    gate = threading.Event()
    with queue.page_running():
        assert jobs.asked_for(idler.token) == {"ended": False, "progress": None}
        assert not idler.wait(0.05)
        Job(queue, lambda job: gate.wait() and order.append("job"))
    assert not idler.wait(0.05)
    gate.set()
    assert (idler.wait(60), order) == (True, ["job", "spare"])
    assert jobs.asked_for("no such token") == {"ended": True, "progress": None}


def token(board):
    charts = [json.loads(c.proto.json) for c in board.app.sidebar.get("bidi_component")]
    return charts[0]["address"].split("/")[-1] if charts else None


def test_the_figures_stay_while_sigma2_moves_and_go_with_other_settings_or_data(dashboard):
    board = dashboard(char_ngrams="none")
    first = token(board)
    jobs.asked_for(first)
    assert jobs._by_token[first].wait(60)
    accuracy, log_loss = jobs.asked_for(first)["progress"]["3"]
    assert token(board.set("slide_sigma2", 3.0)) == first
    [run, _] = board.space.store.runs()
    dev = run.report.metrics["dev"]
    assert (accuracy, log_loss) == pytest.approx((dev.accuracy, dev.log_loss), abs=0.02)

    second = token(board.set("paper_setting", "mean"))
    assert token(board.set("set_sigma2", "nonsense")) is None
    board.set("set_sigma2", "3").go("data").set("named_set", "moons").go("train")
    assert len({None, first, second, token(board)}) == 4
    assert token(board.set("set_variances", "learned")) is None
