import base64
import json
import re
import zlib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import binomtest

from maxent_core import Config, load_dataset, train
from maxent_core.whatif import screen as screen_module
from maxent_core.whatif.scorers import packed_scorer
from maxent_core.whatif.screen import Fitter, WhatIf
from tests.helpers import maxent, read

WORDS = Config(char_ngrams=None)


def frames_of(what_if, fitter=None):
    return {(own["slider"], own["stop"]): own for own in what_if.frames(fitter or Fitter())}


def numbers_in(picture):
    if "columns" in picture:
        return np.concatenate([np.ravel(own["scores"]) for own in picture["columns"]])
    return np.ravel(picture["trained"] + picture["prior"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "config", "setting", "stop"),
    [
        ("call_routing", WORDS.replace(sigma2=3, tol=1e-6), "sigma2", "30"),
        ("call_routing", Config.preset("paper", prior_mean="tfidf", max_passes=3), "scale", "3"),
        ("known_curves", Config(interaction="none"), "variance_factor", "0.01"),
        ("moons", Config(sigma2=10), "knots", "4"),
    ],
)
def test_a_frame_is_the_run_that_letting_go_gives(name, config, setting, stop, monkeypatch):
    monkeypatch.setattr(screen_module, "_CELLS_WORTH_A_WARM_START", 0)
    data, fitter = load_dataset(name), Fitter()
    run = train(data, config, cache=fitter.features)
    others = {"sigma2", "scale", "variance_factor", "knots", "training"} - {setting}
    what_if = WhatIf(data, run, hidden=others)
    frame = frames_of(what_if, fitter)[setting, stop]
    assert frame["is_warm"] == (setting == "sigma2")

    let_go = train(data, config.replace(**{setting: stop}))
    shown = WhatIf(data, let_go, run).screen["run"]
    assert frame["accuracy"] == pytest.approx(let_go.report.accuracy, abs=1.1 / 143)
    for split, metrics in let_go.report.metrics.items():
        assert frame["figures"][split]["log_loss"] == pytest.approx(metrics.log_loss, rel=0.02)
    assert frame["name"] == shown["name"]
    assert list(let_go.report.config.changes_from(config)) == [setting]
    kind = "words" if data.columns("text") else "curves"
    drawn = what_if._pictures[kind].draw(let_go.model, None)
    assert numbers_in(frame["pictures"][kind]) == pytest.approx(numbers_in(drawn), abs=0.05)


@pytest.mark.parametrize(
    ("name", "config", "settings"),
    [
        ("reviews", WORDS, ["sigma2"]),
        ("reviews", WORDS.replace(prior_mean="tfidf"), ["sigma2", "scale"]),
        ("moons", Config(), ["variance_factor", "knots"]),
        ("moons", Config(sigma2=7, continuous="moment"), ["sigma2"]),
        ("tickets", WORDS, ["sigma2", "variance_factor", "knots"]),
    ],
)
def test_only_settings_that_can_act_have_a_slider(name, config, settings):
    data = load_dataset(name)
    sliders = WhatIf(data, train(data, config)).sliders
    assert [slider.setting for slider in sliders] == settings
    for slider in sliders:
        assert config.replace(**{slider.setting: slider.chosen}) == config


def test_frames_come_nearest_first_and_a_pass_is_the_model_that_stop_leaves(calls):
    config = Config.preset("paper", sigma2=1, max_passes=3)
    frames = frames_of(WhatIf(calls, train(calls, config)))
    assert [stop for _, stop in frames][:4] == ["0.3", "3", "0.1", "10"]
    stopped = train(calls, config, watch=lambda progress: len(progress.history) == 2)
    assert frames["pass", "1"]["figures"]["test"]["log_loss"] == pytest.approx(
        stopped.report.metrics["test"].log_loss
    )
    assert not np.any(frames["pass", "0"]["pictures"]["words"]["trained"])


def test_the_sentence_and_the_rows_are_those_of_the_two_models_answers(calls):
    baseline, run = (train(calls, WORDS.replace(sigma2=value)) for value in (0.01, 100))
    test = calls.part("test")
    before, after = (fit.model.predict(test.inputs).labels for fit in (baseline, run))
    mended = (after == test.labels) & (before != test.labels)
    broken = (after != test.labels) & (before == test.labels)
    frame = WhatIf(calls, run, baseline).screen["run"]

    counts = frame["rows"]["counts"]
    assert (counts["mended"], counts["broken"]) == (mended.sum(), broken.sum())
    assert binomtest(mended.sum(), mended.sum() + broken.sum()).pvalue < 0.001
    assert frame["verdict"] == "better"
    assert f"against {np.mean(before == test.labels):.1%}" in frame["said"]
    assert "σ² 0.01 → 100" in frame["changed"]
    answers = dict(
        zip(test.inputs["text"], zip(test.labels, before, after, strict=True), strict=True)
    )
    for row in frame["rows"]["listed"]:
        assert (row["label"], row["before"], row["after"]) == answers[row["cells"][0]]


def test_a_frame_is_set_against_the_run_unless_a_baseline_is_pinned():
    data = load_dataset("moons")
    baseline, run = (train(data, Config(sigma2=value)) for value in (0.01, 100))
    for is_pinned, before in ((False, "100"), (True, "0.01")):
        what_if = WhatIf(data, run, baseline, is_pinned=is_pinned)
        assert f"σ² {before} → 30" in next(what_if.frames(Fitter()))["changed"]


def test_a_curve_is_the_log_odds_along_its_column_from_their_mean():
    data = load_dataset("moons")
    fit = train(data, Config(sigma2=10))
    screen = WhatIf(data, fit).screen
    column = screen["layouts"]["curves"]["columns"][0]["name"]
    rows = data.part("train").inputs

    def log_odds(values):
        inputs = pd.DataFrame({"x": 0.0, "y": 0.0} | {column: values})
        return np.diff(np.log(fit.model.predict(inputs).probabilities))[:, 0]

    ends = np.quantile(rows[column], [0.01, 0.99], method="nearest")
    expected = log_odds(np.linspace(*ends, 100)) - log_odds(rows[column]).mean()
    [drawn] = screen["run"]["pictures"]["curves"]["columns"][0]["scores"]
    assert drawn == pytest.approx(expected.tolist(), abs=0.01)


@pytest.mark.parametrize("config", [Config(), Config(sigma2=0.01), Config.preset("paper")])
def test_packed_weights_keep_the_probabilities_within_a_point(calls, config):
    model = train(calls, config).model
    packed = packed_scorer(model, set())
    steps = np.frombuffer(zlib.decompress(base64.b64decode(packed["weights"])), "<i2")
    design = model.features.transform(calls.part("test").inputs)
    scores = design.scores(steps.reshape(model.weights.shape) * packed["step"])
    found = softmax(scores / model.temperature, axis=1)
    assert found == pytest.approx(model.probabilities(design), abs=0.01)


def test_large_data_has_sliders_and_no_frames(calls, monkeypatch):
    monkeypatch.setattr(screen_module, "_MOST_CELLS", 100)
    what_if = WhatIf(calls, train(calls, WORDS))
    assert what_if.sliders
    assert (what_if.screen["has_frames"], frames_of(what_if)) == (False, {})


def test_rows_of_every_kind_give_plain_json():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "day": pd.date_range("2020-01-01", periods=90).strftime("%Y-%m-%d"),
            "amount": np.where(rng.random(90) < 0.2, np.nan, rng.normal(size=90)),
            "plan": rng.choice(["a", "b", ""], 90),
            "label": rng.choice(["x", "y", "z"], 90),
        }
    )
    data = read(table.to_csv(index=False))
    for rows in (data, replace(data, split=np.full(90, "train", object))):
        baseline, run = train(rows, Config(sigma2=1)), train(rows)
        for with_rows in (True, False):
            screen = WhatIf(rows, run, baseline, with_rows=with_rows).screen
            assert re.fullmatch(r"2020-\d\d-\d\d", screen["fields"][0]["value"][:10])
            json.dumps(screen, allow_nan=False)
    assert screen["run"]["accuracy"] is None


def content_of(page):
    return json.loads(re.search(r'id="content">(.*?)</script>', page.read_text("utf-8"))[1])


def test_a_page_holds_the_users_rows_only_if_asked(tmp_path):
    points = np.random.default_rng(0).normal(size=(60, 2)).round(6)
    table = pd.DataFrame(points, columns=["x", "y"]).assign(label=["a", "b"] * 30)
    table.to_csv(data := tmp_path / "moons", index=False)
    page, flags = tmp_path / "page.html", ("--sigma2", 1, "--continuous", "moment")
    for asked in ((), ("--page-rows",)):
        assert maxent("train", data, *flags, "--page", page, *asked).code == 0
        content = content_of(page)
        frames = [content["screen"]["run"], *content["frames"]]
        assert any(frame["rows"]["listed"] for frame in frames) == bool(asked)
        assert bool(content["screen"]["layouts"]["regions"]["points"]) == bool(asked)
        first = [field["value"] for field in content["screen"]["fields"]]
        assert (first in points.tolist()) == bool(asked)


@pytest.mark.slow
def test_a_page_keeps_the_model_without_its_prior_as_the_baseline(tmp_path):
    flags = "--preset", "paper", "--prior-mean", "tfidf", "--page", tmp_path / "page.html"
    assert maxent("train", "call_routing", "--shots", 2, *flags).code == 0
    assert content_of(tmp_path / "page.html")["screen"]["is_pinned"]


def test_a_page_replaces_no_other_file_and_its_options_need_it(tmp_path):
    (other := tmp_path / "notes.html").write_text("<p>mine")
    assert maxent("train", "moons", "--page", other).code == 2
    assert other.read_text() == "<p>mine"
    assert maxent("train", "moons", "--page-title", "Hello").code == 2
