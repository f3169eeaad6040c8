import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline, PPoly

from maxent_core import Config, InputError, train
from maxent_core.features.continuous import NumberBlock, cardinal_cubics
from tests.helpers import read, training_only


def block_of(values, **settings):
    return NumberBlock.fit(
        training_only("a" * len(values), x=np.array(values, float)),
        "x",
        Config.preset("accurate", **settings),
    )


def features(block, values):
    return block.transform(pd.DataFrame({"x": np.array(values, float)}))


@given(st.integers(2, 64))
def test_the_basis_is_cardinal_natural_and_sums_to_one(count):
    knots = np.linspace(1, 2, count)
    splines = PPoly(cardinal_cubics(count), knots)
    theirs = CubicSpline(knots, np.eye(count), bc_type="natural")
    np.testing.assert_allclose(splines.c, theirs.c, atol=1e-12 * count**3)
    np.testing.assert_allclose(splines(np.linspace(1, 2, count)), np.eye(count), atol=1e-12)
    np.testing.assert_allclose(splines(np.linspace(1, 2, 101)).sum(axis=1), 1)
    np.testing.assert_allclose(splines([1, 2], 2), 0, atol=1e-8)


def test_spline_columns_match_a_hand_worked_case():
    # With three knots, the natural spline halfway between the first two is 13/32, 22/32, −3/32.
    block = block_of([0, 3, 8], knots=3, knot_placement="even")
    np.testing.assert_allclose(features(block, [2])[0], 1.25 * np.array([13, 22, -3]) / 32)
    np.testing.assert_allclose(features(block, [0, 4, 8]), np.diag([1, 1.5, 2]), atol=1e-12)


def test_buckets_and_moments_match_hand_worked_values():
    values = [0, 10, 25, 49, 50, 100]
    buckets = block_of(values, continuous="bucket", knots=4, knot_placement="even")
    first, second, third, last = np.diag([1.125, 1.375, 1.625, 1.875])
    np.testing.assert_array_equal(
        features(buckets, values), [first, first, second, second, third, last]
    )
    moment = block_of(values, continuous="moment", knot_placement="even")
    np.testing.assert_allclose(features(moment, values)[:, 0], [1, 1.1, 1.25, 1.49, 1.5, 2])


def test_tied_values_merge_knots():
    assert block_of([0] * 90 + [1, 2] * 5).knots().tolist() == [0, 1, 2]
    assert block_of([0] * 900 + list(range(1, 101)), knots=5).knots().tolist() == [
        0,
        25,
        50,
        75,
        100,
    ]


def test_an_outlier_does_not_take_the_knots():
    values = [*np.linspace(0, 1, 5000), 1e9]
    assert (block_of(values).knots() <= 1).sum() == 7
    assert (block_of(values, knot_placement="even").knots() <= 1).sum() == 1


def test_typed_knots_are_in_the_columns_own_units():
    block = block_of(range(101), column=["x=60,0,10,100"])
    np.testing.assert_allclose(block.knots(), [0, 10, 60, 100])
    np.testing.assert_allclose(
        features(block, [0, 10, 60, 100]), np.diag(np.linspace(1, 2, 4)), atol=1e-12
    )
    buckets = block_of(range(101), column=["x=bucket:0,10,100"])
    np.testing.assert_array_equal(features(buckets, [9, 10]), [[1.25, 0], [0, 1.75]])


def test_a_blank_gives_zeros_and_sets_its_indicator():
    block = block_of([1, 2, 3, np.nan], knots=2)
    np.testing.assert_allclose(features(block, [np.nan, 3]), [[0, 0, 1], [0, 2, 0]], atol=1e-12)


def test_each_column_can_have_its_own_treatment():
    data = training_only("ab" * 10, a=range(20), b=range(20), c=range(20))
    numbers = train(data, Config(knots=5, column=["a=moment", "b=bucket:3"])).model.features.numbers
    assert [(n.treatment, n.size) for n in numbers.values()] == [
        ("moment", 1),
        ("bucket", 3),
        ("spline", 5),
    ]


def test_gis_refuses_splines_and_names_a_solver_that_works():
    data = training_only("ab" * 10, x=range(20))
    with pytest.raises(InputError, match=r"splines.*--solver lbfgs"):
        train(data, Config(solver="gis"))
    assert train(data, Config(solver="gis", continuous="bucket", max_passes=5)).report.passes


@pytest.mark.parametrize("cell", ["tall", "inf", "-Infinity", "1e999"])
def test_a_bad_number_is_named_with_its_column_and_row(cell):
    rows = "".join(f"{n}.5,{'ab'[n % 2]}\n" for n in range(20))
    with pytest.raises(InputError, match=f'Column "height" has "{cell}" in row 22'):
        read(f"height,label\n{rows}{cell},a\n")


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("age=1", r'knots K of column "age" must be a whole number from 2'),
        ("age=1,5,5,9", r'knots of column "age" must be all different, but 5 is repeated'),
        ("age=1,x", r'knots of column "age" must be numbers'),
        ("age", r"not a column setting"),
    ],
)
def test_bad_knots_name_the_column(setting, message):
    with pytest.raises(InputError, match=message):
        Config(column=[setting])


def test_a_setting_for_an_unknown_column_is_refused():
    with pytest.raises(InputError, match=r'"y" is not a number column.*"x"'):
        train(training_only("abab", x=range(4)), Config(column=["y=3"]))


@pytest.mark.parametrize(
    ("typed", "cause"), [("17, 25, 3o", '"3o" is neither'), ("0, 5,100, 7,500", "thousands marks")]
)
def test_a_slip_among_typed_knots_is_named(typed, cause):
    with pytest.raises(InputError, match=f'column "age" .*{cause}'):
        Config(column=[f"age={typed}"])
    assert Config(column=["age=0,5,100"]).column[0].at == (0, 5, 100)


def test_knots_with_decimal_commas_are_refused_and_dates_stay_dates():
    with pytest.raises(InputError, match="decimal points"):
        Config(column="x=2,5, 10,4, 20,8")
    typed = ["x=2022-01-01,2023-06-15", "y=1999.5,2024.123456789012"]
    assert Config(column=typed).to_dict()["column"] == typed


def test_knots_that_miss_the_values_get_a_notice():
    data = training_only("ab" * 10, x=np.arange(20.0))
    assert "100% of the values" in train(data, Config(column="x=100,200")).report.notices[-1]
    assert not train(data, Config(column="x=0,5,18")).report.notices
