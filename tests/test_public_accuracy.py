"""Figures to reach on real data. Test rows are only ever measured here."""

import numpy as np
import pytest

from benchmarks import tables
from maxent_core import Config, DataOptions, load_dataset, train
from maxent_core.config import PAPER_SETTINGS, with_paper_setting
from maxent_core.training import FeatureCache


@pytest.mark.parametrize(
    ("name", "floor"),
    [
        *[("atis", 0.945), ("banking77", 0.915), ("clinc150", 0.923)],
        *[("letter", 0.86), ("magic", 0.86), ("adult", 0.857), ("penguins", 0.97)],
    ],
)
def test_default_accuracy(public, name, floor):
    assert train(public(name), curves=False).report.accuracy >= floor


def test_on_atis_the_scaled_settings_beat_flat_and_the_unscaled_do_not(public):
    cache, means = FeatureCache(), {}
    for setting in PAPER_SETTINGS:
        config = with_paper_setting(Config.preset("paper"), setting, "tfidf")
        reports = [
            train(public("atis"), config.replace(seed=s), cache=cache).report for s in range(8)
        ]
        means[setting] = np.mean([report.accuracy for report in reports])
    assert reports[0].oracle.k == pytest.approx(6.9, abs=0.1)
    assert min(means["scaled-init"], means["scaled-mean"]) > means["flat"]
    assert means["flat"] >= max(means["init"], means["mean"])


@pytest.mark.parametrize("name", ["letter", "magic"])
def test_spline_beats_bucket_beats_moment(public, name):
    spline, bucket, moment = (
        train(
            public(name), Config(continuous=c, knot_placement="even"), curves=False
        ).report.accuracy
        for c in ("spline", "bucket", "moment")
    )
    assert spline > bucket > moment


def test_other_columns_do_not_spoil_the_reviews_text(public, public_data):
    others = DataOptions(ignore=("age", "positive_feedback_count", "department"))
    text_alone = train(load_dataset(public_data / "clothing.csv.gz", others), curves=False)
    everything = train(public("clothing"), curves=False)
    assert everything.report.accuracy >= max(0.89, text_alone.report.accuracy - 0.003)


def test_small_tables_need_no_tuning(public_data):
    sets = [load_dataset(public_data / "small" / f"{name}.csv.gz") for name in tables.SMALL]
    ours, peer = (
        np.array([tables.on_folds(c, s) for s in sets]) for c in (tables.AUTO, tables.logistic)
    )
    assert ours[:, 0].mean() >= 0.842
    assert ours[:, 1].mean() <= 0.40
    assert (ours[:, 1] <= 1.2 * peer[:, 1]).all()


@pytest.mark.parametrize(("name", "least"), [("adult", 0.872), ("magic", 0.888), ("letter", 0.942)])
def test_large_tables_need_no_tuning(public, name, least):
    assert train(public(name), Config.preset("auto"), curves=False).report.accuracy >= least
