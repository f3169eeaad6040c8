"""What training reports, while it runs and when it has ended."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import pandas as pd

from maxent_core.base.arrays import Floats
from maxent_core.base.display import Displayed, Part
from maxent_core.base.errors import counted
from maxent_core.config import Config
from maxent_core.config.wording import describe
from maxent_core.data.cells.reading import Reading
from maxent_core.model import Model
from maxent_core.stats.ranking import Auc
from maxent_core.training.evaluation import Metrics, Outcomes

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


@dataclass(frozen=True)
class OracleReport:
    k: float
    # "none", "typed", "usual" where no row could choose, or how k was fitted: "train", "heldout"
    # or "joint".
    source: str
    # Of the oracle alone, by split.
    accuracy: dict[str, float]
    # The mean log likelihood at each of `ks`, of the "train", "heldout" or "dev" rows.
    ks: list[float] = field(default_factory=list)
    likelihoods: dict[str, list[float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Rival:
    """Another model on the same held-out rows: "flat", without the prior, or the "earlier" one."""

    name: str
    accuracy: float
    # The numbers of the rows that only it gets right, and of those that only it gets wrong.
    broke: list[int]
    mended: list[int]
    p_value: float

    @property
    def title(self) -> str:
        return "a flat prior" if self.name == "flat" else "the earlier model"


@dataclass(frozen=True)
class KeywordNote:
    label: str
    keyword: str
    # "confirmed", "overruled", "unseen" in the training rows, or "suggested".
    verdict: str
    # The rows that have it: those of its class, and all.
    rows: int
    total: int
    # If it is overruled, the class with most of those rows.
    rival: str | None = None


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
        What you should know about the data and the fit.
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
    outcomes: dict[str, Outcomes]
    seconds: dict[str, float]
    notices: tuple[str, ...]
    # Where they are learned: after each round, the prior variance of each term's score.
    variances: tuple[dict[str, float], ...] = ()
    # For a prior that the user brought, or a joint scale: what it was worth.
    rivals: tuple[Rival, ...] = ()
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
    def auc(self) -> Auc | None:
        """On the test rows, if there are two classes and both occur there."""
        is_defined = len(self.classes) == 2 and "test" in self.outcomes
        return self.outcomes["test"].auc() if is_defined else None

    @property
    def rows_left_out(self) -> int:
        """The labelled rows that were not trained on."""
        return sum(metrics.rows for split, metrics in self.metrics.items() if split != "train")

    def describe(self) -> str:
        """Say what the result shows.

        Returns
        -------
        str
            The accuracy, and what to expect on new rows.
        """
        metrics, split = self.metrics, self.headline_split
        result, (low, high) = metrics[split], metrics[split].interval
        if not result.rows:
            return "No row has a label, so the accuracy is unknown. Label some to measure it."
        right = (
            f"The model gets {round(result.accuracy * result.rows):,} of "
            f"{counted(result.rows, split + ' row')} right"
        )
        if split == "train":
            return f"{right}. It was trained on them, so that says nothing about new rows."
        sentence = f"{right}. On new rows like them, expect {low:.1%} to {high:.1%} (95% interval)"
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
            (split, own.rows, f"{own.accuracy:.1%}", f"{own.macro_f1:.1%}", own.log_loss)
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
