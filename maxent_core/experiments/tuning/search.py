"""One choice at a time, each taken only if its gain is more than noise."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from time import perf_counter

from maxent_core.config import SETTINGS, Config
from maxent_core.data.dataset import Dataset
from maxent_core.errors import InputError, counted, quoted
from maxent_core.evaluation import Outcomes
from maxent_core.experiments.tuning.candidates import choices
from maxent_core.experiments.tuning.judging import METRICS, Judge, gain, score

# A change must gain more than this many standard errors.
_NOISE = 1.0


@dataclass(frozen=True)
class Goal:
    metric: str = "accuracy"
    # The search ends before a trial that would run past this. The final fit comes on top.
    seconds: float = 120.0
    # Cross-validate on this many folds, rather than on as few rows as are enough.
    folds: int | None = None
    # Settings that the search must leave as they are.
    fixed: Collection[str] = ()

    def __post_init__(self) -> None:
        if self.metric not in METRICS:
            raise InputError(
                f"--metric must be one of {', '.join(METRICS)}, not {quoted(self.metric)}."
            )
        if not self.seconds > 0:
            raise InputError("The time budget must be above 0 seconds (--budget).")


ONLY_SIGMA2 = Goal(seconds=math.inf, fixed=tuple(set(SETTINGS) - {"sigma2"}))


@dataclass(eq=False)
class Trial:
    choice: str
    config: Config
    outcomes: Outcomes
    seconds: float
    # Over the settings that were the best when its choice came up.
    gain: float = 0.0
    error: float = 0.0
    is_kept: bool = False


@dataclass(eq=False)
class Tuning:
    goal: Goal
    judged_on: str
    trials: list[Trial] = field(default_factory=list)
    # Choices that the time did not reach, or not in full.
    skipped: list[str] = field(default_factory=list)
    seconds: float = 0.0
    is_finished: bool = False

    @property
    def best(self) -> Trial:
        return next(trial for trial in reversed(self.trials) if trial.is_kept)

    @property
    def config(self) -> Config:
        return self.best.config

    @property
    def notice(self) -> str:
        return f"The settings were chosen on {self.judged_on}, then fitted to all training rows."

    def describe(self) -> str:
        return f"{counted(len(self.trials), 'setting')} tried in {self.seconds:.0f} s"


def tune(
    dataset: Dataset,
    config: Config | None = None,
    goal: Goal | None = None,
    *,
    workers: int | None = None,
    watch: Callable[[Tuning], object] = lambda tuning: None,
) -> Tuning:
    """Search from `config`; then train with the result's `config`. `watch` may raise to cancel."""
    config, goal, began = config or Config(), goal or Goal(), perf_counter()
    judge = Judge(dataset, config.seed, goal.folds, workers)
    tuning = Tuning(goal, judge.description)

    def attempt(choice: str, settings: Config) -> Trial:
        started = perf_counter()
        # Calibrating would fit to the very rows that judge.
        outcomes = judge.outcomes(settings.replace(calibrate=False), lambda: watch(tuning))
        tuning.seconds = perf_counter() - began
        return Trial(
            choice, settings, outcomes, perf_counter() - started, is_kept=not tuning.trials
        )

    def has_time() -> bool:
        return perf_counter() - began + 1.5 * tuning.best.seconds < goal.seconds

    tuning.trials.append(attempt("start", config))
    for choice in choices(dataset, judge, goal.metric):
        if choice.setting in goal.fixed:
            continue
        incumbent, tried = tuning.best, []
        candidates = choice.candidates(incumbent.config) if has_time() else [{}]
        for changes in candidates:
            settings = incumbent.config.replace(
                **{n: v for n, v in changes.items() if n not in goal.fixed}
            )
            if not has_time():
                tuning.skipped.append(choice.title)
                break
            if all(settings != trial.config for trial in tuning.trials):
                trial = attempt(choice.title, settings)
                trial.gain, trial.error = gain(incumbent.outcomes, trial.outcomes, goal.metric)
                tried.append(trial)
                tuning.trials.append(trial)
                watch(tuning)
        if winner := _winner(tried, goal.metric):
            winner.is_kept = True
    tuning.seconds, tuning.is_finished = perf_counter() - began, True
    return tuning


def _winner(tried: list[Trial], metric: str) -> Trial | None:
    """Of those that clearly gain, the simplest that the best of them does not clearly beat."""
    gaining = [trial for trial in tried if trial.gain > _NOISE * trial.error]
    best = max(gaining, key=lambda trial: score(trial.outcomes, metric), default=None)
    for trial in gaining:
        assert best is not None
        lead, error = gain(trial.outcomes, best.outcomes, metric)
        if lead <= _NOISE * error:
            return trial
    return None
