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
from tests.helpers import codes, maxent, read

DAYS = pd.date_range("2024-01-01", periods=50).strftime("%d/%m/%Y")
DATED = pd.DataFrame({"day": DAYS, "x": np.arange(50) % 7, "label": list("ab") * 25})
TAGGED = (
    "text,label,split\n"
    "red apple,fruit␟red,train\nred car,Red␟car,train\npear,fruit,train\nvan,car,train\n"
    "pear,sweet␟fruit,test\nvan,fruit␟red,test\npear,sweet,test\n"
)


def counted_rows(scale=1):
    """Ten ages, whose rates rise from 5% to 50%."""
    ages, cases = np.arange(20, 70, 5), np.arange(1, 11) * 10 * scale
    rows = {"age": [*ages, *ages], "label": ["yes"] * 10 + ["no"] * 10}
    return pd.DataFrame(rows | {"n": [*cases, *(200 * scale - cases)]})


def test_a_table_of_counts_is_the_file_with_every_row_written_out():
    rows = counted_rows()
    counted = load_dataset(rows, DataOptions(frequency="N"))
    written = rows.loc[rows.index.repeat(rows["n"])].drop(columns="n").reset_index(drop=True)
    assert counted.roles["n"] == "ignored"
    assert counted.fingerprint == load_dataset(written).fingerprint
    model = train(counted).model
    chances = model.predict(rows[:10]).probabilities[:, 1]
    assert chances == pytest.approx(np.arange(1, 11) / 20, abs=0.05)
    new = counted_rows(2).assign(age=lambda own: own["age"] + 1)
    found, expected = (
        evaluate(model, own).to_dict()
        for own in (new, new.loc[new.index.repeat(new["n"])].drop(columns="n"))
    )
    assert found == expected and found["rows"] == 4000


def test_counts_past_the_limit_on_rows_give_the_rates_too(monkeypatch):
    monkeypatch.setattr("maxent_core.data.counted._BUNDLES", 2000)
    data = load_dataset(counted_rows(10_000), DataOptions(frequency="n"))
    assert data.counts.sum() == 20_000_000 and "bundled-rows" in codes(data.notices)
    chances = train(data).model.predict(counted_rows()[:10]).probabilities[:, 1]
    assert chances == pytest.approx(np.arange(1, 11) / 20, abs=0.05)


def test_weights_that_seem_to_count_rows_name_the_other_option():
    [notice] = [
        n for n in load_dataset(counted_rows(), DataOptions(weight="n")).notices if n.is_grave
    ]
    assert (notice.code, notice.cures[0].name) == ("weights-are-counts", "frequency")
    with pytest.raises(InputError, match=r"in row 3.*whole number.*\(--frequency\)"):
        read("x,n,label\n1,1,a\n2,1.5,b\n3,2,a\n4,1,b\n", frequency="n")


@pytest.mark.parametrize("sample", ["moons", "reviews"])
def test_the_scale_of_the_weights_changes_nothing_and_every_figure_has_them(sample):
    data = load_dataset(sample)
    rows, weights = data.inputs.assign(label=data.labels), 1 + np.arange(len(data)) % 7
    small, large = (
        train(load_dataset(rows.assign(w=weights * scale), DataOptions(weight="w")), curves=False)
        for scale in (1e-3, 1500)
    )
    assert np.allclose(small.model.weights, large.model.weights, atol=1e-4)
    assert small.model.training_rows == pytest.approx(0.8 * len(data.rows("train")), rel=0.03)
    is_test = data.split == "test"
    right = large.model.predict(rows[is_test]).labels == data.labels[is_test]
    assert large.report.accuracy == pytest.approx(np.average(right, weights=weights[is_test]))


@pytest.mark.parametrize("cell", ["-1", "", "heavy", "inf"])
def test_a_bad_weight_is_named_by_its_row(cell):
    with pytest.raises(InputError, match=r"in row 3.*\(--weight\)"):
        read(f"x,w,label\n1,1,a\n2,{cell},b\n3,2,a\n4,1,b\n", weight="w")


def test_weights_are_read_as_other_numbers_are_and_a_footnote_needs_none():
    data = read("x;w;label\n1;0,5;a\n2;1200,5;b\n3;2;a\n4;1;b\n;see above;\n", weight="w")
    assert data.weights.tolist() == [0.5, 1200.5, 2, 1]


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


@pytest.mark.parametrize("text", ["call {} to us", "order {} is late", "{} days and no reply"])
def test_a_text_is_no_total_for_holding_a_number_that_adds_up(text):
    labelled = "".join(
        f"{words},{label}\n" for words, label in [("my bill", "a"), ("no line", "b")] * 3
    )
    texts = [text.format(number) for number in (1, 2, 3)]
    data = read("text,label\n" + labelled + "".join(f"{own},\n" for own in texts), text="text")
    assert list(data.unlabelled) == texts
