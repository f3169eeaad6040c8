import threading

import pytest

from pages.ui.runtime import jobs
from pages.ui.runtime.jobs import Job, Queue, Slots


@pytest.fixture(autouse=True)
def no_quiet_time(monkeypatch):
    monkeypatch.setattr(jobs, "_QUIET_SECONDS", 0)


def test_a_spare_job_waits_to_be_asked_for_and_gives_way_to_jobs_and_pages():
    queue, order = Queue(2), []
    idler = Slots(queue).get("kind", 1, lambda job: order.append("spare"), is_spare=True)
    assert not queue.spare_line
    gate = threading.Event()
    with queue.page_running():
        assert jobs.asked_for(idler.token) == {"ended": False, "progress": []}
        assert not idler.wait(0.05)
        Job(queue, lambda job: gate.wait() and order.append("job"))
    assert not idler.wait(0.05)
    gate.set()
    assert (idler.wait(60), order) == (True, ["job", "spare"])
    assert jobs.asked_for("no such token") == {"ended": True, "progress": []}


def test_a_browser_gets_only_the_results_that_it_lacks():
    job = Job(Queue(1), lambda job: setattr(job, "progress", ["a", "b", "c"]), is_spare=True)
    job.begin()
    assert job.wait(60)
    assert jobs.asked_for(job.token, 2) == {"ended": True, "progress": ["c"]}
