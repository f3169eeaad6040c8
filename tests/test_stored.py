"""Files of each format keep opening. Those in fixtures/v2 and later are never written again."""

import json

import pytest

import maxent_core
from maxent_core.data.samples import sample_table
from maxent_core.labelling import LabelBook, Pool
from maxent_core.model.fields import VERSION
from maxent_core.store.run_store import RunStore
from tests.conftest import ROOT
from tests.helpers import maxent
from tests.test_released import use_store

# A new version of the model file fails here until it has a folder of its own.
FOLDERS = [ROOT / "tests" / "fixtures" / f"v{version}" for version in range(2, VERSION + 1)]
pytestmark = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)


def runs_in(folder):
    return json.loads((folder / "runs.json").read_text())


def test_models_predict_the_same(folder, monkeypatch):
    monkeypatch.chdir(ROOT)
    for name, run in runs_in(folder).items():
        rows, kept = run.get("rows") or run["arguments"].split()[0], run["predictions"]
        reasons = ("--reasons", 2) if "reasons" in kept[0] else ()
        made = maxent("predict", folder / f"{name}.maxent", rows, "--json", *reasons).json
        assert_same(made[: len(kept)], kept)


def terms(answer):
    return [reason["term"] for reason in answer.get("reasons", [])]


def assert_same(made, kept):
    for new, old in zip(made, kept, strict=True):
        assert (new["label"], new["abstain"]) == (old["label"], old["abstain"])
        assert terms(new) == terms(old)
        assert new["probabilities"] == pytest.approx(old["probabilities"], rel=1e-6)


def test_runs_repeat_from_the_store_alone_with_the_files_that_they_were_given(folder):
    use_store(folder / "runs.sqlite")
    store = RunStore()
    for kept in runs_in(folder).values():
        run = store.run(kept["run"])
        dataset = store.dataset(run.data)
        report = maxent_core.train(dataset, run.config).report
        assert report.metrics["test"].accuracy == pytest.approx(kept["accuracy"], abs=0.02)
        assert store.add_run(dataset, report).id == run.id


def test_labels_apply_to_their_rows_and_runs_keep_the_labels_that_they_had(folder):
    use_store(folder / "runs.sqlite")
    store, pool = RunStore(), Pool(sample_table("reviews"), maxent_core.DataOptions())
    book = LabelBook(store.database, pool, "reviews", "first tab")
    earlier, later = (store.dataset(store.run(run_id).data_key) for run_id in (4, 5))
    assert (earlier.labels[0], later.labels[0], len(earlier) - len(later)) == ("mixed", "so-so", 1)
    assert book.labels().dataset.fingerprint == later.fingerprint
    renaming = "rename" if folder.name == "v2" else "name"  # classes have had an identity since
    assert [book.undo().kind for _ in range(3)] == [renaming, "drop", "keep"]
    assert book.labels().dataset.fingerprint == earlier.fingerprint
