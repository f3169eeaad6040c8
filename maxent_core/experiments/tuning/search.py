"""One choice at a time, each taken only if its gain is more than noise."""

import math
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import perf_counter

from maxent_core.base.errors import Cure, InputError, counted, quoted
from maxent_core.config import SETTINGS, Config
from maxent_core.data.dataset import Dataset
from maxent_core.experiments.tuning.candidates import Choice, choices
from maxent_core.experiments.tuning.judging import METRICS, Judge, gain
from maxent_core.training.evaluation import Outcomes

# A change must gain more than this many standard errors.
_NOISE = 1.0
# Of many settings tried, some gain a little by luck. Short of this many standard errors, the best
# few of a choice are judged again with further rows.
_DECISIVE = 3.0
_CLOSE_CALLS = 2
# A trial is begun only if this many times the best one's seconds are left.
_SPARE_TIME = 1.5


@dataclass(frozen=True)
class Goal:
    metric: str = "accuracy"
    # A trial that would run past this is left out or cut off. The final fit comes on top.
    seconds: float = 120.0
    # Cross-validate on this many folds, rather than on as few rows as are enough.
    folds: int | None = None
    # Settings that the search must leave as they are.
    fixed: Collection[str] = ()

    def __post_init__(self) -> None:
        if self.metric not in METRICS:
            raise InputError(
                f"The metric must be one of {', '.join(METRICS)}, not {quoted(self.metric)}.",
                Cure("metric"),
            )
        if not self.seconds > 0:
            raise InputError("The time budget must be above 0 seconds.", Cure("budget"))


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
    # Of the first rows and the further ones, if it was in a close call.
    all_outcomes: Outcomes | None = None
    # How many rows its gain was measured on.
    rows: int = 0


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
    """Search from `config`; then train with the result's `config`.

    `watch` may return True to end with the best so far, or raise to cancel.
    """
    config, goal = config or Config(), goal or Goal()
    classes = len(set(dataset.labels[dataset.split != "test"]))
    if goal.metric == "auc" and classes != 2:
        raise InputError(
            f"The AUC is for two classes, and this data has {classes:,}. Choose another metric.",
            Cure("metric"),
        )
    search = _Search(Judge(dataset, config.seed, goal.folds, workers), goal, watch)
    return search.run(dataset, config)


class _OutOfTime(Exception):
    """Unwinds a trial that is slower than those before it promised."""


class _Search:
    def __init__(self, judge: Judge, goal: Goal, watch: Callable[[Tuning], object]) -> None:
        self.judge, self.goal, self.watch = judge, goal, watch
        self.tuning = Tuning(goal, judge.description)
        self.began, self.is_stopped = perf_counter(), False

    def run(self, dataset: Dataset, config: Config) -> Tuning:
        self._attempt("start", config)
        for choice in choices(dataset, config, self.judge, self.goal.metric):
            if choice.setting not in self.goal.fixed and (winner := self._decide(choice)):
                winner.is_kept = True
        self._report()
        self.tuning.is_finished = True
        return self.tuning

    def _report(self) -> None:
        self.tuning.seconds = perf_counter() - self.began
        if self.watch(self.tuning) is True:
            self.is_stopped = True

    def _check_time(self, trials: float = 0) -> None:
        """That there is time for so many more trials. The start is judged however long it takes."""
        self._report()
        if self.tuning.trials:
            needed = _SPARE_TIME * trials * self.tuning.best.seconds
            if self.is_stopped or self.tuning.seconds + needed >= self.goal.seconds:
                raise _OutOfTime

    @contextmanager
    def _while_time_lasts(self, choice: Choice) -> Iterator[None]:
        try:
            yield
        except _OutOfTime:
            if choice.title not in self.tuning.skipped:
                self.tuning.skipped.append(choice.title)

    def _attempt(self, title: str, config: Config) -> Trial:
        self._check_time(1)
        started, trials = perf_counter(), self.tuning.trials
        outcomes = self.judge.outcomes(config, self._check_time)
        trial = Trial(title, config, outcomes, perf_counter() - started, is_kept=not trials)
        self._measure(trial, self.tuning.best.outcomes if trials else outcomes, outcomes)
        trials.append(trial)
        return trial

    def _measure(self, trial: Trial, old: Outcomes, new: Outcomes) -> None:
        trial.gain, trial.error = gain(old, new, self.goal.metric)
        trial.rows = len(new.labels)

    def _on_all_rows(self, trial: Trial) -> Outcomes:
        if trial.all_outcomes is None:
            self._check_time(self.judge.further_cost)
            further = self.judge.outcomes(trial.config, self._check_time, further=True)
            trial.all_outcomes = Outcomes.joined([trial.outcomes, further])
        return trial.all_outcomes

    def _decide(self, choice: Choice) -> Trial | None:
        incumbent, tried = self.tuning.best, {}
        with self._while_time_lasts(choice):
            self._check_time(1)
            for changes in choice.candidates(incumbent.config):
                free = {n: value for n, value in changes.items() if n not in self.goal.fixed}
                config = incumbent.config.replace(**free)
                if all(config != trial.config for trial in self.tuning.trials):
                    trial = self._attempt(choice.title, config)
                    tried[trial] = trial.outcomes
        if not self.judge.further_cost:
            return _winner(tried, _NOISE, self.goal.metric)
        if winner := _winner(tried, _DECISIVE, self.goal.metric):
            return winner

        leaders, close = sorted(tried, key=lambda trial: -trial.gain)[:_CLOSE_CALLS], {}
        with self._while_time_lasts(choice):
            for trial in [trial for trial in tried if trial in leaders and trial.gain > 0]:
                old, close[trial] = self._on_all_rows(incumbent), self._on_all_rows(trial)
                self._measure(trial, old, close[trial])
        return _winner(close, _NOISE, self.goal.metric)


def _winner(outcomes: dict[Trial, Outcomes], errors: float, metric: str) -> Trial | None:
    """Of those that gain by so many errors, the simplest that their best does not clearly beat."""
    gaining = [trial for trial in outcomes if trial.gain > errors * trial.error]
    for trial in gaining:
        best = max(gaining, key=lambda each: each.gain)
        lead, error = gain(outcomes[trial], outcomes[best], metric)
        if lead <= _NOISE * error:
            return trial
    return None
