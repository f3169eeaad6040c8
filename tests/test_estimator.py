import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_wine
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import (
    check_transformer_get_feature_names_out,
    check_transformer_get_feature_names_out_pandas,
    parametrize_with_checks,
)

from maxent_core import MaxEntClassifier, load_model, train
from maxent_core.config import SETTINGS


@pytest.mark.slow
@parametrize_with_checks([MaxEntClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_its_parameters_are_the_settings():
    assert set(MaxEntClassifier().get_params()) == {"preset", *SETTINGS}


def test_texts_give_the_model_that_train_gives(calls, tmp_path):
    rows = calls.subset(calls.rows("train"))
    texts = calls.inputs["text"].tolist()
    model = MaxEntClassifier().fit(rows.inputs["text"].tolist(), rows.labels)
    expected = train(calls).model.predict(texts).probabilities
    np.testing.assert_allclose(model.predict_proba(texts), expected, atol=1e-9)
    model.save(tmp_path / "m")
    assert (
        load_model(tmp_path / "m").predict(texts).labels.tolist() == model.predict(texts).tolist()
    )


def test_a_sparse_matrix_is_used_as_it_is(calls):
    counts = CountVectorizer().fit_transform(calls.inputs["text"])
    labels = pd.factorize(calls.labels)[0]  # as strings, 10 and 11 would sort before 2
    model = MaxEntClassifier(sigma2=2, tol=1e-9).fit(counts, labels)
    with_bias = sparse.hstack([counts, np.ones((counts.shape[0], 1))])
    peer = LogisticRegression(C=2, fit_intercept=False, solver="newton-cg", tol=1e-10).fit(
        with_bias, labels
    )
    np.testing.assert_allclose(
        np.column_stack([model.coef_, model.intercept_]), peer.coef_, atol=1e-3
    )
    np.testing.assert_allclose(
        model.decision_function(counts), counts @ model.coef_.T + model.intercept_
    )


def test_a_default_fit_converges_on_features_of_a_large_scale():
    rng = np.random.default_rng(0)
    features = sparse.random(1500, 200, 0.05, random_state=0, format="csr")
    labels = (features @ rng.normal(size=(200, 4)) + rng.gumbel(size=(1500, 4))).argmax(axis=1)
    default, tight = (
        MaxEntClassifier(tol=t).fit(100 * features, labels).report_ for t in (None, 1e-9)
    )
    assert default.stop == "converged"
    assert default.objective <= 1.001 * tight.objective


def test_a_weighted_row_equals_a_repeated_one_in_text_and_tables():
    frame = pd.DataFrame(
        {
            "text": ["red car", "red bus", "blue sky", "unseen words", "blue car", "grey sky"],
            "size": [1, 2, None, 1000, 4, 7],
            "kind": ["p", "q", "p", "rare", None, "q"],
        }
    )
    labels, weights = np.array([0, 0, 1, 1, 0, 1]), np.array([3, 1, 2, 0, 1, 1])
    weighted = MaxEntClassifier(min_count=2).fit(frame, labels, sample_weight=weights)
    repeated = MaxEntClassifier(min_count=2).fit(
        frame.loc[frame.index.repeat(weights)], labels.repeat(weights)
    )
    np.testing.assert_allclose(weighted.coef_, repeated.coef_, atol=1e-7)
    assert weighted.decision_function(frame).shape == (6,)
    assert len(weighted.coef_) == 2


def test_it_works_in_pipelines_and_searches(calls):
    texts, labels = calls.inputs["text"], calls.labels
    search = GridSearchCV(
        make_pipeline(CountVectorizer(), MaxEntClassifier()),
        {"maxentclassifier__sigma2": [1e-4, 10]},
        cv=2,
    )
    assert search.fit(texts, labels).best_params_ == {"maxentclassifier__sigma2": 10}
    assert cross_val_score(MaxEntClassifier(), texts, labels, cv=2).mean() > 0.6
    assert cross_val_score(MaxEntClassifier(), *load_wine(return_X_y=True), cv=3).mean() > 0.9


def test_one_dimensional_numbers_are_refused():
    with pytest.raises(ValueError, match="Reshape your data"):
        MaxEntClassifier().fit([1.0, 2.0, 3.0, 4.0], [0, 0, 1, 1])


def test_it_keeps_its_training_curve():
    X, y = load_wine(return_X_y=True)
    model = MaxEntClassifier(sigma2=1).fit(X, y)
    assert len(model.loss_curve_) == model.n_iter_ + 1
    assert model.loss_curve_[0] == pytest.approx(np.log(3))
    assert model.loss_curve_[-1] == pytest.approx(log_loss(y, model.predict_proba(X)), rel=1e-4)


def test_feature_names_are_those_of_the_columns_of_coef():
    settings = {"sigma2": 10, "char_ngrams": "none", "continuous": "moment"}
    model = MaxEntClassifier(**settings).fit(["red car", "blue sky"], [0, 1])
    names = model.get_feature_names_out()
    weights = pd.Series(model.coef_[1], names)
    assert names.dtype == object
    assert weights["blue sky"] > 0 > weights["red"]

    check_transformer_get_feature_names_out_pandas("MaxEntClassifier", _WithTransform(**settings))
    check_transformer_get_feature_names_out("MaxEntClassifier", _WithTransform(**settings))


class _WithTransform(MaxEntClassifier):
    """scikit-learn checks feature names only against a transformer's output."""

    def fit_transform(self, X, y):
        return np.zeros((len(X), self.fit(X, y).coef_.shape[1]))


def test_feature_names_take_those_of_an_earlier_step():
    counter, model = CountVectorizer(), MaxEntClassifier()
    pipeline = make_pipeline(counter, model).fit(["good film", "bad film"], [1, 0])
    assert pipeline.get_feature_names_out().tolist() == ["bad", "film", "good"]
    assert model.get_feature_names_out().tolist() == ["x0", "x1", "x2"]

    X = np.random.default_rng(0).normal(size=(20, 2))
    model = MaxEntClassifier(sigma2=1, continuous="moment", interaction="all").fit(X, X[:, 0] > 0)
    assert model.get_feature_names_out().tolist() == ["x0", "x1", "x0 × x1"]
    assert model.get_feature_names_out(["a", "b"]).tolist() == ["a", "b", "a × b"]
