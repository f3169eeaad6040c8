"""`MaxEntClassifier`: the same training, as a scikit-learn estimator."""

import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from maxent_core.base import docstrings
from maxent_core.base.arrays import Floats, Mask, Objects
from maxent_core.base.errors import InputError
from maxent_core.config import PRESETS, SETTINGS, Config, default_preset
from maxent_core.config.settings import python_type
from maxent_core.data.counted import expanded
from maxent_core.data.dataset import Dataset, joined_text, take, text_keys
from maxent_core.data.python_inputs import conform, infer_columns, is_flat, is_texts
from maxent_core.data.splits import group_numbers
from maxent_core.experiments.tuning import ONLY_SIGMA2, tune
from maxent_core.explain.importance import column_importances
from maxent_core.model import Model
from maxent_core.model.file import save_model
from maxent_core.model.reasons import Reason
from maxent_core.priors.earlier import model_as_file
from maxent_core.reading.readers.frames import in_pandas
from maxent_core.training import train

_MOST_COPIES = 20_000


class MaxEntClassifier(ClassifierMixin, BaseEstimator):
    """A maximum-entropy classifier, as a scikit-learn estimator.

    It takes texts, DataFrames, arrays and sparse matrices, and makes its own features of them. Its
    parameters are the settings of `Config`. One that is None takes the preset's value, so to turn a
    kind of n-grams off, pass "none".

    Parameters
    ----------
    preset : {"auto", "accurate", "paper"}, default=None
        The settings to start from; see `Config.preset`. None means "auto", or "accurate" if
        `sigma2` is given.
    {parameters}

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    coef_ : ndarray of shape (n_classes, n_features)
        The weights. There is a row for each class, also if there are two. `get_feature_names_out`
        names the columns.
    intercept_ : ndarray of shape (n_classes,)
        Each class's score before any feature is counted.
    feature_importances_ : ndarray of shape (n_columns,)
        For each column of X, the mean size of its part of the scores over the training rows, with
        half of its pairs'. They sum to 1. A column may have many features, so give `RFE` and
        `SelectFromModel` the argument `importance_getter="feature_importances_"`.
    loss_curve_ : list of float
        The mean log loss of the training rows, at the start and after each pass.
    n_iter_ : int
        How many passes the solver made.
    n_features_in_ : int
        How many columns X had. It is absent if X was a list of texts.
    feature_names_in_ : ndarray of str
        The names of X's columns, if it had any.
    model_ : Model
        The trained model.
    report_ : Report
        How training went. `plots.training_curves` draws it.

    Methods
    -------
    fit
    predict
    predict_proba
    predict_log_proba
    decision_function
    abstains
    reasons
    get_feature_names_out
    save

    Examples
    --------
    >>> from maxent_core import MaxEntClassifier
    >>> texts = ["my bill is too high", "the router is dead", "charged twice", "no signal"]
    >>> model = MaxEntClassifier().fit(texts, ["billing", "fault", "billing", "fault"])
    >>> model.predict(["charged too much"]).tolist()
    ['billing']
    >>> model.predict_proba(texts).shape, model.predict_log_proba(texts).shape
    ((4, 2), (4, 2))
    >>> (model.decision_function(texts) > 0).tolist()
    [False, True, False, True]
    >>> model.abstains(["qqq", "my bill"]).tolist()
    [True, False]
    >>> model.reasons(["about my bill"], 1)[0][0]["term"]
    'bill'
    >>> len(model.get_feature_names_out()) == model.coef_.shape[1]
    True
    >>> model.save("router.maxent")
    """

    def __init__(
        self,
        *,
        preset: str | None = None,
        start: str | None = None,
        prior_mean: str | None = None,
        scale: str | float | None = None,
        variances: str | None = None,
        sigma2: str | float | None = None,
        variance_factor: float | None = None,
        idf_over: str | None = None,
        delta: float | None = None,
        alpha: float | None = None,
        solver: str | None = None,
        early_stopping: bool | None = None,
        patience: int | None = None,
        max_passes: int | None = None,
        learning_rate: float | None = None,
        tol: float | None = None,
        class_weight: str | Mapping[Any, float] | None = None,
        seed: int | None = None,
        calibrate: bool | str | None = None,
        abstain_below: float | None = None,
        pinned: Any = None,
        weighting: str | None = None,
        contrast: float | None = None,
        word_ngrams: str | tuple[int, int] | None = None,
        char_ngrams: str | tuple[int, int] | None = None,
        min_count: int | None = None,
        lowercase: bool | None = None,
        mask: bool | None = None,
        encoder: str | None = None,
        encoder_use: str | None = None,
        encoder_share: float | None = None,
        encoder_weights: str | None = None,
        continuous: str | None = None,
        knots: int | str | None = None,
        knot_placement: str | None = None,
        column: Any = None,
        codes: Any = None,
        interaction: Any = None,
        rising: Any = None,
        falling: Any = None,
        most_columns: int | None = None,
        leave_out: Any = None,
        target_class: Any = None,
        costs: str | float | tuple[float, float] | None = None,
        threshold: float | None = None,
        keep: float | None = None,
        keywords: Any = None,
        self_train: bool | None = None,
        unlabelled: Any = None,
        prior_model: Any = None,
        prior_weights: Any = None,
        prior_curves: Any = None,
    ) -> None:
        # scikit-learn wants each parameter spelled out above, and kept exactly as given.
        given = locals()
        for name in ("preset", *SETTINGS):
            setattr(self, name, given[name])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Train on all the rows of X.

        Parameters
        ----------
        X : list of str, DataFrame, array or sparse matrix
            Strings are texts. Every column of a DataFrame is used: numbers and dates by their type,
            and strings as text, categories or numbers by their look. An array holds number columns,
            with NaN for blanks. A sparse matrix holds ready-made features, which are used as they
            are.
        y : array-like of shape (n_rows,), default=None
            The labels. With `keywords`, `prior_model` or `self_train`, None marks a row without a
            label, and with `self_train` so does -1. With the first two, y may be left out.
        sample_weight : array-like of shape (n_rows,), default=None
            Whole numbers count rows: one of weight 2 stands for two, and one of weight 0 is left
            out. Any other weights are relative, so their scale changes nothing.

        Returns
        -------
        MaxEntClassifier
            This estimator, fitted.
        """
        settings = {
            name: value for name, value in self.get_params(deep=False).items() if value is not None
        }
        if y is None and not settings.keys() & {"keywords", "prior_model"}:
            raise ValueError("MaxEntClassifier requires y to be passed, but the target y is None.")
        rows = self._validated(X, reset=True)
        roles, readings, notices = infer_columns(rows)
        inputs = conform(rows, roles, readings)
        takes_blanks = self.self_train or bool(settings.keys() & {"keywords", "prior_model"})
        y = [None] * inputs.shape[0] if y is None else y
        if self.self_train:
            y = _without_minus_one(y, settings.get("keywords") is not None)
        is_labelled, y = _labels(y, takes_blanks)
        check_consistent_length(rows, is_labelled)
        self.classes_, codes = np.unique(y, return_inverse=True)

        given = _row_weights(sample_weight, len(is_labelled))[is_labelled]
        counts, weights = (None, given) if (given % 1).any() else (given, None)
        if isinstance(settings.get("class_weight"), Mapping):
            by_class = compute_sample_weight(settings.pop("class_weight"), y)
            weights = by_class if weights is None else weights * by_class
        if isinstance(earlier := getattr(self.prior_model, "model_", self.prior_model), Model):
            settings["prior_model"] = model_as_file(earlier)
        names = np.array([str(label) for label in self.classes_], dtype=object)
        texts = [column for column, role in roles.items() if role == "text"]
        dataset = Dataset(
            "X",
            inputs if is_labelled.all() else take(inputs, np.flatnonzero(is_labelled)),
            names[codes],
            np.full(len(y), "train", dtype=object),
            roles,
            tuple(notices),
            groups=group_numbers(text_keys(inputs[is_labelled], texts)) if texts else None,
            weights=weights,
            counts=counts,
            readings=readings,
            unlabelled=tuple(joined_text(inputs[~is_labelled], texts)) if texts else (),
        )
        # A row of weight 0 must not even add a word to the vocabulary or widen a range.
        is_used = dataset.row_weights > 0
        dataset = dataset if is_used.all() else dataset.subset(np.flatnonzero(is_used))

        settings.setdefault("preset", default_preset(settings))
        if is_auto := settings.get("sigma2") == "auto":
            del settings["sigma2"]
        config = Config.from_dict(settings)
        has_rules = settings.keys() & {"rising", "falling", "costs", "threshold"}
        if has_rules and len(y) and not config.target_class:  # the model sorts classes as strings
            config = config.replace(target_class=names[codes[is_used].max()])
        dataset = _ready_to_hold_out(dataset, config, is_auto)
        config = tune(dataset, config, ONLY_SIGMA2).config if is_auto else config
        fit = train(dataset, config, review=False)
        if fit.report.stop == "max-passes":
            warnings.warn(fit.report.stop_reason, ConvergenceWarning, stacklevel=2)
        for notice in fit.report.notices:
            if notice.is_grave or notice.code == "ignored-setting":
                warnings.warn(notice, UserWarning, stacklevel=2)
        self.model_, self.report_, self.n_iter_ = fit.model, fit.report, fit.report.passes
        self._inputs = list(roles)
        self.loss_curve_ = [point.train_loss for point in fit.report.history]
        self.feature_importances_ = (
            column_importances(fit.model, dataset) if len(dataset) else np.zeros(len(roles))
        )
        if added := sorted(set(fit.model.classes) - set(names)):  # by the prior
            self.classes_ = _with_classes(self.classes_, added)
            names = np.array([str(label) for label in self.classes_], dtype=object)
        # The model sorts its classes as strings, and lacks those whose rows all weigh 0.
        self._columns = pd.Index(names).get_indexer(fit.model.classes)
        return self

    def _validated(self, X: Any, reset: bool) -> Any:
        if isinstance(X, str):
            raise InputError("Pass a list of texts, not one string.")
        X = in_pandas(X)
        takes_texts = not reset and list(self.model_.features.roles.values()) == ["text"]
        if is_texts(X) or (takes_texts and is_flat(X)):
            if reset:
                for stale in {"n_features_in_", "feature_names_in_"} & set(vars(self)):
                    delattr(self, stale)
            return X
        names = getattr(self, "feature_names_in_", None)
        if isinstance(X, pd.DataFrame) and not reset and names is not None:
            X = X[names] if set(names) == set(X.columns) else X
        if isinstance(X, pd.DataFrame) or _holds_strings(X):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        return validate_data(
            self, X, reset=reset, accept_sparse="csr", dtype=float, ensure_all_finite="allow-nan"
        )

    def _by_class(self, values: Floats, absent: float) -> Floats:
        ordered = np.full((len(values), len(self.classes_)), absent)
        ordered[:, self._columns] = values
        return ordered

    @property
    def coef_(self) -> Floats:
        """The weights, with a row for each class and a column for each feature."""
        return self._by_class(self.model_.weights[:-1], 0.0).T / self.model_.temperature

    @property
    def intercept_(self) -> Floats:
        """Each class's score before any feature is counted."""
        bias = self.model_.features.bias / self.model_.temperature
        return self._by_class(self.model_.weights[-1:], -np.inf)[0] * bias

    def get_feature_names_out(self, input_features: Any = None) -> Objects:
        """Name the features that the model made of X: the columns of `coef_`.

        Parameters
        ----------
        input_features : array-like of str, default=None
            Names for the columns of X. They must equal `feature_names_in_` if X had names. Columns
            without names are called x0, x1 and so on.

        Returns
        -------
        ndarray of str, of shape (n_features,)
            Such as "too high" for words, "[␣bil]" for letters, "plan = basic" for a category and
            "age at 40" for a knot of a curve.
        """
        check_is_fitted(self, "model_")
        features, columns = self.model_.features, self._input_names(input_features)
        if not features.roles:  # a sparse matrix
            return columns
        renamed = dict(zip(self._inputs, map(str, columns), strict=True))
        names = []
        for block in features.blocks:
            own = block.names()
            if features.roles[block.inputs_used[0]] != "text":  # its names begin with its columns'
                old = " × ".join(block.inputs_used)
                new = " × ".join(renamed[column] for column in block.inputs_used)
                own = [new + name.removeprefix(old) for name in own]
            names += own
        return np.array(names, dtype=object)

    def _input_names(self, given: Any) -> Objects:
        count, fitted = getattr(self, "n_features_in_", 1), getattr(self, "feature_names_in_", None)
        if given is None:
            return np.array([f"x{n}" for n in range(count)] if fitted is None else fitted, object)
        given = np.array(given, dtype=object)
        if fitted is not None and not np.array_equal(given, fitted):
            raise InputError("input_features is not equal to feature_names_in_.")
        if len(given) != count:
            raise InputError(
                f"input_features should have length equal to number of features ({count}), "
                f"got {len(given)}."
            )
        return given

    def _scores(self, X: Any) -> Floats:
        check_is_fitted(self, "model_")
        inputs = self.model_.inputs(self._validated(X, reset=False))
        scores = [self.model_.scores(design) for design in self.model_.designs(inputs)]
        return self._by_class(np.vstack(scores) / self.model_.temperature, -np.inf)

    def decision_function(self, X: Any) -> Floats:
        """Give the scores, whose softmax is the probabilities.

        Parameters
        ----------
        X : list of str, DataFrame, array or sparse matrix
            Rows like those given to `fit`.

        Returns
        -------
        ndarray of shape (n_rows, n_classes) or (n_rows,)
            With two classes there is one number for each row: the log odds of `classes_[1]`.
        """
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_log_proba(self, X: Any) -> Floats:
        """Give the natural logarithm of `predict_proba`, without its rounding to 0.

        Parameters
        ----------
        X : list of str, DataFrame, array or sparse matrix
            Rows like those given to `fit`.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            The columns are in the order of `classes_`.
        """
        return log_softmax(self._scores(X), axis=1)

    def predict_proba(self, X: Any) -> Floats:
        """Give each row's probability of each class.

        Parameters
        ----------
        X : list of str, DataFrame, array or sparse matrix
            Rows like those given to `fit`.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            The columns are in the order of `classes_`. Each row sums to 1.
        """
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: Any) -> Any:
        """Name a class for each row, also where the model would rather abstain.

        Parameters
        ----------
        X : list of str, DataFrame, array or sparse matrix
            Rows like those given to `fit`. A DataFrame's columns are matched by name.

        Returns
        -------
        ndarray of shape (n_rows,)
            The likeliest class, unless `costs` or `threshold` decides otherwise.
        """
        scores = self._scores(X)
        chosen = scores.argmax(axis=1)
        if self.model_.rule.threshold is not None:
            own = softmax(scores[:, self._columns], axis=1)
            chosen = self._columns[self.model_.rule.decide(own)]
        return self.classes_[chosen]

    def abstains(self, X: Any) -> Mask:
        """Say on which rows the model would rather not answer.

        Parameters
        ----------
        X : list of str, DataFrame, array or sparse matrix
            Rows like those given to `fit`.

        Returns
        -------
        ndarray of bool, of shape (n_rows,)
            True where the model knows nothing in the row, or is less sure than the threshold that
            `abstain_below` or `keep` set.
        """
        check_is_fitted(self, "model_")
        return self.model_.predict(self._validated(X, reset=False)).abstain

    def reasons(self, X: Any, reasons: int = 3) -> list[list[Reason]]:
        """Name the words or columns that speak most for each row's answer.

        Parameters
        ----------
        X : list of str, DataFrame, array or sparse matrix
            Rows like those given to `fit`.
        reasons : int, default=3
            The most to give for a row.

        Returns
        -------
        list of list of dict
            For each row, the strongest first. Each has its `term`, and its `score`: what it adds to
            the log odds of the answer over the runner-up.
        """
        check_is_fitted(self, "model_")
        made = self.model_.predict(self._validated(X, reset=False), reasons)
        return made.reasons or [[] for _ in made.chosen]

    def save(self, path: str | Path) -> None:
        """Write the model file that `load_model` and `maxent predict` read.

        Parameters
        ----------
        path : str or Path
            Where to write it. A file that is there is replaced.
        """
        check_is_fitted(self, "model_")
        save_model(self.model_, path)


_WIDER_TYPES = {
    "sigma2": 'float, "inf" or "auto"',
    "class_weight": f"{python_type('class_weight')} or dict from class to weight",
    "prior_model": "path, Model or fitted MaxEntClassifier",
}


def _documented(name: str) -> str:
    usual = getattr(Config, name)
    others = [
        f"{docstrings.literal(own[name])} in {p}" for p, own in PRESETS.items() if name in own
    ]
    meaning = SETTINGS[name].help
    if usual not in (None, "", ()) or others:
        exceptions = f" (by preset: {', '.join(others)})" if others else ""
        meaning += f" None means {docstrings.literal(usual)}{exceptions}."
    return docstrings.entry(name, _WIDER_TYPES.get(name) or python_type(name), None, meaning)


docstrings.fill_parameters(MaxEntClassifier, map(_documented, SETTINGS))


def _without_minus_one(y: Any, has_keywords: bool) -> Any:
    """As in scikit-learn, -1 marks a row without a label; but -1 and 1 alone are two classes."""
    labels = pd.Series(column_or_1d(y, warn=True), dtype=object)
    is_mark = labels.isin([-1, "-1"])
    others = set(labels[~is_mark].dropna()) - {""}
    is_class = others in ({1}, {"1"}) or (len(others) < 2 and not has_keywords)
    return y if is_class or not is_mark.any() else labels.mask(is_mark, None).to_numpy()


def _labels(y: Any, takes_blanks: bool | None) -> tuple[Mask, Any]:
    """Which rows have a label, and those labels."""
    y = column_or_1d(y, warn=True)
    is_labelled = ~pd.isna(y)
    if takes_blanks:
        is_labelled &= pd.Series(y, dtype=object).ne("").to_numpy()
        if not is_labelled.all():  # without the blanks, the rest may be of one plain type
            y = pd.Series(y[is_labelled]).infer_objects().to_numpy()
            if not len(y):
                return is_labelled, y.astype(object)
            y = y.astype(int) if y.dtype.kind == "f" and not (y % 1).any() else y
    y = check_array(y, ensure_2d=False, dtype=None, input_name="y")
    if not (takes_blanks or is_labelled.all()):
        raise InputError(f"y has no label at position {is_labelled.argmin()}. Leave such rows out.")
    check_classification_targets(y)
    return is_labelled, y


def _ready_to_hold_out(dataset: Dataset, config: Config, tunes: bool) -> Dataset:
    """Write counted rows out if some will be held out, so that a count is not held out whole."""
    holds_out = tunes or config.brings_prior or config.early_stopping or config.keep
    # Calibration keeps the copies of a text together anyway, so many copies would only slow it.
    is_small_text = dataset.columns("text") and dataset.row_weights.sum() <= _MOST_COPIES
    calibrates = config.calibrate is True or (config.calibrate and is_small_text)
    return expanded(dataset, config.seed) if holds_out or calibrates else dataset


def _with_classes(classes: Any, added: list[str]) -> Any:
    """Labels that are whole numbers stay so, if the added names spell such."""
    if classes.dtype.kind in "iu" and all(re.fullmatch(r"0|-?[1-9]\d*", name) for name in added):
        return np.union1d(classes, list(map(int, added)))
    return np.array(sorted([*classes, *added], key=str), dtype=object)


def _row_weights(given: Any, rows: int) -> Floats:
    if given is None or np.isscalar(given):
        given = np.full(rows, 1.0 if given is None else given)
    weights = check_array(
        given, ensure_2d=False, dtype=float, ensure_non_negative=True, input_name="sample_weight"
    )
    if weights.shape != (rows,):
        raise InputError(f"sample_weight must have the shape {(rows,)}, not {weights.shape}.")
    if not weights.any():
        raise InputError("Sample weights must contain at least one non-zero number.")
    return weights


def _holds_strings(X: Any) -> bool:
    if not isinstance(X, np.ndarray | list | tuple):
        return False
    if isinstance(X, np.ndarray) and X.dtype.kind not in "OU":
        return False
    cells = np.asarray(X, dtype=object)
    return cells.ndim == 2 and any(isinstance(cell, str) for cell in cells.flat)
