import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from maxent_core import Config
from maxent_core.features import tokens
from maxent_core.features.text import TextBlock


def fit(texts, config):
    return TextBlock.fit(pd.DataFrame({"t": texts}), ["t"], np.ones(len(texts)), config)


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
    assert [
        w for chunk in text.split() for w in tokens.words(tokens.normalise(chunk, True))
    ] == words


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
