"""How one column acts: a number's curve or a category's scores, with 95% bands."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from maxent_core.base.arrays import Floats, Ints, Mask
from maxent_core.base.display import Displayed, Part
from maxent_core.base.errors import InputError, quoted, quoted_listing
from maxent_core.data.dataset import Dataset
from maxent_core.explain import effect_wording as wording
from maxent_core.explain.background import background, thinned, whole_rows
from maxent_core.explain.importance import acting_weights
from maxent_core.explain.restraints import Restraint, restraint_on
from maxent_core.explain.uncertainty import NOISE_LEVEL, Posterior
from maxent_core.features.block import Block
from maxent_core.features.categorical import CategoryBlock
from maxent_core.features.codes import amounts
from maxent_core.features.continuous import NumberBlock, roomy_rank_table
from maxent_core.features.surface import SurfaceBlock
from maxent_core.model import Model
from maxent_core.model.classifier import as_model, place_of
from maxent_core.reading.cells.reading import Reading
from maxent_core.stats.intervals import Z_95

_CURVE_POINTS = 120
_BACKGROUND_ROWS = 200


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class ColumnEffect(Displayed):
    """The arrays have a row for each value and a column for each class."""

    column: str
    classes: tuple[str, ...]
    # The column's part of the score, less its mean over the rows: that could as well be the bias's.
    contribution: Floats
    # The standard error of that part. It and the two below are None if no bands were asked for.
    error: Floats | None = None
    # The degrees of freedom that the rows gave it, for each class.
    freedom: float | None = None
    p_value: float | None = None
    # What the settings do to it, if they limit it and bands were asked for.
    restraint: Restraint | None = None
    # The model's, if the effect is shown without a class being named.
    target_class: str = ""

    @property
    def beyond_noise(self) -> bool:
        return self.p_value is not None and self.p_value < NOISE_LEVEL

    def score(self, label: str) -> Floats:
        """Give the column's part of a class's score, at each of `values`.

        Parameters
        ----------
        label : str
            The class.

        Returns
        -------
        ndarray of float
            It is 0 for the average row. With two classes it is in log odds of `label`. With more,
            it is measured from the mean of all the classes' scores.
        """
        return self._factor * self.contribution[:, place_of(label, self.classes)]

    def band(self, label: str) -> tuple[Floats, Floats]:
        """Give the 95% band of `score`.

        Parameters
        ----------
        label : str
            The class.

        Returns
        -------
        low, high : ndarray of float
            Its two ends, at each of `values`.
        """
        if self.error is None:
            raise InputError("This effect was computed without bands.")
        half = Z_95 * self._factor * self.error[:, place_of(label, self.classes)]
        return self.score(label) - half, self.score(label) + half

    @property
    def _factor(self) -> int:
        return 2 if len(self.classes) == 2 else 1

    def _outline(self) -> str:
        if self.p_value is None:
            return self.column
        return f"{self.column}, {wording.verdict(self.beyond_noise, self.restraint)}"

    def _table(self, values: list[str]) -> pd.DataFrame:
        label = self.target_class or self.classes[-1]
        unit = "log odds" if len(self.classes) == 2 else "score"
        table = pd.DataFrame({"value": values, f"{unit} of {label}": self.score(label)})
        if self.error is not None:
            table["95% band: from"], table["to"] = self.band(label)
        return table


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Effect(ColumnEffect):
    """A number column's curve. `column_effect` returns it.

    Attributes
    ----------
    column : str
        The column's name.
    values : ndarray of float
        The points along the column at which the curve is given, in the column's own units.
    probability : ndarray of shape (n_values, n_classes)
        The mean probability of each class, if every row had that value.
    knots : ndarray of float
        The values at which the curve's pieces join.
    codes : dict from float to CategoryEffect
        The effect of each code, such as -9, against the average value on the curve.
    beyond_noise : bool
        Whether the rows show that the column has any effect.
    p_value : float
        The p-value of that test.
    freedom : float
        How many of the curve's weights the rows decided, in effect. The prior decided the rest.

    Methods
    -------
    score
    band

    Examples
    --------
    >>> from maxent_core import load_dataset, train
    >>> from maxent_core.explain import column_effect
    >>> data = load_dataset("moons")
    >>> model = train(data).model
    >>> effect = column_effect(model, "x", data)
    >>> low, high = effect.band(model.target_class)
    >>> bool((low <= effect.score(model.target_class)).all())
    True
    """

    values: Floats
    knots: Floats
    # λ(u), which times u is the column's part of the score.
    weight: Floats
    probability: Floats
    reading: Reading
    # Which of the values some row has.
    is_seen: Mask
    # Of a blank, if training rows had any and bands were asked for.
    blank: "CategoryEffect | None" = None
    # Empty if no bands were asked for.
    codes: "dict[float, CategoryEffect]" = field(default_factory=dict)

    @property
    def apart(self) -> "list[CategoryEffect]":
        """The effects of the codes and of a blank, which are no part of the curve."""
        return [*self.codes.values(), *([self.blank] if self.blank else [])]

    def _details(self) -> Iterator[Part]:
        if self.error is not None:
            yield describe_effect(self, self.target_class or self.classes[-1])
        seen = np.flatnonzero(self.is_seen)
        places = (
            np.unique(np.quantile(seen, np.linspace(0, 1, 7), method="nearest"))
            if len(seen)
            else seen
        )
        curve = self._table(list(map(self.reading.show, self.values))).iloc[places]
        apart = (
            replace(own, target_class=self.target_class)._table(
                [f"code {own.values[0]}" if own.values[0] else "(blank)"]
            )
            for own in self.apart
        )
        yield pd.concat([curve, *apart], ignore_index=True)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class CategoryEffect(ColumnEffect):
    """A score for each value of a category column. `column_effect` returns it.

    Attributes
    ----------
    column : str
        The column's name.
    values : list of str
        Its values, the commonest first. A blank is "".
    rows : ndarray of int
        How many rows have each value, each counted by its weight.
    beyond_noise : bool
        Whether the rows show that the column has any effect.
    p_value : float
        The p-value of that test.

    Methods
    -------
    score
    band

    Examples
    --------
    >>> import pandas as pd
    >>> from maxent_core import MaxEntClassifier
    >>> from maxent_core.explain import column_effect
    >>> X = pd.DataFrame({"plan": ["free"] * 30 + ["paid"] * 20})
    >>> model = MaxEntClassifier().fit(X, ["left"] * 25 + ["stayed"] * 25)
    >>> effect = column_effect(model, "plan", X)
    >>> effect.values, (effect.score("stayed") > 0).tolist()
    (['free', 'paid'], [False, True])
    >>> low, high = effect.band("stayed")
    """

    values: list[str]
    rows: Ints

    def _details(self) -> Iterator[Part]:
        yield describe_effect(self, self.target_class or self.classes[-1])
        yield self._table([value or "(blank)" for value in self.values]).assign(rows=self.rows)


def number_block(model: Model, column: str) -> NumberBlock:
    if column not in model.features.numbers:
        known = quoted_listing(model.features.numbers, 20) or "none"
        raise InputError(f"The model has no number column {quoted(column)}. It has {known}.")
    return model.features.numbers[column]


def span_to_show(numbers: pd.Series, weights: Floats | None = None) -> tuple[float, float]:
    """The whole range, unless a few outliers would squeeze everything else into a sliver."""
    if not (is_present := numbers.notna().to_numpy()).any():
        return 0.0, 0.0
    low, lower, upper, high = np.quantile(
        numbers[is_present],
        [0, 0.002, 0.998, 1],
        weights=None if weights is None else weights[is_present],
        method="inverted_cdf",
    )
    if 0 < upper - lower < (high - low) / 4:
        return lower, upper
    # A code such as 99999 may be frequent, and still lie beyond a gap of half the range.
    distinct = np.unique(numbers.dropna())
    if len(distinct) > 20 and distinct[-1] - distinct[-2] > (high - low) / 2:
        return low, distinct[-2]
    return low, high


def column_effect(
    model: Model | Any, column: str, rows: Any, weights: Floats | None = None
) -> Effect | CategoryEffect:
    """Find how one number or category column acts, with a 95% band.

    Parameters
    ----------
    model : Model, Fit or MaxEntClassifier
        The trained model.
    column : str
        The column's name.
    rows : Dataset, DataFrame or array
        The rows that the model was trained on, from which the bands are computed. Of a Dataset the
        training rows are taken, with their weights and groups.
    weights : ndarray of float, default=None
        The weights of a DataFrame's or an array's rows, if they had any.

    Returns
    -------
    Effect or CategoryEffect
        A curve for a number column, or a score for each value of a category column.

    Examples
    --------
    >>> from maxent_core import load_dataset, train
    >>> from maxent_core.explain import column_effect
    >>> data = load_dataset("moons")
    >>> column_effect(train(data).model, "x", data)
    <Effect: x, beyond noise>
    """
    model = as_model(model)
    rows = background(model, rows, weights)
    posterior = Posterior(model, rows)
    for block in model.features.blocks:
        if isinstance(block, CategoryBlock) and block.column == column:
            return category_effect(model, block, rows, posterior)
    return curve_effect(model, column, rows, posterior)


def curve_effect(
    model: Model, column: str, rows: Dataset | pd.DataFrame, posterior: Posterior | None = None
) -> Effect:
    """Without `posterior` it has no bands, and is much quicker."""
    block = number_block(model, column)
    rows = background(model, rows)
    numbers, counts = amounts(rows.inputs[column], block.codes), rows.row_weights
    low, high = span_to_show(numbers, counts)
    # Even in u too, so that the curve is smooth where the knots crowd together.
    steps = np.linspace(0, 1, _CURVE_POINTS)
    even, edges = low * (1 - steps) + high * steps, block.knots() - (high / 1e6 - low / 1e6)
    is_present = numbers.notna().to_numpy()
    present, shares = numbers.to_numpy()[is_present], counts[is_present]
    seen = roomy_rank_table(present, shares, _CURVE_POINTS)[0] if len(present) else present
    values = np.unique(np.r_[even, block.from_unit(1 + steps), block.knots(), edges, seen])
    values = values[(values >= low) & (values <= high)]

    weights = model.weights[model.features.spans[block]][: block.size]
    acting = acting_weights(model, block)
    u = block.to_unit(values)
    basis = block.basis(u)
    mean = shares @ block.basis(block.to_unit(present)) / shares.sum() if len(present) else basis
    centred = basis - mean
    weight = (basis > 0) @ weights if block.treatment == "bucket" else basis @ weights / u[:, None]
    effect = Effect(
        column=column,
        classes=model.classes,
        contribution=centred @ acting[: block.size],
        target_class=model.target_class,
        values=values,
        knots=block.knots(),
        weight=weight,
        probability=_mean_probability(model, block, rows, values),
        is_seen=np.isin(values, seen),
        reading=model.readings.get(column, Reading()),
    )
    if posterior is None:
        return effect
    covariances = posterior.covariances(block)

    def apart(value: float, is_own: pd.Series) -> CategoryEffect:
        """Return the effect of a blank or of a code, against the average value on the curve."""
        contrast = block.transform(pd.DataFrame({column: [value]}))
        contrast[0, : block.size] = centred[0] - basis[0]
        return CategoryEffect(
            column=column,
            classes=model.classes,
            contribution=contrast @ acting,
            error=_errors(contrast, covariances),
            values=[effect.reading.show(value)],
            rows=whole_rows(counts[is_own.to_numpy()].sum(keepdims=True)),
        )

    cells = rows.inputs[column]
    error = _errors(centred, covariances[:, : block.size, : block.size])
    return replace(
        effect,
        error=np.sqrt(np.square(error) + posterior.finer_variances(block)),
        freedom=posterior.freedom(block),
        p_value=posterior.p_value(block),
        restraint=restraint_on(model, block, posterior),
        blank=apart(np.nan, cells.isna()) if block.has_blanks else None,
        codes={code: apart(code, cells == code) for code in block.codes},
    )


def category_effect(
    model: Model, block: CategoryBlock, rows: Dataset, posterior: Posterior
) -> CategoryEffect:
    codes = block.codes(rows.inputs)
    counts = np.bincount(codes[codes >= 0], rows.row_weights[codes >= 0], block.width).astype(float)
    shares, order = counts / (counts.sum() or 1), np.argsort(-counts, kind="stable")
    weights = acting_weights(model, block)
    if block.is_sparse:
        own = posterior.variances(block).T
        error = np.sqrt(own * (1 - 2 * shares[:, None]) + np.square(shares) @ own)
    else:
        error = _errors(np.eye(block.width) - shares, posterior.covariances(block))
    # The model may ignore case; people should see the values as they wrote them.
    spelled = dict(zip(codes[::-1].tolist(), rows.inputs[block.column].tolist()[::-1], strict=True))
    return CategoryEffect(
        column=block.column,
        classes=model.classes,
        contribution=(weights - shares @ weights)[order],
        error=error[order],
        freedom=posterior.freedom(block),
        p_value=posterior.p_value(block),
        restraint=restraint_on(model, block, posterior),
        values=[spelled.get(n, block.levels[n]) for n in order.tolist()],
        rows=whole_rows(counts[order]),
        target_class=model.target_class,
    )


def _errors(contrasts: Floats, covariances: Floats) -> Floats:
    return np.sqrt(np.maximum(((contrasts @ covariances) * contrasts).sum(axis=2), 0)).T


def _mean_probability(model: Model, block: NumberBlock, rows: Dataset, values: Floats) -> Floats:
    rows = thinned(rows, _BACKGROUND_ROWS)
    sample = rows.inputs
    features, column = model.features, block.column
    design = features.transform(sample)
    others = model.scores(design)
    scores = np.zeros((len(values), len(sample), len(model.classes)))
    for each in (b for b in features.blocks if column in b.inputs_used):
        weights = model.weights[features.spans[each]]
        others -= features.part(design, each) @ weights
        scores += _scores_along(each, weights, sample, column, values)
    probabilities = softmax((others + scores) / model.temperature, axis=2)
    return np.average(probabilities, axis=1, weights=rows.row_weights)


def _scores_along(
    block: Block, weights: Floats, sample: pd.DataFrame, column: str, values: Floats
) -> Floats:
    """The block's scores with `column` set to each value: values × rows (or 1) × classes."""
    grid = pd.DataFrame({column: values})
    if isinstance(block, NumberBlock):
        return (block.transform(grid) @ weights)[:, None]
    if isinstance(block, SurfaceBlock):
        sides = zip((block.first, block.second), block.products, strict=True)
        by_column = {
            s.column: s.transform(grid if s.column == column else sample)[:, n] for s, n in sides
        }
        moving, (held,) = by_column.pop(column), by_column.values()
        return np.tensordot(moving, held[:, :, None] * weights, (1, 1))
    trials = sample[list(block.inputs_used)].iloc[np.tile(np.arange(len(sample)), len(values))]
    trials[column] = np.repeat(values, len(sample))
    return (block.transform(trials) @ weights).reshape(len(values), len(sample), -1)


def describe_effect(effect: Effect | CategoryEffect, label: str) -> str:
    """Say what the effect does to a class, as far as its band shows it."""
    labels, claims = (label, *effect.classes), partial(_claims, effect)
    return wording.describe(effect.column, labels, effect.beyond_noise, effect.restraint, claims)


def _claims(effect: Effect | CategoryEffect, label: str) -> list[str]:
    classes, curves = effect.classes, (effect.score(label), *effect.band(label))
    if isinstance(effect, CategoryEffect):
        used = effect.rows > 0
        places = [f"for {quoted(value or '(blank)')}" for value in compress(effect.values, used)]
        return [wording.widest_gap(classes, label, places, *(own[used] for own in curves))]
    places = list(compress(wording.places_along(effect.values, effect.reading), effect.is_seen))
    score, low, high = (own[effect.is_seen] for own in curves)
    if along := wording.widest_gap(classes, label, places, score, low, high):
        doubt = "the prior's doing" if effect.restraint and effect.restraint.is_shrunk else "noise"
        along = wording.shape(effect.column, label, score, low, high, doubt) + along
    apart = (
        wording.claim_apart(classes, label, own.values[0], own.score(label), *own.band(label))
        for own in effect.apart
    )
    return [along, *apart]
