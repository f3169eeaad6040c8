"""Stored runs, as they stand to the data that a tab has in use."""

from dataclasses import replace

from maxent_core.data.dataset import Dataset
from maxent_core.store.runs import Run, pool_key, run_key
from pages.ui.session.edited import EditedLabels
from pages.ui.session.history import History
from pages.ui.session.settings import Settings
from pages.ui.session.state import Data


class StoredRuns:
    def __init__(self, history: History, labels: EditedLabels) -> None:
        self._history, self._labels = history, labels

    def dataset_of(self, run: Run) -> Dataset:
        in_use = self._labels.dataset
        is_in_use = run.data_key == in_use.fingerprint + pool_key(in_use, run.config)
        return in_use if is_in_use else self._history.space.stored_data(run.data_key)

    def has_other_labels(self, run: Run) -> bool:
        """Say whether the run was on the file in use, and labels were edited in between."""
        now = self._labels.dataset
        if run.data == now.fingerprint or run.data_name != now.name:
            return False
        then = self.dataset_of(run)
        is_same = then.edited == now.edited and list(then.labels) == list(now.labels)
        return bool(then.edited or now.edited) and not is_same

    def open(self, run: Run) -> None:
        """Put the run's data and settings in use."""
        dataset, opened_from = run.drawn_from(self.dataset_of(run)), f"run #{run.id}"
        data = Data.of(dataset, opened_from)
        if run_key(dataset, run.config) == run_key(self._labels.dataset, run.config):
            data = replace(self._history.state.data, opened_from=opened_from)
        self._history.open(data, Settings.of(run.config))
