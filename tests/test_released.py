"""What was released keeps working. The files in fixtures/v1 were written by commit f39724f."""

import json
import shutil
from pathlib import Path

import pytest
import typer

import maxent_core
from maxent_core.base import paths
from maxent_core.cli import application
from maxent_core.store.grid_store import GridStore
from maxent_core.store.run_store import RunStore
from tests.helpers import maxent
from tests.test_docs import run_examples

V1 = Path(__file__).parent / "fixtures" / "v1"
INTERFACE = json.loads((V1 / "interface.json").read_text())
RUNS = json.loads((V1 / "runs.json").read_text())


def use_store(fixture):
    paths.data_folder().mkdir(parents=True)
    shutil.copy(fixture, paths.run_store())


@pytest.mark.parametrize("page", ["python", "command-line"])
def test_the_manuals_examples_still_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(V1 / f"{page}-examples.txt")


def test_every_name_and_flag_is_still_there():
    assert all(getattr(maxent_core, name) for name in INTERFACE["exports"])
    assert set(INTERFACE["estimator"]) <= set(maxent_core.MaxEntClassifier().get_params())
    for words, flags in INTERFACE["flags"].items():
        command = typer.main.get_command(application())
        for word in words.split():
            command = command.commands[word]
        offered = {flag for p in command.params for flag in (*p.opts, *p.secondary_opts)}
        assert set(flags.split()) <= offered, words


def fields(value, prefix=""):
    if isinstance(value, list):
        return {field for item in value for field in fields(item, prefix)}
    if isinstance(value, dict):
        return {f for k, v in value.items() for f in {prefix + k} | fields(v, f"{prefix}{k}.")}
    return set()


def test_every_json_field_is_still_there(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for command, released in INTERFACE["json"].items():
        assert set(released.split()) <= fields(maxent(*command.split(), "--json").json), command


@pytest.mark.parametrize("name", ["text", "table", "mixed"])
def test_a_released_model_predicts_the_same(name):
    data = RUNS[name]["arguments"].split()[0]
    made = maxent("predict", V1 / f"{name}.maxent", data, "--json").json
    for new, old in zip(made, RUNS[name]["predictions"], strict=False):
        assert (new["label"], new["abstain"]) == (old["label"], old["abstain"])
        assert new["probabilities"] == pytest.approx(old["probabilities"], rel=1e-6)


def test_released_runs_and_grids_are_found_again_with_the_same_results():
    use_store(V1 / "runs.sqlite")
    for old in RUNS.values():
        new = maxent("train", *old["arguments"].split(), "--json").json
        assert (new["run"], new["accuracy"]) == (old["run"], old["accuracy"])
        assert new["objective"] == pytest.approx(old["objective"], rel=1e-3)
    assert "Reusing 2 fits" in maxent("compare", "moons", "--sigma2=10", "--sweep=knots=3,5").err
    assert (len(RunStore().runs()), len(GridStore(RunStore()).entries())) == (len(RUNS), 1)


def test_a_run_from_before_a_setting_existed_is_found_again():
    use_store(V1.parent / "runs_v1.sqlite")
    store = RunStore()
    [run] = store.runs()
    dataset = store.dataset(run.data)
    assert store.add_run(dataset, maxent_core.train(dataset, run.config).report).id == run.id
