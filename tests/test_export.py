import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from maxent_core import Config, load_dataset, load_model, save_model, train
from maxent_core.data import unlabelled
from tests.helpers import AWKWARD, maxent, training_only


def run_exported(model, rows, folder):
    """Under -I -S, Python sees no installed package."""
    save_model(model, folder / "model")
    assert maxent("export", folder / "model", "--out", folder / "predictor.py").code == 0
    rows.to_csv(folder / "rows.csv", index=False)
    command = [sys.executable, "-I", "-S", folder / "predictor.py", folder / "rows.csv"]
    return subprocess.run(command, capture_output=True, text=True)


def assert_same_predictions(model, rows, folder):
    ran = run_exported(model, rows, folder)
    assert ran.stderr == ""
    records, made = [json.loads(line) for line in ran.stdout.splitlines()], model.predict(rows)
    theirs = [[record["probabilities"][label] for label in made.classes] for record in records]
    np.testing.assert_allclose(theirs, made.probabilities, rtol=0, atol=1e-5)
    assert [record["abstain"] for record in records] == made.abstain.tolist()


@pytest.mark.parametrize("name", ["banking77", "massive_zh", "adult", "clothing"])
def test_the_exported_predictor_agrees_on_public_data(public, tmp_path, name):
    data = public(name)
    assert_same_predictions(
        train(data, curves=False).model, data.inputs[data.split == "test"][::4], tmp_path
    )


@pytest.mark.parametrize(
    "settings",
    [
        {"calibrate": True, "abstain_below": 0.8, "interaction": "all", "lowercase": False},
        {"preset": "paper", "prior_mean": "ngram", "continuous": "bucket"},
        {
            "column": ["hour=3,8,20", "days_waiting=moment"],
            "char_ngrams": "1-3",
            "word_ngrams": "2-3",
        },
    ],
)
def test_the_exported_predictor_agrees_on_odd_rows_and_settings(tmp_path, settings):
    data = load_dataset("tickets")
    texts = ["", "qwzx?", "ＢＩＬＬ isn’t paid 👍️", "宽带 down\u200b", "İ ΟΔΟΣ cafe\u0301"]
    odd = pd.DataFrame(
        {
            "text": texts,
            "hour": [np.nan, -5, 99, 8, 3],
            "days_waiting": np.nan,
            "plan": ["", "new", "BASIC", "basic", ""],
        }
    )
    assert_same_predictions(
        train(data, Config.from_dict(settings)).model, pd.concat([odd, data.inputs[:60]]), tmp_path
    )


def test_users_text_cannot_become_code_and_a_missing_column_is_named(tmp_path):
    labels = [*AWKWARD, '"""\nraise SystemExit(9)\n"""']
    model = train(training_only(labels, **{'a"\\': range(len(labels))})).model
    assert_same_predictions(model, pd.DataFrame({'a"\\': [1.0]}), tmp_path)
    refused = run_exported(model, pd.DataFrame({"other": [1]}), tmp_path)
    assert (refused.returncode, "no column 'a" in refused.stderr) == (2, True)


def test_the_weights_and_the_script(tmp_path, capsys):
    trained = maxent(
        "train", "tickets", "--sigma2", 3, "--abstain-below", 0.7, "--out", tmp_path / "m", "--json"
    ).json
    model = load_model(tmp_path / "m")
    assert model.config.abstain_below == 0.7
    table = pd.read_csv(io.StringIO(maxent("export", tmp_path / "m", "--format", "csv").out))
    np.testing.assert_allclose(table[["routine", "urgent"]], model.weights, rtol=1e-6)
    assert {"plan = basic", "(bias)", "days_waiting missing"} <= set(table["feature"])
    exec(maxent("export", tmp_path / "m", "--format", "script").out, {})
    assert float(capsys.readouterr().out) == trained["accuracy"]


def test_a_rows_prediction_does_not_depend_on_its_neighbours(tmp_path, monkeypatch):
    maxent("train", "tickets", "--out", tmp_path / "m")
    rows = load_dataset("tickets").inputs[:40]
    rows.to_csv(tmp_path / "all.csv", index=False)
    rows[::-1].to_csv(tmp_path / "reversed.csv", index=False)
    together = maxent("predict", tmp_path / "m", tmp_path / "all.csv", "--json").json
    monkeypatch.setattr(unlabelled, "_CHUNK_ROWS", 1)
    alone = maxent("predict", tmp_path / "m", tmp_path / "reversed.csv", "--json").json[::-1]
    for first, second in zip(together, alone, strict=True):
        assert first == second | {
            "row": first["row"],
            "probabilities": pytest.approx(second["probabilities"], abs=1e-12),
        }
