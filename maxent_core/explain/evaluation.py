"""A model judged on labelled rows: overall, by group, and against another model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from maxent_core.base.arrays import Ints, Mask
from maxent_core.base.display import Displayed, Part
from maxent_core.base.errors import (
    Cure,
    InputError,
    counted,
    quoted,
    quoted_listing,
    with_cures,
)
from maxent_core.data.dataset import SPLITS, Dataset
from maxent_core.data.options import DataOptions
from maxent_core.explain.figure_tables import group_table, overall_table
from maxent_core.explain.figures import Estimate, Figures
from maxent_core.explain.groups import groups_of
from maxent_core.explain.new_rows import (
    for_model,
    has_training_name,
    is_own_data,
    labelled_rows,
    with_off_topic,
)
from maxent_core.explain.performance import Performance
from maxent_core.explain.two_classes import TwoClasses
from maxent_core.model import Model, Predictions
from maxent_core.model.classifier import as_model
from maxent_core.model.marks import marks_of, overlap_notice
from maxent_core.stats.changes import Changes, changed_answers
from maxent_core.stats.significance import LEVEL
from maxent_core.training.evaluation import Outcomes
from maxent_core.training.preparing import training_data

# Smaller groups have no say in whether the groups differ.
_FEWEST_TO_TEST = 20


@dataclass(frozen=True, eq=False)
class Comparison:
    """With the answers of another model, which is taken to be the earlier."""

    before: Performance
    after: Performance

    @cached_property
    def changes(self) -> Changes:
        return changed_answers(self.before.correct, self.after.correct)

    def table(self) -> pd.DataFrame:
        """By row number: the answers that broke, then those that were mended."""
        broke, mended = self.changes.broke, self.changes.mended
        rows = np.concatenate([broke, mended])
        ours = {
            "change": np.repeat(["broke", "mended"], [len(broke), len(mended)]),
            "label": np.concatenate([self.before.predicted[broke], self.after.predicted[mended]]),
            "before": self.before.predicted[rows],
            "after": self.after.predicted[rows],
        }
        theirs = self.after.shown(rows)
        theirs = theirs.rename(columns=lambda c: f"{c} (input)" if c in (*ours, "row") else c)
        return theirs.assign(**ours)[[*ours, *theirs.columns]].rename_axis("row")

    def to_dict(self) -> dict[str, Any]:
        return {
            "broke": len(self.changes.broke),
            "mended": len(self.changes.mended),
            "p_value": self.changes.p_value,
            "accuracy_before": float(self.before.correct.mean()),
            "changes": self.table().iloc[:, :4].reset_index().to_dict("records"),
        }


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Displayed):
    """What `evaluate` found.

    Attributes
    ----------
    accuracy : float
        The share of the rows that the model gets right.
    sentences : list of str
        What the figures show.
    performance : Performance
        The errors and the calibration in detail.
    made : Predictions
        The model's answer for each row that was judged.
    split : str
        The split that was judged, or "all".
    warnings : tuple of str
        Why the figures may be too good, such as rows that the model was trained on.
    notices : tuple of str
        The warnings, and what else you should know about the rows.

    Methods
    -------
    table
    to_dict

    Examples
    --------
    >>> from maxent_core import evaluate, load_dataset, train
    >>> data = load_dataset("moons")
    >>> found = evaluate(train(data).model, data)
    >>> found.table().columns.tolist()
    ['figure', 'value', '95% interval']
    >>> found.to_dict()["auc"] > 0.9
    True
    """

    model: Model
    # All the rows that were read, and the split that was judged, or "all".
    data: Dataset
    split: str
    performance: Performance
    made: Predictions
    overall: Figures
    # By column, and then by value or band.
    groups: dict[str, dict[str, Figures]]
    comparison: Comparison | None
    # For each off-topic row, whether the model abstains.
    rejected: Mask | None
    # Whether the model is known to have been trained on some of the rows.
    is_flattered: bool
    warnings: tuple[str, ...]
    notices: tuple[str, ...]

    @property
    def accuracy(self) -> float:
        return self.overall.accuracy

    @cached_property
    def two_classes(self) -> TwoClasses | None:
        """The figures that only a model of two classes has."""
        return TwoClasses.of(self.model, self.performance.rows.labels, self.made)

    @property
    def rows_title(self) -> str:
        """Such as "200 test rows"."""
        is_all = self.overall.rows == len(self.data)
        return counted(self.overall.rows, "row" if is_all else f"{self.split} row")

    def abstaining(self) -> dict[str, Estimate | None]:
        """Empty if the model answers every row and was shown none that is off topic."""
        if self.rejected is None and not self.made.abstain.any():
            return {}
        found = {
            "answered": Estimate.share(~self.made.abstain),
            "accuracy_if_answered": Estimate.share(self.performance.correct[~self.made.abstain]),
        }
        if self.rejected is not None:
            found["off_topic_rejected"] = Estimate.share(self.rejected)
        return found

    def to_dict(self) -> dict[str, Any]:
        """Give all the numbers as JSON values.

        Returns
        -------
        dict
            What `maxent evaluate --json` prints. With several columns to group by, a group is named
            "column=value".
        """
        values = self.overall.to_dict() | Figures(self.overall.rows, self.abstaining()).to_dict()
        if two := self.two_classes:
            values |= {"class": two.target, "threshold": two.threshold}
        values["groups"] = {
            title if len(self.groups) == 1 else f"{column}={title}": figures.to_dict()
            for column, groups in self.groups.items()
            for title, figures in groups.items()
        }
        compared = self.comparison.to_dict() if self.comparison else {}
        return values | compared | {"split": self.split, "notices": list(self.notices)}

    @property
    def sentences(self) -> list[str]:
        """What the figures show."""
        found = [self.describe_accuracy()]
        if two := self.two_classes:
            found += [two.describe_ranking(), two.describe()]
        found += map(self.describe_groups, self.groups)
        found += [self.describe_abstaining()] if self.abstaining() else []
        return found + ([self.comparison.changes.describe()] if self.comparison else [])

    def describe_accuracy(self) -> str:
        """The accuracy with its interval, beside that of always giving one answer."""
        right = f"The model gets {self.performance.correct.sum():,} of {self.rows_title} right"
        if self.is_flattered:
            return f"{right}, but it was trained on them, so expect less on new rows."
        low, high = self.overall.interval
        commonest = pd.Series(self.performance.rows.labels).value_counts(normalize=True)
        baseline = f" Always answering {quoted(commonest.index[0])} gets {commonest.iloc[0]:.1%}."
        if self.model.config.decision_threshold is not None and (two := self.two_classes):
            plain = np.mean(two.at(0.5).is_alarm == two.is_target)
            baseline = f" Without its decision threshold, the model would get {plain:.1%}."
        return (
            f"{right} ({self.accuracy:.1%}). On new rows like them, expect {low:.1%} to "
            f"{high:.1%} (95% interval).{baseline if self.data.label_sets is None else ''}"
        )

    def describe_groups(self, column: str) -> str:
        """By the chi-squared test that all the larger groups have one accuracy."""
        groups = {t: f for t, f in self.groups[column].items() if f.rows >= _FEWEST_TO_TEST}
        if len(groups) < 2:
            return (
                f"By {column}, fewer than two groups have {_FEWEST_TO_TEST} or more of the rows "
                "that are judged, which is too few to compare them."
            )
        sizes, shares = np.array([(f.rows, f.accuracy) for f in groups.values()]).T
        mean = np.average(shares, weights=sizes)
        spread = sizes @ np.square(shares - mean) / max(mean * (1 - mean), 1e-12)
        verdict = "more than noise" if chdtrc(len(groups) - 1, spread) < LEVEL else "within noise"
        worst, *_, best = (
            f"{groups[title].accuracy:.1%} for {quoted(title)}"
            for title in sorted(groups, key=lambda title: groups[title].accuracy)
        )
        among = ""
        if len(groups) < len(self.groups[column]):
            among = f", among the groups of {_FEWEST_TO_TEST} rows or more"
        return f"By {column}, the accuracy runs from {worst} to {best}{among}. That is {verdict}."

    def describe_abstaining(self) -> str:
        """How many rows the model answers, and how well."""
        answered = ~self.made.abstain
        sentence = f"The model answers {answered.mean():.1%} of the {self.rows_title}"
        if answered.any():
            sentence += f" and gets {self.performance.correct[answered].mean():.1%} of those right"
        if self.rejected is None:
            return f"{sentence}. It abstains on the rest."
        rows = counted(len(self.rejected), "off-topic row")
        return f"{sentence}. It rejects {self.rejected.mean():.1%} of the {rows}."

    def table(self, by: str | None = None) -> pd.DataFrame:
        """Give the figures as a table of text, to read.

        Parameters
        ----------
        by : str, default=None
            A column that `evaluate` grouped by. None gives the figures over all rows.

        Returns
        -------
        DataFrame
            A row for each figure, or for each group.
        """
        if by is None:
            return overall_table(
                self.overall.estimates | self.abstaining(), self.model.target_class
            )
        if by not in self.groups:
            raise InputError(
                f"The results are not grouped by {quoted(by)}. Give it to evaluate as by."
            )
        return group_table(self.groups[by], self.overall)

    def _outline(self) -> str:
        return f"accuracy {self.accuracy:.1%} on {self.rows_title} of {quoted(self.data.name)}"

    def _details(self) -> Iterator[Part]:
        yield from (*self.sentences, *self.warnings, self.table())
        for column in self.groups:
            yield self.table(column).rename(columns={"group": column})


def evaluate(
    model: Model | Any,
    data: Any,
    options: DataOptions | None = None,
    *,
    by: str | Sequence[str] = (),
    against: Model | Any | None = None,
    split: str | None = None,
    off_topic: Any = None,
) -> Evaluation:
    """Judge a model on labelled rows.

    Parameters
    ----------
    model : Model, Fit or MaxEntClassifier
        The trained model.
    data : Dataset, str, Path or DataFrame
        The rows, with their labels.
    options : DataOptions, default=None
        How to read `data`, unless it is a `Dataset`.
    by : str or list of str, default=()
        Columns to group the results by. Numbers are cut into bands.
    against : Model, Fit or MaxEntClassifier, default=None
        An earlier model, to find which answers this one breaks and which it mends.
    split : {"train", "dev", "test", "all"}, default=None
        The rows to judge. None means the test rows if the data has any, or if the model was trained
        on this data. Otherwise it means all rows.
    off_topic : str, Path or DataFrame, default=None
        Rows that belong to no class, on which the model should abstain.

    Returns
    -------
    Evaluation
        The figures, and sentences on what they show.

    Examples
    --------
    >>> from maxent_core import evaluate, load_dataset, train
    >>> data = load_dataset("moons")
    >>> fit = train(data)
    >>> evaluate(fit.model, data).accuracy == fit.report.accuracy
    True
    """
    model, against = as_model(model), None if against is None else as_model(against)
    if not isinstance(data, Dataset):
        files = data if isinstance(data, list | tuple) and data else [data]
        data = labelled_rows(model, files, options or DataOptions())
    if is_own := is_own_data(model, data):
        data = training_data(data, model.config)
    data = for_model(data, model)
    data = data if off_topic is None else with_off_topic(data, off_topic)
    split, positions = _chosen_rows(data, split)
    rows = data.subset(positions)
    made = model.predict(rows.inputs)
    performance = Performance.given(rows, made)
    figures = _Measurer(model, performance.rows, made)
    is_flattered = is_own and (model.is_refitted or bool((rows.split == "train").any()))
    notices = [*(() if is_own else data.notices), *_notices(model, data, rows, is_own)]
    warnings = [] if is_flattered else list(_if_seen("The model", model, rows))
    if is_own and model.is_refitted:
        warnings.append(
            f"The model was refitted on every row of {quoted(data.name)}, so these figures flatter "
            "it. Judge it on new rows, or by the figures and the report that its training gives."
        )
    comparison = Comparison(_performance_of_other(against, rows), performance) if against else None
    if against:
        warnings += _if_seen("The other model", against, rows)
    has_off_topic = data.off_topic is not None and len(data.off_topic)
    return Evaluation(
        model,
        data,
        split,
        performance,
        made,
        figures.of(np.arange(len(rows))),
        {
            column: {title: figures.of(own) for title, own in groups_of(rows, column).items()}
            for column in ([by] if isinstance(by, str) else by)
        },
        comparison,
        model.predict(data.off_topic).abstain if has_off_topic else None,
        is_flattered,
        tuple(warnings),
        (*notices, *warnings),
    )


def _chosen_rows(data: Dataset, split: str | None) -> tuple[str, Ints]:
    if split not in (None, *SPLITS, "all"):
        raise InputError(
            f"The split must be train, dev, test or all, not {quoted(split)}.", Cure("split")
        )
    split = split or next((own for own in ("test", "dev") if len(data.rows(own))), "all")
    rows = np.arange(len(data)) if split == "all" else data.rows(split)
    if not len(data):
        raise InputError(f"{quoted(data.name)} has no labelled rows to judge the model on.")
    if not len(rows):
        raise InputError(f"{quoted(data.name)} has no {split} rows. Choose others.", Cure("split"))
    return split, rows


def _performance_of_other(other: Model, rows: Dataset) -> Performance:
    try:
        return Performance.given(rows, other.predict(for_model(rows, other).inputs))
    except InputError as error:
        raise InputError(
            f"The other model can't read these rows. {error.message}", Cure("against")
        ) from error


class _Measurer:
    def __init__(self, model: Model, rows: Dataset, made: Predictions) -> None:
        self.model, self.rows, self.made = model, rows, made
        codes = pd.Index(model.classes, dtype=object).get_indexer(rows.labels)
        scores = np.log(np.maximum(made.probabilities, 1e-300))
        self.outcomes = Outcomes.of_answers(
            scores, codes, made.chosen, model.classes, rows.label_sets
        )

    def of(self, positions: Ints) -> Figures:
        outcomes, labels = self.outcomes.subset(positions), self.rows.labels[positions]
        weights = None if self.rows.weights is None else self.rows.weights[positions]
        two = TwoClasses.of(self.model, labels, self.made.subset(positions))
        return Figures.of(outcomes, len(set(labels[outcomes.labels < 0])), two, weights)


def _notices(model: Model, data: Dataset, rows: Dataset, is_own: bool) -> Iterator[str]:
    name, judged = quoted(data.name), counted(len(rows), f"{rows.split[0]} row")
    is_part = len(rows) < len(data)
    if is_own and is_part:
        yield f"The model was trained on {name}. The figures are for its {judged}."
    elif is_part:
        yield with_cures(
            f"The model is judged only on the {judged} of {name}.", Cure("split", "all")
        )
    classes = set(model.classes)
    sets = zip(rows.labels, strict=True) if rows.label_sets is None else rows.label_sets
    if unknown := [own[0] for own in sets if classes.isdisjoint(own)]:
        yield (
            f"The model has no class {quoted_listing(dict.fromkeys(unknown))}. "
            f"The rows with such a label count as errors: {len(unknown):,} of {len(rows):,}."
        )


def _if_seen(title: str, model: Model, rows: Dataset) -> Iterator[str]:
    if len(model.row_marks):
        marks = marks_of(for_model(rows, model).inputs, list(model.features.roles))
        if notice := overlap_notice(title, model.row_marks, marks, "rows that are judged"):
            yield notice
    elif has_training_name(model, rows):  # a file of version 1 has no marks
        yield f"{title} was trained on a file of this name. Any rows that it has seen flatter it."
