"""Files of the second format keep opening. Those in fixtures/v2 are never written again."""

import json
from pathlib import Path

import pytest

import maxent_core
from maxent_core.store.run_store import RunStore
from tests.helpers import maxent
from tests.test_released import use_store

V2 = Path(__file__).parent / "fixtures" / "v2"
RUNS = json.loads((V2 / "runs.json").read_text())


@pytest.mark.parametrize("name", RUNS)
def test_a_model_predicts_the_same(name):
    data, kept = RUNS[name]["arguments"].split()[0], RUNS[name]["predictions"]
    made = maxent("predict", V2 / f"{name}.maxent", data, "--json").json[: len(kept)]
    for new, old in zip(made, kept, strict=True):
        assert (new["label"], new["abstain"]) == (old["label"], old["abstain"])
        assert new["probabilities"] == pytest.approx(old["probabilities"], rel=1e-6)


def test_runs_repeat_from_the_store_alone_with_the_files_that_they_were_given():
    use_store(V2 / "runs.sqlite")
    store = RunStore()
    for kept in RUNS.values():
        run = store.run(kept["run"])
        dataset = store.dataset(run.data)
        report = maxent_core.train(dataset, run.config).report
        assert report.metrics["test"].accuracy == pytest.approx(kept["accuracy"], abs=0.02)
        assert store.add_run(dataset, report).id == run.id
