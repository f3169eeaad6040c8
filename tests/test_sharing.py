import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor
from unittest import mock

import numpy as np
import pytest

from maxent_core import Config, InputError, load_dataset, train
from maxent_core.base import limits
from maxent_core.base.cache import LruCache
from maxent_core.store.run_store import RunStore
from maxent_core.store.transfer import export_runs, import_runs
from pages.ui.runtime import sharing
from pages.ui.runtime.workspace import Caps
from pages.ui.session.opening import Connection, claim
from tests.browser.driving import serve
from tests.classroom import hold_class
from tests.sessions import Server, table, trained, use


def age(space, seconds):
    os.utime(space.folder, (0, time.time() - seconds))


def test_idle_workspaces_expire_and_no_token_reaches_the_disk(tmp_path):
    workspaces = sharing.Workspaces(tmp_path)
    idle, busy = workspaces.visit("first token"), workspaces.visit("second token")
    assert workspaces.visit("second token") is busy is not idle
    age(idle, sharing.IDLE_HOURS * 3600 + 1)
    workspaces.expire()
    assert list(tmp_path.iterdir()) == [busy.folder]
    assert "token" not in busy.folder.name


def test_an_idle_workspace_leaves_memory_first_and_comes_back_whole(tmp_path):
    workspaces = sharing.Workspaces(tmp_path)
    space = workspaces.visit("token")
    session = use(claim(space, None, Connection("", lambda _: False)), table("mine.csv"))
    session.trainer.start(session.dataset, Config(), steps=0)
    paused = session.trainer.training.job
    age(space, sharing._RESIDENT_SECONDS + 1)
    workspaces.expire()
    assert (paused.wait(60), paused.is_cancelled) == (True, True)
    again = workspaces.visit("token")
    assert again is not space
    assert claim(again, session.name, Connection("", lambda _: False)).dataset.name == "mine.csv"


def test_a_full_server_turns_newcomers_away_until_someone_is_idle(tmp_path, monkeypatch):
    monkeypatch.setattr(sharing, "_MOST_RESIDENT", 2)
    monkeypatch.setattr(sharing, "_MOST_STORED", 3)
    workspaces = sharing.Workspaces(tmp_path)
    first, second = workspaces.visit("first"), workspaces.visit("second")
    with pytest.raises(InputError, match="as many visitors"):
        workspaces.visit("third")
    assert (workspaces.visit("first"), len(list(tmp_path.iterdir()))) == (first, 2)

    age(first, 61)
    workspaces.visit("third")
    age(second, 61)
    with pytest.raises(InputError, match="as many visitors"):
        workspaces.visit("fourth")
    assert workspaces.visit("second") is second, "a refusal must not push anyone out"
    age(second, 61)
    assert workspaces.visit("first").folder == first.folder


def test_a_visitor_to_a_full_server_gets_one_message(dashboard):
    full = mock.Mock(side_effect=InputError("This server has as many visitors as it can hold."))
    with mock.patch("pages.ui.session.current.workspace", full):
        assert dashboard().errors == ["This server has as many visitors as it can hold."]


def test_a_full_workspace_says_so_keeps_what_it_has_and_can_be_emptied(tmp_path):
    server = Server(tmp_path, Caps(disk_bytes=250_000))
    session = use(server.visit(), table("first.csv", rows=3500))
    second = table("second.csv", rows=3500, seed=1)
    with pytest.raises(InputError, match="workspace is full"):
        use(session, second)
    assert (session.dataset.name, session.intake.pending) == ("first.csv", None)
    assert "workspace is full" in trained(session).error.message
    assert server.space.store.disk_bytes <= 250_000
    [key] = use(session, "moons").intake.used_before()
    session.space.forget(key)
    assert use(session, second).dataset.name == "second.csv"


def test_an_export_is_imported_past_the_limit_on_data_files(tmp_path, monkeypatch, calls):
    source = RunStore(tmp_path / "source")
    source.add_run(calls, train(calls).report)
    export = export_runs(source)
    monkeypatch.setattr(limits, "FILE_BYTES", limits.Limit(len(export) - 1, "bytes", ""))
    assert import_runs(RunStore(tmp_path / "roomy", len(export)), "export", export).added == 1
    with pytest.raises(InputError, match="larger than this workspace"):
        import_runs(RunStore(tmp_path / "small", len(export) - 1), "export", export)


def test_caches_keep_within_their_bytes():
    recent, computed = LruCache(10, most_bytes=2500), []
    for key in "abcbca":
        recent.get(key, lambda key=key: computed.append(key) or np.zeros(1000, np.uint8))
    assert computed == list("abca")


def meet_the_refusals_of_a_shared_server(folder):
    sharing.restrict_process()
    with pytest.raises(InputError, match="offers only"):
        train(load_dataset("call_routing"), Config(encoder=str(folder)))
    (folder / "large.csv").write_text("text,label\n" + "a b,c\n" * 100_001)
    with pytest.raises(InputError, match="100,000 rows"):
        load_dataset(folder / "large.csv")
    with pytest.raises(InputError, match="no setting may name a file"):
        Config(keywords=folder / "large.csv")


def test_visitors_get_tighter_limits_and_cannot_name_an_encoder_or_a_file(tmp_path):
    # The restrictions last as long as the process, so they get one of their own.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        process.submit(meet_the_refusals_of_a_shared_server, tmp_path).result()


def test_twenty_visitors_at_once_lose_no_run_and_see_only_their_own(tmp_path):
    with serve(tmp_path, "--shared") as server:
        hold_class(server.address, 20)
        assert "Traceback" not in server.log.read_text()
    stores = [RunStore(path) for path in tmp_path.glob("home/workspaces/*/runs.sqlite")]
    kept = sorted([run.data_name for run in store.runs()] for store in stores)
    assert kept == sorted([f"student-{n}.csv"] * 2 for n in range(20))
