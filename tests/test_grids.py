import re
import subprocess
import time
from collections import Counter
from dataclasses import replace
from unittest import mock

import distributed
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from maxent_core import Config, DataOptions, InputError, load_dataset, train
from maxent_core.base.paths import app_folder
from maxent_core.experiments import (
    contenders,
    cross_validation,
    knot_study,
    learning_curve,
    paper_table,
    side_by_side,
    sweep,
)
from maxent_core.experiments.executors import Dask, Threads, run_grid, run_in_memory
from maxent_core.experiments.kinds import analyse
from maxent_core.plots.experiments import experiment_figure
from maxent_core.priors.ngram import NgramPrior
from maxent_core.problem import prepared
from maxent_core.reports.formats import FORMATS
from maxent_core.store.grid_store import GridStore
from maxent_core.store.run_store import RunStore
from maxent_core.training import FeatureCache
from tests.helpers import MAXENT, maxent

PAPER = Config.preset("paper")


def test_the_table_on_atis(public_data):
    table = maxent("table", public_data / "atis.csv.gz", "--oracle", "tfidf", "--json").json
    cells = {(cell["setting"], cell["sigma2"]): cell for cell in table["cells"]}
    assert len(cells) == 25

    def mean(*settings):
        return np.mean([cell["accuracy"] for cell in cells.values() if cell["setting"] in settings])

    assert mean("scaled-init", "scaled-mean") > max(mean("flat"), mean("init", "mean"))
    ours, flat = (
        RunStore().run(cells[s, "inf"]["runs"][0]).report.scored["test"].correct
        for s in ("scaled-mean", "flat")
    )
    expected = stats.binomtest(int((ours & ~flat).sum()), int((ours != flat).sum())).pvalue
    assert cells["scaled-mean", "inf"]["p_value"] == pytest.approx(expected)
    shown = maxent("table", public_data / "atis.csv.gz")
    assert "Reusing 25 fits" in shown.err and "has no effect" not in shown.err
    assert all(words in shown.out for words in ("another split", "95.40*†", "Holm", "Seconds"))


@pytest.mark.slow
def test_marks_go_to_cells_that_are_better_than_flat(calls):
    # Stopped at pass 0, flat guesses and every other setting is the oracle.
    table = maxent("table", "call_routing", "--max-passes", 0, "--seeds", 2, "--json").json
    marks = [cell["marks"] for cell in table["cells"]]
    assert marks == ["", *["*†"] * 4] + ["", *["*"] * 4] * 4
    assert (table["marks"], table["marks_after_holm"]) == (24, 24)
    assert {cell["accuracy_spread"] for cell in table["cells"]} == {0}


@pytest.mark.parametrize("name", ["banking77", "clinc150"])
def test_with_five_examples_per_class_the_scaled_mean_is_far_ahead(public_data, name):
    flags = ("--preset", "paper", "--per-class", 5, "--draws", 3, "--json")
    curve = maxent("compare", public_data / f"{name}.csv.gz", *flags).json
    flat, scaled = curve["cells"]
    assert scaled["accuracy"] >= flat["accuracy"] + 0.04
    assert "scaled-mean is better than flat" in curve["sentences"][0]


@pytest.mark.slow
def test_a_grid_shares_its_features_and_oracle(calls):
    build = NgramPrior.count
    with (
        mock.patch.object(prepared, "fit_features", wraps=prepared.fit_features) as featuring,
        mock.patch.object(NgramPrior, "count", autospec=True, side_effect=build) as building,
    ):
        run_grid(RunStore(), calls, paper_table.plan(calls, PAPER.replace(scale=2), "ngram"))
    assert (featuring.call_count, building.call_count) == (1, 1)


@pytest.mark.slow
def test_one_worker_several_and_a_dask_cluster_agree(tmp_path):
    tickets = load_dataset("tickets")
    named = {
        "sga": PAPER.replace(prior_mean="tfidf"),
        "dual": Config(),
        "cg": Config(solver="cg", max_passes=20),
    }
    plan = cross_validation.plan(tickets, named, 3, 1)

    def results(name, executor):
        grid = run_grid(RunStore(tmp_path / name), tickets, plan, executor)
        return {
            n: (r.report.objective, r.report.scored["test"].losses.tolist())
            for n, r in grid.runs.items()
        }

    alone = results("one", Threads(1))
    assert len(alone) == 9
    assert results("several", Threads(3)) == alone
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    scatter = mock.patch.object(
        distributed.Client, "scatter", autospec=True, side_effect=distributed.Client.scatter
    )
    with distributed.LocalCluster(**settings) as cluster, scatter as sending:
        assert results("dask", Dask(cluster.scheduler_address)) == alone
    assert sending.call_count == 1


@pytest.mark.slow
def test_a_killed_grid_keeps_its_finished_runs_and_resumes():
    arguments = ["table", "call_routing", "--seeds", "4", "--json"]
    grids = GridStore(RunStore())
    with subprocess.Popen([*MAXENT, *arguments], stdout=subprocess.DEVNULL) as process:
        while not any(entry.done >= 3 for entry in grids.entries()):
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    survivors = GridStore(RunStore()).grid(1).runs
    assert 3 <= len(survivors) < 100
    assert len(maxent(*arguments).json["cells"]) == 25
    resumed = grids.grid(1).runs
    assert len(resumed) == 100
    assert all(resumed[place].created == run.created for place, run in survivors.items())


def test_a_grid_can_be_cancelled_and_read_half_done(calls):
    def cancel(grid):
        if len(grid.runs) == 7:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_grid(RunStore(), calls, paper_table.plan(calls, PAPER, "tfidf"), watch=cancel)
    analysis = analyse(GridStore(RunStore()).grid(1))
    [key] = analysis.sentences  # to the marks; a verdict must wait for the other cells
    assert len(analysis.records) == 7 and key.startswith("* marks")
    assert (analysis.tables["Test accuracy, %"] == "…").sum().sum() == 18


def test_half_done_cross_validation_shows_the_folds_that_every_setting_has(calls):
    plan = cross_validation.plan(calls, {"a": PAPER, "b": Config()}, 4, 1)
    grid = run_grid(RunStore(), calls, plan)
    half = analyse(replace(grid, runs={n: grid.runs[n] for n in (0, 1, 2, 3, 4, 7)}))
    assert [r["folds"] for r in half.records] == [r["folds"][:2] for r in analyse(grid).records]
    assert half.sentences == []


def test_a_sweep_chooses_on_dev_whatever_the_test_rows_say(calls):
    def best(data):
        plan = sweep.plan(PAPER, {"learning_rate": "0.001, 0.1", "min_count": [1, 30]})
        analysis = analyse(run_grid(RunStore(), data, plan))
        assert analysis.facts["best"]["dev_accuracy"] == max(
            r["dev_accuracy"] for r in analysis.records
        )
        return analysis.facts["best"] | {"run": None, "test_accuracy": None}

    assert best(calls) == best(calls.subset(np.flatnonzero(calls.split != "test")))


def test_folds_are_shared_and_cover_the_training_rows_once(calls):
    plan = cross_validation.plan(calls, {"a": PAPER, "b": Config()}, 4, 2)
    draws = [[cell.draw for cell in plan.cells if cell.tags["setting"] == name] for name in "ab"]
    assert draws[0] == draws[1]
    held = [draw.of(calls).inputs.index[draw.of(calls).split == "test"] for draw in draws[0]]
    assert sorted(np.concatenate(held[:4])) == sorted(calls.inputs.index[calls.split == "train"])
    assert set(held[0]) != set(held[4])
    with pytest.raises(InputError, match="too few"):
        cross_validation.plan(calls, {"a": PAPER}, 1500, 1)


@pytest.mark.slow
def test_the_knot_study_finds_what_one_weight_lacks():
    rings = load_dataset("rings")
    analysis = analyse(run_grid(RunStore(), rings, knot_study.plan(rings, Config())))
    assert "spline is better than moment" in analysis.sentences[0]
    assert all(record["accuracy_spread"] > 0 for record in analysis.records)


def test_stored_runs_are_compared_only_on_the_same_rows():
    for flags in ([], ["--sigma2", "0.001"], ["--seed", "1"]):
        maxent("train", "call_routing", *flags)
    shown = maxent("compare", 1, 2, 3, "--rows").out
    assert "#2 is worse than #1" in shown
    assert "#1 and #3 are not tested: they were run on different splits" in shown
    assert "variance σ²" in shown
    assert "Solver" not in shown
    difference = maxent("compare", 1, 2, "--json").json["cells"][1]["difference"]
    right = Counter(line.split()[1] for line in shown.split("#2 says")[1].splitlines()[1:])
    assert (right["#1"], right["#2"]) == (difference["losses"], difference["wins"])


def test_leaving_a_column_out_can_be_tested_but_another_table_cannot(tmp_path):
    table = pd.read_csv(app_folder() / "sample_data" / "known_curves.csv")
    table.to_csv(path := tmp_path / "rows.csv", index=False)
    maxent("train", path)
    maxent("train", path, "--ignore", "hump")
    table.assign(wave=table["wave"].to_numpy()[::-1]).to_csv(path, index=False)
    maxent("train", path)
    shown = maxent("compare", 1, 2, 3).out
    assert "#2 is worse than #1" in shown
    assert re.search("Column hump +number +ignored +number", shown)
    assert "#1 and #3 are not tested" in shown
    assert RunStore().run(2).name == "auto, without hump"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--sweep", "sigma=1,2"], "Can't sweep"),
        (["--sweep", "sigma2=1,0"], "above 0"),
        (["--setting", "flat"], "at least 2"),
        (["--setting", "flat", "--setting", "round"], '"round" is not'),
        (["--per-class", "few"], "whole numbers"),
        (["--repeats", "1000"], "limit of 2,000 fits"),
        (["--report", "out.pdf"], "must end in"),
    ],
)
def test_bad_experiments_are_refused(flags, cause):
    refused = maxent("compare", "reviews", *flags)
    assert (refused.code, cause in refused.err) == (2, True)


def test_runs_on_different_training_files_are_tested_on_the_same_test_file(tmp_path):
    table = pd.read_csv(app_folder() / "sample_data" / "known_curves.csv")
    parts = {
        "few": table[:30],
        "many": table[30:1500],
        "test": table[-500:],
        "other": table[-501:-1],
    }
    for name, rows in parts.items():
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
    for training, test in (("few", "test"), ("many", "test"), ("many", "other")):
        maxent("train", tmp_path / f"{training}.csv", "--test", tmp_path / f"{test}.csv")
    shown = maxent("compare", 1, 2, 3).out
    assert "#2 is better than #1" in shown
    assert re.search("Training rows +30 +1,470", shown)
    assert "#1 and #3 are not tested" in shown


def test_disagreements_include_the_rows_that_both_get_wrong_differently(calls):
    fits = [train(calls, config) for config in (Config(), Config(sigma2=0.01))]
    first, second = (RunStore().add_run(calls, fit.report) for fit in fits)
    test = calls.subset(calls.rows("test"))
    ours, theirs = (fit.model.predict(test.inputs).labels for fit in fits)
    rows = side_by_side.disagreements(calls, first, second)
    assert rows.index.tolist() == test.inputs.index[ours != theirs].tolist()
    neither = ((ours != theirs) & (ours != test.labels) & (theirs != test.labels)).sum()
    assert neither > 0
    assert f"neither is right on {neither}" in side_by_side.describe_disagreements(rows)


def test_the_table_names_losses_and_untrained_cells(public_data):
    table = maxent("table", public_data / "atis.csv.gz", "--oracle", "ngram", "--json").json
    for cell in table["cells"]:
        report = RunStore().run(cell["runs"][0]).report
        assert cell["untrained"] == (report.kept_step == 0) == (cell["setting"] != "flat")
        assert cell["untrained"] == ("prior-kept" in [notice.code for notice in report.notices])
        assert not any(notice.is_grave for notice in report.notices)
        assert cell["worse"] == (cell["setting"] != "flat")
        assert cell["seconds"] == pytest.approx(report.seconds["fit"] + report.seconds["oracle"])
    sentences = " ".join(table["sentences"])
    assert "20 cells are significantly worse than flat" in sentences
    assert "In 20 cells, marked °" in sentences
    assert "within noise" not in sentences


def test_a_learning_curve_claims_no_more_rows_than_there_are(calls):
    largest, rows = calls.class_counts()["train"].max(), len(calls.rows("train"))
    plan = learning_curve.plan(calls, {"a": Config(), "b": Config(sigma2=1)}, "2, 900, 5000", 1)
    assert plan.values("shots") == [2, largest]
    few, everything, _ = analyse(run_in_memory(calls, plan)).sentences
    assert few.startswith("With 2 per class, ")
    assert everything.startswith(f"With up to {largest} per class ({rows} rows in all), ")


@pytest.mark.parametrize(
    ("axes", "words", "best"),
    [
        ({"learning_rate": "0.1, 0.2"}, "no effect here: only sga", None),
        ({"start": "flat, tfidf"}, "no effect here: without early stopping", None),
        ({"knots": "2, 4"}, "no effect here: every value gives the same", None),
        ({"patience": "1, 2", "sigma2": "0.001, 100"}, "the best is σ² = 100, with", "100"),
        ({"sigma2": "30, 100"}, "no setting is clearly better", mock.ANY),
    ],
)
def test_a_sweep_names_a_winner_only_where_there_is_one(calls, axes, words, best):
    analysis = analyse(run_in_memory(calls, sweep.plan(Config(), axes)))
    assert words in " ".join(analysis.sentences)
    assert (analysis.facts["best"] and analysis.facts["best"]["sigma2"]) == best


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sample", "config"),
    [
        ("tickets", Config()),
        ("reviews", PAPER.replace(start="ngram", sigma2="inf")),
        ("moons", Config()),
    ],
)
def test_every_choice_that_is_offered_can_be_trained(sample, config):
    dataset, cache = load_dataset(sample, DataOptions(shots=8)), FeatureCache()
    plans = [
        sweep.plan(config, {name: sweep.usual_values(name, config, dataset)})
        for name in sweep.sweepable(dataset)
    ]
    offered = [cell.config for plan in plans for cell in plan.cells]
    offered += contenders.parse(config, contenders.usual(dataset)).values()
    assert len(offered) > 30
    for each in set(offered):
        train(dataset, each.replace(max_passes=0), cache=cache, curves=False)


def test_an_unfinished_grid_says_so_in_every_download(calls):
    plan = cross_validation.plan(calls, {"a": PAPER, "b": Config()}, 2, 1)
    grid = run_in_memory(calls, plan)
    whole, half = analyse(grid), analyse(replace(grid, runs={n: grid.runs[n] for n in (0, 1)}))
    for _, write in FORMATS.values():
        assert "2 of 4 fits done" in write(half, experiment_figure(half), "calls")
        assert "fits done" not in write(whole, experiment_figure(whole), "calls")


def test_a_comparison_names_the_fits_that_were_never_trained(public_data):
    flags = ("--preset", "paper", "--per-class", 2, "--draws", 2, "--json")
    curve = maxent("compare", public_data / "uci_sentiment.csv.gz", *flags).json
    assert curve["cells"][0]["accuracy"] == 0.5
    assert "untrained start" in curve["sentences"][-1] and "(flat, 2)" in curve["sentences"][-1]
    flags = (*flags, "--no-early-stopping")
    trained = maxent("compare", public_data / "uci_sentiment.csv.gz", *flags).json
    assert "untrained" not in " ".join(trained["sentences"])
