import time

import pytest

from maxent_core import load_dataset
from maxent_core.store.grid_store import GridStore


def test_the_two_latest_runs_are_compared(dashboard):
    board = dashboard().set("set_sigma2", "0.001").go("compare")
    assert "#2 is worse than #1" in board.words
    differs, rows = (frame.value for frame in board.app.dataframe)
    assert differs["run"].tolist()[0] == "Freedom from the prior (variance σ²)"
    assert (rows["#1 says"] == rows["label"]).tolist() == (rows["right"] == "#1").tolist()


@pytest.mark.parametrize(
    ("tab", "kind", "words"),
    [
        ("The paper's table", "table", "Holm"),
        ("Sweep", "sweep", "On dev, the best is σ²"),
        ("Cross-validation", "folds", "shared training rows"),
        ("Learning curves", "curve", "With 5 per class"),
    ],
)
def test_each_experiment_runs_in_one_click_and_is_there_for_a_new_session(
    dashboard, tab, kind, words
):
    assert words in dashboard("compare", tab=tab).press(f"run_{kind}").words
    assert words in dashboard("compare", tab=tab).words


def test_a_result_made_with_other_settings_says_which(dashboard):
    board = dashboard("compare", tab="Cross-validation", sigma2="30").set("repeats", 1)
    assert "flat, scaled-mean (accurate, σ² 30)" in board.press("run_folds").words
    assert "Made with other settings" not in board.words
    assert "Made with other settings" in board.set("set_sigma2", "3").words


def test_an_experiment_that_cannot_run_says_why(dashboard):
    board = dashboard("compare", tab="Sweep").set("values_sigma2", "1, -1").press("run_sweep")
    assert ["above 0" in error for error in board.errors] == [True]
    assert GridStore(board.space.store).entries() == []


def test_runs_can_be_renamed_reopened_and_deleted(dashboard):
    dashboard(sigma2="3").go("data").set("named_set", "moons").go("train")
    board = dashboard("compare", tab="Stored runs").set("kept_runs", [1]).set("name_1", "mine")
    assert board.space.store.run(1).name == "mine"
    assert "#1 mine" in board.press("reopen").words
    assert (board.session.dataset.name, board.app.query_params["sigma2"]) == ("call_routing", "3")
    board = (
        dashboard("compare", tab="Stored runs")
        .set("kept_runs", [2])
        .press("delete")
        .press("confirm_delete")
    )
    assert [run.id for run in board.space.store.runs()] == [1]


def test_knots_can_be_typed_and_removed(dashboard):
    board = dashboard("splines").press("use_known_curves")
    assert "The curve turns" in board.words
    board.set("typed_knots", "40, 0, 10, 22").set("remove_knot", "10")
    assert board.app.query_params["column"] == "hump=0,22,40"
    board.set("typed_knots", "0, 5, 5")
    assert board.errors == [
        'The typed knots of column "hump" must be all different, but 5 is repeated.'
    ]
    assert board.widget("typed_knots").value == "0, 5, 5"
    assert board.set("own_knots", 4).app.query_params["column"] == "hump=4"


@pytest.mark.parametrize(
    ("tab", "words"), [("Basis functions", "sum to 1"), ("Decision regions", "2 of 2 classes win")]
)
def test_the_teaching_tabs_open(dashboard, tab, words):
    assert words in dashboard("splines", tab=tab).press("use_moons").words


def test_the_knot_study_runs_in_one_click(dashboard):
    board = dashboard("splines", tab="How many knots?").press("use_rings").press("run_knots")
    assert "spline is better than moment" in board.words


def test_work_on_earlier_data_can_be_cancelled(dashboard):
    def endless(job):
        while True:
            job.checkpoint()
            time.sleep(0.01)

    board = dashboard()
    board.space.start_experiment("folds", other := load_dataset("moons"), endless)
    assert "cancel_unseen" not in board.run().press("cancel_unseen").buttons
    assert board.space.experiment("folds", other).wait(60)
