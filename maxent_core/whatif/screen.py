"""One run against its baseline, and the frames that its sliders lead to."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from maxent_core.base.cache import LruCache
from maxent_core.base.errors import InputError
from maxent_core.config import Config
from maxent_core.config.wording import describe
from maxent_core.data.dataset import Dataset
from maxent_core.explain.background import background
from maxent_core.explain.regions import usual_row
from maxent_core.features.categorical import CategoryBlock
from maxent_core.priors.base import OracleReport
from maxent_core.store.runs import run_key
from maxent_core.training import FeatureCache, Fit, Point, Watch, train
from maxent_core.training.results import drawn_points
from maxent_core.whatif import answers
from maxent_core.whatif.pictures import Json, pictures_of
from maxent_core.whatif.scorers import packed_scorer, why_no_scorer
from maxent_core.whatif.sliders import Slider, sliders_for

# Training rows × classes. Past the first, a fit begins at its neighbour, which shortens its
# training curve. Past the second, a dozen fits are too costly to make unasked.
_CELLS_WORTH_A_WARM_START = 20_000
_MOST_CELLS = 400_000
_MOST_WEIGHTS = 2_000_000
_MOST_PASSES = 20
# The passes' weights, all together. Beyond this they are left out of the frames.
_MOST_WEIGHTS_OF_PASSES = 1_000_000
_MOST_CHOICES = 50


def _computed(dataset: Dataset, config: Config, kind: Hashable, compute: Callable[[], Fit]) -> Fit:
    return compute()


@dataclass(frozen=True)
class Fitter:
    """Trains the frames' fits and keeps them, since the next run's frames are mostly the same."""

    features: FeatureCache = field(default_factory=FeatureCache)
    kept: LruCache = field(default_factory=lambda: LruCache(64))
    watch: Watch | None = None
    # Given the rows, the settings, a kind of result and how to compute it, returns the result.
    # A server's takes it from any visitor who has it already.
    once: Callable[[Dataset, Config, Hashable, Callable[[], Fit]], Fit] = _computed

    def fit(self, dataset: Dataset, config: Config, after: Fit | None = None) -> Fit:
        """No lock is held while it trains, so `watch` may pause it."""
        kind = "frame", config, after is not None
        if (fit := self.kept.find(key := (run_key(dataset, config), kind))) is None:
            how: dict[str, Any] = {"cache": self.features, "watch": self.watch, "after": after}
            trained = partial(train, dataset, config, review=False, **how)
            fit = self.once(dataset, config, kind, trained)
        return self.kept.get(key, lambda: fit)


def training_curve(history: Sequence[Point], oracle: OracleReport | None) -> Json:
    """Return the passes to draw, and the accuracy of the prior alone."""
    split = "dev" if history and history[0].dev_accuracy is not None else "train"
    points = [
        {name: value and float(f"{value:.5g}") for name, value in vars(point).items()}
        for point in drawn_points(history)
    ]
    return {"points": points, "split": split, "oracle": oracle and oracle.accuracy.get(split)}


class WhatIf:
    """A frame is one real fit. It is set against the baseline that it would have as the run."""

    def __init__(
        self,
        dataset: Dataset,
        run: Fit,
        baseline: Fit | None = None,
        *,
        is_pinned: bool = False,
        with_rows: bool = True,
        hidden: Collection[str] = (),
    ) -> None:
        self._dataset, self._run, self._baseline = dataset, run, baseline
        self._is_pinned, self._with_rows, self._hidden = is_pinned, with_rows, hidden
        self._config, model = run.report.config, run.model
        self._pictures = pictures_of(model, dataset, with_rows)
        sliders = sliders_for(self._config, set(dataset.roles.values()), run.report)
        self.sliders = [slider for slider in sliders if slider.setting not in hidden]
        self._cells = len(dataset.rows("train")) * len(model.classes)
        self.has_frames = self._cells <= _MOST_CELLS and model.weights.size <= _MOST_WEIGHTS
        self._passes = _some_passes(run.report.passes if self.has_frames else 0)
        self._no_scorer = why_no_scorer(model)
        self._sent: set[str] = set()
        self.screen = self._screen()

    def _screen(self) -> Json:
        run, baseline = self._run, self._baseline
        return {
            "classes": run.model.classes,
            "layouts": {name: picture.layout for name, picture in self._pictures.items()},
            "sliders": [slider.to_dict() for slider in self.sliders],
            "passes": self._passes,
            "has_frames": self.has_frames,
            "is_pinned": self._is_pinned,
            "hidden": list(self._hidden),
            "with_rows": self._with_rows,
            "no_scorer": self._no_scorer,
            "fields": [] if self._no_scorer else self._fields(),
            "run": self._frame(run, baseline, self._sent),
            "baseline": baseline and self._frame(baseline, None, None),
        }

    def frames(self, fitter: Fitter) -> Iterator[Json]:
        """Yield the sliders' other stops, nearest first. One that can't be trained has a fault."""
        if not self.has_frames:
            return
        sent, sliders = set(self._sent), self.sliders
        for slider in sliders[:1]:
            yield from self._frames_of(slider, fitter, sent)
        if "training" not in self._hidden:
            yield from self._frames_of_passes(fitter, sent)
        for slider in sliders[1:]:
            yield from self._frames_of(slider, fitter, sent)

    def _frames_of(self, slider: Slider, fitter: Fitter, sent: set[str]) -> Iterator[Json]:
        baseline = self._baseline if self._is_pinned else self._run
        is_worth_it = self._cells > _CELLS_WORTH_A_WARM_START and not self._config.early_stopping
        stops, nearer = list(slider.stops), self._run
        for stop in sorted(stops, key=slider.distance)[1:]:
            place = {"slider": slider.setting, "stop": stop}
            is_looser = slider.setting == "sigma2" and float(stop) > self._config.sigma2
            after = nearer if is_worth_it and is_looser else None
            try:
                config = self._config.replace(**{slider.setting: stop})
                fit = fitter.fit(self._dataset, config, after)
            except InputError as error:
                yield place | {"fault": error.message}
                continue
            nearer = fit if is_looser else nearer
            # A solver that has no use for the neighbour begins where the run did.
            starts = {p.train_loss for own in (fit, self._run) for p in own.report.history[:1]}
            is_warm = after is not None and len(starts) > 1
            yield place | self._frame(fit, baseline, sent) | {"is_warm": is_warm}

    def _frames_of_passes(self, fitter: Fitter, sent: set[str]) -> Iterator[Json]:
        """Each is the model that Stop would have left after that pass."""
        is_light = len(self._passes) * self._run.model.weights.size <= _MOST_WEIGHTS_OF_PASSES
        for passes in self._passes[:-1]:
            with suppress(InputError):
                fit = fitter.fit(self._dataset, self._config.replace(max_passes=passes))
                fit = replace(fit, report=replace(fit.report, config=self._config, history=()))
                frame = self._frame(fit, self._baseline, sent if is_light else None)
                changed = f"The model as it was after pass {passes} of {self._passes[-1]}."
                yield {"slider": "pass", "stop": str(passes)} | frame | {"changed": changed}

    def _frame(self, fit: Fit, baseline: Fit | None, sent: set[str] | None) -> Json:
        """With `sent`, the digests of the features that the browser has, it can answer rows."""
        report, model = fit.report, fit.model
        comparison = answers.comparison_of(report, baseline.report if baseline else None)
        kept = report.kept_step if report.config.early_stopping else None
        is_scored = sent is not None and not self._no_scorer and "try" not in self._hidden
        return {
            "name": describe(report.config),
            **answers.headline(report, comparison),
            "changed": answers.what_changed(fit, baseline) if baseline else "",
            "figures": {
                split: {"accuracy": own.accuracy, "log_loss": own.log_loss}
                for split, own in report.metrics.items()
                if own.rows
            },
            "rows": answers.judged_rows(self._dataset, fit, baseline, comparison, self._with_rows),
            "pictures": {
                name: picture.draw(model, baseline.model if baseline else None)
                for name, picture in self._pictures.items()
            },
            "curve": training_curve(report.history, report.oracle) | {"kept": kept},
            "scorer": packed_scorer(model, sent) if is_scored and sent is not None else None,
        }

    def _fields(self) -> list[Json]:
        """Describe the boxes of the row to try, each with a first value."""
        model, dataset = self._run.model, self._dataset
        roles, inputs = model.features.roles, dataset.inputs
        if not len(dataset):
            first: Sequence[object] = [""] * len(roles)
        elif self._with_rows:
            judged = dataset.rows(self._run.report.headline_split)
            first = answers.cells_of(model, inputs.iloc[judged[:1] if len(judged) else [0]])[0]
        else:
            usual = usual_row(model, background(model, dataset))
            first = answers.cells_of(model, pd.DataFrame([usual]))[0]
        levels = {b.title: b.levels for b in model.features.blocks if isinstance(b, CategoryBlock)}
        return [
            {"name": name, "role": role, "value": value}
            | {"choices": list(levels.get(name, ())[:_MOST_CHOICES])}
            for (name, role), value in zip(roles.items(), first, strict=True)
        ]


def _some_passes(last: int) -> list[int]:
    """Choose the passes to go back to: all the early ones, where most happens."""
    if last <= _MOST_PASSES:
        return list(range(last + 1))
    later = np.geomspace(_MOST_PASSES // 2, last, _MOST_PASSES // 2).round().astype(int)
    return sorted({*range(_MOST_PASSES // 2), *later.tolist()})
