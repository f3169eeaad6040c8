"""The labels as they stand, and the classes, data set and settings that follow from them."""

from collections import Counter
from functools import cached_property

from maxent_core.config import Config
from maxent_core.config.given import NAMES, GivenFile
from maxent_core.data.dataset import Dataset
from maxent_core.labelling.edited import edited_dataset
from maxent_core.labelling.keywords import followed, pinned
from maxent_core.labelling.row_labels import RowLabels
from maxent_core.priors.keyword_file import from_names, read_keywords


class Labels(RowLabels):
    @cached_property
    def counts(self) -> dict[str, int]:
        """The number of rows of each class, by name."""
        counts = Counter(self.current[self.is_labelled].tolist())
        declared = map(self.names.name, self.names.declared)
        return {name: counts[name] for name in sorted({*counts, *declared})}

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.counts)

    @cached_property
    def dataset(self) -> Dataset:
        return edited_dataset(self)

    def settings(self, config: Config) -> Config:
        """Return the settings with keywords for the classes as they are now."""
        if isinstance(file := config.keywords, GivenFile):
            keywords = followed(file, self.names, self.classes)
            is_same = not self.history or keywords == read_keywords(file)
        else:
            # Training takes the names of only those classes that have training rows.
            keywords, trained = from_names(self.classes), set(self.current[self.training_places])
            is_same = file != NAMES or not self.history or trained >= keywords.keys()
        return config if is_same else config.replace(keywords=pinned(keywords, self.names))
