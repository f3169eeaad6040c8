"""The labels that deserve a second look, in every split."""

from dataclasses import dataclass

from maxent_core.config import Config
from maxent_core.experiments.label_check import doubted_labels
from maxent_core.labelling.labels import Labels
from maxent_core.labelling.pool import Row
from maxent_core.training import Watch


@dataclass(frozen=True)
class Suspect:
    row: Row
    label: str
    suggested: str
    # How many times likelier the suggested class is.
    odds: float


def find_suspects(labels: Labels, config: Config, watch: Watch | None = None) -> list[Suspect]:
    """The most suspect first, without those that have had their second look."""
    dataset = labels.dataset
    assert dataset.places is not None
    doubts = doubted_labels(dataset, labels.settings(config), watch)
    places = dataset.places[doubts.rows].tolist()
    return [
        Suspect(labels.row_at(place), labels.current[place], suggested, float(odds))
        for place, suggested, odds in zip(places, doubts.suggested, doubts.odds, strict=True)
        if place not in labels.vouched_for
    ]
