"""DataFrames of any kind, and Python's own values."""

from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.feature_selection import RFE, SelectFromModel

from maxent_core import DataOptions, InputError, MaxEntClassifier, load_dataset, train
from maxent_core.explain.contributions import explain
from tests.helpers import read

TABLE = pd.DataFrame(
    {
        "text": [f"{('red apple', 'blue sky')[n % 2]} number {n}" for n in range(40)],
        "size": [np.nan, *(n * 7 % 11 + 0.125 for n in range(39))],
        "kind": [("p", "q", None)[n % 3] for n in range(40)],
        "day": [date(2024, 1, 1) + timedelta(n * 5) for n in range(40)],
        "paid": [n % 5 < 2 for n in range(40)],
        "label": [n % 2 for n in range(40)],
    }
)
X, Y = TABLE.drop(columns="label"), TABLE["label"]
KINDS = {
    "pandas": lambda frame: frame,
    "nullable": lambda frame: frame.convert_dtypes(),
    "arrow-backed": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "in chunks": lambda frame: pd.concat(
        part.convert_dtypes(dtype_backend="pyarrow") for part in (frame[:9], frame[9:])
    ),
    "sparse": lambda frame: frame.astype({"size": pd.SparseDtype(float)}),
    "objects": lambda frame: frame.astype(object),
    "polars": pl.from_pandas,
    "lazy": lambda frame: pl.from_pandas(frame).lazy(),
    "arrow": pa.Table.from_pandas,
}


@pytest.fixture(scope="module")
def fitted():
    return MaxEntClassifier().fit(X, Y)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_a_frame_is_the_data_set_that_its_file_is(kind):
    assert (
        load_dataset(KINDS[kind](TABLE)).fingerprint == read(TABLE.to_csv(index=False)).fingerprint
    )


def test_frames_take_options_and_may_be_the_test_rows():
    table = TABLE.assign(code=pd.Categorical(np.arange(40) % 3), tags=[["a"], []] * 20)
    data = load_dataset(
        table, DataOptions(ignore="day"), test=pl.from_pandas(table[:5].astype({"code": int}))
    )
    assert data.sizes() == {"train": 40, "dev": 0, "test": 5}
    assert [data.roles[c] for c in ("code", "tags", "day")] == ["category", "ignored", "ignored"]
    assert train(data).report.accuracy == 1
    for wrong in (TABLE[:0], [1, 2], None):
        with pytest.raises(InputError):
            load_dataset(wrong)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_any_frame_is_fitted_alike_and_matched_by_name(fitted, kind):
    expected, turned = fitted.predict_proba(X), KINDS[kind](X[X.columns[::-1]])
    other = MaxEntClassifier().fit(KINDS[kind](X), pl.Series(Y) if kind == "polars" else Y)
    assert other.model_.features.roles == fitted.model_.features.roles
    np.testing.assert_allclose(other.predict_proba(turned), expected, atol=1e-9)
    np.testing.assert_allclose(fitted.model_.predict(turned).probabilities, expected, atol=1e-9)


def test_dates_that_read_both_ways_are_refused_with_a_cure_in_python():
    with pytest.raises(InputError, match="to_datetime"):
        MaxEntClassifier().fit(pd.DataFrame({"day": ["01/02/2024", "03/04/2024"]}), [0, 1])


def test_decimals_and_numbers_among_strings_are_numbers():
    sizes, labels = [4.897, 1.5, 100.0, 7.25], [0, 0, 1, 1]
    expected = MaxEntClassifier().fit(pd.DataFrame({"x": sizes}), labels).coef_
    for cells in (
        [Decimal(str(x)) for x in sizes],
        [4.897, "1,5", 100, "7,25"],
        [f"{x} kg" for x in sizes],
    ):
        np.testing.assert_allclose(
            MaxEntClassifier().fit(pd.DataFrame({"x": cells}), labels).coef_, expected
        )


@pytest.mark.parametrize("container", [list, pd.Series, lambda cells: np.array(cells, object)])
def test_numbers_and_blanks_among_texts_are_texts(container):
    labels = [0, 1, 1, 0]
    model = MaxEntClassifier().fit(container(["all well", 404, "not found", None]), labels)
    plain = MaxEntClassifier().fit(["all well", "404", "not found", ""], labels)
    for odd, text in ((404, "404"), (None, ""), (np.nan, "")):
        np.testing.assert_allclose(
            model.predict_proba(container([odd])), plain.predict_proba([text])
        )
    assert model.predict(pl.Series(["404"])).tolist() == [1]


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_sparse_matrix_must_be_finite(bad):
    good = sparse.csr_array(np.eye(4))
    spoilt = sparse.csr_array(np.diag([1, 1, bad, 1]))
    model = MaxEntClassifier().fit(good, [0, 1, 0, 1])
    with pytest.raises(InputError, match="row 2, column 2"):
        model.model_.predict(spoilt)
    with pytest.raises(ValueError, match=r"row 2, column 2|infinity"):
        MaxEntClassifier().fit(spoilt, [0, 1, 0, 1])


def test_an_estimator_explains_a_row_in_any_form(fitted):
    row = X.iloc[3]
    for given in (row, row.to_dict(), row.tolist(), X[3:4], pl.from_pandas(X)[3]):
        made = explain(fitted, given, pl.from_pandas(X))
        assert "day = 2024-01-16" in made.parts
        assert made.frame("1", "0")["total"].sum() == pytest.approx(
            fitted.decision_function(X)[3], 1e-5
        )
    with pytest.raises(InputError, match="fitted"):
        explain(MaxEntClassifier(), row)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_selectors_find_the_columns_that_matter(form):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(400, 5)) * [1, 1, 50, 1, 1]
    labels = (2 * rows[:, 1] + 2 * rows[:, 3] + rng.logistic(size=400) > 0).astype(int)
    getter = {"importance_getter": "feature_importances_"}
    for selector in (
        RFE(MaxEntClassifier(), n_features_to_select=2, **getter),
        SelectFromModel(MaxEntClassifier(), **getter),
    ):
        assert np.flatnonzero(selector.fit(form(rows), labels).get_support()).tolist() == [1, 3]


def test_an_importance_is_the_mean_size_of_a_columns_part_of_the_score():
    table = X[["size", "kind"]]
    model = MaxEntClassifier().fit(table, Y)
    scores = [
        model.decision_function(table.assign(**{other: table[other][1]}))
        for other in ("kind", "size")
    ]
    sizes = [np.abs(own - own.mean()).mean() for own in scores]
    np.testing.assert_allclose(model.feature_importances_, sizes / np.sum(sizes), rtol=1e-4)
    texts = MaxEntClassifier().fit(
        pd.DataFrame({"comment": "always the same", "text": X["text"]}), Y
    )
    np.testing.assert_allclose(texts.feature_importances_, [0, 1], atol=1e-5)


def test_long_durations_are_hours():
    frame = pd.DataFrame({"wait": pd.to_timedelta(np.arange(20) * 100, unit="D")})
    model = MaxEntClassifier().fit(frame, np.arange(20) > 9).model_
    assert model.features.numbers["wait"].highest == 1900 * 24
