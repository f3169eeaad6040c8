"""What the steps of a fit have found, and the model and the report that follow from it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from maxent_core.base.notices import Notice
from maxent_core.config import Config
from maxent_core.config.resolving import ignored_settings
from maxent_core.data.dataset import Dataset
from maxent_core.evaluation import thresholds
from maxent_core.evaluation.scored import Scored
from maxent_core.features.codes import code_notices
from maxent_core.features.continuous import knot_notices
from maxent_core.model import Model
from maxent_core.model.classifier import TrainedOn
from maxent_core.model.off_topic import usual_lift, without_class
from maxent_core.model.row_hashes import RowHashes
from maxent_core.priors.base import KeywordNote, Prior, Pull
from maxent_core.problem.prepared import Prepared
from maxent_core.smoothing import monotone
from maxent_core.training.calibration import Calibration
from maxent_core.training.columns import input_columns
from maxent_core.training.judging import scored_splits
from maxent_core.training.meanings import folded
from maxent_core.training.pinning import with_pins
from maxent_core.training.profiling import with_profile
from maxent_core.training.results import Fit, Report
from maxent_core.training.rows import why_off_topic_is_unlearned
from maxent_core.training.solving import Solution
from maxent_core.training.term_means import term_means


@dataclass(frozen=True, eq=False)
class Solved:
    # As the settings split them; and the settings as they were given. The prior has them resolved.
    rows: Dataset
    asked: Config
    prior: Prior
    prepared: Prepared
    pull: Pull
    solution: Solution
    calibration: Calibration
    seconds: dict[str, float]
    # On the columns that the settings leave out, and on word meanings.
    notices: tuple[Notice, ...]
    # A model that is only scored needs no row hashes, and no averages for reasons or drift.
    is_trial: bool = False

    def fit(self, given: Dataset) -> Fit:
        """`given` is the data set before the settings split it, for the model to know again."""
        model = without_class(self._model, self.prepared.dataset.off_topic_class, self._lift)
        label, options = next(iter(given.columns("label")), None), given.options.row_options()
        left_out = [name for name in input_columns(given) if name not in model.features.roles]
        trained_on = TrainedOn(
            label, self.rows.sizes(), given.fingerprint, row_options=options, left_out=left_out
        )
        model = replace(model, origin=given.origin, trained_on=trained_on)
        dev = self.rows.part("dev")
        if self.asked.keep:
            model = thresholds.with_abstain_threshold(model, dev, self.prior.bar)
        model, notices = with_pins(model, self.rows, self.asked)
        if self.asked.keep:
            notices.append(thresholds.abstain_notice(model, dev))
        notices += (*monotone.notices(model), *thresholds.threshold_notices(model))
        scored = scored_splits(model, self.prepared, self.pull.posed, self.solution)
        report = self._report(model, scored, notices)
        model = with_profile(model, self.rows, self.prepared, scored)
        return Fit(model, report, self.solution.duals)

    @property
    def _lift(self) -> float:
        if self.prior.lift is not None:
            return self.prior.lift
        train, weights = self.prepared.train, self.prepared.row_weights(self.asked.class_weight)
        return usual_lift(train.labels == train.off_topic_class, weights)

    @property
    def keyword_notes(self) -> tuple[KeywordNote, ...]:
        notes = self.prior.review(self.prepared, self._model)
        return tuple(own for own in notes if own.label != self.prepared.dataset.off_topic_class)

    @cached_property
    def _model(self) -> Model:
        """The model as it was solved for, with any off-topic class among the others."""
        prior, prepared, posed = self.prior, self.prepared, self.pull.posed
        model = Model(
            posed.features,
            prepared.classes,
            posed.for_model(self.solution.weights),
            self.asked,
            self.solution.mean,
            self.calibration.temperature,
            readings=prior.readings,
            scales=posed.scales,
            training_rows=float(prepared.effective_weights(self.asked.class_weight).sum()),
        )
        if self.is_trial:
            return folded(model)
        roles = posed.features.roles
        key = "hashes", *roles.items()
        hashes = prepared.derived.get(key, lambda: RowHashes.of(prepared.train.inputs, roles))
        model = replace(model, row_hashes=(*prior.row_hashes, *hashes), term_means=prior.term_means)
        if len(prepared.train):
            model = replace(model, term_means=term_means(model, posed, prepared.train.row_weights))
        return folded(model)

    def _unlearned(self) -> Iterator[Notice]:
        is_offered = self.rows.labelled_off_topic or self.prior.off_topic_label(self.asked)
        if is_offered and (why := why_off_topic_is_unlearned(self.rows, self.asked)):
            message = f"The model learns nothing from off-topic rows, since {why}."
            yield Notice("off-topic-unlearned", message, is_grave=True)

    def _report(
        self, model: Model, scored: dict[str, Scored], of_the_model: list[Notice]
    ) -> Report:
        solution, learned = self.solution, self.pull.posed.learned
        notices = (
            *self.rows.notices,
            *ignored_settings(self.asked, set(self.rows.roles.values())),
            *self._unlearned(),
            *self.notices,
            *self.prior.notices,
            *self.pull.notices,
            *(learned.notices if learned else ()),
            *code_notices(self.prepared.train, self.prior.config, model.features.numbers),
            *knot_notices(self.prepared.train, self.prior.config, model.features.numbers),
            *solution.notices,
            *self.calibration.notices,
            *of_the_model,
        )
        return Report(
            config=self.asked,
            fingerprint=self.rows.fingerprint,
            classes=model.classes,
            weight_count=model.weights.size,
            solver=solution.solver,
            stop=solution.stop.code,
            stop_reason=solution.stop.reason,
            passes=solution.passes,
            kept_step=solution.kept_step,
            objective=solution.objective,
            history=solution.history,
            oracle=self.pull.report,
            metrics={split: own.metrics for split, own in scored.items()},
            scored={s: replace(own, scores=None) for s, own in scored.items() if s != "train"},
            seconds=self.seconds,
            notices=notices,
            variances=learned.rounds if learned else (),
            readings=self.rows.readings,
        )
