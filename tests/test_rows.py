"""Weights, splits in time, several files, and rows with several labels."""

import shlex

import numpy as np
import pandas as pd
import pytest

from maxent_core import (
    Config,
    DataOptions,
    InputError,
    cross_validate,
    evaluate,
    load_dataset,
    train,
)
from maxent_core.export.repeating import command
from maxent_core.reading.source import Source
from maxent_core.store.encoding import decode_dataset, encode_dataset
from tests.helpers import maxent, read

DAYS = pd.date_range("2024-01-01", periods=50).strftime("%d/%m/%Y")
DATED = pd.DataFrame({"day": DAYS, "x": np.arange(50) % 7, "label": list("ab") * 25})
TAGGED = (
    "text,label,split\n"
    "red apple,fruit␟red,train\nred car,Red␟car,train\npear,fruit,train\nvan,car,train\n"
    "pear,sweet␟fruit,test\nvan,fruit␟red,test\npear,sweet,test\n"
)


def test_a_weighted_row_equals_a_repeated_one():
    rows = pd.DataFrame({"x": np.arange(12) % 5, "label": list("aab") * 4, "split": "train"})
    counts = np.arange(12) % 4
    weighted = load_dataset(rows.assign(Count=counts), DataOptions(weight="count"))
    repeated = load_dataset(rows.loc[rows.index.repeat(counts)])
    assert weighted.roles["Count"] == "ignored"
    first, second = (train(data, Config(tol=1e-10)).model for data in (weighted, repeated))
    assert np.allclose(
        first.predict(rows).probabilities, second.predict(rows).probabilities, 0, 1e-4
    )
    right = first.predict(rows).labels == rows["label"]
    found = evaluate(first, rows.assign(n=counts), DataOptions(weight="n")).to_dict()
    assert found["weighted_accuracy"] == pytest.approx(np.average(right, weights=counts))


@pytest.mark.parametrize("cell", ["-1", "", "heavy", "inf"])
def test_a_bad_weight_is_named_by_its_row(cell):
    with pytest.raises(InputError, match=r"in row 3.*\(--weight\)"):
        read(f"x,w,label\n1,1,a\n2,{cell},b\n3,2,a\n4,1,b\n", weight="w")


def test_weights_are_read_as_other_numbers_are_and_a_footnote_needs_none():
    data = read("x;w;label\n1;0,5;a\n2;1200,5;b\n3;2;a\n4;1;b\n;see above;\n", weight="w")
    assert data.weights.tolist() == [0.5, 1200.5, 2, 1]
    assert any("divide them by their average" in notice for notice in data.notices)


def test_a_split_by_time_tests_on_the_latest_rows_and_keeps_a_day_together():
    rows = pd.concat([DATED, DATED]).sample(frac=1, random_state=0)
    data = load_dataset(rows, DataOptions(split_by_time="day"))
    days = pd.to_datetime(rows["day"], dayfirst=True).dt.day_of_year.groupby(data.split)
    assert days.agg(["min", "max"]).to_numpy().tolist() == [[36, 40], [41, 50], [1, 35]]
    assert data.roles["day"] == "ignored"
    with pytest.raises(InputError, match="earlier rows"):
        load_dataset(DATED.assign(day="2024-05-05"), DataOptions(split_by_time="day"))


def test_a_date_as_a_feature_under_a_random_split_gets_a_notice():
    assert any("(--split-by-time day)" in notice for notice in load_dataset(DATED).notices)
    in_time = load_dataset(DATED, DataOptions(split_by_time="day", number="day"))
    assert not any("--split-by-time" in notice for notice in in_time.notices)


def test_several_files_are_read_as_one_each_in_its_own_way(tmp_path):
    rows = pd.DataFrame({"x": np.arange(20) / 4, "kind": list("pq") * 10})
    rows["label"] = ["a"] * 10 + ["b"] * 10
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    rows[:10].to_csv(paths[0], index=False)
    other = rows[10:].assign(note="new").iloc[:, ::-1].rename(columns=str.upper)
    other.to_csv(paths[1], index=False, sep=";", decimal=",")
    data = load_dataset(paths)
    assert data.fingerprint == load_dataset(rows).fingerprint
    again = maxent(*shlex.split(command(data.origin, Config()))[1:], "--json", "--no-store").json
    assert again["rows"] == data.sizes()
    with pytest.raises(InputError, match=r'"c.csv" has no column "kind"'):
        load_dataset([paths[0], Source("c.csv", b"x,label\n9,b\n8,b\n")])


def test_each_label_is_trained_on_and_any_counts_as_right():
    data, config = read(TAGGED, multi_label="each"), Config(char_ngrams=None)
    fit = train(data, config)
    by_hand = "text,label,split\n" + "".join(
        f"{row},train\n"
        for row in [
            "red apple,fruit",
            "red apple,red",
            "red car,red",
            "red car,car",
            "pear,fruit",
            "van,car",
        ]
    )
    assert np.allclose(fit.model.weights, train(read(by_hand), config).model.weights, atol=1e-5)
    assert fit.report.scored["test"].correct.tolist() == [True, False, False]
    chances = fit.model.predict(["pear", "van"]).probabilities  # car, fruit, red
    loss = -np.log([chances[0, 1], chances[1, 1:].sum()]).mean()
    assert fit.report.metrics["test"].log_loss == pytest.approx(loss)
    found = evaluate(
        fit.model, Source("new.csv", TAGGED.replace("pear", "Pear").encode())
    ).to_dict()
    assert (found["accuracy"], found["log_loss"]) == pytest.approx((1 / 3, loss))
    assert decode_dataset(encode_dataset(data)).fingerprint == data.fingerprint
    assert cross_validate(data, config, 2).metrics.rows == 7


def test_files_that_repeat_row_numbers_are_split_in_time_and_grouped_by_an_unused_column():
    rows = DATED.assign(team=list("ppq") * 16 + ["q", "q"])
    data = load_dataset([rows[25:], rows[:25]], DataOptions(split_by_time="day", ignore="team"))
    assert data.ignored["day"].iloc[data.rows("test")].tolist() == DAYS[40:].tolist()
    model = train(data, Config()).model
    groups = evaluate(model, data, by="team", against=model, split="all").to_dict()["groups"]
    assert {team: own["rows"] for team, own in groups.items()} == {"p": 32, "q": 18}
