"""Inputs that trip up other tools, each as a kind of fault."""

import numpy as np
import pandas as pd
import pytest

from maxent_core import Config, InputError, train
from maxent_core.solvers import SOLVERS
from tests.helpers import noticed, read, training_only


def corpus(rows=40):
    return "".join(
        f"{('red apple', 'blue sky')[n % 2]} number {n},{'ab'[n % 2]}\n" for n in range(rows)
    )


def test_labels_that_look_missing_or_numeric_stay_distinct_strings():
    labels = ["NA", "None", "null", "nan", "01", "1", "1.0", "?"]
    data = read(
        "text,label\n" + "".join(f"row {n},{label}\n" for n, label in enumerate([*labels, "", " "]))
    )
    assert data.labels.tolist() == labels
    assert noticed(data, "blank-labels", "2 rows", "10, 11")
    assert set(train(data).model.classes) == set(labels)


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
@pytest.mark.parametrize("later", ["fine", 'five inches is 5"', '"also stray', '"quoted" and more'])
def test_a_stray_quotation_mark_swallows_no_row(separator, later):
    texts = ["good", "bad", '"great phone', "plain", later, "last"]
    rows = [separator.join((text, "pos" if n % 2 else "neg")) for n, text in enumerate(texts)]
    assert read("\n".join([f"text{separator}label", *rows])).inputs["text"].tolist() == texts


def test_a_quoted_text_may_still_span_lines():
    data = read('text,label\nplain,a\n"one, two\nthree, four",b\nmore,a\n')
    assert data.inputs["text"].tolist() == ["plain", "one, two\nthree, four", "more"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_semicolons_and_decimal_commas(encoding):
    data = read("temp;label\r\n28,7;hot\r\n3;cold\r\n1.204,5;hot\r\n".encode(encoding))
    assert data.roles == {"temp": "number", "label": "label"}
    assert data.inputs["temp"].tolist() == [28.7, 3, 1204.5]


def test_blank_texts_are_kept_with_a_notice():
    data = read("text,label\n,a\n" + corpus() + "  ,b\n")
    assert len(data) == 42
    assert noticed(data, "blanks", "2 rows (2, 43)")


@pytest.mark.parametrize("preset", ["accurate", "paper"])
@pytest.mark.parametrize(
    ("texts", "query"),
    [
        (["我想订机票", "今天天气怎么样"], "帮我订一张机票"),
        (["ขอจองตั๋วเครื่องบิน", "วันนี้อากาศเป็นอย่างไร"], "อยากจองตั๋ว"),
    ],
)
def test_scripts_without_spaces_get_character_ngrams(preset, texts, query):
    model = train(
        training_only("ab", text=texts), Config.preset(preset, early_stopping=False)
    ).model
    assert {len(term) for term in model.features.text.char_terms} == {1, 2, 3}
    made = model.predict([query])
    assert (made.labels[0], made.abstain[0]) == ("a", False)


@pytest.mark.parametrize("seed", range(5))
def test_a_class_with_one_example_trains(seed):
    data = read("text,label\n" + corpus() + "lonely words,c\n", seed=seed)
    assert noticed(data, "tiny-classes", '"c"')
    assert (
        "c"
        in train(data, Config.preset("paper", prior_mean="ngram", scale="heldout")).model.classes
    )


def test_a_label_found_only_in_the_test_rows_counts_as_an_error():
    rows = corpus().replace("\n", ",train\n") + "red apple,a,test\nblue sky,new,test\n"
    data = read("text,label,split\n" + rows)
    test = train(data).report.metrics["test"]
    assert (test.accuracy, np.isfinite(test.log_loss)) == (0.5, True)
    assert noticed(data, "unknown-labels", '"new"')


@pytest.mark.parametrize("seed", range(8))
def test_copies_of_a_text_are_listed_and_stay_on_one_side(seed):
    data = read("text,label\nsame words,a\nSame  words,b\nsame words,c\n" + corpus() * 3, seed=seed)
    assert noticed(data, "conflicting-labels", '"same words"')
    sides = pd.Series(data.split).groupby(
        data.inputs["text"].str.lower().str.split().str.join(" ").to_numpy()
    )
    assert sides.nunique().max() == 1
    assert set(data.labels[data.rows("train")]) == {"a", "b", "c"}


@pytest.mark.parametrize("name", ["label", "verdict"])
def test_only_one_class_is_refused(name):
    with pytest.raises(InputError, match='only one class, "a"'):
        read(f"text,{name}\nhi,a\nho,a\nhey,A \n")


def test_the_model_abstains_when_it_knows_none_of_the_words(calls):
    made = train(calls).model.predict(["qwzx vbnk", "qwzx, vbnk?", "", "qwzx bill"])
    assert made.abstain.tolist() == [True, True, True, False]
    assert made.flags[0] == ["the model knows none of these words"]


def test_useless_columns_are_left_out_and_can_be_put_back():
    rng = np.random.default_rng(0)
    labels = rng.choice(["a", "b"], 100)
    table = pd.DataFrame(
        {
            "same": "x",
            "count": rng.permutation(100) + 1,
            "ticket": [f"T-{n * 7919}" for n in range(100)],
            "twin": np.where(labels == "a", "left", "right"),
            "code": (labels == "a") * 7,
            "strong": (labels == "a") * 50 + rng.random(100),
            "plain": rng.random(100),
            "label": labels,
        }
    ).to_csv(index=False)
    data = read(table)
    assert data.columns("ignored") == ["same", "count", "ticket", "twin", "code"]
    assert all(
        noticed(data, "column-left-out", f'"{column}"') for column in data.columns("ignored")
    )
    assert noticed(data, "leak", '"strong"').is_grave
    assert not any('"plain"' in notice for notice in data.notices)
    back = read(table, category=("same", "twin"), number=("count",))
    assert set(train(back).model.features.roles) == {"same", "count", "twin", "strong", "plain"}


def test_a_number_beyond_the_range_is_clamped_and_flagged():
    model = train(training_only("aabb", x=[1, 2, 3, 4])).model
    made = model.predict(pd.DataFrame({"x": [4, 1e9, 1, -5]}))
    np.testing.assert_allclose(made.probabilities[[1, 3]], made.probabilities[[0, 2]])
    assert made.flags == [[], ["x: beyond the training range, clamped"]] * 2


def test_an_unseen_category_contributes_nothing_and_is_flagged():
    model = train(training_only("aaab", kind=list("pppq"))).model
    rows = pd.DataFrame({"kind": ["new", "P "]})
    np.testing.assert_allclose(model.scores(model.features.transform(rows))[0], model.weights[-1])
    assert model.predict(rows).flags[0][-1] == "kind: a category never seen in training"
    assert model.predict(rows).flags[1] == []


@pytest.mark.parametrize("solver", ["auto", *sorted(set(SOLVERS) - {"dual"})])
def test_separable_data_without_a_prior_gives_finite_weights_and_says_why(solver):
    data = training_only("abab", text=["red", "blue", "red car", "blue car"])
    fit = train(data, Config(sigma2="inf", solver=solver))
    assert np.isfinite(fit.model.weights).all()
    assert "separable" in fit.report.stop_reason


def test_postcodes_stay_codes_and_rare_categories_are_reported():
    rows = "".join(f"{n % 3:05},k{n * 7 % 150}x,{n % 2}\n" for n in range(200))
    data = read("zip,shop,label\n" + rows, category=("shop",))
    assert data.inputs["zip"].iloc[1] == "00001"
    assert [n.cures[0].value for n in data.notices if n.code == "rare-categories"] == ["shop"]


@pytest.mark.parametrize(("odd", "is_grave"), [(1, False), (8, True)])
@pytest.mark.parametrize(
    ("code", "row"),
    [("unknown-labels", "other thing {},c"), ("test-rows-in-train", "red apple number 0,a")],
)
def test_a_fault_in_many_test_rows_is_grave(code, row, odd, is_grave):
    tests = [row.format(n) if n < odd else f"new apple {n},a" for n in range(20)]
    rows = [f"{own},train" for own in corpus().splitlines()] + [f"{own},test" for own in tests]
    assert noticed(read("\n".join(["text,label,split", *rows])), code).is_grave is is_grave


def test_rows_of_a_narrow_table_recur_by_chance():
    rows = "".join(f"{'xyz'[n % 3]},{'pq'[n % 2]},{'ab'[n % 5 > 1]}\n" for n in range(200))
    assert not noticed(read("one,two,label\n" + rows), "test-rows-in-train").is_grave
