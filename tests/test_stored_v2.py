"""Files of the second format keep opening. Those in fixtures/v2 are never written again."""

import json
from pathlib import Path

import pytest

import maxent_core
from maxent_core.data.samples import sample_table
from maxent_core.labelling import LabelBook, Pool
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


def test_labels_apply_to_their_rows_and_runs_keep_the_labels_that_they_had():
    use_store(V2 / "runs.sqlite")
    store, pool = RunStore(), Pool(sample_table("reviews"), maxent_core.DataOptions())
    book = LabelBook(store.database, pool, "reviews", "first tab")
    earlier, later = (store.dataset(store.run(run_id).data_key) for run_id in (4, 5))
    assert (earlier.labels[0], later.labels[0], len(earlier) - len(later)) == ("mixed", "so-so", 1)
    assert book.labels().dataset.fingerprint == later.fingerprint
    assert [book.undo().kind for _ in range(3)] == ["rename", "drop", "keep"]
    assert book.labels().dataset.fingerprint == earlier.fingerprint
