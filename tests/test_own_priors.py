"""Keywords, earlier models, any weights, unlabelled rows and the joint scale."""

import json
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from maxent_core import (
    Config,
    DataOptions,
    InputError,
    MaxEntClassifier,
    load_dataset,
    load_model,
    save_model,
    train,
)
from maxent_core.config import given
from maxent_core.config.given import GivenFile
from maxent_core.data.splits import with_shots
from maxent_core.experiments import contenders, paper_table
from maxent_core.explain.contributions import explain
from maxent_core.export import EXPORTS, repeating
from maxent_core.priors.earlier import model_as_file
from maxent_core.priors.keyword_file import from_names, read_keywords
from maxent_core.priors.tfidf import TfidfPrior
from maxent_core.priors.unlabelled import UnlabelledPrior
from maxent_core.problem.prepared import Prepared
from maxent_core.store.run_store import RunStore
from maxent_core.store.runs import run_key
from maxent_core.store.transfer import export_runs, import_runs
from tests.conftest import ROOT
from tests.helpers import codes, maxent, read, training_only

KEYWORDS = {"billing": ("bill", "late fee"), "fault": ("router", "signal")}
TEXTS = ["my bill is too high", "the router is dead", "a late fee again", "no signal at all"]


def auto(**settings):
    return Config.preset("auto", **settings)


def halves(dataset):
    rows = dataset.rows("train")
    others = np.flatnonzero(dataset.split != "train")
    return [dataset.subset(np.union1d(rows[n::2], others)) for n in range(2)]


def without_training_rows(dataset):
    return dataset.subset(np.flatnonzero(dataset.split != "train"))


@pytest.fixture(scope="module")
def few(calls):
    return with_shots(calls, 3, 0)


# Keywords


@pytest.mark.parametrize(
    "content",
    [
        b'label,keywords\nbilling,"bill, late fee"\nfault,"router,signal"\n',
        b"Label,Keyword\nbilling,bill\nfault,router\nbilling,late fee\nfault,signal\n\n",
        b"label,keywords\nbilling,bill, late fee\nfault,router,signal\n",
        b"label,keywords\nbilling,bill\nbilling,late fee\nfault,router,signal\n",
        "keywords;class\r\nbill,  late  fee,;billing\r\nrouter, signal;fault\r\n".encode("utf-16"),
        b"billing\tbill, late fee\nfault\trouter, signal\n",
        b"label,keywords,,\nbilling,bill,late fee,\nfault,router,signal,\n",
        json.dumps([{"label": k, "keywords": v} for k, v in KEYWORDS.items()]).encode(),
    ],
)
def test_keyword_files_read_alike_however_they_are_typed(content):
    assert read_keywords(GivenFile.of("keywords.csv", content)) == KEYWORDS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "keywords.csv"),
        ("label,keywords\n", "keywords.csv"),
        ("text,label\nhello,a\nbye,b\n", 'has the columns "text", "label"'),
        ("label,keywords\n,bill\nfault,router\n", "Row 2"),
        ("label,keywords\ncats,purr\ndogs,bark\n", "is a class of this data"),
    ],
)
def test_a_bad_keyword_file_gets_one_message(tmp_path, content, cause):
    (tmp_path / "keywords.csv").write_text(content)
    ran = maxent("train", "reviews", "--keywords", tmp_path / "keywords.csv")
    assert ran.code == 2 and cause in ran.err and len(ran.err.strip().splitlines()) == 1


def test_names_are_split_at_marks_and_capitals():
    names = ["card_arrival", "GetWeather", "ATMSupport", "top-up?", "ЗаказПиццы", "天气", "+"]
    assert [words for (words,) in from_names(names).values()] == [
        *("card arrival", "get weather", "atm support", "top up", "заказ пиццы", "天气", "+")
    ]


def test_texts_without_labels_and_keywords_make_a_model_that_repeats(tmp_path):
    texts, words, out = tmp_path / "texts.csv", tmp_path / "words.csv", tmp_path / "m.maxent"
    texts.write_text("\n".join(["text", *TEXTS, "明天天气怎么样"]))
    words.write_text(
        "label,keywords\nbilling,bills\nbilling,fees\nfault,routers\n天气,天气，下雨\n"
    )
    result = maxent("train", texts, "--keywords", words, "--out", out, "--json").json
    assert result["rows"]["train"] == 0 and result["accuracy"] is None
    words.unlink()
    texts.unlink()
    assert maxent("runs", "repeat", result["run"], "--out", tmp_path / "again.maxent").code == 0
    for model in map(load_model, (out, tmp_path / "again.maxent")):
        answers = model.predict([*TEXTS[:3], "会下雨吗"]).labels
        assert answers.tolist() == ["billing", "fault", "billing", "天气"]
        shares = explain(model, TEXTS[0])
        assert shares.prior.any() and not shares.learned.any()


@pytest.mark.slow
def test_keywords_gain_with_few_rows_and_shuffled_ones_get_no_strength(few):
    report = train(few, auto(keywords="call_routing")).report
    [flat] = report.against.values()
    assert flat.accuracy_before == train(few).report.accuracy < report.accuracy - 0.1
    gain = (len(flat.mended) - len(flat.broke)) / report.metrics["test"].rows
    assert gain == pytest.approx(report.accuracy - flat.accuracy_before) and flat.p_value < 0.05
    right = read_keywords(report.config.keywords)
    shuffled = dict(zip(right, np.roll(np.array([*right.values()], object), 1), strict=True))
    one_shot = with_shots(few.subset(few.rows("train")), 1, 0)
    for data in (few, one_shot):
        fit = train(data, auto(keywords=shuffled), curves=False)
        assert fit.report.oracle.k == 0 and fit.model.prior_mean is None
        assert "prior-unused" in codes(fit.report.notices)
        # The keywords stay in the vocabulary, with no weight.
        flat = train(data, curves=False).model
        assert {
            n for n, w in zip(fit.model.features.names(), fit.model.weights, strict=True) if w.any()
        } == set(flat.features.names())
    assert train(one_shot, auto(keywords=right), curves=False).report.oracle.k > 0


def test_the_rows_confirm_overrule_and_suggest_keywords_and_a_class_needs_none(calls):
    keywords = {"TV_problem": "picture, refund, zeppelin", "fraud": "scam, phishing"}
    fit = train(calls, auto(keywords=keywords))
    notes = {note.keyword: note for note in fit.report.keywords}
    verdicts = [notes[word].verdict for word in ("picture", "refund", "zeppelin", "cancel")]
    assert verdicts == ["confirmed", "overruled", "unseen", "suggested"]
    assert (notes["refund"].rival, notes["cancel"].label) == ("refund_request", "cancel_service")
    rows = calls.inputs["text"][calls.split == "train"]
    assert notes["picture"].total == rows.str.contains(r"(?i)\bpicture\b").sum()
    assert fit.model.predict(["a phishing scam"]).labels == ["fraud"]


def test_no_word_is_suggested_by_chance_or_as_another_form_of_a_keyword():
    rng, names = np.random.default_rng(0), list("abcdef")
    filler = ["".join(rng.choice(list("klmnopqrst"), 6)) for _ in range(120)]
    rows = pd.DataFrame({"label": names * 10})
    rows["text"] = [" ".join(rng.choice(filler, 8)) for _ in rows.index]
    rows.loc[rows["label"] == "a", "text"] += " rates euro"
    keywords = {name: "rate" if name == "a" else name * 5 for name in names}
    notes = train(load_dataset(rows.assign(split="train")), auto(keywords=keywords)).report.keywords
    assert [note.keyword for note in notes if note.verdict == "suggested"] == ["euro"]


def test_bare_lines_of_text_go_with_a_labelled_test_file(tmp_path):
    (lines := tmp_path / "lines.txt").write_text("my bill, again\nthe router is dead\nhello there")
    (test := tmp_path / "test.csv").write_text(
        "intent,utterance\nbill,a big bill\nrouter,my router"
    )
    assert (
        maxent("train", lines, "--test", test, "--keywords", "names", "--json").json["accuracy"]
        == 1
    )


def test_the_estimator_takes_keywords_and_rows_without_labels():
    model = MaxEntClassifier(keywords=KEYWORDS).fit(TEXTS)
    assert model.predict(TEXTS).tolist() == ["billing", "fault"] * 2
    numbered = MaxEntClassifier(keywords={1: "bill", 2: "router", 10: "signal"})
    numbered.fit(TEXTS, [1, 2, None, np.nan])
    assert numbered.classes_.tolist() == [1, 2, 10] and numbered.predict(["signal"]) == [10]


# An earlier model


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("call_routing", Config(calibrate=True)),
        ("tickets", auto()),
        ("quadrants", auto()),
        ("moons", Config(knots=5)),
    ],
)
def test_without_new_evidence_the_predictions_are_the_earlier_models(name, settings):
    first, second = halves(load_dataset(name))
    old = train(first, settings).model
    file, rows = model_as_file(old), second.inputs
    for data, config in (
        (without_training_rows(second), auto(prior_model=file)),
        (second, auto(prior_model=file, max_passes=0)),
        (second, Config(prior_model=file, sigma2=1e-10)),
    ):
        new = train(data, config, curves=False).model
        assert new.predict(rows).probabilities == pytest.approx(
            old.predict(rows).probabilities, abs=1e-4
        )


def test_a_released_model_serves_as_a_prior():
    old = load_model(file := ROOT / "tests" / "fixtures" / "f39724f" / "text.maxent")
    new = MaxEntClassifier(prior_model=file, sigma2=1e-10).fit(TEXTS[:2], old.classes[:2])
    assert new.predict_proba(TEXTS) == pytest.approx(old.predict(TEXTS).probabilities, abs=1e-5)


def test_an_earlier_model_keeps_what_it_knew_and_says_what_changed(calls, tmp_path):
    first, second = halves(calls)
    old = train(first).model
    fit = train(second, auto(prior_model=model_as_file(old)))
    flat, earlier = fit.report.against.values()
    assert fit.report.accuracy > max(flat.accuracy_before, earlier.accuracy_before)
    test = calls.subset(calls.rows("test"))
    was, now = (model.predict(test.inputs).labels == test.labels for model in (old, fit.model))
    assert earlier.broke == test.inputs.index[was & ~now].tolist()
    assert earlier.mended == test.inputs.index[~was & now].tolist()

    # Its vocabulary has grown, and the file and the exported predictor both know how.
    save_model(fit.model, tmp_path / "new.maxent")
    predictor = {"__name__": "predictor"}
    exec(EXPORTS["python"](load_model(tmp_path / "new.maxent")), predictor)
    texts = test.inputs["text"].tolist()[:20]
    exported = [list(predictor["predict"](text)["probabilities"].values()) for text in texts]
    assert exported == pytest.approx(fit.model.predict(texts).probabilities, abs=1e-4)


def test_new_classes_and_categories_join_and_old_ones_need_no_rows():
    old = train(training_only("ab" * 20, kind=["x", "y"] * 20), auto()).model
    rows = training_only("bc" * 20, kind=["y", "z"] * 20)
    new = train(rows, auto(prior_model=model_as_file(old))).model
    assert new.predict(pd.DataFrame({"kind": list("xyz")})).labels.tolist() == list("abc")


def test_old_classes_are_not_forgotten_when_only_a_new_one_has_rows(calls):
    is_new, is_train = calls.labels == "tv_problem", calls.split == "train"
    old = train(calls.subset(np.flatnonzero(~is_new)))
    rows = calls.subset(np.flatnonzero((is_new & is_train) | (calls.split == "test")))
    new = train(rows, auto(prior_model=model_as_file(old.model))).model
    test = calls.subset(calls.rows("test"))
    is_right, is_new = new.predict(test.inputs).labels == test.labels, test.labels == "tv_problem"
    assert is_right[~is_new].mean() > old.report.accuracy - 0.05
    assert is_right[is_new].mean() > 0.6


def test_a_stored_run_is_a_prior_and_a_model_for_other_columns_is_refused():
    run = maxent("train", "moons", "--sigma2", 1, "--json").json["run"]
    result = maxent("train", "moons", "--shots", 5, "--prior-model", f"run:{run}", "--json").json
    assert [rival["name"] for rival in result["against"]] == ["flat", "earlier"]
    ran = maxent("train", "reviews", "--prior-model", f"run:{run}")
    assert ran.code == 2 and "is for other columns" in ran.err


# Any weights


@pytest.mark.slow
@pytest.mark.parametrize("name", ["reviews", "moons"])
def test_exported_weights_come_back_as_the_prior_mean(name, tmp_path):
    dataset = load_dataset(name)
    model = train(dataset).model
    (file := tmp_path / "weights.csv").write_text(EXPORTS["csv"](model) + "zeppelin,1,2\n")
    fit = train(dataset, Config(prior_weights=file, scale="none"), curves=False)
    assert fit.model.prior_mean == pytest.approx(model.weights, abs=1e-5)
    assert any("Left out 1 of the" in n and "zeppelin" in n for n in fit.report.notices)


def test_an_oracle_of_ones_own_and_bad_weights():
    own = {"fault": {"Bill": 50.0, "=": 1.0}}
    labels = ["billing", "fault"] * 2
    model = MaxEntClassifier(prior_weights=own, scale=1, sigma2=1).fit(TEXTS, labels)
    assert model.predict(["bill"]) == ["fault"]
    for bad, cause in (
        ({"other": {"bill": 1}}, "No column"),
        ({"fault": {"zeppelin": 1}}, "No row"),
        (pd.DataFrame({"feature": ["bill"], "fault": ["lots"]}), "not a finite number"),
    ):
        with pytest.raises(InputError, match=cause):
            MaxEntClassifier(prior_weights=bad).fit(TEXTS, labels)


# Unlabelled rows


def test_self_training_gains_and_goes_with_keywords(few):
    alone = train(few, auto(self_train=True)).report
    both = train(few, auto(self_train=True, keywords="call_routing")).report
    assert alone.against["flat"].accuracy_before + 0.03 < alone.accuracy < both.accuracy


@pytest.mark.slow
def test_self_training_declines_a_pool_of_another_kind(calls, few):
    one_class = calls.inputs["text"][calls.labels == "tv_problem"]
    reviews = load_dataset("reviews").inputs["text"].str[::-1]
    flat = train(few).model.weights
    for pool, reason in ((one_class, '"tv_problem"'), (reviews, "their words"), ((), "no unl")):
        fit = train(replace(few, unlabelled=tuple(pool)), Config(self_train=True))
        [declined] = [n for n in fit.report.notices if n.code == "self-training-declined"]
        assert reason in declined and declined.is_grave
        assert np.array_equal(fit.model.weights, flat)


def test_held_out_rows_never_enter_the_pool():
    rows = ["a one,a,train,1", "b two,b,train,2", "a three,a,test,3"]
    rows += ["kept,,train,4", "also kept,,,5", "marked,,test,6", "grouped,,train,3", "A  three,,,7"]
    dataset = read("\n".join(["text,label,split,who", *rows]), text="text", group="who")
    file = GivenFile.of("more.csv", b"message,split\nfrom a file,train\nnot this,test\n")
    pool = UnlabelledPrior(dataset, Config(self_train=True, unlabelled=file)).pool
    assert pool == ["kept", "also kept", "from a file"]


@pytest.mark.slow
def test_unlabelled_copies_of_training_rows_change_neither_weights_nor_temperature(few):
    copies = tuple(few.part("train").inputs["text"])
    plain, doubled = (
        train(data, auto(self_train=True)).model
        for data in (few, replace(few, unlabelled=(*few.unlabelled, *copies)))
    )
    assert doubled.temperature == plain.temperature != 1
    assert np.array_equal(doubled.weights, plain.weights)


@pytest.mark.slow
def test_unlabelled_rows_change_a_key_only_where_they_play_a_part(few, tmp_path):
    other, config = replace(few, unlabelled=few.unlabelled[::2]), Config(self_train=True)
    assert other.fingerprint == few.fingerprint
    assert run_key(other, Config()) == run_key(few, Config())
    store, target = RunStore(), RunStore(tmp_path / "other.sqlite")
    for data in (few, other):
        store.add_run(data, train(data, config.replace(keywords="call_routing")).report)
    import_runs(target, "export", export_runs(store))
    for run, data in zip(target.runs(few.fingerprint), (other, few), strict=True):
        assert target.dataset(run.data_key).unlabelled == data.unlabelled
        assert run.config.keywords.read() == Config(keywords="call_routing").keywords.read()
    target.delete([run.id for run in target.runs()])
    assert target.with_files(Config.from_dict(run.config.to_dict())).keywords.at_hand() is None


# The joint scale


def test_the_joint_scale_is_the_optimum_over_k_and_the_weights(calls):
    data = calls.subset(np.flatnonzero(np.isin(calls.labels, sorted(set(calls.labels))[:3])))
    config = Config(weighting="counts", word_ngrams="1", char_ngrams="none", sigma2=1, tol=1e-8)
    config = config.replace(prior_mean="tfidf", scale="joint")
    prepared = Prepared(data, config)
    oracle, x, y = (
        TfidfPrior(data, config).oracle(prepared),
        prepared.designs["train"].toarray(),
        prepared.labels["train"],
    )
    held, onehot = oracle.out_of_fold_scores, np.eye(3)[y]

    def objective(values):
        k, offset = values[0], values[1:].reshape(-1, 3)
        scores = x @ offset + k * held
        residuals = softmax(scores, axis=1) - onehot
        value = logsumexp(scores, axis=1).sum() - (scores * onehot).sum() + (offset**2).sum() / 2
        return value, np.append((residuals * held).sum(), x.T @ residuals + offset)

    best = minimize(objective, np.zeros(1 + 3 * x.shape[1]), jac=True, method="L-BFGS-B", tol=1e-12)
    for solver in ("dual", "lbfgs"):
        fit = train(data, config.replace(solver=solver), curves=False)
        k = fit.report.oracle.k
        assert k == pytest.approx(best.x[0], rel=0.03)
        assert fit.report.objective == pytest.approx(best.fun, rel=1e-3)
        offset = fit.model.weights - oracle.weights.matrix(prepared.features, k)
        assert offset == pytest.approx(best.x[1:].reshape(-1, 3), abs=0.02)


def test_the_joint_scale_is_a_sixth_column_of_the_table(calls):
    five = paper_table.plan(calls, Config.preset("paper"), "ngram")
    six = paper_table.plan(calls, Config.preset("paper", scale="joint"), "ngram")
    assert [cell for cell in six.cells if cell.config.scale != "joint"] == list(five.cells)
    assert six.values("setting")[5:] == ["joint (ours)"]


# Settings


def test_a_prior_that_is_brought_is_the_start_and_the_mean_until_another_is_chosen():
    base = Config(keywords="names")
    named = contenders.parse(
        base, ["flat", "own-prior", "mean", "self_train=true", "keywords=none"]
    )
    uses = [(c.start, c.prior_mean, c.keywords) for c in named.values()]
    flat, own = ("flat", "zero", None), ("keywords", "keywords", "names")
    assert uses == [
        flat,
        own,
        ("tfidf", "tfidf", None),
        ("unlabelled", "unlabelled", "names"),
        flat,
    ]
    with pytest.raises(InputError, match="one prior"):
        Config(keywords="names", prior_mean="tfidf")


def test_a_file_is_known_by_its_content_and_a_shared_server_reads_none(
    tmp_path, monkeypatch, calls
):
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text("label,keywords\ntv_problem,tv\n")
    first, second = (auto(keywords=tmp_path / name) for name in ("a.csv", "b.csv"))
    assert run_key(calls, first) == run_key(calls, second)
    origin = replace(calls.origin, options=DataOptions(labels_optional=True))
    assert shlex.split(repeating.command(origin, first))[3:] == ["--keywords", f"{tmp_path}/a.csv"]
    (tmp_path / "b.csv").write_text("label,keywords\ntv_problem,telly\n")
    assert run_key(calls, first) != run_key(calls, auto(keywords=tmp_path / "b.csv"))
    monkeypatch.setattr(given, "_may_read_paths", False)
    with pytest.raises(InputError, match="shared server"):
        Config(keywords=tmp_path / "a.csv")
    assert Config.from_dict(first.to_dict()) == first


def test_keywords_that_do_not_help_leave_no_trace_in_the_model():
    data = load_dataset("call_routing", DataOptions(shots=5))
    classes = sorted(set(data.labels))
    wrong = {
        own: [other.replace("_", " ")] for own, other in zip(classes, classes[::-1], strict=True)
    }
    refused, flat = train(data, Config(keywords=wrong)), train(data)
    assert "prior-unused" in {notice.code for notice in refused.report.notices}
    made, expected = (own.model.predict(data.inputs).probabilities for own in (refused, flat))
    assert made == pytest.approx(expected, abs=1e-6)
