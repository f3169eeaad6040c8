import os
import time

import numpy as np
import pytest

from maxent_core import Config, InputError, load_dataset, train
from maxent_core.base import limits
from maxent_core.base.cache import LruCache
from maxent_core.features import onnx_encoder
from maxent_core.store.bookmarks import Upload
from maxent_core.store.run_store import RunStore
from pages.ui.runtime import sharing
from pages.ui.runtime.jobs import Queue
from pages.ui.runtime.workspace import Caps, Workspace
from pages.ui.session.opening import Connection, claim
from tests.browser.driving import serve
from tests.classroom import hold_class


def visit(space):
    return claim(space, None, Connection("a tab", lambda _: True))


def noise(size, seed=0):
    """A sound file that takes about so many bytes when it is compressed."""
    numbers = np.random.default_rng(seed).random(size // 8)
    rows = "".join(f"{number},{'ab'[int(number > 0.5)]}\n" for number in numbers)
    return Upload(f"noise-{seed}.csv", f"x,label\n{rows}".encode())


def test_idle_workspaces_expire_and_no_token_reaches_the_disk(tmp_path):
    workspaces = sharing.Workspaces(tmp_path)
    idle, busy = workspaces.visit("first token"), workspaces.visit("second token")
    assert workspaces.visit("second token") is busy is not idle
    os.utime(idle.folder, (0, time.time() - sharing.IDLE_HOURS * 3600 - 1))
    workspaces.expire()
    assert list(tmp_path.iterdir()) == [busy.folder]
    assert "token" not in busy.folder.name


def test_a_full_workspace_says_so_and_keeps_what_it_has(tmp_path, calls):
    space = Workspace(tmp_path, Queue(1), Caps(disk_bytes=200_000))
    space.store.add_run(calls, train(calls).report)
    session = visit(space)
    session.give(noise(100_000))
    with pytest.raises(InputError, match="workspace is full"):
        session.settle()
    assert (len(space.store.runs()), session.dataset.name) == (1, "call_routing")


def test_caches_keep_within_their_bytes():
    recent, computed = LruCache(10, most_bytes=2500), []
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
