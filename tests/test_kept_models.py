from unittest import mock

import numpy as np
import pytest

from maxent_core import Config, train
from maxent_core.config.given import GivenFile
from maxent_core.store import kept_models
from maxent_core.store.bookmarks import Bookmark, Upload
from maxent_core.store.run_store import RunStore
from pages.ui.runtime import workspace
from pages.ui.runtime.workspace import Caps
from pages.ui.views.splines import overview
from tests.dashboard import restart
from tests.sessions import Server, table, trained, use


def fit_after_restart(server, dataset, config):
    """And whether it had to be trained."""
    server.restart()
    with mock.patch.object(workspace, "train", wraps=train) as training:
        return server.space.fit(dataset, config), training.called


def kept(server):
    return sorted(server.space.store.models.folder.glob("*"))


@pytest.fixture
def server(tmp_path):
    return Server(tmp_path)


@pytest.fixture
def session(server):
    session = use(server.visit(), table("mine.csv"))
    session.choose_preset("accurate")
    trained(session)
    return session


@pytest.mark.parametrize("kind", ["table", "keywords"])
def test_a_model_outlasts_a_restart_whole(server, kind):
    session = server.visit()
    if kind == "table":
        use(session, table("mine.csv"))
    else:
        rows = [("label", "keywords"), (session.dataset.labels[0], "bill")]
        session.bring("keywords", GivenFile.of_rows("words.csv", rows))
        session.change(scale=2, calibrate=True)
    run, dataset, config = trained(session).run, session.dataset, session.config()
    before = server.space.fit(dataset, config).model
    fit, was_trained = fit_after_restart(server, dataset, config)
    assert not was_trained
    assert (fit.report.history, fit.report.metrics) == (run.report.history, run.report.metrics)
    assert fit.model.config == before.config
    np.testing.assert_equal(fit.model.scales, before.scales)
    np.testing.assert_array_equal(
        fit.model.predict(dataset.inputs).probabilities,
        before.predict(dataset.inputs).probabilities,
    )
    assert all(file.read() for file in fit.model.config.files.values())


def flip_a_weight(path):
    content = bytearray(path.read_bytes())
    content[content.index(b"NUMPY") + 130] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    "harm",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-40]),
        flip_a_weight,
    ],
)
def test_a_missing_or_damaged_model_is_trained_again_and_kept(server, session, harm):
    harm(*kept(server))
    given = server, session.dataset, session.config()
    assert [fit_after_restart(*given)[1] for _ in range(2)] == [True, False]


def test_a_model_of_other_code_or_other_settings_is_not_used(server, session, monkeypatch):
    [first], config = kept(server), session.config().replace(sigma2=1)
    server.space.fit(session.dataset, config)
    [second] = set(kept(server)) - {first}
    second.write_bytes(first.read_bytes())
    assert fit_after_restart(server, session.dataset, config)[1]
    monkeypatch.setattr(kept_models, "_code_digest", lambda: "newer")
    assert fit_after_restart(server, session.dataset, session.config())[1]


def test_deleting_a_run_or_forgetting_data_deletes_models_and_spares_other_runs(server, session):
    first = kept(server)
    session.change(sigma2=1)
    second = trained(session).run
    # Inspect trains without the thresholds, and stores no run.
    server.space.fit(session.dataset, Config(sigma2=2))
    assert len(kept(server)) == 3
    RunStore(server.space.store.database.path).delete([second.id])
    assert kept(server) == first
    server.space.fit(session.dataset, Config(sigma2=3))
    key = session.data.key
    use(session, "moons").space.forget(key)
    assert kept(server) == first


def test_the_model_used_longest_ago_goes_first(server, session, monkeypatch):
    [first], models = kept(server), server.space.store.models
    fit = models.get(first.stem)
    monkeypatch.setattr(kept_models, "MOST_BYTES", 2.5 * first.stat().st_size)
    models.put("second", fit)
    kept_models.os.utime(models.folder / "second.maxent", (0, 0))
    models.put("third", fit)
    assert {path.stem for path in kept(server)} == {first.stem, "third"}


def test_under_a_cap_models_count_and_give_way_to_anything_stored(tmp_path, calls):
    cap = 2_000_000
    space = Server(tmp_path, Caps(disk_bytes=cap)).space
    for sigma2 in range(1, 7):
        space.keep(calls, train(calls, Config(sigma2=sigma2, max_passes=1), cache=space.cache))
    on_disk = sum(path.stat().st_size for path in tmp_path.rglob("*") if path.is_file())
    assert space.store.disk_bytes == on_disk <= cap
    assert 0 < len(list(space.store.models.folder.iterdir())) < len(space.store.runs()) == 6

    room = cap - space.store.database.path.stat().st_size
    upload = Upload("noise", np.random.default_rng(0).bytes(room - 50_000))
    space.data_sets.put("large", Bookmark({}, {"train": upload}))
    assert (space.store.models.disk_bytes, len(space.store.runs())) == (0, 6)


def test_a_folder_that_cannot_be_written_costs_no_run(server):
    server.space.store.models.folder.write_text("in the way")
    view = trained(use(server.visit(), table("mine.csv")))
    assert (view.error, view.run.id) == (None, 1)


def test_after_a_restart_splines_shows_the_same_overview_without_working_it_out(dashboard):
    def shown(board):
        return board.words, [chart.proto.json for chart in board.app.main.get("bidi_component")]

    board = dashboard("data", preset="accurate").set("named_set", "moons").go("splines")
    before, other = shown(board), board.widget("effect_class").options[0]
    restart()
    with mock.patch.object(overview, "Overview", wraps=overview.Overview) as working_out:
        board = dashboard("splines")
        assert (shown(board), working_out.called) == (before, False)
    assert shown(board.set("effect_class", other))[1] != before[1] != []


def test_what_was_noted_of_a_model_stays_when_it_is_trained_again(server, session):
    models, fit = server.space.store.models, train(session.dataset, session.config())
    [key] = (path.stem for path in kept(server))
    models.add_note(key, "overview", {"terms": ["x"]})
    server.space.keep(session.dataset, fit)
    assert models.note(key, "overview") == {"terms": ["x"]}
    assert models.note(key, "another") is None
    assert models.get(key)
