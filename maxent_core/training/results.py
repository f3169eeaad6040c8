"""What training reports, while it runs and when it has ended."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import pandas as pd

from maxent_core.base.arrays import Floats
from maxent_core.base.display import Displayed, Part
from maxent_core.base.errors import counted
from maxent_core.base.notices import Notice
from maxent_core.config import Config
from maxent_core.config.wording import describe
from maxent_core.evaluation.comparison import Comparison
from maxent_core.evaluation.scored import Metrics, Scored
from maxent_core.model import Model
from maxent_core.priors.base import KeywordNote, OracleReport
from maxent_core.reading.cells.reading import Reading
from maxent_core.stats.intervals import Estimate

_MOST_POINTS = 300
_STAGES = {
    "features": "Computing the features",
    "oracle": "Setting up the start and the prior",
    "compiling": "Compiling the solver. This happens once, and takes a few seconds.",
    "training": "Training",
}


@dataclass(frozen=True)
class Point:
    """The state after `step` passes. `seconds` leaves out the time spent measuring it."""

    step: int
    seconds: float
    objective: float
    train_loss: float
    train_accuracy: float
    dev_loss: float | None = None
    dev_accuracy: float | None = None


def drawn_points(history: Sequence[Point]) -> list[Point]:
    """Thin a long run's passes out for drawing. The last always stays."""
    return [*history[: -1 : len(history) // _MOST_POINTS + 1], *history[-1:]]


@dataclass(frozen=True)
class Progress:
    """`stage` is "features", "oracle", "compiling", "training", or words for something slow."""

    stage: str
    history: tuple[Point, ...] = ()
    oracle: OracleReport | None = None

    def describe(self) -> str:
        if not self.history:
            return _STAGES.get(self.stage, self.stage)
        point = self.history[-1]
        dev = "" if point.dev_accuracy is None else f", dev accuracy {point.dev_accuracy:.1%}"
        return f"Pass {point.step}: objective {point.objective:,.1f}{dev}"


@dataclass(frozen=True, eq=False, repr=False)
class Report(Displayed):
    """How a fit went, and how good its model is.

    Attributes
    ----------
    accuracy : float or None
        The share of the test rows that the model gets right. None if there are no test rows.
    metrics : dict
        For each split that has rows: its `rows`, `accuracy`, `macro_f1` and `log_loss`, and the
        accuracy's 95% `interval`.
    history : tuple
        The state at the start and after each pass: `step`, `seconds`, `objective`, `train_loss`,
        `train_accuracy`, `dev_loss` and `dev_accuracy`.
    objective : float
        What training minimised: the training rows' summed log loss, plus the prior's penalty.
    passes : int
        How many passes the solver made.
    solver : str
        The solver that was used.
    stop_reason : str
        Why training ended, as a sentence.
    seconds : dict
        The time that each stage took.
    notices : tuple of str
        What you should know about the data and the fit. Each also has a `code`, and `is_grave`
        says whether the figures can't be read without it.
    classes : tuple of str
        The labels, sorted.
    config : Config
        The settings.

    Methods
    -------
    describe

    Examples
    --------
    >>> from maxent_core import load_dataset, train
    >>> report = train(load_dataset("moons")).report
    >>> low, high = report.metrics["test"].interval
    >>> low < report.accuracy < high, "95% interval" in report.describe()
    (True, True)
    """

    config: Config
    # Of the rows and splits that were used, so after setting dev rows aside.
    fingerprint: str
    classes: tuple[str, ...]
    weight_count: int
    solver: str
    # A word for programs, and a sentence for people.
    stop: str
    stop_reason: str
    passes: int
    # The pass whose weights the model has.
    kept_step: int
    objective: float
    history: tuple[Point, ...]
    oracle: OracleReport | None
    metrics: dict[str, Metrics]
    # Of the dev and test rows.
    scored: dict[str, Scored]
    seconds: dict[str, float]
    notices: tuple[Notice, ...]
    # Where they are learned: after each round, the prior variance of each term's score.
    variances: tuple[dict[str, float], ...] = ()
    # For a prior that the user brought, or a joint scale: the model against the "flat" one, and
    # against any "earlier" one. The rows are named by their numbers.
    against: dict[str, Comparison] = field(default_factory=dict)
    keywords: tuple[KeywordNote, ...] = ()
    # How the number columns were read. Files that differ only in this have one fingerprint.
    readings: dict[str, Reading] = field(default_factory=dict)

    @property
    def headline_split(self) -> str:
        """Of the splits that have rows, the one that says most about new rows."""
        return next(split for split in ("test", "dev", "train") if split in self.metrics)

    @property
    def accuracy(self) -> float | None:
        """On the test rows, if there are any."""
        return self.metrics["test"].accuracy if "test" in self.metrics else None

    @property
    def auc(self) -> Estimate | None:
        """On the test rows, if there are two classes and both occur there."""
        return self.scored["test"].auc if "test" in self.scored else None

    def describe(self) -> str:
        """Say what the result shows.

        Returns
        -------
        str
            The accuracy, and what to expect on new rows.
        """
        metrics, split = self.metrics, self.headline_split
        if not (result := metrics[split]).rows:
            return "No row has a label, so the accuracy is unknown. Label some to measure it."
        rows = counted(result.rows, f"{split} row")
        if split == "train":
            return (
                f"The model gets {result.accuracy:.1%} of the {rows} right. It was trained on "
                "them, so that says nothing about new rows."
            )
        sentence = f"{self.scored[split].describe(rows)}. {self.scored[split].describe_interval()}"
        is_dropped = self.config.brings_prior and self.oracle and not self.oracle.k
        if self.oracle and metrics["train"].rows and not (self.config.prior_model or is_dropped):
            alone = "prior" if self.config.brings_prior else "oracle"
            sentence += f". The {alone} alone gets {self.oracle.accuracy[split]:.1%}"
        return f"{sentence}."

    def _outline(self) -> str:
        split = self.headline_split
        result, classes = self.metrics[split], f"{len(self.classes):,} classes"
        if not result.rows:
            return f"no labelled rows, {classes}"
        return (
            f"accuracy {result.accuracy:.1%} on {counted(result.rows, f'{split} row')}, {classes}"
        )

    def _details(self) -> Iterator[Part]:
        yield self.describe()
        figures = [
            (split, own.rows, f"{own.accuracy:.1%}", f"{own.macro_f1:.1%}", own.log_loss_text())
            for split, own in self.metrics.items()
            if own.rows
        ]
        if figures:
            yield pd.DataFrame(
                figures, columns=["split", "rows", "accuracy", "macro F1", "log loss"]
            )
        yield f"Settings: preset {describe(self.config)}. Solver: {self.solver}. {self.stop_reason}"
        yield from self.notices


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Displayed):
    """What `train` returns: a model, and the report on it.

    Attributes
    ----------
    model : Model
        The trained model.
    report : Report
        How training went, and how good the model is.

    Examples
    --------
    >>> from maxent_core import load_dataset, train
    >>> fit = train(load_dataset("moons"))
    >>> fit.model.classes == fit.report.classes
    True
    """

    model: Model
    report: Report
    # The dual solver's last a_i, from which a fit with a larger σ² can go on.
    duals: Floats | None = None

    @property
    def nbytes(self) -> int:
        """The memory that its arrays take."""
        arrays = (self.model.weights, self.model.prior_mean, self.duals)
        return sum(array.nbytes for array in arrays if array is not None)

    def _outline(self) -> str:
        return self.report._outline()

    def _details(self) -> Iterator[Part]:
        return self.report._details()
