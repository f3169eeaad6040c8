"""What was released keeps working. Each folder of fixtures was written by the commit it names."""

import json
import pkgutil
import shutil
from pathlib import Path

import pytest
import typer

import maxent_core
from maxent_core.base import paths
from maxent_core.cli import application
from maxent_core.cli.train import report_json
from maxent_core.data.samples import sample_table
from maxent_core.labelling import LabelBook, Pool
from maxent_core.store.grid_store import GridStore
from maxent_core.store.run_store import RunStore
from tests.helpers import maxent
from tests.test_docs import run_examples

FIXTURES = Path(__file__).parent / "fixtures"
RELEASES = V1, V2 = FIXTURES / "f39724f", FIXTURES / "29b3a68"
RUNS = {release: json.loads((release / "runs.json").read_text()) for release in RELEASES}
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


def interface(release):
    return json.loads((release / "interface.json").read_text())


def use_store(fixture):
    paths.data_folder().mkdir(parents=True)
    shutil.copy(fixture, paths.run_store())


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    sorted(FIXTURES.glob("*/manual/*.txt")),
    ids=lambda page: f"{page.parts[-3]}-{page.stem}",
)
def test_the_manuals_examples_still_run(page, tmp_path, monkeypatch):
    run_examples(page, tmp_path, monkeypatch)


def both_ways(*names):
    return {f"--{no}{name}" for name in names for no in ("", "no-")}


# They never acted on these commands. CHANGELOG.md says to leave them out.
DECISIONS = both_ways("abstain-below", "costs", "threshold")
IDLE_FLAGS = {
    "effects": DECISIONS,
    "suggest": DECISIONS | both_ways("keep"),
    "suspects": DECISIONS | both_ways("keep", "calibrate"),
    "table": both_ways("keywords", "self-train", "unlabelled", "prior-model", "prior-weights"),
}


@each_release
def test_every_name_and_flag_is_still_there(release):
    released = interface(release)
    exports = [f"maxent_core:{name}" for name in released.get("exports", ())]
    assert all(map(pkgutil.resolve_name, [*exports, *released.get("names", ())]))
    assert set(released["estimator"]) <= set(maxent_core.MaxEntClassifier().get_params())
    for words, flags in released["flags"].items():
        command = typer.main.get_command(application())
        for word in words.split():
            command = command.commands[word]
        offered = {flag for p in command.params for flag in (*p.opts, *p.secondary_opts)}
        assert set(flags.split()) - IDLE_FLAGS.get(words, set()) <= offered, words


def fields(value, prefix=""):
    if isinstance(value, list):
        return {field for item in value for field in fields(item, prefix)}
    if isinstance(value, dict):
        return {f for k, v in value.items() for f in {prefix + k} | fields(v, f"{prefix}{k}.")}
    return set()


@pytest.mark.slow
@each_release
def test_every_json_field_is_still_there(release, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for command, released in interface(release)["json"].items():
        assert set(released.split()) <= fields(maxent(*command.split(), "--json").json), command


@pytest.mark.parametrize(
    "model", [release / name for release in RELEASES for name in RUNS[release] if name != "default"]
)
def test_a_released_model_predicts_the_same(model, monkeypatch):
    monkeypatch.chdir(model.parent)
    kept = RUNS[model.parent][model.name]
    made = maxent("predict", f"{model}.maxent", kept["arguments"].split()[0], "--json").json
    for new, old in zip(made, kept["predictions"], strict=False):
        assert (new["label"], new["abstain"]) == (old["label"], old["abstain"])
        assert new["probabilities"] == pytest.approx(old["probabilities"], rel=1e-6)


def test_released_runs_and_grids_are_found_again_with_the_same_results():
    use_store(V1 / "runs.sqlite")
    for old in RUNS[V1].values():
        # The default was the preset accurate then.
        data, *flags = old["arguments"].split()
        new = maxent("train", data, "--preset", "accurate", *flags, "--json").json
        assert (new["run"], new["accuracy"]) == (old["run"], old["accuracy"])
        assert new["objective"] == pytest.approx(old["objective"], rel=1e-3)
    assert "Reusing 2 fits" in maxent("compare", "moons", "--sigma2=10", "--sweep=knots=3,5").err
    assert (len(RunStore().runs()), len(GridStore(RunStore()).entries())) == (len(RUNS[V1]), 1)


def test_a_run_from_before_a_setting_existed_is_found_again():
    use_store(V1.parent / "runs_v1.sqlite")
    store = RunStore()
    [run] = store.runs()
    dataset = store.dataset(run.data)
    assert store.add_run(dataset, maxent_core.train(dataset, run.config).report).id == run.id


@pytest.mark.slow
def test_runs_of_the_second_release_open_whole():
    use_store(V2 / "runs.sqlite")
    store = RunStore()
    for kept in RUNS[V2].values():
        shown = report_json(store.run(kept["run"]).report)
        assert (shown["accuracy"], shown["against"]) == (kept["accuracy"], kept["against"])
        assert set(shown["notices"]) <= set(kept["notices"])
        run = store.run(kept["run"])
        dataset = store.dataset(run.data_key)
        report = maxent_core.train(dataset, run.config).report
        assert store.add_run(dataset, report).id == run.id
    [grid] = GridStore(store).entries()
    assert grid.done == grid.cells == 4


def test_label_edits_of_the_second_release_give_the_same_labels():
    use_store(V2 / "runs.sqlite")
    kept, store = json.loads((V2 / "labels.json").read_text()), RunStore()
    pool = Pool(sample_table("reviews"), maxent_core.DataOptions())
    labels = LabelBook(store.database, pool, "reviews", "another tab").labels()
    assert sorted(labels.classes) == kept["classes"]
    for dataset in (labels.dataset, store.dataset(store.run(kept["run"]).data_key)):
        assert dataset.labels[:5].tolist() == kept["first_labels"]
        assert dataset.fingerprint == kept["fingerprint"]
