"""Rows that a model has seen don't judge it, nor any model that has it as its prior."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from maxent_core import (
    Config,
    InputError,
    cross_validate,
    evaluate,
    load_dataset,
    load_model,
    refit,
    save_model,
    suspect_rows,
    train,
    tune,
)
from maxent_core.model.fields import model_fields
from maxent_core.model.row_hashes import RowHashes
from maxent_core.priors.earlier import model_as_file
from tests.helpers import codes, maxent
from tests.test_released import V1, V2

QUICK = Config.preset("accurate", knots=3)


def table(rows, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=rows).round(6)
    label = np.where(x + rng.normal(size=rows) > 0, "yes", "no")
    return pd.DataFrame({"x": x, "kind": rng.choice(list("abc"), rows), "label": label})


def random_texts(rows, seed):
    """Only a model that has seen one of them can know its label."""
    rng = np.random.default_rng(seed)
    words = ["".join(letters) for letters in itertools.product("abcdefgh", repeat=3)]
    texts = [" ".join(rng.choice(words, 6)) for _ in range(rows)]
    return pd.DataFrame({"text": texts, "label": rng.choice(["p", "q"], rows)})


def on_all(frame, config=QUICK):
    data = load_dataset(frame)
    return refit(data, train(data, config, curves=False))


@pytest.fixture(scope="module")
def memorised():
    """An update's settings; the earlier model's rows; and those, respelled, among new ones."""
    old = random_texts(240, 1)
    config = Config(prior_model=model_as_file(on_all(old, Config(char_ngrams=None))))
    return config, old, pd.concat([old.assign(text=old["text"].str.upper()), random_texts(240, 2)])


@pytest.mark.slow
def test_only_new_rows_judge_an_update(memorised):
    config, old, both = memorised
    data = load_dataset(both.reset_index(drop=True))
    report = train(data, config).report
    assert data.inputs.index[data.rows("test")[report.scored["test"].positions]].min() >= len(old)
    assert report.accuracy < 0.7 and report.against["earlier"].accuracy_before < 0.7
    assert [n.code for n in report.notices if n.is_grave] == ["seen-rows-left-out"]
    folds = cross_validate(data, config, 3)
    assert data.inputs.index[folds.scored.positions].min() >= len(old)
    assert len(folds.sizes) == 3 and 190 < folds.metrics.rows <= 240 and folds.accuracy < 0.6
    search = tune(data, config, watch=lambda so_far: bool(so_far.trials))
    assert search.trials[0].scored.accuracy < 0.6


def test_without_new_rows_there_is_no_figure(memorised):
    config, old, _ = memorised
    data = load_dataset(old[::-1])
    report = train(data, config).report
    assert report.accuracy is None and not report.against
    assert "all-rows-seen" in codes(report.notices)
    for judge in (cross_validate, tune):
        with pytest.raises(InputError, match="can't judge"):
            judge(data, config)


def test_an_earlier_model_vouches_for_no_label(memorised):
    config, old, _ = memorised
    assert len(suspect_rows(load_dataset(old), config)) > 0.3 * 0.7 * len(old)


@pytest.mark.slow
def test_the_commands_judge_by_new_rows_down_a_line_of_updates(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for month, seed in (("jan", 1), ("feb", 2)):
        random_texts(150, seed).to_csv(f"{month}.csv", index=False)
    assert maxent("train", "jan.csv", "--char-ngrams=none", "--refit", "--out=jan.maxent").code == 0
    fresh = maxent("train", "feb.csv", "--prior-model=jan.maxent", "--out=feb.maxent", "--json")
    assert fresh.json["rows"]["test"] == load_dataset("feb.csv").sizes()["test"]
    again = maxent("train", "jan.csv", "--prior-model=feb.maxent", "--folds=3", "--json")
    assert again.json["accuracy"] is again.json["cross_validation"] is None
    assert "Warning: The earlier model was trained on" in again.err
    settings = ("--prior-model=jan.maxent", "--setting=flat", "--setting=own-prior", "--repeats=1")
    assert maxent("compare", "jan.csv", *settings).code == 2
    pd.concat(map(pd.read_csv, ("jan.csv", "feb.csv"))).to_csv("both.csv", index=False)
    cells = maxent("compare", "both.csv", *settings, "--folds=2", "--json").json["cells"]
    assert max(cell["accuracy"] for cell in cells) < 0.65


def test_evaluate_leaves_out_what_either_model_has_seen(tmp_path):
    old, new = table(200, 1), table(150, 2)
    save_model(on_all(old), tmp_path / "old.maxent")
    model, other = load_model(tmp_path / "old.maxent"), on_all(table(100, 3))
    assert evaluate(model, new, against=other).warnings == ()
    both = pd.concat([new, old[:100]], ignore_index=True)[["label", "kind", "x"]]
    for found in (evaluate(model, both, against=other), evaluate(other, both, against=model)):
        assert codes(found.warnings) == {"seen-rows-left-out"}
        assert found.performance.rows.inputs.index.max() < 150 < 1.25 * len(found.scored)
    for found in (evaluate(model, both, split="all"), evaluate(model, old)):
        assert codes(found.warnings) == {"seen-rows-judged"} and found.is_flattered


def test_rows_that_any_sample_would_have_are_judged():
    old, new = (table(300, seed).drop(columns="x") for seed in (1, 2))
    assert len(evaluate(on_all(old), new).scored) == 300


def test_the_hashes_single_out_no_row_of_a_narrow_table():
    every = pd.DataFrame(itertools.product(range(80), range(44), range(10), range(2)), dtype=float)
    roles, rows = dict.fromkeys(every, "number"), every.sample(211, random_state=0)
    [hashes] = RowHashes.of(rows, roles)
    assert hashes.seen(rows, roles, 0.01).all()
    assert hashes.seen(every, roles, level=2).mean() == pytest.approx(1 / 8, abs=0.015)


def test_a_released_model_keeps_only_coarse_hashes_and_still_knows_its_rows():
    model, data = load_model(V2 / "costs.maxent"), load_dataset("tickets")
    assert "row_marks" not in model_fields(model)
    seen = model.has_seen(data.subset(np.arange(len(data))[::-1]))[::-1]
    assert seen[data.rows("train")].all() and not seen[data.rows("test")].any()


def test_a_model_of_the_first_release_goes_by_the_name_of_its_file():
    model, data = load_model(V1 / "table.maxent"), load_dataset("moons")
    assert codes(evaluate(model, data).warnings) == {"seen-rows-unknown"}
    assert not evaluate(model, replace(data, name="new.csv", origin=None)).warnings
