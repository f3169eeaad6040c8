"""Drift: against the model's own probabilities, Fisher's test, and rows whose shift is known."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from scipy.stats import fisher_exact

from maxent_core import (
    Config,
    DataOptions,
    InputError,
    evaluate,
    load_dataset,
    load_model,
    refit,
    save_model,
    train,
)
from maxent_core.stats.sampling import Sampling
from maxent_core.stats.two_samples import Shares
from tests.helpers import maxent

FIXTURES = Path(__file__).with_name("fixtures")


def table(rows, seed, people=0):
    """With `people`, each of so many has one x and one kind in all their rows."""
    rng = np.random.default_rng(seed)
    who = rng.integers(0, people, rows) if people else np.arange(rows)
    cells = pd.DataFrame(
        {
            "x": rng.normal(size=rows)[who],
            "y": rng.lognormal(size=rows),
            "idle": np.where(rng.random(rows) < 0.1, np.nan, rng.integers(0, 9, rows)),
            "kind": rng.choice([*"abcd"], rows, p=[0.6, 0.25, 0.14, 0.01])[who],
            "flag": rng.integers(0, 2, rows),
        }
    )
    score = 1.5 * cells.x * (1 + np.log(cells.y)) + np.log(cells.y) - (cells.kind == "b")
    cells["label"] = (rng.random(rows) < expit(score)).astype(int)
    return cells.assign(person=[f"p{n}" for n in who]) if people else cells


def fresh(rows, seed, **more):
    return table(rows, seed, **more).drop(columns="label")


@pytest.fixture(scope="module")
def data():
    return load_dataset(table(2000, 0))


@pytest.fixture(scope="module")
def model(data):
    return train(data, Config(abstain_below=0.7, calibrate=True)).model


def moved_columns(drift):
    return [own.term for own in drift.terms if own.beyond_noise and "*" not in own.term]


def test_the_test_of_two_shares_is_close_to_fishers():
    for k, n, j, m in [
        (30, 1000, 9, 100),
        (10, 500, 30, 300),
        (550, 1000, 335, 500),
        (0, 80, 9, 90),
    ]:
        old, new = (
            Shares.of(Sampling.plain(rows), (np.arange(rows) < hits)[:, None] * 1.0)
            for hits, rows in ((k, n), (j, m))
        )
        exact = 2 * fisher_exact([[k, n - k], [j, m - j]], "less").pvalue
        assert exact / 1.5 < old.p_values(new)[0] < exact * 3


@pytest.mark.parametrize(
    ("column", "move", "change"),
    [
        ("x", lambda x: x + 0.5, "above"),
        ("idle", lambda x: x.mask(x > 6), "blank"),
        ("kind", lambda x: x.replace("c", "e"), "new or rare values"),
    ],
)
def test_a_moved_column_is_named_and_the_shifts_sum_to_the_whole(data, model, column, move, change):
    rows = fresh(600, 1)
    assert not evaluate(model, rows).drift.beyond_noise
    rows[column] = move(rows[column])
    drift = evaluate(model, rows).drift
    assert moved_columns(drift) == [column] and change in drift.terms[0].change
    before, after = (
        logit(model.predict(own).probabilities[:, 1]).mean()
        for own in (data.part("train").inputs, rows)
    )
    assert sum(own.score_shift for own in drift.terms) == pytest.approx(after - before, abs=1e-4)


def test_more_abstentions_are_told_also_by_a_refitted_model(data):
    fit = train(data, Config(abstain_below=0.7))
    rows = fresh(600, 2).eval("x = x / 3")
    for model in (fit.model, refit(data, fit)):
        found = evaluate(model, rows).drift.abstentions
        assert found.beyond_noise and found.after == pytest.approx(
            model.predict(rows).abstain.mean()
        )
        held = data.inputs[data.split != "train"]
        assert found.before == pytest.approx(fit.model.predict(held).abstain.mean())


def test_a_refit_may_learn_a_class_that_only_test_rows_had(tmp_path):
    rows = table(300, 0).assign(split=["train", "train", "test"] * 100)
    data = load_dataset(rows.assign(label=rows.label.mask(rows.index == 2, 2)))
    save_model(refit(data, train(data)), tmp_path / "m.maxent")
    assert not evaluate(load_model(tmp_path / "m.maxent"), fresh(300, 1)).drift.beyond_noise


@pytest.mark.slow
@pytest.mark.parametrize("people", [0, 40])
def test_fresh_rows_seldom_drift_though_the_training_rows_are_few(people):
    """They are ten times as many, so the noise is mostly the training rows'."""
    options, claims = DataOptions(group="person" if people else None), 0
    for seed in range(20):
        data = load_dataset(table(300, seed, people), options)
        model = train(data, Config(sigma2=1, abstain_below=0.7), curves=False).model
        claims += evaluate(model, fresh(3000, 100 + seed, people=people)).drift.beyond_noise
    assert claims <= 1


def test_weights_count_on_both_sides():
    def tilted(rows):
        """Half of the rows above 0 are dropped, and the others stand for them."""
        rows = rows[(rows.x < 0) | (rows.index % 2 == 0)]
        return rows.assign(w=np.where(rows.x < 0, 1, 2))

    model = train(load_dataset(tilted(table(2000, 0)), DataOptions(weight="w"))).model
    assert not evaluate(model, tilted(fresh(2000, 1))).drift.beyond_noise
    assert not evaluate(model, fresh(2000, 1).assign(w=1)).drift.beyond_noise
    assert moved_columns(evaluate(model, tilted(fresh(2000, 1)).assign(w=1)).drift) == ["x"]


def test_no_share_shows_fewer_than_ten_rows():
    rows = table(300, 0).assign(kind=["a"] * 200 + ["b"] * 99 + ["lone"], split="train")
    profile = train(load_dataset(rows)).model.term_means.profile
    for bins in profile.bins.values():
        counts = np.rint(300 * bins.shares.values[:-1])
        steps = -np.diff([300, *counts[: len(bins.edges)], 0])
        assert min(counts) >= 10 and min(steps) >= 10
    # What the common values leave would be the lone row.
    assert profile.bins["kind"].shares.values[:-1].sum() == pytest.approx(1)


def test_a_text_names_its_new_words(calls, tmp_path):
    save_model(train(calls, Config(char_ngrams=None)).model, saved := tmp_path / "m.maxent")
    texts = calls.part("test").inputs["text"].tolist()
    (file := tmp_path / "new.txt").write_text("\n".join(texts))
    assert maxent("evaluate", saved, file, "--fail-on-drift", "--json").json["rows"] == len(texts)
    file.write_text("\n".join(f"{t}, Zorblax" if n % 3 else t for n, t in enumerate(texts)))
    found = maxent("evaluate", saved, file, "--json").json
    assert [own["what"] for own in found["drift_overall"]["words"]] == ["zorblax"]
    assert found["drift"][0]["beyond_noise"]


def test_the_command_gates_on_drift_and_never_passes_a_gate_that_needs_labels(data, tmp_path):
    saved, file, report = (tmp_path / name for name in ("m.maxent", "new.csv", "r.html"))
    save_model(train(data, Config(most_columns=2)).model, saved)
    fresh(500, 3).eval("x = x + 1").to_csv(file, index=False)
    # `flag` holds zeros and ones, as the label did.
    assert "accuracy" not in maxent("evaluate", saved, file, "--json", "--report", report).json
    assert "Drift by term" in report.read_text()
    failed = maxent("evaluate", saved, file, "--fail-on-drift", "--json")
    found = json.loads(failed.out)
    assert (failed.code, found["passed"], found["drift"][0]["term"]) == (1, False, "x")
    for needing in (["--min-accuracy", 0.1], ["--against", saved], ["--by", "kind"]):
        assert maxent("evaluate", saved, file, *needing).code == 2


def test_rows_whose_label_has_not_come_count_for_drift_alone(model):
    rows = table(800, 4)
    is_late = rows.x > 0
    found = evaluate(model, rows.assign(label=rows.label.astype(str).mask(is_late, "")))
    assert len(found.scored) == (~is_late).sum() and found.drift.rows == 800
    assert not found.drift.beyond_noise


def test_an_older_model_says_what_it_lacks():
    model = load_model(FIXTURES / "f39724f" / "table.maxent")
    cells = {c: [1.0 if role == "number" else "1:1"] for c, role in model.features.roles.items()}
    found = evaluate(model, pd.DataFrame(cells | {"label": [model.classes[0]]}))
    assert found.drift is None and "drift-unknown" in [own.code for own in found.notices]
    with pytest.raises(InputError, match="Train it again"):
        evaluate(model, pd.DataFrame(cells))


@pytest.mark.slow
def test_inspect_takes_rows_without_labels_under_a_threshold_that_was_set_late(dashboard):
    dashboard("data").upload("t.csv", table(1500, 0).to_csv(index=False))
    board = dashboard("inspect_model", tab="Evaluate").set("set_abstain_below", 0.8)
    board.upload("like.csv", fresh(600, 1).to_csv(index=False), "new_rows")
    assert board.app.success and not board.app.warning
    board.press("remove_new_rows")
    board.upload("moved.csv", fresh(600, 1).eval("y = 3 * y").to_csv(index=False), "new_rows")
    assert board.app.warning and board.app.dataframe[0].value["term"][0] == "y"
