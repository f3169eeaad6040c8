"""Word meanings, with an encoder whose synonyms lie close together."""

import numpy as np
import pandas as pd
import pytest

from maxent_core import Config, DataOptions, InputError, load_dataset, load_model, save_model, train
from maxent_core.features import onnx_encoder, word_vectors
from maxent_core.priors.earlier import model_as_file
from maxent_core.whatif.pictures import pictures_of
from tests.conftest import skip_outside_ci
from tests.encoders import in_folder, tiny_encoder
from tests.test_export import assert_files_agree

# No row has the last word of each class.
SYNONYMS = {
    "money": ["refund", "payment", "invoice", "charge", "reimburse"],
    "fault": ["broken", "dead", "faulty", "crashed", "kaput"],
    "moving": ["address", "house", "flat", "street", "dwelling"],
}
FILLERS = ["the", "my", "your", "is", "it"]
UNSEEN = [own[-1] for own in SYNONYMS.values()]


def word_table():
    rng = np.random.default_rng(0)
    vectors = {word: rng.normal(size=32) for word in ("[UNK]", *FILLERS)}
    for words in SYNONYMS.values():
        centre = rng.normal(size=32)
        vectors |= {word: centre + 0.3 * rng.normal(size=32) for word in words}
    return vectors


@pytest.fixture(scope="module")
def meant(tmp_path_factory):
    folder = in_folder(tmp_path_factory.mktemp("encoder"), tiny_encoder(vectors=word_table()))
    return {"encoder": folder, "encoder_use": "words"}


def rows_of(classes=SYNONYMS, repeats=1):
    rng = np.random.default_rng(1)
    found = [
        (" ".join([*rng.choice(FILLERS, 2), word]), label, "train")
        for label in classes
        for word in SYNONYMS[label][:-1] * repeats
    ]
    found += [(f"my {SYNONYMS[label][-1]}", label, "test") for label in classes]
    return pd.DataFrame(found, columns=["text", "label", "split"])


def data_of(rows):
    return load_dataset(rows, DataOptions(text="text"))


def codes(fit):
    return {notice.code for notice in fit.report.notices}


def test_the_words_weights_are_the_optimum_under_the_covariance_of_their_meanings(meant):
    data = data_of(rows_of())
    model = train(data, Config(sigma2=3, tol=1e-10, **meant)).model
    text, rows = model.features.text, data.part("train")
    errors = (rows.labels[:, None] == model.classes) - model.predict(rows.inputs).probabilities
    own = 3 * (text.transform(rows.inputs).T @ errors)

    words, vectors = zip(*list(word_table().items())[1:], strict=True)
    places, ranks = [text.word_index[word] for word in words], np.arange(len(words))[:, None]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) * text.idf[places, None]
    vectors *= (ranks + 30) / (ranks + 160)
    shared = np.zeros_like(own)
    shared[places] = vectors @ vectors.T @ own[places]
    # W = σ²(I + c·EEᵀ)Xᵀ(Y − P), where c gives the meanings two thirds of a text's squared length.
    sums = text.transform(rows.inputs)[:, places] @ vectors
    c = 2 / np.square(sums).sum(axis=1).mean()
    np.testing.assert_allclose(model.weights[:-1], own + c * shared, atol=1e-4)


def test_a_word_that_no_row_has_is_answered_and_exported_without_the_encoder(
    meant, tmp_path, monkeypatch
):
    data = data_of(rows_of())
    assert train(data).model.predict(UNSEEN).abstain.all()
    fit = train(data, Config(**meant))
    assert (fit.report.accuracy, "meanings-used" in codes(fit)) == (1, True)
    save_model(fit, tmp_path / "model.maxent")
    monkeypatch.setattr(onnx_encoder, "find_spec", lambda name: None)
    model = load_model(tmp_path / "model.maxent")

    made = model.predict([f"is it the {word}" for word in UNSEEN], reasons=1)
    assert made.labels.tolist() == list(SYNONYMS)
    assert [own[0]["term"] for own in made.reasons] == UNSEEN
    assert model.predict([*UNSEEN, "zzz"]).abstain.tolist() == [False, False, False, True]
    rows = pd.DataFrame({"text": ["Reimburse my kaput kaput house!", "dwelling", "", "zzz"]})
    assert_files_agree(model, rows, tmp_path)
    shown = pictures_of(model, data, False)["words"].layout
    marked = np.array(shown["words"])[np.array(shown["meant"])]
    assert set(marked) == set(UNSEEN)


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"weighting": "counts", "prior_mean": "ngram"},
        {"prior_mean": "tfidf", "scale": "joint"},
        {"self_train": True, "unlabelled": ["my refund", "it is dead", "the house"]},
        {"early_stopping": True, "solver": "sga"},
    ],
)
@pytest.mark.parametrize("has_table", [False, True])
def test_it_works_beside_other_priors_and_columns(meant, settings, has_table, tmp_path):
    rows = rows_of(repeats=2)
    rows = rows.assign(age=np.arange(len(rows)) * 7 % 11 + 0.5) if has_table else rows
    fit = train(data_of(rows), Config(**meant, **settings))
    save_model(fit, tmp_path / "model.maxent")
    made = load_model(tmp_path / "model.maxent").predict(rows[rows["split"] == "test"], reasons=1)
    assert (made.labels.tolist(), fit.report.accuracy) == (list(SYNONYMS), 1)
    assert [own[0]["term"] for own in made.reasons] == UNSEEN


def test_keywords_alone_find_their_synonyms_and_suggest_them(meant):
    rows = rows_of().assign(label=lambda rows: rows["label"].where(rows["split"] == "test", ""))
    keywords = {label: [own[0], "it"] for label, own in SYNONYMS.items()}
    data = load_dataset(rows, DataOptions(text="text", labels_optional=True))
    fit = train(data, Config(keywords=keywords, **meant))
    suggested = {note.keyword: note.label for note in fit.report.keywords if not note.total}
    assert fit.report.accuracy == 1
    assert [suggested.get(word) for word in UNSEEN] == list(SYNONYMS)


def test_a_function_word_is_never_suggested():
    rows = [(f"{own} {n}", own[-3:]) for own in ("your name abc", "my bill xyz") for n in range(30)]
    data = data_of(pd.DataFrame(rows, columns=["text", "label"]))
    notes = train(data, Config(keywords="names")).report.keywords
    assert {note.keyword for note in notes if note.verdict == "suggested"} == {"name", "bill"}


def test_an_update_goes_on_with_meanings_and_keeps_the_earlier_ones(meant):
    first = train(data_of(rows_of(["money", "fault"])), Config(**meant)).model
    rows = pd.concat([rows_of(["moving"], 2), rows_of(["fault"]).assign(split="train")[-2:]])
    model = train(data_of(rows), Config(prior_model=model_as_file(first))).model
    text = model.features.text
    assert model.predict(UNSEEN).labels.tolist() == list(SYNONYMS)
    assert {text.word_terms[n] for n in text.meaning_only} == {"reimburse", "dwelling"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "code"),
    [(["refund", "payment"], "meanings-unused"), (["возврат", "платёж"], "meanings-unread")],
)
def test_meanings_that_do_not_help_leave_the_plain_model(meant, words, code):
    texts = [f"{words[n % 2]} {n // 2 % 2} {n % 101 + 2}" for n in range(400)]
    labels = ["ab"[n // 2 % 2] if n % 7 else "a" for n in range(400)]
    data = data_of(pd.DataFrame({"text": texts, "label": labels}))
    fit, plain = train(data, Config(**meant)), train(data).model
    assert code in codes(fit)
    assert np.array_equal(fit.model.weights, plain.weights)
    assert fit.model.temperature == plain.temperature


def test_without_single_words_it_is_refused(meant):
    with pytest.raises(InputError, match="single words"):
        train(data_of(rows_of()), Config(word_ngrams="none", **meant))


def test_of_too_many_words_those_of_the_texts_language_are_kept(monkeypatch):
    monkeypatch.setattr(word_vectors, "_MOST_WORDS", 2)
    words = ("które", "rechnung", "through", "zahlungen")
    kept = word_vectors._spelt_most_like(words, "die zahlung und die abrechnungen")
    assert kept == ("rechnung", "zahlungen")


@pytest.mark.slow
@pytest.mark.parametrize(("name", "floor"), [("banking77_5", 0.70), ("clinc150_5", 0.785)])
def test_accuracy_with_five_examples_a_class(public, name, floor):
    data, config = public(f"few/{name}"), Config(encoder=onnx_encoder.USUAL_ENCODER)
    try:
        fit = train(data, config.replace(encoder_use="words"), curves=False)
    except InputError as error:
        skip_outside_ci(str(error))
    assert fit.report.accuracy >= floor
