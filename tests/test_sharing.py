import os
import threading
import time

import numpy as np
import pytest

from maxent_core import Config, InputError, limits, load_dataset, train
from maxent_core.experiments.store import RunStore
from maxent_core.features import onnx_encoder
from maxent_core.recent import Recent
from pages.ui import sharing
from pages.ui.jobs import Job, Queue
from pages.ui.workspace import Caps, Workspace
from tests.browser.driving import serve
from tests.classroom import hold_class


def test_jobs_wait_in_order_and_know_their_place():
    queue, gate, order = Queue(1), threading.Event(), []
    jobs = [Job(queue, lambda job, n=n: gate.wait() and order.append(n)) for n in range(4)]
    assert [job.place for job in jobs] == [0, 1, 2, 3]
    jobs[1].cancel()
    assert jobs[1].wait(60)
    assert jobs[3].place == 2
    gate.set()
    assert all(job.wait(60) for job in jobs)
    assert order == [0, 2, 3]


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


def test_idle_workspaces_expire_and_no_token_reaches_the_disk(tmp_path):
    workspaces = sharing.Workspaces(tmp_path)
    idle, busy = workspaces.visit("first token"), workspaces.visit("second token")
    assert workspaces.visit("second token") is busy is not idle
    os.utime(idle.folder, (0, time.time() - sharing.IDLE_HOURS * 3600 - 1))
    workspaces.expire()
    assert list(tmp_path.iterdir()) == [busy.folder]
    assert "token" not in busy.folder.name


def test_a_full_workspace_says_so_and_keeps_what_it_has(tmp_path, calls):
    space = Workspace(tmp_path, Queue(1), Caps(disk_bytes=100_000))
    space.store.add_run(calls, train(calls).report)
    with pytest.raises(InputError, match="workspace is full"):
        space.use(load_dataset("known_curves"))
    assert (len(space.store.runs()), space.dataset.name) == (1, "call_routing")


def test_caches_keep_within_their_bytes():
    recent, computed = Recent(10, most_bytes=2500), []
    for key in "abcbca":
        recent.get(key, lambda key=key: computed.append(key) or np.zeros(1000, np.uint8))
    assert computed == list("abca")


def test_visitors_get_tighter_limits_and_cannot_name_an_encoder(monkeypatch, tmp_path, calls):
    for name in limits.SHARED:
        monkeypatch.setattr(limits, name, getattr(limits, name))
    monkeypatch.setattr(onnx_encoder, "_allowed", set())
    sharing.restrict_process()
    with pytest.raises(InputError, match="offers only"):
        train(calls, Config(encoder=str(tmp_path)))
    (tmp_path / "large.csv").write_text("text,label\n" + "a b,c\n" * 100_001)
    with pytest.raises(InputError, match="100,000 rows"):
        load_dataset(tmp_path / "large.csv")


def test_twenty_visitors_at_once_lose_no_run_and_see_only_their_own(tmp_path):
    with serve(tmp_path, "--shared") as server:
        hold_class(server.address, 20)
        assert "Traceback" not in server.log.read_text()
    stores = [RunStore(path) for path in tmp_path.glob("home/workspaces/*/runs.sqlite")]
    kept = sorted([run.data_name for run in store.runs()] for store in stores)
    assert kept == sorted([f"student-{n}.csv"] * 2 for n in range(20))
