"""One question has one answer, wherever it is asked; and labels that are noise show no skill."""

import re
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from maxent_core import (
    Config,
    DataOptions,
    MaxEntClassifier,
    cross_validate,
    evaluate,
    load_dataset,
    load_model,
    refit,
    save_model,
    train,
    write_report,
)
from maxent_core.config import PRIORS
from maxent_core.store.bookmarks import Upload
from tests.helpers import codes, maxent
from tests.sessions import Server, revise, trained, use

WORDS = np.array([f"w{n}" for n in range(150)])
FIGURES = ("accuracy", "accuracy_interval", "log_loss", "auc", "macro_f1")


def messages(seed, is_noise):
    """Sixty customers, each with near-equal messages and one label."""
    rng = np.random.default_rng(seed)
    labels = rng.choice(["stay", "leave"], 60)
    rows = []
    for customer, label in enumerate(labels):
        cue = rng.choice(["stay", "leave"]) if is_noise or rng.random() < 0.3 else label
        own = " ".join(rng.choice(WORDS, 4))
        rows += [(f"{cue} {own} {rng.choice(WORDS)}", f"c{customer}", label) for _ in range(4)]
    frame = pd.DataFrame(rows, columns=["text", "who", "label"])
    return frame.assign(w=rng.uniform(500, 2500, len(frame)).round(1), n=rng.integers(1, 4, 240))


def case(seed, folder, is_noise):
    """Every prior meets each kind of weight. Groups, costs and refitting are drawn."""
    rng, prior = np.random.default_rng(seed), [None, *PRIORS][seed // 3]
    is_grouped = is_noise or rng.random() < 0.5
    frame, amount = messages(seed, is_noise), [{}, {"weight": "w"}, {"frequency": "n"}][seed % 3]
    options = amount | ({"group": "who"} if is_grouped else {})
    further = {"number": "hour"} if prior == "curves" else {}
    frame, options = frame.assign(hour=rng.integers(0, 24, len(frame))), options | further
    frame[["text", "label", *options.values()]].to_csv(folder / "rows.csv", index=False)
    settings = {"char_ngrams": "none"} | ({"costs": "3:1"} if rng.random() < 0.5 else {})
    if prior in ("tfidf", "ngram"):
        settings |= {"prior_mean": prior, "weighting": "counts"}
    elif prior == "keywords":
        settings["keywords"] = "names"
    elif prior == "unlabelled":
        messages(seed + 100, is_noise)[["text"]].to_csv(folder / "pool.csv", index=False)
        settings |= {"prior_mean": prior, "unlabelled": folder / "pool.csv"}
    elif prior == "weights":
        (folder / "weights.csv").write_text("feature,stay,leave\nstay,2,0\nleave,0,2\n")
        settings["prior_weights"] = folder / "weights.csv"
    elif prior == "curves":
        (folder / "curves.csv").write_text("column,value,score,leeway\nhour,0,0,0\nhour,23,0.5,0\n")
        settings["prior_curves"] = folder / "curves.csv"
    elif prior == "model":  # which has seen every other customer
        seen = frame[frame.index // 4 % 2 == 0]
        MaxEntClassifier(char_ngrams="none").fit(seen["text"], seen["label"]).save(folder / "old")
        settings["prior_model"] = folder / "old"
    return options | {"text": "text"}, settings, rng.random() < 0.5


def flags(values):
    return [f"--{name.replace('_', '-')}={value}" for name, value in values.items()]


SEEDS = range(3 * (1 + len(PRIORS)))


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_every_front_end_gives_the_same_figures(seed, tmp_path):
    options, settings, refits = case(seed, tmp_path, is_noise=False)
    file, config = tmp_path / "rows.csv", Config(**settings)
    data = load_dataset(file, DataOptions(**options))
    fit = train(data, config, review=False)
    found = evaluate(fit.model, data)
    expected = {name: pytest.approx(found.to_dict()[name], abs=1e-6) for name in FIGURES}

    # scikit-learn agrees, on the rows that were judged and by their weights.
    rows, made = found.performance.rows, found.made
    weighted = {"sample_weight": rows.weights}
    assert expected["accuracy"] == metrics.accuracy_score(rows.labels, made.labels, **weighted)
    assert expected["log_loss"] == metrics.log_loss(rows.labels, made.probabilities, **weighted)
    assert expected["macro_f1"] == metrics.f1_score(
        rows.labels, made.labels, average="macro", **weighted
    )

    arguments = [*flags(options | settings), "--out", tmp_path / "m", *["--refit"] * refits]
    printed = maxent("train", file, *arguments, "--report", tmp_path / "r.md", "--json").json
    assert {name: printed[name] for name in FIGURES} == expected
    shipped = refit(data, fit) if refits else fit.model
    assert np.allclose(load_model(tmp_path / "m").weights, shipped.weights)
    if not refits:
        printed = maxent("evaluate", tmp_path / "m", file, "--json").json
        assert {name: printed[name] for name in FIGURES} == expected

    write_report(found, tmp_path / "own.md")
    low, high = fit.report.metrics["test"].interval
    for report in ("r.md", "own.md"):
        line = re.search(r"\| accuracy .*", (tmp_path / report).read_text())[0]
        assert re.findall(r"[\d.]+%", line) == [
            f"{x:.1%}" for x in (fit.report.accuracy, low, high)
        ]

    session = use(Server(tmp_path / "server").visit(), Upload(file.name, file.read_bytes()))
    revise(session, lambda draft: draft.with_options(**options))
    for given in config.files.values():
        session.space.store.add_file(given)
    session.change(**config.changes_from(Config()))
    assert trained(session).run.report.metrics == fit.report.metrics

    # The estimator knows no groups, so its folds differ, and with them what they choose.
    if "group" not in options:
        own = data.part("train")
        with warnings.catch_warnings(action="ignore"):
            estimator = MaxEntClassifier(
                **settings | {"scale": fit.report.oracle.k} if fit.report.oracle else settings
            )
            estimator.fit(own.inputs, own.labels, own.weights)
        assert estimator.predict_proba(rows.inputs) == pytest.approx(made.probabilities, abs=0.02)


@pytest.mark.slow
def test_with_labels_that_are_noise_no_figure_beats_chance(tmp_path):
    beats, areas = [], []
    for seed in SEEDS:
        options, settings, _ = case(seed, tmp_path, is_noise=True)
        data = load_dataset(tmp_path / "rows.csv", DataOptions(**options))
        scored = cross_validate(data, Config(**settings), 2).scored
        # A model that has seen a row or its group ranks it rightly, whatever its threshold.
        assert scored.auc.value < 0.8, seed
        areas.append(scored.auc.value)
        tested = train(data, Config(**settings), curves=False).report.auc
        beats += [own.low > 0.5 for own in (scored.auc, tested) if own]
    assert np.mean(beats) <= 0.05 and np.mean(areas) < 0.53


def test_groups_widen_the_interval_for_new_rows_too(tmp_path):
    frame = messages(0, is_noise=False)[["text", "who", "label"]]
    save_model(train(load_dataset(frame, DataOptions(group="who"))), tmp_path / "m")
    new = messages(1, is_noise=False)[["text", "who", "label"]]
    model = load_model(tmp_path / "m")
    grouped, plain = (
        np.ptp(evaluate(model, rows).to_dict()["accuracy_interval"])
        for rows in (new, new.drop(columns="who"))
    )
    assert grouped > 1.6 * plain


def test_an_ignored_setting_is_named_everywhere():
    data = load_dataset("moons").subset(np.arange(100))
    report = train(data, Config.preset("auto", sigma2=0.001, patience=9)).report
    assert [n.split()[0] for n in report.notices if n.code == "ignored-setting"] == [
        *("--sigma2", "--patience")
    ]
    assert "ignored-setting" not in codes(train(data).report.notices)
    with pytest.warns(UserWarning, match="--sigma2 has no effect"):
        MaxEntClassifier(preset="auto", sigma2=0.001).fit(data.inputs, data.labels)
    assert maxent("train", "moons", "--min-count=1", "--min-count=2").err.count("--min-count") == 1
    refused = maxent("compare", 1, 2, "--sigma2", 5)
    assert refused.code == 2 and "--sigma2" in refused.err


def test_the_variance_factor_changes_the_freedom_and_nothing_else():
    data = load_dataset("quadrants")
    tight, usual, loose = (train(data, Config(variance_factor=f)) for f in (1e-3, 1, 30))
    assert tight.model.features.names() == usual.model.features.names()
    assert tight.model.scales[0] == pytest.approx(usual.model.scales[0] * 1e-3**0.5)
    losses = [fit.report.metrics["train"].log_loss for fit in (tight, usual, loose)]
    assert losses[0] > losses[1] > losses[2]


def test_there_is_one_default():
    assert Config() == Config.preset("auto") == Config.preset() == Config.from_dict({})
    assert Config(sigma2=3) == Config.preset("accurate", sigma2=3)
    assert maxent("train", "moons", "--json").json["config"] == Config().to_dict()
    assert train(load_dataset("moons")).report.config == Config()


def test_figures_that_cover_fewer_rows_say_so(tmp_path):
    frame = messages(0, is_noise=False)[["text", "label"]]
    frame[:120].to_csv(tmp_path / "train.csv", index=False)
    frame[120:].assign(label=["other"] * 50 + [*frame["label"][170:]]).to_csv(
        tmp_path / "test.csv", index=False
    )
    trained = maxent(
        "train", tmp_path / "train.csv", "--test", tmp_path / "test.csv", "--out", tmp_path / "m"
    )
    judged = maxent("evaluate", tmp_path / "m", tmp_path / "test.csv")
    assert "(of 70 rows)" in trained.out and "log loss, of the 70 rows" in judged.out
    assert "--off-topic-label" in trained.err and "--off-topic-label" in judged.err
