"""The search for the best settings, and the latest result for each data set."""

from dataclasses import dataclass

from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.experiments.analysis import Analysis
from maxent_core.experiments.tuning import Goal, Tuning, findings, tune
from maxent_core.store.bookmarks import Bookmark
from maxent_core.store.runs import run_key
from pages.ui.runtime.jobs import Job
from pages.ui.runtime.workspace import Workspace

KIND = "search"


@dataclass(frozen=True)
class Search:
    start: Config
    best: Config
    analysis: Analysis

    def is_for(self, dataset: Dataset, config: Config, metric: str) -> bool:
        own = {run_key(dataset, self.start), run_key(dataset, self.best)}
        return run_key(dataset, config) in own and metric == self.analysis.facts["metric"]


def start(space: Workspace, dataset: Dataset, config: Config, goal: Goal) -> None:
    def work(job: Job[None]) -> None:
        def watch(tuning: Tuning) -> bool:
            job.progress = tuning
            job.checkpoint()
            return job.is_stopping

        tuning = tune(dataset, config, goal, workers=space.caps.workers, watch=watch)
        values = {
            "start": config.to_dict(),
            "best": tuning.config.to_dict(),
            "analysis": findings.analyse(tuning).to_dict(),
        }
        space.searches.put(dataset.fingerprint, Bookmark(values))

    space.start_experiment(KIND, dataset, work)


def latest(space: Workspace, dataset: Dataset) -> Search | None:
    if not (bookmark := space.searches.get(dataset.fingerprint)):
        return None
    start, best = (Config.from_dict(bookmark.values[name]) for name in ("start", "best"))
    return Search(start, best, Analysis.from_dict(bookmark.values["analysis"]))
