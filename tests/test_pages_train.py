from dataclasses import replace

import pytest

from maxent_core import Config, train
from maxent_core.base.errors import Cure, InputError
from maxent_core.base.notices import Notice
from maxent_core.config.wording import describe
from maxent_core.store.run_store import RunStore
from pages.ui.session import internals
from pages.ui.widgets.labels import worded


def test_it_opens_on_a_trained_sample(dashboard, calls):
    assert dashboard().metric("Test accuracy") == f"{train(calls).report.accuracy:.2%}"


@pytest.mark.slow
def test_the_papers_buttons_set_the_controls_and_the_address(dashboard):
    board = (
        dashboard().set("preset", "paper").set("set_start", "ngram").set("paper_setting", "mean")
    )
    expected = Config.preset("paper", start="ngram", prior_mean="ngram", scale="none")
    assert board.space.store.runs()[0].config == expected
    assert board.widget("choose_scale").value == "none"
    again = dashboard(**board.app.query_params)
    assert again.widget("paper_setting").value == "mean"


def test_a_control_without_effect_says_why(dashboard):
    assert "with σ² = ∞ there is no prior" in dashboard(prior_mean="tfidf", sigma2="inf").words


def test_without_following_a_change_waits_for_start(dashboard):
    board = dashboard().set("follows_settings", False).set("slide_sigma2", 3.0)
    assert len(board.space.store.runs()) == 1
    assert "Press Start" in board.words
    assert board.press("start").space.store.runs()[0].config.sigma2 == 3


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"set_sigma2": "0"}, "must be a number above 0"),
        ({"set_solver": "dual", "set_sigma2": "inf"}, "needs a finite σ²"),
    ],
)
def test_bad_settings_get_one_message_and_earlier_runs_remain(dashboard, changes, cause):
    board = dashboard()
    accuracy = board.metric("Test accuracy")
    for key, value in changes.items():
        board.set(key, value)
    assert [cause in error for error in board.errors] == [True]
    assert board.metric("Test accuracy") == accuracy


def test_a_value_from_before_a_preset_does_not_undo_it(dashboard):
    board = dashboard()
    solver = board.widget("set_solver")
    # What a poll that crossed the preset on its way would send.
    stale = solver._widget_state
    board.set("preset", "paper")
    states = board.app._tree.get_widget_states()
    others = [state for state in states.widgets if state.id != stale.id]
    board.app._run(type(states)(widgets=[*others, stale]))
    assert board.widget("set_solver").value == "sga"
    assert "solver" not in board.app.query_params


def test_two_tabs_have_their_own_data_and_a_refresh_keeps_each(dashboard, monkeypatch):
    first = dashboard(sigma2="3").press("step")
    second = dashboard("data").set("named_set", "moons").go("train")
    monkeypatch.setattr(internals, "is_open", lambda connection: False)
    assert "moons: " in dashboard(**second.app.query_params).words
    assert "call_routing: " in first.run().words
    assert first.session.trainer.training.job.is_paused


def test_a_cure_is_named_by_its_control_and_takes_one_click(dashboard):
    board = dashboard(prior_mean="ngram", max_passes="1")
    assert "(try “Term weighting: counts” or “Preset: paper”)." in board.errors[0]
    assert board.press("offer_weighting").errors == []


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (
            InputError("Which?", Cure("label"), Cure("text")),
            "Which? (see “What each column is for”).",
        ),
        (InputError("No.", Cure("scheduler")), "No."),
        (
            Notice("", "Odd.", Cure("decimal", "comma")),
            "Odd (try “Decimal mark: comma, as in 1,5”).",
        ),
        (Notice("", "Stuck.", Cure("no_early_stopping")), "Stuck (try “Stop early: off”)."),
        (Notice("", "It says a (--text). Mend it."), "It says a (--text). Mend it."),
        (Notice("", "--min-count has no effect."), "“Minimum count” has no effect."),
    ],
)
def test_messages_name_controls_rather_than_flags(message, shown):
    assert worded(message) == shown


def test_only_grave_notices_are_in_plain_sight_on_train_and_compare(dashboard, calls):
    notices = (Notice("mild", "Well."), Notice("grave", "Oh.", is_grave=True))
    for seed in (1, 0):
        report = train(calls, Config.preset("paper", max_passes=1, seed=seed)).report
        RunStore().add_run(calls, replace(report, notices=notices))
    board = dashboard(preset="paper", max_passes="1")
    assert [w.value for w in board.app.warning] == ["` Oh. `"]
    assert [w.value for w in board.go("compare").app.warning] == ["` #1: Oh. `", "` #2: Oh. `"]


def test_the_calibration_control_shows_what_is_in_use(dashboard):
    board = dashboard(char_ngrams="none")
    assert board.widget("set_calibrate").value == "auto"
    assert board.set("preset", "accurate").widget("set_calibrate").value == "false"
    assert board.set("set_calibrate", "true").session.config().calibrate is True


def test_few_test_rows_bring_a_cross_validated_figure(dashboard):
    dashboard("data").set("named_set", "wine")
    board = dashboard(preset="accurate")
    assert "Cross-validated in 5 folds of 178 rows" in board.words
    assert "Cross-validated in" not in board.set("cross_validate", False).words


def test_a_table_without_text_gets_one_message_and_no_editor_for_keywords(dashboard):
    dashboard("data").set("named_set", "moons")
    board = dashboard(prior_mean="keywords")
    assert ["text" in error for error in board.errors] == [True]
    assert "add_keyword" not in board.buttons


@pytest.mark.slow
@pytest.mark.parametrize(
    ("address", "stops"),
    [
        ({"data": "reviews", "prior_mean": "tfidf"}, {"sigma2": "3", "scale": "10"}),
        ({"data": "moons"}, {"variance_factor": "0.1", "knots": "4"}),
    ],
)
def test_letting_go_of_a_slider_makes_the_run_and_changes_only_its_setting(
    dashboard, address, stops
):
    board = dashboard(**address)
    assert [slider["setting"] for slider in board.screen["sliders"]] == list(stops)
    for setting, stop in stops.items():
        before = board.session.config()
        after = board.let_go(setting, stop).space.store.runs()[0].config
        assert after == board.session.config() == before.replace(**{setting: stop})
        assert board.screen["baseline"]["name"] == describe(before)


def test_each_control_in_sight_changes_only_its_setting(dashboard):
    board = dashboard(data="tickets", char_ngrams="none", max_passes="2")
    choices = {"prior_mean": "tfidf", "start": "tfidf", "continuous": "bucket"}
    for name, value in (choices | {"variances": "single", "sigma2": "3"}).items():
        before = board.session.config()
        assert list(board.set(f"set_{name}", value).session.config().changes_from(before)) == [name]


def baseline_of(board):
    return board.screen["baseline"] and board.screen["baseline"]["name"]


@pytest.mark.slow
def test_the_baseline_is_the_run_before_unless_pinned_and_goes_with_its_data(dashboard):
    board = dashboard(data="moons", sigma2="1")
    assert baseline_of(board) is None
    assert baseline_of(board.let_go("sigma2", "3").let_go("sigma2", "10")) == "accurate, σ² 3"
    board.press("keep").let_go("sigma2", "30").let_go("sigma2", "1")
    assert baseline_of(board) == "accurate, σ² 10"
    assert baseline_of(board.press("unpin").let_go("sigma2", "3")) == "accurate, σ² 1"
    assert baseline_of(board.press("keep").set("named_set", "rings")) is None


@pytest.mark.parametrize("baseline", ["sigma2=nonsense", "prior_mean=tfidf", "%%&="])
def test_a_links_baseline_that_cannot_be_used_costs_only_itself(dashboard, baseline):
    board = dashboard(data="moons", sigma2="1", baseline=baseline)
    assert (board.errors, baseline_of(board)) == ([], None)


def test_a_link_hides_controls_and_keeps_their_settings(dashboard):
    board = dashboard(data="moons", sigma2="1", knots="5", hide="knots,preset,more,nonsense")
    assert [slider["setting"] for slider in board.screen["sliders"]] == ["sigma2"]
    assert [box.label for box in board.app.sidebar.get("button_group")] == ["Treatment of numbers"]
    assert board.session.config() == Config(sigma2=1, knots=5)


@pytest.mark.slow
def test_without_following_a_stored_run_does_not_take_the_place_of_the_one_on_show(dashboard):
    board = dashboard(data="moons", sigma2="1").let_go("sigma2", "3").let_go("sigma2", "1")
    board.set("follows_settings", False)
    for typed in ("3", "30", "nonsense"):
        assert board.set("set_sigma2", typed).screen["run"]["name"] == "accurate, σ² 1"
    assert board.let_go("sigma2", "10").screen["run"]["name"] == "accurate, σ² 10"


@pytest.mark.slow
def test_a_preset_resets_the_oracle_behind_the_papers_buttons(dashboard):
    board = dashboard(data="reviews", preset="paper").set("set_start", "ngram")
    board.set("preset", "accurate").set("preset", "paper").set("paper_setting", "mean")
    assert board.session.config().prior == "tfidf"


def test_a_paused_run_shows_its_model_and_a_stopped_one_can_be_replayed(dashboard):
    board = dashboard(data="reviews", preset="paper")
    assert not {"pause", "stop"} & set(board.buttons)
    job = board.press("step").session.trainer.training.job
    for _ in range(2):
        board.press("step")
    while not job.is_at_rest:
        job.wait(0.01)
    paused = board.run().screen["run"]
    job.stop()
    assert job.wait(60)
    assert board.run().screen["passes"] == [0, 1, 2]
    assert board.screen["run"]["figures"] == paused["figures"]
