"""What training asks of a prior. The base class is the flat one."""

from collections.abc import Callable
from dataclasses import dataclass, field

from maxent_core.base.arrays import Floats, Mask
from maxent_core.base.notices import Notice
from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.evaluation.folds import Fold
from maxent_core.model import Model
from maxent_core.model.row_hashes import RowHashes
from maxent_core.model.term_means import TermMeans
from maxent_core.problem.posed import Posed, pose
from maxent_core.problem.prepared import NO_ADDITIONS, Additions, FeatureCache, Prepared


@dataclass(frozen=True)
class OracleReport:
    k: float
    # "none", "typed", "usual" where no row could choose, or how k was fitted: "train", "heldout"
    # or "joint".
    source: str
    # Of the prior's weights alone, by split.
    accuracy: dict[str, float]
    # The mean log likelihood at each of `ks`, of the "train", "heldout" or "dev" rows.
    ks: list[float] = field(default_factory=list)
    likelihoods: dict[str, list[float]] = field(default_factory=dict)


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


@dataclass(frozen=True, eq=False)
class Pull:
    """The weights that a prior gives for some rows, and the problem that they go with."""

    posed: Posed
    # kO, in the model's features. None stands for zeros.
    weights: Floats | None = None
    report: OracleReport | None = None
    notices: tuple[Notice, ...] = ()
    # What finding the weights took, even if an earlier fit did the work.
    seconds: float = 0.0
    # For weights that the training rows' labels have shaped: those of a fold's rows alone.
    weights_in: Callable[[Fold], Floats] | None = None

    @property
    def is_refused(self) -> bool:
        """Whether held-out rows found the prior of no use at all."""
        return bool(self.weights is None and self.report and self.report.source == "heldout")


class Prior:
    """`config` is resolved for the data's columns."""

    # The classes and words that it adds to those of the training rows.
    additions: Additions = NO_ADDITIONS
    notices: tuple[Notice, ...] = ()
    # What a model inherits from it: the temperature to expect, and the rows that it has seen.
    temperature = 1.0
    row_hashes: tuple[RowHashes, ...] = ()
    # The lift of its off-topic class, if it has learned one; or else any bar in that class's place.
    lift: float | None = None
    bar: float | None = None
    # And the terms' means, if there are no training rows to take new ones from.
    term_means: TermMeans | None = None

    def __init__(self, dataset: Dataset, config: Config) -> None:
        self.config = config
        # How the model is to read number columns.
        self.readings = dataset.readings

    @classmethod
    def for_rows(cls, dataset: Dataset, config: Config, cache: FeatureCache) -> "Prior":
        """Return the prior to use, which is another if this one doesn't suit the rows."""
        return cls(dataset, config)

    @classmethod
    def in_its_spelling(cls, dataset: Dataset, config: Config) -> Dataset:
        """Return the data set with its labels spelt as the classes that the prior must keep."""
        return dataset

    @classmethod
    def seen_rows(cls, dataset: Dataset, config: Config) -> Mask | None:
        """Mark the rows whose labels it may have seen before this fit. They must not judge it."""
        return None

    @classmethod
    def off_topic_label(cls, config: Config) -> str | None:
        """Return the label of the off-topic rows that it has learned from, if it has."""
        return None

    def pose(self, prepared: Prepared) -> Posed:
        """Return the problem with its prior variances, and as yet without a mean."""
        return pose(prepared, self.config)

    def pull(self, prepared: Prepared, posed: Posed, with_curves: bool) -> Pull:
        return Pull(posed)

    def at_temperature(self, prepared: Prepared, pull: Pull, temperature: float) -> Pull | None:
        """Return the pull to fit again with, if it depends on what the scores are divided by."""
        return None

    def baselines(self, rows: Dataset) -> dict[str, tuple[Model, Dataset]]:
        """Name the models to beat beside the flat one, each with `rows` as it reads them."""
        return {}

    def review(self, prepared: Prepared, model: Model) -> tuple[KeywordNote, ...]:
        """Say what the training rows made of its keywords."""
        return ()
