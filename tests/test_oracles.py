import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import cosine_similarity

from maxent_core import Config, InputError, train
from maxent_core.priors import prior_class
from maxent_core.problem.prepared import Prepared
from maxent_core.stats.scale import ScaleProblem
from tests.helpers import training_only

WORDS = [f"w{n}" for n in range(12)]


def random_corpus(seed, classes=4, rows=30):
    rng = np.random.default_rng(seed)
    tastes = rng.dirichlet(np.full(len(WORDS), 0.3), classes)
    labels = np.arange(rows) % classes
    labels[-3:] = 0
    texts = [" ".join(rng.choice(WORDS, rng.integers(1, 7), p=tastes[c])) for c in labels]
    return texts, [f"c{c}" for c in labels]


def oracle_scores(texts, labels, queries, **settings):
    config = Config.preset("paper", **settings)
    prepared = Prepared(training_only(labels, text=texts), config)
    design = prepared.features.transform(pd.DataFrame({"text": queries}))
    return (
        prior_class(config)(prepared.dataset, config).oracle(prepared).weights.scores(design),
        prepared,
        design,
    )


def terms(text):
    return Counter([*text.split(), *pairwise(text.split())])


@pytest.mark.slow
@given(st.integers(0, 1000), st.sampled_from(["classes", "examples"]))
def test_tfidf_oracle_ranks_as_the_cosine(seed, idf_over):
    texts, labels = random_corpus(seed)
    queries, _ = random_corpus(seed + 1)
    by_text = pd.DataFrame([terms(text) for text in texts]).fillna(0)
    by_class = by_text.groupby(labels).sum()
    documents = by_class if idf_over == "classes" else by_text
    idf = np.log(len(documents) / (documents > 0).sum())
    class_vectors = by_class.div(by_class.sum(axis=1), axis=0) * idf
    query_vectors = (
        np.array([[terms(q)[term] for term in by_text] for q in queries]) * idf.to_numpy()
    )
    cosines = cosine_similarity(query_vectors, class_vectors.to_numpy())

    scores, *_ = oracle_scores(texts, labels, queries, start="tfidf", idf_over=idf_over)
    # The query's length is the same for every class, so this is the same ranking.
    lengths = np.linalg.norm(query_vectors, axis=1, keepdims=True)
    np.testing.assert_allclose(scores, cosines * lengths, atol=1e-9)


def test_on_weighted_features_the_oracle_is_the_unit_centroid():
    texts, labels = random_corpus(0)
    scores, prepared, design = oracle_scores(texts, labels, texts, start="tfidf", weighting="tfidf")
    rows = design.sparse.toarray()
    centroids = pd.DataFrame(rows).groupby(labels).sum().to_numpy()
    np.testing.assert_allclose(scores, cosine_similarity(rows, centroids), atol=1e-5)
    assert prepared.features.bias == 0.2


@given(st.integers(0, 1000), st.sampled_from([0.2, 0.5, 1.0]), st.sampled_from([0.1, 2.0]))
def test_ngram_oracle_is_the_language_models_log_probability(seed, delta, alpha):
    texts, labels = random_corpus(seed)
    vocabulary = sorted({word for text in texts for word in text.split()})
    query = list(np.random.default_rng(seed).choice(vocabulary, 6))

    def log_probability(label):
        own = [text.split() for text, its in zip(texts, labels, strict=True) if its == label]
        words = Counter(word for text in own for word in text)
        pairs = Counter(pair for text in own for pair in pairwise(text))
        total = math.log(len(own) / len(texts))
        for before, word in zip([None, *query], query, strict=False):
            alone = (words[word] + alpha) / (words.total() + alpha * len(vocabulary))
            followed = sum(n for (head, _), n in pairs.items() if head == before)
            after = pairs[before, word] / followed if followed else 0
            total += math.log(delta * alone + (1 - delta) * after)
        return total

    settings = {"start": "ngram", "delta": delta, "alpha": alpha}
    scores, prepared, _ = oracle_scores(texts, labels, [" ".join(query)], **settings)
    np.testing.assert_allclose(scores[0], [log_probability(c) for c in prepared.classes])


@given(st.integers(0, 1000), st.sampled_from([0.01, 1.0, 50.0]))
def test_k_matches_a_brute_force_search(seed, size):
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, 4, 80)
    scores = size * (rng.normal(size=(80, 4)) + 1.5 * np.eye(4)[labels])
    ks = np.linspace(0, 6, 3001) / size
    powers = np.exp(ks[:, None, None] * scores)
    losses = -np.log(powers[:, np.arange(80), labels] / powers.sum(axis=2)).sum(axis=1)
    found = ScaleProblem(scores, labels, np.ones(80)).best()
    assert found == pytest.approx(ks[losses.argmin()], abs=ks[1])


def test_an_oracle_worse_than_chance_gets_k_zero():
    labels = np.arange(6) % 3
    assert ScaleProblem(-np.eye(3)[labels], labels, np.ones(6)).best() == 0


@pytest.mark.parametrize(
    ("texts", "labels", "announced"),
    [
        (["a x", "a y", "b x", "b y", "a z", "b z"], "aabbab", ["unbounded", "smoothed"]),
        (["a", "b", "c"], "abc", ["unbounded", "No class has a row to spare", "smoothed"]),
    ],
)
def test_an_unbounded_k_falls_back_and_says_so(texts, labels, announced):
    config = Config.preset("paper", start="tfidf", early_stopping=False, max_passes=0)
    report = train(training_only(labels, text=texts), config).report
    assert 0 < report.oracle.k < 1000
    assert all(words in " ".join(report.notices) for words in announced)


def test_held_out_k_is_smaller_than_k_fitted_on_train(calls):
    def k(scale):
        return train(calls, Config(start="tfidf", scale=scale, max_passes=0)).report.oracle.k

    assert 1 < k("heldout") < k("train")
    assert (k("none"), k(2.5)) == (1, 2.5)


def test_oracles_leave_other_columns_alone():
    data = training_only(
        "aabb", text=["x", "x y", "z", "z y"], size=[1, 2, 3, 4], kind=list("pqpq")
    )
    fit = train(
        data, Config.preset("paper", prior_mean="ngram", scale="none", early_stopping=False)
    )
    words = fit.model.features.text.width
    assert fit.model.prior_mean[:words].any()
    assert not fit.model.prior_mean[words:-1].any()


def test_oracles_refuse_what_they_are_not_defined_for(calls):
    with pytest.raises(InputError, match="counts only"):
        train(calls, Config(start="ngram"))
    with pytest.raises(InputError, match="no text column"):
        train(training_only("abab", x=[1, 2, 3, 4]), Config(start="tfidf"))
