"""What training reports, while it runs and when it has ended."""

from dataclasses import dataclass, field

from maxent_core.base.arrays import Floats
from maxent_core.config import Config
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


@dataclass(frozen=True, eq=False)
class Report:
    """Everything about a fit but its weights."""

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
    # By split, for those that have rows. Outcomes are kept for dev and test.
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


@dataclass(frozen=True, eq=False)
class Fit:
    model: Model
    report: Report
    # The dual solver's last a_i, from which a fit with a larger σ² can go on.
    duals: Floats | None = None

    @property
    def nbytes(self) -> int:
        arrays = (self.model.weights, self.model.prior_mean, self.duals)
        return sum(array.nbytes for array in arrays if array is not None)
