"""The labels as they stand: those of the files, with the edits played over them."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Ints, Mask, Objects
from maxent_core.base.errors import Cure, counted, quoted
from maxent_core.base.notices import Notice
from maxent_core.config import Config
from maxent_core.config.given import NAMES, GivenFile
from maxent_core.data.dataset import Dataset, Edited
from maxent_core.data.health import check_health
from maxent_core.data.labels import spelt_as
from maxent_core.data.splits import group_numbers
from maxent_core.labelling.origin import origin_of_download
from maxent_core.labelling.pool import Pool, Row
from maxent_core.priors.keyword_file import Keywords, for_classes, from_names, read_keywords
from maxent_core.store.labels import ROW_EDITS, Edit


class Labels:
    """It never changes. Its arrays have an entry for each place of the pool."""

    def __init__(
        self,
        pool: Pool,
        edits: Sequence[Edit] = (),
        book: str = "",
        places: dict[str, int | None] | None = None,
    ) -> None:
        """`places` keeps the places of keys from one time to the next."""
        self.pool, self._book = pool, book
        self.version: Hashable = (book, len(edits), edits[-1].token if edits else "")
        self.current: Objects = pool.labels.copy()
        self.split: Objects = pool.split.copy()
        # By place, in the order of their latest edit: label, skip, keep or drop.
        self.states: dict[int, str] = {}
        # The edits in force, the oldest first.
        self.history: list[Edit] = []
        self._added: set[str] = set()
        self._renamed: dict[str, str] = {}
        self._strays: Counter[str] = Counter()
        self._places = {} if places is None else places
        undone = {edit.target for edit in edits if edit.kind == "undo"}
        # By time, so that imported edits fall into place.
        for edit in sorted(edits, key=lambda edit: edit.created):
            if edit.kind != "undo" and edit.token not in undone:
                self._play(edit)

    def _play(self, edit: Edit) -> None:
        place = self.place(edit.row) if edit.kind in ROW_EDITS else -1
        if edit.column != self.pool.label_column or place is None:
            self._strays[edit.column] += edit.kind in ("label", "drop")
            return
        self.history.append(edit)
        if edit.kind == "add":
            self._added.add(edit.label)
            self._renamed.pop(edit.label, None)
        elif edit.kind == "rename":
            self._rename(self.now_called(edit.target), edit.label)
        elif edit.kind in ROW_EDITS:
            self._edit_row(place, edit)

    def _rename(self, old: str, new: str) -> None:
        self.current[self.current == old] = new
        self._added = self._added - {old} | {new}
        self._renamed = {k: new if v == old else v for k, v in self._renamed.items()} | {old: new}
        self._renamed.pop(new, None)

    def _edit_row(self, place: int, edit: Edit) -> None:
        state = self.states.get(place)
        # Another tab may have been first, and a skip or a keep must not outweigh its work.
        if edit.kind == "skip" and (self.current[place] or state == "drop"):
            return
        if edit.kind == "keep" and (state or not self.current[place]):
            return
        self.states.pop(place, None)
        self.states[place] = edit.kind
        if edit.kind in ("label", "drop"):
            self.current[place] = self.now_called(edit.label)
        # Were the reserve drawn otherwise now, a chosen row would pass for a random one.
        if self.pool.is_open[place] and not self.pool.is_fixed[place] and edit.split:
            self.split[place] = edit.split

    # Rows

    def place(self, key: str) -> int | None:
        if key not in self._places:
            self._places[key] = self.pool.place(key)
        return self._places[key]

    def row_at(self, place: int) -> Row:
        return self.pool.row_at(place, self.split[place])

    def label_of(self, key: str) -> str:
        return "" if (place := self.place(key)) is None else self.current[place]

    def is_settled(self, key: str, label: str) -> bool:
        """Whether a row that was suspect with this label has been kept, changed or dropped."""
        place = self.place(key)
        return place is None or place in self.vouched_for or self.current[place] != label

    @cached_property
    def vouched_for(self) -> set[int]:
        """The rows whose label has had a second look."""
        looks = Counter(self.place(e.row) for e in self.history if e.kind in ("label", "keep"))
        return {p for p, n in looks.items() if p is not None and n + bool(self.pool.labels[p]) > 1}

    def in_state(self, *states: str) -> Ints:
        """Their places, in the order of the edits."""
        return np.array([place for place, own in self.states.items() if own in states], int)

    @cached_property
    def is_labelled(self) -> Mask:
        """With a class. The off-topic label is none."""
        return (self.current != "") & ~self._is_off_topic

    @cached_property
    def _is_off_topic(self) -> Mask:
        if (named := self.pool.options.off_topic_label) is None:
            return np.zeros(len(self.pool), bool)
        return self.current == spelt_as([named], set(self.current) - {""})[named]

    @cached_property
    def is_waiting(self) -> Mask:
        waiting = self.pool.is_open.copy()
        waiting[[*self.states]] = False
        return waiting

    @cached_property
    def training_rows(self) -> Ints:
        """The file's own in a random order, and then the others as they were labelled."""
        pool, given = self.pool, self.in_state("label")
        own = pool.shuffled[pool.labels[pool.shuffled] != ""]
        rows = np.concatenate([own, given[pool.is_open[given]]])
        return rows[self.is_labelled[rows] & (self.split[rows] == "train")]

    @property
    def given(self) -> int:
        return len(self.in_state("label"))

    @property
    def skipped(self) -> int:
        return len(self.in_state("skip"))

    @property
    def remaining(self) -> int:
        return int(self.is_waiting.sum())

    @property
    def is_edited(self) -> bool:
        return bool(self.history)

    @cached_property
    def edited_parts(self) -> list[str]:
        """The files whose download differs from the upload."""
        is_changed = self.current != self.pool.labels
        is_changed[[*self.states]] = True
        return list(dict.fromkeys(self.pool.parts[is_changed]))

    # Classes

    def now_called(self, name: str) -> str:
        return self._renamed.get(name, name)

    @cached_property
    def counts(self) -> dict[str, int]:
        counts = Counter(self.current[self.is_labelled].tolist())
        return {name: counts[name] for name in sorted(counts.keys() | self._added)}

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.counts)

    def keywords(self, given: GivenFile | str | None) -> Keywords:
        """By the names that the classes have now."""
        if not isinstance(given, GivenFile):
            return from_names(self.classes) if given else {}
        merged: dict[str, tuple[str, ...]] = {}
        for name, own in for_classes(read_keywords(given), {*self.classes, *self._renamed}).items():
            now = self.now_called(name)
            merged[now] = tuple(dict.fromkeys((*merged.get(now, ()), *own)))
        return merged

    def settings(self, config: Config) -> Config:
        """Keywords follow renamed classes, and the names include those of classes with no rows."""
        if isinstance(file := config.keywords, GivenFile) and self._renamed:
            if (keywords := self.keywords(file)).keys() == read_keywords(file).keys():
                return config
        elif file == NAMES and not set(self.current[self.training_rows]) >= self._added:
            keywords = self.keywords(file)
        else:
            return config
        rows = [(name, phrase) for name, own in keywords.items() for phrase in own]
        file = GivenFile.of_rows("keywords.csv", [("label", "keywords"), *rows])
        return config.replace(keywords=file)

    # What follows from them

    def describe(self, edit: Edit) -> str:
        row, label = f"row {edit.row.split(':')[1] if edit.row else ''}", quoted(edit.label)
        return {
            "label": f"Labelled {row} {label}",
            "skip": f"Skipped {row}",
            "keep": f"Kept the label of {row}",
            "drop": f"Dropped {row}",
            "add": f"Added the class {label}",
            "rename": f"Renamed {quoted(edit.target)} to {label}",
        }[edit.kind]

    @property
    def notices(self) -> list[Notice]:
        own, notices = self.pool.label_column, list(self.pool.notices)
        for column, count in (+self._strays).items():
            kept = f"Kept, but not in use now: {counted(count, 'label')}"
            if column == own:
                notices.append(
                    Notice(
                        "labels-not-in-use",
                        f"{kept} of rows that are now left out, or are read differently. To get "
                        "them back, restore the files, the choice of rows and the reading options "
                        "that you had.",
                    )
                )
            else:
                message = f"{kept} for column {quoted(column)}. They return when it is the label."
                notices.append(Notice("labels-not-in-use", message, Cure("label", column)))
        return notices

    @cached_property
    def dataset(self) -> Dataset:
        pool, base = self.pool, self.pool.base
        if not (changed := int((self.current != pool.labels).sum())):
            return base
        rows, off_topic = np.flatnonzero(self.is_labelled), pool.inputs[self._is_off_topic]
        is_chosen = pool.is_open[rows] & (self.split[rows] == "train")
        dataset = replace(
            base,
            inputs=pool.inputs.iloc[rows],
            labels=self.current[rows],
            split=self.split[rows],
            groups=None if base.groups is None else self._groups(),
            weights=None if pool.weights is None else pool.weights[rows],
            readings=pool.readings,
            label_sets=self._label_sets(rows),
            ignored=None if pool.ignored is None else pool.ignored.iloc[rows],
            off_topic=pd.concat([base.off_topic, off_topic]) if len(off_topic) else base.off_topic,
            unlabelled=self._unlabelled(),
            places=rows,
            origin=origin_of_download(pool, self.edited_parts),
            edited=Edited(self._book, changed),
            chosen=base.chosen + int(is_chosen.sum()),
        )
        notices = (
            Notice(
                "labels-edited",
                f"You have labelled, relabelled or dropped {counted(changed, 'row')}.",
            ),
            *self.pool.loading_notices,
            *(finding.notice for finding in check_health(dataset)),
        )
        return replace(dataset, notices=notices)

    def _groups(self) -> Ints:
        """Numbered as loading the download numbers them, so that the two have one fingerprint."""
        keys = self.pool.group_keys
        if self.pool.options.group is None:
            keys = np.where(self.current != "", keys, "")
        dropped = self.in_state("drop")
        return group_numbers(np.delete(keys, dropped))[np.delete(self.is_labelled, dropped)]

    def _label_sets(self, rows: Ints) -> Objects | None:
        if (base := self.pool.base).label_sets is None or base.places is None:
            return None
        sets = dict(zip(base.places.tolist(), base.label_sets, strict=True))
        for place in self.in_state("label").tolist():
            sets[place] = (self.current[place],)
        own = (dict.fromkeys((self.current[p], *map(self.now_called, sets[p][1:]))) for p in rows)
        return np.fromiter(map(tuple, own), object)

    def _unlabelled(self) -> tuple[str, ...]:
        """Not those in the reserve, which must not shape a prior either."""
        pool = self.pool
        gone = pool.is_open & (self.split != "train")
        gone[self.in_state("label", "drop")] = True
        used = Counter(text.strip() for text in pool.texts[gone & pool.is_open])
        kept = []
        for text in pool.base.unlabelled:
            used[text] -= 1
            if used[text] < 0:
                kept.append(text)
        return tuple(kept)
