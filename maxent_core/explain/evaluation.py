"""A model judged on labelled rows: overall, by group, and against another model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from maxent_core.base.arrays import Ints, Mask
from maxent_core.base.display import Displayed, Part
from maxent_core.base.errors import Cure, InputError, counted, quoted, quoted_listing
from maxent_core.base.notices import Notice, grave
from maxent_core.config import Config
from maxent_core.config.choosing import without_prior
from maxent_core.data.dataset import SPLITS, Dataset
from maxent_core.data.off_topic import set_apart
from maxent_core.evaluation.comparison import Comparison
from maxent_core.evaluation.figures import (
    Figures,
    figures_json,
    figures_of,
    group_table,
    overall_table,
)
from maxent_core.evaluation.scored import Scored
from maxent_core.evaluation.two_classes import TwoClasses
from maxent_core.explain.changes import compare_answers
from maxent_core.explain.drift import LACKING, Drift, drift_of, has_profile
from maxent_core.explain.groups import groups_of
from maxent_core.explain.new_rows import (
    for_model,
    has_training_name,
    is_own_data,
    read_rows,
    with_off_topic,
    without_off_topic,
)
from maxent_core.explain.performance import Performance
from maxent_core.model import Model, Predictions
from maxent_core.model.classifier import as_model
from maxent_core.model.row_hashes import seen_rows
from maxent_core.reading.options import DataOptions
from maxent_core.stats.sampling import Sampling
from maxent_core.stats.significance import LEVEL
from maxent_core.training import training_data

# Smaller groups have no say in whether the groups differ.
_FEWEST_TO_TEST = 20


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Displayed):
    """What `evaluate` found. Rows without labels have no `accuracy`, `performance` or `table`.

    Attributes
    ----------
    has_labels : bool
        Whether any of the rows has a label.
    drift : Drift or None
        How the rows differ from the training rows. None for a model of an earlier release.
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
        What the figures can't be read without, such as rows that the model was trained on.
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
    # Those rows, with or without labels; and the results on the labelled ones, if there are any.
    offered: Dataset
    judged: Performance | None
    # By column, and then by value or band.
    groups: dict[str, dict[str, Scored]]
    # With another model, which is taken to be the earlier; and the rows that it counts as changed.
    comparison: Comparison | None
    changes: pd.DataFrame | None
    # For each off-topic row, whether the model abstains.
    rejected: Mask | None
    # Whether the model is known to have been trained on some of the rows.
    is_flattered: bool
    notices: tuple[Notice, ...]
    # The model that ships, if `model` was then trained again on every row. A report draws it.
    refitted: Model | None = None
    # Whether the data is the very set that the model was trained on.
    is_own: bool = False

    @property
    def has_labels(self) -> bool:
        return self.judged is not None

    @property
    def performance(self) -> Performance:
        if self.judged is None:
            raise lacking_labels(self.data, "to judge the answers")
        return self.judged

    @cached_property
    def drift(self) -> Drift | None:
        is_same = len(self.made.chosen) == len(self.offered)
        made = self.made if is_same else self.model.predict(self.offered.inputs)
        return drift_of(self.model, self.offered, made)

    @property
    def drift_to_tell(self) -> Drift | None:
        """None for the model's own data, whose test rows are no news to whoever split it."""
        return None if self.is_own else self.drift

    @property
    def scored(self) -> Scored:
        """The results row by row, from which the figures derive."""
        return self.performance.scored

    @cached_property
    def made(self) -> Predictions:
        return self.judged.made if self.judged else self.model.predict(self.offered.inputs)

    @property
    def accuracy(self) -> float:
        return self.scored.accuracy

    @property
    def warnings(self) -> tuple[Notice, ...]:
        return tuple(grave(self.notices))

    @cached_property
    def two_classes(self) -> TwoClasses | None:
        """The figures that only a model of two classes has."""
        return TwoClasses.of(self.scored, self.model.rule)

    @property
    def rows_title(self) -> str:
        """Such as "200 test rows"."""
        is_all = self.split == "all" or len(self.data.rows(self.split)) == len(self.data)
        rows = len(self.scored if self.has_labels else self.offered)
        return counted(rows, "row" if is_all else f"{self.split} row")

    @cached_property
    def figures(self) -> Figures:
        """Those of abstaining are there if the model abstains or was shown off-topic rows."""
        scored, found = self.scored, figures_of(self.scored, self.model.rule)
        if self.rejected is not None or scored.abstains.any():
            found["answered"] = scored.share(~scored.abstains)
            found["accuracy_if_answered"] = scored.share(scored.correct, ~scored.abstains)
        if self.rejected is not None:
            found["off_topic_rejected"] = Sampling.plain(len(self.rejected)).share(self.rejected)
        return found

    def group_json(self, scored: Scored) -> dict[str, Any]:
        """The figures of one of its groups."""
        return figures_json(scored, figures_of(scored, self.model.rule))

    def to_dict(self) -> dict[str, Any]:
        """Give all the numbers as JSON values.

        Returns
        -------
        dict
            What `maxent evaluate --json` prints. With several columns to group by, a group is named
            "column=value".
        """
        always = self.drift.to_dict() if self.drift else {"drift": None, "drift_overall": None}
        always |= {"split": self.split, "notices": list(self.notices)}
        if not self.has_labels:
            return {"rows": len(self.offered)} | always
        values = figures_json(self.scored, self.figures)
        if two := self.two_classes:
            values |= {"class": two.target, "threshold": two.threshold}
        values["groups"] = {
            title if len(self.groups) == 1 else f"{column}={title}": self.group_json(scored)
            for column, groups in self.groups.items()
            for title, scored in groups.items()
        }
        if self.comparison and self.changes is not None:
            values |= {
                "broke": len(self.comparison.broke),
                "mended": len(self.comparison.mended),
                "p_value": self.comparison.p_value,
                "accuracy_before": self.comparison.accuracy_before,
                "changes": self.changes.iloc[:, :4].reset_index().to_dict("records"),
            }
        return values | always

    @property
    def sentences(self) -> list[str]:
        """What the figures show."""
        return self.label_sentences + (self.drift_to_tell.sentences if self.drift_to_tell else [])

    @property
    def label_sentences(self) -> list[str]:
        """What the labels show."""
        if not self.has_labels:
            return []
        found = [self.describe_accuracy()]
        if two := self.two_classes:
            found += [two.describe_ranking(), two.describe()]
        found += map(self.describe_groups, self.groups)
        found += [self.describe_abstaining()] if "answered" in self.figures else []
        return found + ([self.comparison.describe()] if self.comparison else [])

    def describe_accuracy(self) -> str:
        """The accuracy with its interval, beside that of always giving one answer."""
        scored, sampling = self.scored, self.scored.sampling
        right = scored.describe(self.rows_title)
        if self.is_flattered:
            return f"{right}, but it was trained on them, so expect less on new rows."
        right += "" if sampling.is_weighted else f" ({self.accuracy:.1%})"
        totals = pd.Series(sampling.weights).groupby(self.performance.rows.labels).sum()
        commonest = totals.max() / totals.sum()
        baseline = f" Always answering {quoted(totals.idxmax())} gets {commonest:.1%}."
        if self.model.rule.threshold is not None:
            plain = sampling.average(self.made.probabilities.argmax(axis=1) == scored.labels)
            baseline = f" Without its decision threshold, the model would get {plain:.1%}."
        baseline = baseline if self.data.label_sets is None else ""
        return f"{right}. {scored.describe_interval()}.{baseline}"

    def describe_groups(self, column: str) -> str:
        """By the chi-squared test that all the larger groups have one accuracy."""
        groups = {t: own for t, own in self.groups[column].items() if len(own) >= _FEWEST_TO_TEST}
        if len(groups) < 2:
            return (
                f"By {column}, fewer than two groups have {_FEWEST_TO_TEST} or more of the rows "
                "that are judged, which is too few to compare them."
            )
        sizes, shares = np.array(
            [(own.sampling.effective_rows(own.correct), own.accuracy) for own in groups.values()]
        ).T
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
        answered, right = self.figures["answered"], self.figures["accuracy_if_answered"]
        assert answered
        sentence = f"The model answers {answered.value:.1%} of the {self.rows_title}"
        sentence += f" and gets {right.value:.1%} of those right" if right else ""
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
            return overall_table(self.scored, self.figures, self.model.rule)
        if by not in self.groups:
            raise InputError(
                f"The results are not grouped by {quoted(by)}. Give it to evaluate as by."
            )
        return group_table(self.groups[by], self.figures, self.model.rule)

    def _outline(self) -> str:
        if self.drift and not self.has_labels:
            return f"{self.drift._outline()} of {quoted(self.data.name)}, without labels"
        return f"accuracy {self.accuracy:.1%} on {self.rows_title} of {quoted(self.data.name)}"

    def _details(self) -> Iterator[Part]:
        yield from (*self.sentences, *self.warnings)
        yield self.drift.frame() if self.drift and not self.has_labels else self.table()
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
    """Judge a model on some rows, and see whether they have drifted from its training rows.

    Parameters
    ----------
    model : Model, Fit or MaxEntClassifier
        The trained model.
    data : Dataset, str, Path or DataFrame
        The rows. If they have no labels, only their drift is found.
    options : DataOptions, default=None
        How to read `data`, unless it is a `Dataset`.
    by : str or list of str, default=()
        Columns to group the results by. Numbers are cut into bands.
    against : Model, Fit or MaxEntClassifier, default=None
        An earlier model, to find which answers this one breaks and which it mends.
    split : {"train", "dev", "test", "all"}, default=None
        The rows to judge. None means the test rows if the data has any, or if the model was trained
        on this data. Otherwise it means all rows. Rows that either model was trained on are left
        out, unless you ask for "train" or "all", or there are no others.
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
        data = read_rows(model, files, options or DataOptions())
    offered_too = None
    if (data.labels == "").any():
        chosen, places = _chosen_rows(data, split)
        offered_too = for_model(data, model).subset(places)
        if (offered_too.labels == "").all():
            asks_more = bool(by or against or off_topic is not None)
            return _without_labels(model, data, chosen, offered_too, asks_more)
        data = data.subset(np.flatnonzero(data.labels != ""))
    is_own, seen = is_own_data(model, data), _seen_rows(data, model, against)
    if label := model.off_topic_label:  # which marks such rows, also if nobody says so again
        data = for_model(data, model)
        seen = {title: own[data.labels != label] for title, own in seen.items()}
        data = (
            set_apart(data, label, model.config.seed) if is_own else without_off_topic(data, label)
        )
    data = training_data(replace(data, seen=None), _at_hand(model)) if is_own else data
    data = for_model(data, model)
    if is_own and model.is_refitted and model.off_topic_label:
        data = replace(data, off_topic=None)
    data = data if off_topic is None else with_off_topic(data, off_topic)
    data, left_out = _with_unseen_off_topic(data, model, against, is_own and off_topic is None)
    chosen, offered = _chosen_rows(data, split)
    # A user who asks for the training rows gets them, and so does one who has no others.
    is_seen = np.any(list(seen.values()), axis=0)[offered] & (split not in ("train", "all"))
    rows = data.subset(offered if is_seen.all() else offered[~is_seen])
    performance = Performance.given(rows, model.predict(rows.inputs))
    is_whole = len(rows) == len(offered)
    is_flattered = is_whole and bool(seen["The model"][offered].any())
    notices = (
        *(() if is_own else data.notices),
        *_notices(model, data, offered, is_own),
        *_seen_notices({title: own[offered] for title, own in seen.items()}, is_whole),
        *_unrecorded(model, against, data),
        *([] if is_own or has_profile(model) else [Notice("drift-unknown", LACKING)]),
        *left_out,
    )
    groups = {
        column: {t: performance.scored.subset(own) for t, own in groups_of(rows, column).items()}
        for column in ([by] if isinstance(by, str) else by)
    }
    off_topic_rows = data.off_topic if data.off_topic is not None and len(data.off_topic) else None
    rejected = None if off_topic_rows is None else model.predict(off_topic_rows).abstain
    comparison, changes = compare_answers(model, against, performance) if against else (None, None)
    return Evaluation(
        model,
        data,
        chosen,
        data.subset(offered) if offered_too is None else offered_too,
        performance,
        groups,
        comparison,
        changes,
        rejected,
        is_flattered,
        notices,
        is_own=is_own,
    )


def _without_labels(
    model: Model, data: Dataset, split: str, rows: Dataset, asks_more: bool
) -> Evaluation:
    if asks_more:
        raise lacking_labels(data, "for groups, another model or off-topic rows")
    if not has_profile(model):
        raise InputError(f"{quoted(data.name)} has no labels. {LACKING}", Cure("label"))
    unjudged = f"No labels were found in {quoted(data.name)}, so only drift is checked."
    notices = [*data.notices, Notice("no-labels", unjudged, Cure("label"))]
    if len(rows) < len(data):
        only = f"Only the {counted(len(rows), f'{split} row')} are checked."
        notices.append(Notice("one-split", only, Cure("split", "all")))
    return Evaluation(model, data, split, rows, None, {}, None, None, None, False, tuple(notices))


def lacking_labels(data: Dataset, purpose: str) -> InputError:
    return InputError(
        f"Labels are needed {purpose}, and none were found in {quoted(data.name)}. If it has "
        "them, name their column.",
        Cure("label"),
    )


def _at_hand(model: Model) -> Config:
    """Return the settings that split a model's own data. Its own hashes cover its prior's rows."""
    config = model.config
    carried = config.prior_model and config.abstain_below
    return without_prior(config).replace(keep=0 if carried else config.keep, pinned=model.pin_file)


def _seen_rows(data: Dataset, model: Model, against: Model | None) -> dict[str, Mask]:
    """Mark, by the model's title, the rows that each may have been trained on."""
    seen = {"The model": model.has_seen(for_model(data, model))}
    if against:
        try:
            seen["The other model"] = against.has_seen(for_model(data, against))
        except InputError as error:
            raise InputError(
                f"The other model can't read these rows. {error.message}", Cure("against")
            ) from error
    return seen


def _with_unseen_off_topic(
    data: Dataset, model: Model, against: Model | None, are_held_out: bool
) -> tuple[Dataset, list[Notice]]:
    """Leave out the off-topic rows that either model may have been trained on."""
    if data.off_topic is None:
        return data, []
    is_seen = np.zeros(len(data.off_topic), bool)
    for own in (model, against):
        if own and own.off_topic_label and (rows := for_model(data, own).off_topic) is not None:
            tables = own.row_hashes[:-1] if own is model and are_held_out else own.row_hashes
            is_seen |= seen_rows(tables, rows, own.features.roles)
    if not is_seen.any():
        return data, []
    found = f"{is_seen.sum():,} of the {counted(len(is_seen), 'off-topic row')}"
    message = f"Training may have had {found}, so those are not judged."
    notice = Notice("seen-rows-left-out", message, is_grave=True)
    return replace(data, off_topic=data.off_topic[~is_seen]), [notice]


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


def _notices(model: Model, data: Dataset, offered: Ints, is_own: bool) -> Iterator[Notice]:
    rows = data.subset(offered)
    name, judged = quoted(data.name), counted(len(rows), f"{rows.split[0]} row")
    if len(rows) < len(data) and is_own:
        yield Notice(
            "own-data", f"The model was trained on {name}. The figures are for its {judged}."
        )
    elif len(rows) < len(data):
        only = f"The model is judged only on the {judged} of {name}."
        yield Notice("one-split", only, Cure("split", "all"))
    classes = set(model.classes)
    sets = zip(rows.labels, strict=True) if rows.label_sets is None else rows.label_sets
    if unknown := [own[0] for own in sets if classes.isdisjoint(own)]:
        yield Notice(
            "unknown-labels",
            f"The model has no class {quoted_listing(dict.fromkeys(unknown))}. The rows with such "
            f"a label count as errors, and have no log loss: {len(unknown):,} of {len(rows):,}. "
            "If a label marks rows that belong to no class, name it.",
            Cure("off_topic_label"),
            is_grave=True,
        )


def _seen_notices(seen: dict[str, Mask], is_whole: bool) -> Iterator[Notice]:
    for title, marked in seen.items():
        rows = counted(len(marked), "row")
        found = f"{title} may have been trained on {marked.sum():,} of the {rows}"
        if marked.any() and is_whole:
            message = f"{found} that are judged, so the figures flatter it. Judge it on new rows."
            yield Notice("seen-rows-judged", message, is_grave=True)
        elif marked.any():
            yield Notice("seen-rows-left-out", f"{found}, so those are not judged.", is_grave=True)


def _unrecorded(model: Model, against: Model | None, data: Dataset) -> Iterator[Notice]:
    """A model file of version 1 doesn't record its rows."""
    for title, own in (("The model", model), ("The other model", against)):
        if own and not own.row_hashes and has_training_name(own, data):
            message = (
                f"{title} was trained on a file of this name. Any rows that it has seen flatter it."
            )
            yield Notice("seen-rows-unknown", message, is_grave=True)
