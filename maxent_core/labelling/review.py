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
    # The identities of its class, and of the one that the models prefer.
    label: str
    suggested: str
    # How many times likelier the suggested class is.
    odds: float

    def is_settled(self, labels: Labels) -> bool:
        """Say whether the row has been kept, changed or dropped since it was found."""
        name = labels.names.name(self.label)
        return self.row.place in labels.vouched_for or labels.current[self.row.place] != name


def find_suspects(labels: Labels, config: Config, watch: Watch | None = None) -> list[Suspect]:
    """Return the suspects, the most suspect first, but for those that have had a second look."""
    dataset, found = labels.dataset, dict[int, Suspect]()
    assert dataset.places is not None
    doubts = doubted_labels(dataset, labels.settings(config), watch)
    places = dataset.places[doubts.rows].tolist()
    for place, suggested, odds in zip(places, doubts.suggested, doubts.odds, strict=True):
        # The copies of a row that stands for several have one label to check.
        if place not in labels.vouched_for and place not in found:
            classes = labels.identities[place], labels.names.identity(suggested)
            found[place] = Suspect(labels.row_at(place), *classes, float(odds))
    return list(found.values())
