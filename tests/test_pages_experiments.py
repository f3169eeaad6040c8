import re
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from maxent_core import Config, load_dataset, train
from maxent_core.experiments import sweep
from maxent_core.store.grid_store import GridStore
from maxent_core.store.plan import Plan
from maxent_core.store.run_store import RunStore
from maxent_core.store.transfer import export_runs
from pages.ui.runtime.workspace import Caps
from pages.ui.widgets import tables
from pages.ui.widgets.binding import by_id


def test_the_two_latest_runs_are_compared(dashboard):
    board = dashboard().set("set_sigma2", "0.001").go("compare")
    assert "#2 is worse than #1" in board.words
    differs, rows = (frame.value for frame in board.app.dataframe)
    assert differs["run"].tolist()[0] == "Freedom from the prior (variance σ²)"
    assert (rows["#1 says"] == rows["label"]).tolist() == (rows["right"] == "#1").tolist()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tab", "kind", "words"),
    [
        ("The paper's table", "table", "Holm"),
        ("Sweep", "sweep", "On the dev rows, the best is σ²"),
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


@pytest.mark.slow
def test_knots_can_be_typed_and_removed(dashboard):
    board = dashboard("splines", tab="Curves").press("use_known_curves")
    assert "The curve turns" in board.words
    board.set("typed_knots", "40, 0, 10, 22").set("remove_knot", "10")
    assert board.app.query_params["column"] == "hump=0,22,40"
    board.set("typed_knots", "0, 5, 5")
    assert board.errors == [
        'The typed knots of column "hump" must be all different, but 5 is repeated.'
    ]
    assert board.widget("typed_knots").value == "0, 5, 5"
    assert board.set("own_knots", 4).app.query_params["column"] == "hump=4"


@pytest.mark.slow
def test_typed_knots_stay_in_sight_under_a_moment(dashboard):
    board = dashboard("splines", tab="Curves").press("use_known_curves")
    board.set("set_continuous", "moment").set("typed_knots", "0, 12.3456789, 40")
    assert board.widget("typed_knots").value == "0, 12.3456789, 40"


@pytest.mark.slow
def test_the_knots_of_a_date_column_are_dates(dashboard):
    days = pd.date_range("2024-01-01", periods=90, freq="D")
    rows = "".join(f"{day:%d/%m/%Y},{'ab'[n // 30 % 2]}\n" for n, day in enumerate(days))
    dashboard("data").upload("days.csv", f"day,label\n{rows}")
    board = dashboard("splines", tab="Curves")
    assert re.fullmatch(r"(2024-\d\d-\d\d(, |$))+", board.widget("typed_knots").value)
    assert "times as high at 2024-02-" in board.words
    board.set("typed_knots", "2024-01-01, 31/01/2024, 2024-02-01, 2024-03-30")
    assert board.widget("typed_knots").value == "2024-01-01, 2024-01-31, 2024-02-01, 2024-03-30"
    by_flag = Config(column=["day=2024-01-01,2024-01-31,2024-02-01,2024-03-30"])
    assert board.session.config().column[0].at == pytest.approx(by_flag.column[0].at, abs=1e-9)
    assert "is not a date" in board.set("typed_knots", "2024-01-01, soon").errors[0]
    assert board.session.dataset.frame([31])["day"].tolist() == ["2024-02-01"]
    assert dashboard("inspect_model").app.main.text_input[0].value.startswith("2024-0")


@pytest.mark.slow
def test_the_overview_leads_to_each_term_and_sigma2_leaves_the_variances_learned(dashboard):
    board = dashboard("splines").press("use_moons")
    assert "beyond noise, led by" in board.words
    assert "Degrees of freedom" in board.press("open_term_0").words
    assert board.widget("set_variances").value == "learned"
    assert board.set("slide_sigma2", 10.0).session.config() == Config().replace(sigma2=10)
    assert "No effect: the variances are learned" in board.words
    assert "In the last of" in board.set("set_rising", ["x"]).go("train").unfold("variances").words


def test_a_target_class_that_turns_a_rising_curve_around_is_warned_of(dashboard):
    rows = (f"{n / 10},{'yes' if n + n * 7 % 30 > 65 else 'no'}" for n in range(100))
    board = dashboard("data").upload("mine.csv", "\n".join(["x,label", *rows]))
    board.go("splines").unfold("Numbers")
    assert "the opposite" not in board.set("set_rising", ["x"]).words
    assert "chance of ` yes `" in board.words
    board.session.change(target_class="no")
    for page in ("splines", "train", "inspect_model"):
        assert "The rows show the opposite" in "".join(w.value for w in board.go(page).app.warning)


@pytest.mark.parametrize(
    ("page", "tab", "leads_to", "words"),
    [
        ("splines", "Basis functions", "Learn", "sum to 1"),
        ("splines", "Decision regions", "Splines", "2 of the 2 classes"),
        ("splines", "How many knots?", "Compare", "How many weights"),
        ("inspect_model", "Suspect labels", "Label", "prefers another class"),
    ],
)
def test_a_released_address_leads_to_its_job(dashboard, page, tab, leads_to, words):
    board = dashboard(page, tab=tab, data="moons")
    assert (board.app.subheader[0].value, words in board.words) == (leads_to, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tab", "kind", "control", "value"),
    [("Sweep", "sweep", "values_sigma2", "2, inf"), ("Cross-validation", "folds", "repeats", 1)],
)
def test_a_new_tab_has_the_controls_of_the_result_on_show(dashboard, tab, kind, control, value):
    dashboard("compare", tab=tab).set(control, value).press(f"run_{kind}")
    board = dashboard("compare", tab=tab)
    assert board.widget(control).value == value
    assert "Made with other settings" not in board.words


@pytest.mark.parametrize("sample", ["call_routing", "moons"])
def test_a_stored_sweep_has_the_plan_that_it_was_made_with(sample):
    dataset, config = load_dataset(sample), Config()
    for name in sweep.sweepable(dataset):
        plan = sweep.plan(config, {name: sweep.usual_values(name, config, dataset)})
        assert Plan.from_json(plan.to_json()) == plan, name


def test_decision_regions_open_on_the_columns_that_matter(dashboard):
    cells = np.random.default_rng(0).uniform(-1, 1, (200, 4)).round(2)
    rows = pd.DataFrame(cells, columns=list("abcd")).eval("label = b + 2 * d > 0")
    dashboard("data").upload("mine.csv", rows.to_csv(index=False))
    board = dashboard("splines", tab="Decision regions")
    assert [board.widget(axis).value for axis in ("across", "up")] == ["b", "d"]
    assert board.set("across", "a").set("set_continuous", "moment").widget("across").value == "a"


@pytest.mark.slow
def test_the_knot_study_runs_in_one_click(dashboard):
    board = dashboard("compare", tab="How many knots?", data="rings").press("run_knots")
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


def two_sweeps(dashboard):
    board = dashboard("compare", tab="Sweep").set("values_sigma2", "1, 10").press("run_sweep")
    return board.set("values_sigma2", "3, 30").press("run_sweep")


def swept(board):
    return board.app.dataframe[0].value["σ²"].tolist()


def test_a_repeated_sweep_is_shown_under_its_own_title(dashboard):
    board = two_sweeps(dashboard)
    assert swept(board.set("shown_sweep", 1)) == ["1", "10"]
    assert swept(board.press("run_sweep")) == ["3", "30"]
    assert swept(board.set("values_sigma2", "1, 10").press("run_sweep")) == ["1", "10"]
    assert board.widget("shown_sweep").value == 1
    assert board.widget("shown_sweep").options[0] == "Grid 1: Sweep of σ² over 1, 10 (accurate)"


def test_a_sweep_of_one_variance_says_that_it_replaces_the_learned_ones(dashboard):
    words = dashboard("data", tab="Sweep").set("named_set", "moons").go("compare").words
    assert "in place of the learned variances" in words
    assert "no effect" not in words


@pytest.mark.slow
def test_the_chosen_grid_is_deleted_and_only_after_asking(dashboard):
    two_sweeps(dashboard)
    board = dashboard("compare", tab="Stored runs").set("kept_grids", [1]).press("delete")
    assert "Delete Grid 1: Sweep of σ² over 1, 10" in board.words
    assert "confirm_delete" not in board.press("keep").buttons
    assert "confirm_delete" not in board.press("delete").set("kept_grids", [2]).buttons
    assert len(board.space.grids.entries()) == 2
    board.set("kept_grids", [1]).press("delete").press("confirm_delete")
    assert [entry.id for entry in board.space.grids.entries()] == [2]


def test_choices_with_one_title_stay_apart():
    choice = by_id({1: "a", 2: "a", 3: "a (2)", 4: "a"})
    assert len({choice["format_func"](own) for own in choice["options"]}) == 4


@pytest.mark.slow
def test_every_stored_run_can_be_found(dashboard, calls):
    store, report = RunStore(), train(calls, curves=False).report
    for seed in range(205):
        store.add_run(calls, replace(report, config=Config(seed=seed)))
    store.rename(1, "the oldest")
    assert "#1 the oldest" in dashboard("compare").widget("compared").options
    assert len(dashboard("compare", tab="Stored runs").app.dataframe[-1].value) == 205


def test_a_list_that_is_cut_says_so(dashboard, monkeypatch):
    monkeypatch.setattr(tables, "_MOST_ROWS", 5)
    board = dashboard().set("set_sigma2", "0.001").go("compare")
    rows = re.search(r"They disagree on (\d+) test rows", board.words)[1]
    assert f"The first 5 of {rows} rows." in board.words
    assert board.widget("download_disagreements").label == f"All {rows} as CSV"


@pytest.mark.slow
def test_an_import_counts_what_it_added(dashboard):
    board = dashboard().set("set_sigma2", "3")
    export = export_runs(board.space.store)
    board.space.store.delete([1])
    board = dashboard("compare", tab="Stored runs").upload("runs", export, "import_runs")
    assert "Imported 1 run, and skipped 1" in board.words


@pytest.mark.parametrize(("values", "grids"), [("ngram", 0), ("flat, tfidf, ngram", 1)])
def test_a_grid_that_fails_says_why_and_offers_no_resume(dashboard, values, grids):
    board = dashboard("compare", tab="Sweep").set("sweep_first", "start")
    board.space.caps = Caps(workers=1)
    board.set("values_start", values).press("run_sweep")
    assert "“Term weighting: counts”" in board.errors[0]
    assert ("resume_sweep" in board.buttons, len(board.space.grids.entries())) == (False, grids)


def test_the_table_takes_the_ngram_oracle_with_the_sidebars_settings(dashboard):
    board = dashboard("compare", tab="The paper's table", max_passes="1", char_ngrams="none")
    board.set("table_oracle", "ngram").set("table_base", "the sidebar's").press("run_table")
    assert (board.errors, "weighting counts" in board.words) == ([], True)
