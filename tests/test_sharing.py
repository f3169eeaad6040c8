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
from maxent_core.features import vector_cache
from maxent_core.features.encoder_recipe import Recipe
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


DAY = 24 * 3600
TERM = sharing.IDLE_DAYS * DAY


def tab_in(space):
    return claim(space, None, Connection("", lambda _: False))


def labelled_in(space):
    """Train on an upload, and give one of its rows a label."""
    session = use(tab_in(space), table("mine.csv"))
    trained(session)
    session.labelling.book.label(session.labelling.pool.key(0), "mine")
    session.catch_up()
    return session


def test_idle_workspaces_expire_after_a_term_and_no_token_reaches_the_disk(tmp_path):
    workspaces = sharing.Workspaces(tmp_path)
    idle, away = workspaces.visit("first token"), workspaces.visit("second token")
    assert workspaces.visit("second token") is away is not idle
    age(idle, TERM + 1)
    age(away, 120 * DAY)
    workspaces.expire()
    assert list(tmp_path.iterdir()) == [away.folder]
    assert "token" not in away.folder.name


def test_labels_are_never_deleted_on_a_timer_nor_a_store_that_may_hold_some(tmp_path):
    workspaces = sharing.Workspaces(tmp_path)
    space, damaged = workspaces.visit("token"), workspaces.visit("other")
    before = labelled_in(space).dataset
    damaged.store.database.path.write_bytes(b"no database" * 100)
    for each in (space, damaged):
        age(each, 10 * TERM)
    workspaces.expire()
    assert (space.store.models.disk_bytes, damaged.store.database.path.exists()) == (0, True)
    after = tab_in(workspaces.visit("token")).dataset
    assert (after.fingerprint, "mine" in after.labels) == (before.fingerprint, True)


@pytest.mark.parametrize("newcomer_is_first", [False, True])
def test_the_servers_downtime_is_not_idleness(tmp_path, newcomer_is_first):
    spaces = list(map(sharing.Workspaces(tmp_path).visit, ("recent", "long gone")))
    downtime = 2 * TERM
    age(spaces[0], downtime + TERM - DAY)
    age(spaces[1], downtime + TERM + DAY)
    os.utime(tmp_path, (0, time.time() - downtime))
    restarted = sharing.Workspaces(tmp_path)
    if newcomer_is_first:
        restarted.visit("new")
    restarted.expire()
    assert [space.folder.exists() for space in spaces] == [True, False]


def test_a_full_disk_drops_models_first_then_refuses_new_work_and_still_saves_labels(
    tmp_path, monkeypatch
):
    workspaces = sharing.Workspaces(tmp_path)
    idle, busy = sessions = [labelled_in(workspaces.visit(name)) for name in ("idle", "busy")]
    age(idle.space, 600)

    def models():
        return [session.space.store.models.disk_bytes for session in sessions]

    def usage(folder):
        return mock.Mock(free=sharing._RESERVE_BYTES + room - sum(models()))

    monkeypatch.setattr(sharing.shutil, "disk_usage", usage)
    room = sum(models()) - 1
    workspaces.visit("newcomer")
    assert list(map(bool, models())) == [False, True]

    room = -1
    for new_work in (
        lambda: workspaces.visit("another"),
        lambda: use(busy, table("new.csv", seed=1)),
        lambda: busy.intake.attach("to predict", table("new.csv")),
        lambda: busy.space.start_experiment("sweep", busy.dataset, print),
    ):
        with pytest.raises(InputError, match="disk is full"):
            new_work()
    assert "disk is full" in trained(busy).error.message
    busy.labelling.book.label(busy.labelling.pool.key(1), "later")
    assert {"mine", "later"} <= set(tab_in(workspaces.visit("busy")).dataset.labels)
    assert [len(session.space.store.runs()) for session in sessions] == [1, 1]


def test_visitors_vectors_never_reach_the_disk_and_leave_memory_with_the_workspace(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("MAXENT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(vector_cache, "_cache", vector_cache._cache)
    for other in ("limits", "given", "encoder_loading"):  # whose restrictions can't be undone
        monkeypatch.setattr(sharing, other, mock.Mock())
    sharing.restrict_process()
    encoder = mock.Mock(digest="digest")
    encoder.encode.side_effect = lambda texts, recipe: np.array([[len(t), 1.0] for t in texts])

    def encodings_after(idle_seconds):
        monkeypatch.setattr(vector_cache, "monotonic", lambda: idle_seconds)
        sharing.Workspaces(tmp_path / "workspaces").expire()
        vectors = vector_cache.cached_vectors(encoder, Recipe(), ["my secret", ""], 2)
        assert vectors.tolist() == [[9, 1], [0, 0]]
        return encoder.encode.call_count

    assert list(map(encodings_after, (0, 60, 61 + sharing._RESIDENT_SECONDS))) == [1, 1, 2]
    assert not (tmp_path / "cache").exists()


def test_an_idle_workspace_leaves_memory_first_and_comes_back_whole(tmp_path):
    workspaces = sharing.Workspaces(tmp_path)
    space = workspaces.visit("token")
    session = use(tab_in(space), table("mine.csv"))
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
    workspaces = sharing.Workspaces(tmp_path)
    first, second = workspaces.visit("first"), workspaces.visit("second")
    with pytest.raises(InputError, match="as many visitors"):
        workspaces.visit("third")
    assert (workspaces.visit("first"), len(list(tmp_path.iterdir()))) == (first, 2)

    age(first, 61)
    workspaces.visit("third")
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


@pytest.mark.slow
def test_visitors_get_tighter_limits_and_cannot_name_an_encoder_or_a_file(tmp_path):
    # The restrictions last as long as the process, so they get one of their own.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        process.submit(meet_the_refusals_of_a_shared_server, tmp_path).result()


@pytest.mark.slow
def test_twenty_visitors_at_once_lose_no_run_and_see_only_their_own(tmp_path):
    with serve(tmp_path, "--shared") as server:
        hold_class(server.address, 20)
        assert "Traceback" not in server.log.read_text()
    stores = [RunStore(path) for path in tmp_path.glob("home/workspaces/*/runs.sqlite")]
    kept = sorted([run.data_name for run in store.runs()] for store in stores)
    assert kept == sorted([f"student-{n}.csv"] * 2 for n in range(20))
