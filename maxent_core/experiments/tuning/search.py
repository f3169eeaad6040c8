"""One choice at a time, each taken only if its gain is more than noise."""

import math
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import perf_counter

import pandas as pd

from maxent_core.base.display import Displayed, Part
from maxent_core.base.errors import Cure, InputError, counted, listing, quoted
from maxent_core.base.notices import Notice
from maxent_core.base.progress import listening
from maxent_core.config import SETTINGS, Config
from maxent_core.config.wording import describe
from maxent_core.data.dataset import Dataset
from maxent_core.evaluation.scored import Scored
from maxent_core.experiments.tuning.candidates import Changes, Choice, choices
from maxent_core.experiments.tuning.judging import METRICS, Judge, gain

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
    """What `tune` should improve, and within which limits.

    Parameters
    ----------
    metric : {"accuracy", "macro_f1", "log_loss", "auc"}, default="accuracy"
        The figure to improve. "auc" is for two classes.
    seconds : float, default=120.0
        The time for the search. A trial that would run past it is left out or cut off.
    folds : int, default=None
        Judge settings by cross-validation with this many folds. None uses as few rows as are
        enough.
    fixed : collection of str, default=()
        Settings that the search must leave as they are.

    Examples
    --------
    >>> from maxent_core import Goal
    >>> goal = Goal("log_loss", seconds=30, fixed=["knots"])
    """

    metric: str = "accuracy"
    seconds: float = 120.0
    folds: int | None = None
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
    scored: Scored = field(repr=False)
    seconds: float
    # Over the settings that were the best when its choice came up.
    gain: float = 0.0
    error: float = 0.0
    is_kept: bool = False
    # Of the first rows and the further ones, if it was in a close call.
    all_scored: Scored | None = field(default=None, repr=False)
    # How many rows its gain was measured on.
    rows: int = 0


@dataclass(eq=False, repr=False)
class Tuning(Displayed):
    """What `tune` found.

    Attributes
    ----------
    config : Config
        The best settings.
    trials : list
        Everything that was tried. Each has its `config`, its `gain` over the best before it, that
        gain's standard `error`, and whether it `is_kept`.
    judged_on : str
        The rows that chose, in words.
    skipped : list of str
        The choices that there was no time to try in full.
    seconds : float
        How long the search took.

    Examples
    --------
    >>> from maxent_core import load_dataset, tune
    >>> found = tune(load_dataset("moons"), watch=lambda so_far: True)
    >>> found.config == found.trials[0].config
    True
    """

    goal: Goal
    judged_on: str
    trials: list[Trial] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    seconds: float = 0.0
    is_finished: bool = False
    # What is being done before the first trial, if that takes a while.
    preparing: str = ""

    @property
    def best(self) -> Trial:
        """The last trial that was kept."""
        return next(trial for trial in reversed(self.trials) if trial.is_kept)

    @property
    def config(self) -> Config:
        return self.best.config

    @property
    def notice(self) -> Notice:
        """Which rows chose the settings."""
        chosen = f"The settings were chosen on {self.judged_on}, then fitted to all training rows."
        return Notice("tuned", chosen)

    def describe(self) -> str:
        """How far the search has got."""
        tried = f"{counted(len(self.trials), 'setting')} tried in {self.seconds:.0f} s"
        return self.preparing or tried

    def _outline(self) -> str:
        best = f"; the best: preset {describe(self.config)}" if self.trials else ""
        return f"{counted(len(self.trials), 'setting')} tried{best}"

    def _details(self) -> Iterator[Part]:
        yield f"They were judged on {self.judged_on}. These were kept, each on top of the last:"
        kept = [(t.choice, describe(t.config), t.gain, t.error) for t in self.trials if t.is_kept]
        gained = f"gain in {self.goal.metric.replace('_', ' ')}"
        yield pd.DataFrame(kept, columns=["choice", "settings", gained, "standard error"])
        if self.skipped:
            yield f"There was no time to try all of: {listing(self.skipped, 20)}."


def tune(
    dataset: Dataset,
    config: Config | None = None,
    goal: Goal | None = None,
    *,
    workers: int | None = None,
    watch: Callable[[Tuning], object] | None = None,
) -> Tuning:
    """Search for better settings, without looking at the test rows.

    It tries one choice at a time, and keeps a change only if its gain is more than noise.

    Parameters
    ----------
    dataset : Dataset
        The rows.
    config : Config, default=None
        The settings to start from. None means `Config()`.
    goal : Goal, default=None
        What to improve, and how long to search. None means `Goal()`.
    workers : int, default=None
        How many fits may run at once. None lets the machine's cores decide.
    watch : callable, default=None
        It is called now and then with the `Tuning` so far. If it returns True, the search ends with
        the best settings that it has found.

    Returns
    -------
    Tuning
        Pass its `config` to `train`.

    Examples
    --------
    >>> from maxent_core import load_dataset, train, tune
    >>> data = load_dataset("moons")
    >>> found = tune(data, watch=lambda so_far: len(so_far.trials) >= 2)
    >>> fit = train(data, found.config)
    """
    config, goal = config or Config(), goal or Goal()
    watch = watch or (lambda tuning: None)
    classes = len(set(dataset.labels[dataset.split != "test"]))
    if goal.metric == "auc" and classes != 2:
        raise InputError(
            f"The AUC is for two classes, and this data has {classes:,}. Choose another metric.",
            Cure("metric"),
        )
    search = _Search(Judge(dataset, config, goal.metric, goal.folds, workers), goal, watch)
    return search.run(dataset, config)


class _OutOfTime(Exception):
    """Unwinds a trial that is slower than those before it promised."""


class _Search:
    def __init__(self, judge: Judge, goal: Goal, watch: Callable[[Tuning], object]) -> None:
        self.judge, self.goal, self.watch = judge, goal, watch
        self.tuning = Tuning(goal, judge.description)
        self.began, self.is_stopped = perf_counter(), False

    def run(self, dataset: Dataset, config: Config) -> Tuning:
        # The final fit needs the vectors anyway, so their time is not the search's.
        with listening(self._report):
            self.judge.encode(config)
        self.began = perf_counter()
        self._attempt("start", config)
        for choice in choices(dataset, config, self.judge, self.goal.metric):
            if choice.setting not in self.goal.fixed and (winner := self._decide(choice)):
                winner.is_kept = True
        self._report()
        self.tuning.is_finished = True
        return self.tuning

    def _report(self, preparing: str = "") -> None:
        self.tuning.preparing = preparing
        self.tuning.seconds = 0.0 if preparing else perf_counter() - self.began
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
        scored = self.judge.scored(config, self._check_time)
        trial = Trial(title, config, scored, perf_counter() - started, is_kept=not trials)
        self._measure(trial, self.tuning.best.scored if trials else scored, scored)
        trials.append(trial)
        return trial

    def _measure(self, trial: Trial, old: Scored, new: Scored) -> None:
        trial.gain, trial.error = gain(old, new, self.goal.metric)
        trial.rows = len(new.labels)

    def _on_all_rows(self, trial: Trial) -> Scored:
        if trial.all_scored is None:
            self._check_time(self.judge.further_cost)
            further = self.judge.scored(trial.config, self._check_time, further=True)
            trial.all_scored = Scored.joined([trial.scored, further])
        return trial.all_scored

    def _decide(self, choice: Choice) -> Trial | None:
        incumbent, tried = self.tuning.best, {}

        def attempt(changes: Changes) -> float:
            free = {n: value for n, value in changes.items() if n not in self.goal.fixed}
            config = incumbent.config.replace(**free)
            if any(config == trial.config for trial in self.tuning.trials):
                return 0.0
            trial = self._attempt(choice.title, config)
            tried[trial] = trial.scored
            return trial.gain

        with self._while_time_lasts(choice):
            self._check_time(1)
            choice.explore(incumbent.config, attempt)
        if not self.judge.further_cost:
            return self._winner(choice, tried, _NOISE)
        if winner := self._winner(choice, tried, _DECISIVE):
            return winner

        leaders, close = sorted(tried, key=lambda trial: -trial.gain)[:_CLOSE_CALLS], {}
        with self._while_time_lasts(choice):
            for trial in [trial for trial in tried if trial in leaders and trial.gain > 0]:
                old, close[trial] = self._on_all_rows(incumbent), self._on_all_rows(trial)
                self._measure(trial, old, close[trial])
        return self._winner(choice, close, _NOISE)

    def _winner(self, choice: Choice, scored: dict[Trial, Scored], errors: float) -> Trial | None:
        """Return the best trial among those that gain by so many standard errors."""
        gaining = [trial for trial in scored if trial.gain > errors * trial.error]
        best = max(gaining, key=lambda trial: trial.gain, default=None)
        if best is None or not choice.prefers_simple:
            return best
        leads = ((t, *gain(scored[t], scored[best], self.goal.metric)) for t in gaining)
        return next(trial for trial, lead, error in leads if lead <= _NOISE * error)
