import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from maxent_core import Config, InputError, load_dataset, train
from maxent_core.base import limits
from maxent_core.priors.earlier import model_as_file
from maxent_core.store.bookmarks import Upload
from maxent_core.store.encoding import encode_dataset
from pages.ui.session import opening
from pages.ui.session.settings import Settings
from tests.sessions import Server, revise, table, trained, use

MINE, OTHER = table("mine.csv"), table("other.csv", seed=1)


@pytest.fixture
def server(tmp_path):
    running = Server(tmp_path)
    yield running
    running.space.close()


def test_a_role_touches_only_the_knots_and_pairs_of_its_own_column(server):
    session = use(server.visit(), MINE)
    session.change(column="x=0,1,2\ny=3", interaction="x*y\nx * z")
    before = session.config()
    revise(session, lambda draft: draft.with_role("y", "ignored"))
    config = session.config()
    assert (list(map(str, config.column)), config.interaction) == (["x=0,1,2"], ("x * z",))
    assert trained(session).error is None
    revise(session, lambda draft: draft.with_role("y", "number"))
    assert session.config().column == before.column
    assert set(session.config().interaction) == set(before.interaction)


def test_an_oracle_waits_while_the_data_has_no_text(server):
    session = server.visit()
    session.change(prior_mean="tfidf", sigma2=3)
    assert (use(session, MINE).config().prior_mean, session.config().sigma2) == ("zero", 3)
    assert use(session, "reviews").config().prior_mean == "tfidf"


def test_a_threshold_and_calibration_stay_with_their_data(server):
    session = use(server.visit(), MINE)
    session.change(abstain_below=0.8, calibrate=True)
    assert (use(session, OTHER).config().abstain_below, session.config().calibrate) == (0, "auto")
    assert (use(session, MINE).config().abstain_below, session.config().calibrate) == (0.8, True)


def test_a_link_gets_its_own_settings_and_the_knots_stay_with_the_data(server):
    use(server.visit(), MINE).change(column="x=0,1,2")
    linked = server.visit()
    linked.history.take_settings(Settings.from_address({"preset": "paper"}), "a link")
    revise(linked, lambda draft: draft.with_role("z", "ignored"))
    assert linked.config() == Config.preset("paper")
    assert use(linked, MINE).settings.text_of("column") == "x=0,1,2"


def test_following_again_trains_the_change_that_was_waiting(server):
    session = use(server.visit(), MINE)
    trained(session)
    session.trainer.follows_settings = False
    session.change(variance_factor=3)
    assert not trained(session).is_current
    session.trainer.follows_settings = True
    assert trained(session).run.config.variance_factor == 3


def test_a_run_on_other_data_is_not_shown_but_can_be_cancelled(server):
    session = use(server.visit(), MINE)
    session.trainer.follows_settings = False
    session.trainer.start(session.dataset, session.config(), steps=0)
    view = trained(use(session, OTHER))
    assert (view.active, view.run, view.earlier) == (None, None, [])
    assert session.jobs_on_other_data() == [session.trainer.training.job]


def test_a_stopped_run_has_a_name_of_its_own_and_stays_on_show(server):
    session = server.visit()
    full = trained(session).run
    session.trainer.start(session.dataset, session.config(), steps=0)
    session.trainer.training.job.stop()
    stopped = trained(session).run
    assert stopped.id != full.id
    assert stopped.name == f"{full.name}, stopped at pass 0"


def test_a_new_tab_after_a_restart_has_the_last_data_and_settings(server):
    session = use(server.visit(), MINE)
    session.change(sigma2=3)
    session.intake.attach("to predict", OTHER)
    server.restart()
    again = server.visit()
    assert (again.data.draft.file.content, again.config().sigma2) == (MINE.content, 3)
    assert again.data.attachments["to predict"].content == OTHER.content


def test_data_that_no_longer_reads_is_pending_with_its_fault(server, monkeypatch):
    session = use(server.visit(), MINE)
    server.restart()

    def refuse(*arguments):
        raise InputError("Not any more.")

    with monkeypatch.context() as patched:
        patched.setattr("pages.ui.session.draft.read_table", refuse)
        again = server.visit(session.name)
    assert (again.dataset.name, again.intake.pending.fault.message) == (
        "call_routing",
        "Not any more.",
    )
    server.restart()
    assert server.visit(session.name).dataset.name == "mine.csv"


def test_closed_tabs_leave_memory_first_and_come_back_from_the_store(server):
    first, closed = server.visit(), use(server.visit(), MINE)
    server.close(closed)
    use(first, OTHER)
    for _ in range(opening._MOST_RESIDENT - 1):
        server.visit()
    assert (first.name in server.space.tabs, closed.name in server.space.tabs) == (True, False)
    assert server.visit(closed.name).dataset.name == "mine.csv"


def test_forgetting_a_data_set_gives_the_disk_back_and_keeps_its_runs(server):
    session = use(server.visit(), table("large.csv", rows=3000))
    run = trained(session).run
    server.visit()
    [key] = use(session, MINE).intake.used_before()
    before = server.space.store.disk_bytes
    session.space.forget(key)
    assert session.intake.used_before() == {}
    assert server.space.store.disk_bytes < before - 50_000
    session.runs.open(run)
    assert session.dataset.fingerprint == run.data


def test_a_change_made_while_another_is_being_read_builds_on_it(server):
    session = use(server.visit(), MINE)
    for column in "xy":
        session.intake.revise(lambda draft, column=column: draft.with_role(column, "ignored"))
    session.intake.settle()
    assert session.dataset.columns("number") == ["z"]


def test_a_file_past_the_limit_is_refused_before_it_is_read(server, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", limits.Limit(10, "bytes", ""))
    with pytest.raises(InputError, match="past the limit"):
        server.visit().intake.give(Upload("large.csv", b"x" * 11))


def test_the_data_on_show_in_a_version_1_store_is_still_on_show(tmp_path):
    dataset = load_dataset(MINE)
    shutil.copy(Path(__file__).parent / "fixtures" / "runs_v1.sqlite", tmp_path / "runs.sqlite")
    with closing(sqlite3.connect(tmp_path / "runs.sqlite")) as connection, connection:
        row = (dataset.fingerprint, dataset.name, encode_dataset(dataset))
        connection.execute("INSERT INTO datasets VALUES (?, ?, ?)", row)
        connection.execute("REPLACE INTO notes VALUES ('current data', ?)", row[:1])
    session = Server(tmp_path).visit()
    assert (session.dataset.fingerprint, session.intake.used_before()) == (dataset.fingerprint, {})
    assert list(use(session, OTHER).intake.used_before().values()) == ["mine.csv"]


@pytest.mark.parametrize(
    ("data", "preset"), [("call_routing", "auto"), ("call_routing", "paper"), ("moons", "auto")]
)
def test_after_stop_the_other_pages_get_the_stopped_model(server, data, preset):
    session = use(server.visit(), data)
    session.choose_preset(preset)
    session.trainer.start(session.dataset, session.config(), steps=1)
    job = session.trainer.training.job
    while job.is_active and not job.is_at_rest:
        job.wait(0.01)
    job.stop()
    shown = trained(session).run.report
    assert shown.stop == "stopped"
    assert (
        session.space.fit(session.dataset, session.model_config()).report.metrics == shown.metrics
    )

    session.change(abstain_below=0.6)
    assert session.model_config() == session.config().replace(max_passes=shown.passes)
    session.change(seed=1)
    assert session.model_config() == session.config()


def test_an_earlier_models_rules_are_copied_into_sight_and_can_be_overruled(server):
    session = use(server.visit(), MINE)

    def give(**rules):
        model = train(session.dataset, Config(sigma2=1, **rules)).model
        session.bring("prior_model", model_as_file(model, "earlier.maxent"))
        return session.config()

    session.change(abstain_below=0.7)
    config = give(costs="5:1", rising="x", abstain_below=0.9)
    assert (config.costs, config.rising, config.abstain_below) == ("5:1", ("x",), 0.7)
    assert session.settings.text_of("rising") == "x"
    session.change(costs="")
    assert session.config().costs == trained(session).run.config.costs == ""
    config = give(falling="z")
    assert (config.rising, config.falling, config.abstain_below) == ((), ("z",), 0.7)


@pytest.mark.parametrize("preset", ["auto", "accurate", "paper"])
def test_a_sigma2_changes_no_other_setting(server, preset):
    session = server.visit()
    session.choose_preset(preset)
    session.change(sigma2=3)
    assert session.config() == Config.preset(preset).replace(sigma2=3)


@pytest.mark.slow
@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda tab: None,
        lambda tab: tab.change(abstain_below=0.7),
        lambda tab: tab.intake.attach("to predict", OTHER),
        lambda tab: use(use(tab, OTHER), MINE),
    ],
)
def test_two_tabs_edits_of_one_uploads_roles_both_hold_and_both_are_told(server, meanwhile):
    first, second = use(server.visit(), MINE), use(server.visit(), MINE)
    revise(first, lambda draft: draft.with_role("x", "ignored").with_held_out("test", OTHER))
    meanwhile(second)
    revise(second, lambda draft: draft.with_role("y", "ignored"))
    first.catch_up()
    assert (first.intake.has_followed, second.intake.has_followed) == (True, True)
    use(first, "moons")
    server.restart()
    for tab in (second, use(server.visit(first.name), MINE)):
        assert (tab.dataset.columns("number"), list(tab.data.draft.held_out)) == (["z"], ["test"])


def test_a_links_knots_wait_for_their_data_and_then_stay_with_it(server):
    session = server.visit()
    address = {"column": "x=0,1,2", "rising": "y", "falling": "z", "sigma2": "3"}
    session.history.take_link(Settings.from_address(address))
    session.change(falling="")
    assert use(session, "reviews").config() == Config(sigma2=3)
    assert use(session, MINE).config() == Config(sigma2=3, column="x=0,1,2", rising="y")
    assert use(session, OTHER).config() == Config(sigma2=3)


def test_a_links_knots_do_not_replace_those_that_the_data_has(server):
    use(server.visit(), MINE).change(column="x=0,1,2")
    session = use(server.visit(), "moons")
    session.history.take_link(Settings.from_address({"column": "x=5,6"}))
    assert use(session, MINE).settings.text_of("column") == "x=5,6"
    session.history.go_back()
    assert session.settings.text_of("column") == "x=0,1,2"
