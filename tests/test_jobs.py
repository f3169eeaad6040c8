import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from unittest import mock

import pytest

from maxent_core import Config, InputError
from pages.ui.runtime import jobs as jobs_module
from pages.ui.runtime.jobs import Job, Queue
from pages.ui.runtime.workspace import Workspace


def test_jobs_wait_in_order_and_know_their_position():
    queue, gate, order = Queue(1), threading.Event(), []
    jobs = [Job(queue, lambda job, n=n: gate.wait() and order.append(n)) for n in range(4)]
    assert [job.position for job in jobs] == [0, 1, 2, 3]
    jobs[1].cancel()
    assert jobs[1].wait(60)
    assert jobs[3].position == 2
    gate.set()
    assert all(job.wait(60) for job in jobs)
    assert order == [0, 2, 3]


@pytest.mark.slow
def test_a_long_or_a_paused_job_lets_others_take_a_turn():
    def endless(job):
        while not job.is_stopping:
            job.checkpoint(is_step=True)
            time.sleep(0.01)

    queue = Queue(1)
    others = [Job(queue, endless, steps=0), Job(queue, endless)]
    assert Job(queue, lambda job: None).wait(60)
    assert [job.is_active for job in others] == [True, True]
    for job in others:
        job.stop()
        assert job.wait(60)


@pytest.mark.slow
def test_a_job_that_waits_for_anothers_work_lets_that_one_finish(monkeypatch, tmp_path, calls):
    monkeypatch.setattr(jobs_module, "_TURN_SECONDS", 0)
    space = Workspace(tmp_path, Queue(1))
    with space.queue.changed:
        both = [Job(space.queue, lambda job: space.fit(calls, Config(), job)) for _ in range(2)]
    assert all(job.wait(60) for job in both)
    assert both[0].result is both[1].result is not None


def test_a_job_may_work_in_several_threads(monkeypatch, request):
    request.addfinalizer(partial(sys.setswitchinterval, sys.getswitchinterval()))
    sys.setswitchinterval(1e-6)
    monkeypatch.setattr(jobs_module, "_TURN_SECONDS", 0)

    def work(job):
        with ThreadPoolExecutor(4) as pool:
            return len(list(pool.map(lambda _: job.checkpoint(), range(400))))

    queue = Queue(1)
    with queue.changed:
        jobs = [Job(queue, work) for _ in range(3)]
    assert [job.wait(60) and (job.error or job.result) for job in jobs] == [400] * 3
    assert not queue.line


@pytest.mark.parametrize(
    ("error", "words", "is_logged"),
    [
        (ZeroDivisionError("oops"), "failed unexpectedly (ZeroDivisionError('oops'))", True),
        (MemoryError(), "not enough memory", False),
        (InputError("Too few rows."), "Too few rows.", False),
    ],
)
def test_a_job_that_fails_says_why_and_gives_up_its_turn(caplog, error, words, is_logged):
    queue = Queue(1)
    failing, following = Job(queue, mock.Mock(side_effect=error)), Job(queue, lambda job: "done")
    assert (following.wait(60), following.result) == (True, "done")
    assert words in failing.error.message
    assert ("Traceback" in caplog.text) == is_logged


def test_a_run_that_fails_unexpectedly_gets_a_message_and_can_be_started_again(dashboard):
    with mock.patch("pages.ui.session.trainer.train", side_effect=KeyError("oops")) as training:
        board = dashboard()
    assert (training.call_count, "failed unexpectedly" in board.errors[0]) == (1, True)
    assert board.press("start").errors == []
    assert board.metric("Test accuracy").endswith("%")
