import json
from dataclasses import replace

import pytest

from maxent_core import Config, train
from maxent_core.base.errors import Cure, InputError
from maxent_core.base.notices import Notice
from maxent_core.plots.style import Figure
from maxent_core.plots.training import Curve, training_spec
from maxent_core.store.run_store import RunStore
from pages.ui.session import internals
from pages.ui.widgets.labels import worded


def test_it_opens_on_a_trained_sample(dashboard, calls):
    assert dashboard().metric("Test accuracy") == f"{train(calls).report.accuracy:.2%}"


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
    assert board.set("slide_sigma2", 3.0).widget("set_calibrate").value == "false"
    assert board.set("set_calibrate", "true").session.config().calibrate is True


def test_the_variance_factor_has_a_slider_where_variances_are_learned(dashboard):
    board = dashboard("data").set("named_set", "moons").go("train").set("set_variance_factor", 0.1)
    assert board.space.store.runs()[0].config == Config(variance_factor=0.1)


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


def test_the_curves_that_skip_plotlys_checks_would_pass_them_unchanged(calls):
    curve = Curve.of(train(calls, Config.preset("paper", start="tfidf", max_passes=2)).report)
    spec = training_spec(curve, [curve], by_seconds=False)
    checked, plain = json.loads(Figure(spec).to_json()), json.loads(json.dumps(spec))
    for each in (checked, plain):
        del each["layout"]["template"]  # which Plotly fills with a placeholder
    assert checked == plain
