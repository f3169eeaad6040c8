"""Figures from rows that a model has seen say so, whatever the file is called."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from maxent_core import Config, evaluate, load_dataset, load_model, refit, save_model, train
from tests.helpers import maxent


def table(rows, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=rows).round(6)
    label = np.where(x + rng.normal(size=rows) > 0, "yes", "no")
    return pd.DataFrame({"x": x, "kind": rng.choice(list("abc"), rows), "label": label})


def on_all(frame):
    data = load_dataset(frame)
    return refit(data, train(data, Config()))


def flattery(notices):
    return [notice for notice in notices if "flatter" in notice]


def test_old_rows_among_new_ones_are_counted_also_after_saving(tmp_path):
    old, new = table(200, 1), table(150, 2)
    save_model(on_all(old), tmp_path / "old.maxent")
    model, other = load_model(tmp_path / "old.maxent"), on_all(table(100, 3))
    both = pd.concat([new, old[:50]], ignore_index=True)[["label", "kind", "x"]]
    assert not flattery(evaluate(model, new, against=other).notices)
    [notice] = flattery(evaluate(model, both, against=other).notices)
    assert notice.startswith("The model was trained on 50 of the 200 rows")
    [notice] = flattery(evaluate(other, both, against=model).notices)
    assert notice.startswith("The other model was trained on 50 of the 200 rows")


def test_a_large_model_estimates_the_share_from_a_sample():
    old = table(20_000, 1)
    model = on_all(old)
    assert len(model.row_marks) == 5000
    both = pd.concat([table(3000, 2), old[:2000]], ignore_index=True)
    [notice] = flattery(evaluate(model, both).notices)
    assert float(notice.split("about ")[1].split("%")[0]) == pytest.approx(40, abs=4)


def test_rows_that_any_sample_would_have_raise_no_alarm():
    old, new = (table(300, seed).drop(columns="x") for seed in (1, 2))
    assert not flattery(evaluate(on_all(old), new).notices)


def test_an_earlier_model_that_saw_the_test_rows_is_named_down_the_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for month, rows in {"jan": table(200, 1), "feb": table(200, 2)}.items():
        rows.to_csv(f"{month}.csv", index=False)
    assert maxent("train", "jan.csv", "--refit", "--out", "jan.maxent").code == 0
    made = maxent("train", "feb.csv", "--prior-model", "jan.maxent", "--out", "feb.maxent")
    assert (made.code, "flatter" in made.err) == (0, False)
    again = maxent("train", "jan.csv", "--prior-model", "feb.maxent")
    assert "The earlier model was trained on 40 of the 40 test rows" in again.err


def test_a_released_model_goes_by_the_name_of_its_file():
    model = load_model(Path(__file__).parent / "fixtures" / "f39724f" / "table.maxent")
    data = load_dataset("moons")
    assert "a file of this name" in flattery(evaluate(model, data).notices)[0]
    assert not flattery(evaluate(model, replace(data, name="new.csv", origin=None)).notices)
