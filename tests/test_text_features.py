import math
from dataclasses import replace
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB

from maxent_core import Config
from maxent_core.features import counting, tokens
from maxent_core.features import text as text_features
from maxent_core.features.text import TextBlock
from maxent_core.reading.cells.spelling import normalise


def fit(texts, config, labels=None):
    labels = np.zeros(len(texts), int) if labels is None else labels
    return TextBlock.fit(pd.DataFrame({"t": texts}), ["t"], labels, np.ones(len(texts)), config)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I paid $5.50, OK?", ["i", "paid", "$", "5", ".", "50", ",", "ok", "?"]),
        ("don’t 👍️", ["don", "'", "t", "👍"]),
        ("नमस्ते Привет", ["नमस्ते", "привет"]),
        ("cafe\u0301 ｆｕｌｌ", ["café", "full"]),
        ("订ABC机票", ["订", "abc", "机", "票"]),
    ],
)
def test_words(text, words):
    assert [w for chunk in text.split() for w in tokens.words(normalise(chunk, "fold"))] == words


@given(
    st.lists(st.text("abc ", max_size=25), min_size=1, max_size=8),
    st.sampled_from([(1, 1), (1, 2), (2, 3), (1, 4)]),
)
def test_counts_equal_scikit_learns(texts, lengths):
    texts = [*texts, "a b c a"]
    block, counts = fit(texts, Config.preset("paper", word_ngrams=lengths))
    peer = CountVectorizer(token_pattern=r"\w+", ngram_range=lengths)
    np.testing.assert_array_equal(counts.toarray(), peer.fit_transform(texts).toarray())
    assert block.word_terms == list(peer.get_feature_names_out())


_TEXTS = st.lists(st.text("abAΣİß1.´ﷺ订👍\u0301\u200b\0\x1c\xa0\t  ", max_size=20), max_size=5)
_LENGTHS = st.sampled_from([None, (1, 1), (1, 3), (2, 3)])


@given(_TEXTS, _TEXTS, _TEXTS, _LENGTHS, _LENGTHS, st.sampled_from(["keep", "fold", "lower"]))
def test_texts_count_the_same_one_by_one_and_in_batches(first, later, asked, words, letters, case):
    config = Config(word_ngrams=words, char_ngrams=letters if words else (2, 4))
    block = replace(fit([*first, "a b a b"], config)[0], case=case)
    block = block.grown(pd.DataFrame({"t": later}, dtype="str"), np.ones(len(later)), Config())
    inputs = pd.DataFrame({"t": [*first, *later, *asked]}, dtype="str")
    with mock.patch.object(text_features, "_FEW_CHARACTERS", math.inf):
        one_by_one = block.transform(inputs)
    with (
        mock.patch.object(text_features, "_FEW_CHARACTERS", -1),
        mock.patch.object(counting, "_BATCH", 40),
    ):
        batched = block.transform(inputs)
    assert one_by_one.shape == batched.shape
    for part in ("indptr", "indices", "data"):
        np.testing.assert_array_equal(getattr(one_by_one, part), getattr(batched, part))


def test_many_short_texts_keep_their_rows_in_a_wide_vocabulary():
    # More texts in one batch than fit beside a column's number in 32 bits.
    terms, ids = [""] * (1 << 22), np.arange(2000, dtype=np.int32) * 2000
    words = counting.Sequences(ids, np.arange(2001), terms)
    chunks = counting.chunk_texts([""] * 2000, "keep")
    counts = counting.tally(chunks, words, counting.Sequences.of([]), np.array([0]))
    np.testing.assert_array_equal(counts.nonzero(), [np.arange(2000), ids])


def test_each_chunk_gets_the_character_lengths_of_its_own_script():
    block, counts = fit(["ab 订票 订票"], Config(weighting="counts", char_ngrams="3-4"))
    found = dict(zip(block.char_terms, counts.toarray()[0, len(block.word_terms) :], strict=True))
    unspaced = ["订", "票", " 订", "订票", "票 ", " 订票", "订票 "]
    assert found == dict.fromkeys([" ab", "ab ", " ab "], 1) | dict.fromkeys(unspaced, 2)


def test_weighted_features_equal_scikit_learns(calls):
    texts = calls.inputs["text"].str.replace("[^a-zA-Z ]", "", regex=True).tolist()
    block, _ = fit(texts[:300], Config())
    ours = block.transform(pd.DataFrame({"t": texts[300:]})).toarray()
    peers = (
        TfidfVectorizer(token_pattern=r"\w+", ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
    )
    theirs = np.hstack([peer.fit(texts[:300]).transform(texts[300:]).toarray() for peer in peers])
    np.testing.assert_allclose(ours, theirs / np.sqrt(2), atol=1e-6)


@pytest.mark.parametrize("classes", [2, 12])
def test_contrast_multiplies_the_idf_by_what_naive_bayes_finds(calls, classes):
    texts = calls.inputs["text"].str.replace("[^a-zA-Z ]", "", regex=True).tolist()
    labels = pd.factorize(calls.labels)[0] % classes
    plain, favouring = (
        fit(texts, Config(char_ngrams=None, contrast=power), labels)[0] for power in (0, 0.5)
    )
    present = CountVectorizer(token_pattern=r"\w+", ngram_range=(1, 2), binary=True)
    logs = MultinomialNB().fit(present.fit_transform(texts), labels).feature_log_prob_
    expected = np.sqrt(logs.max(axis=0) - logs.mean(axis=0))
    np.testing.assert_allclose(favouring.idf / plain.idf, expected, atol=2e-3)


def test_a_text_of_even_handed_terms_keeps_its_length():
    _, features = fit(["same", "same"], Config(contrast=2), np.arange(2))
    np.testing.assert_allclose(np.linalg.norm(features.toarray(), axis=1), 1, rtol=1e-5)


def test_minimum_count_and_case():
    texts = ["Big dog", "big cat", "big dog"]
    assert fit(texts, Config.preset("paper", min_count=2))[0].word_terms == [
        "big",
        "big dog",
        "dog",
    ]
    assert fit(texts, Config.preset("paper", min_count=2, lowercase=False))[0].word_terms == [
        "big",
        "dog",
    ]


@given(st.lists(st.text(max_size=30), min_size=2, max_size=6))
def test_a_texts_features_do_not_depend_on_its_neighbours(texts):
    block, fitted = fit(texts, Config())
    for n, text in enumerate(texts):
        alone = block.transform(pd.DataFrame({"t": [text]}))
        np.testing.assert_array_equal(alone.toarray()[0], fitted.toarray()[n])
