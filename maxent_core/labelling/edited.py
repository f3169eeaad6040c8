"""The data set that the files give once the label edits are applied."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats, Ints, Objects
from maxent_core.base.errors import counted
from maxent_core.base.notices import Notice
from maxent_core.data import off_topic
from maxent_core.data.counted import expanded
from maxent_core.data.dataset import Dataset, Edited
from maxent_core.data.health import check_health
from maxent_core.data.splits import group_numbers
from maxent_core.labelling.origin import origin_of_download
from maxent_core.labelling.row_labels import RowLabels


def edited_dataset(labels: RowLabels) -> Dataset:
    """Return the labelled rows. One that stands for several is there as often as its count says."""
    pool, base = labels.pool, labels.pool.base
    if not (changed := int((labels.current != pool.labels).sum())):
        return base
    places, split, counts = _copies(labels)
    is_given = pool.is_open[places]
    dataset = replace(
        base,
        inputs=pool.inputs.iloc[places],
        labels=labels.current[places],
        split=split,
        groups=_groups(labels, places),
        weights=None if pool.weights is None else pool.weights[places],
        counts=counts,
        # One answer labels all of a row's copies, so they are no independent evidence.
        is_grouped=base.is_grouped or bool(pd.Index(places[is_given]).has_duplicates),
        readings=pool.readings,
        label_sets=_label_sets(labels, places),
        ignored=None if pool.ignored is None else pool.ignored.iloc[places],
        unlabelled=_unlabelled(labels),
        places=places,
        origin=origin_of_download(pool, edited_parts(labels)),
        edited=Edited(labels.book, changed),
        chosen=base.chosen + int((is_given & (split == "train")).sum()),
    )
    if len(marked := np.flatnonzero((labels.current != "") & ~labels.is_labelled)):
        rows = Dataset("", pool.inputs.iloc[marked], labels.current[marked], labels.split[marked])
        dataset = off_topic.with_labelled(dataset, rows, pool.options.seed)
    notices = (
        Notice(
            "labels-edited", f"You have labelled, relabelled or dropped {counted(changed, 'row')}."
        ),
        *pool.loading_notices,
        *(finding.notice for finding in check_health(dataset)),
    )
    return replace(dataset, notices=notices)


def edited_parts(labels: RowLabels) -> list[str]:
    """Name the files whose download differs from the upload."""
    is_changed = labels.current != labels.pool.labels
    is_changed[[*labels.states]] = True
    return list(dict.fromkeys(labels.pool.parts[is_changed]))


def _copies(labels: RowLabels) -> tuple[Ints, Objects, Floats | None]:
    """Return each copy's place, split and count. The file's own keep the splits that they had."""
    pool, given = labels.pool, np.flatnonzero(labels.is_labelled & labels.pool.is_open)
    own = pool.base.subset(np.flatnonzero(labels.is_labelled[pool.base_places]))
    counts = None if pool.counts is None else pool.counts[given]
    rows = (pool.inputs.iloc[given], labels.current[given], labels.split[given])
    parts = own, expanded(Dataset("", *rows, counts=counts, places=given), pool.options.seed)
    places = np.concatenate([part.places for part in parts])
    order = np.argsort(places, kind="stable")
    split = np.concatenate([part.split for part in parts])[order]
    if all(part.counts is None for part in parts):
        return places[order], split, None
    each = [np.ones(len(part)) if part.counts is None else part.counts for part in parts]
    return places[order], split, np.concatenate(each)[order]


def _groups(labels: RowLabels, places: Ints) -> Ints | None:
    """Number the groups as loading the download does, so that the two have one fingerprint."""
    pool = labels.pool
    if pool.base.groups is None:
        apart = len(pool) + np.arange(len(places))
        return None if pool.counts is None else np.where(pool.is_open[places], places, apart)
    keys = pool.group_keys
    if pool.options.group is None:
        keys = np.where(labels.current != "", keys, "")
    kept = np.delete(np.arange(len(pool)), labels.in_state("drop"))
    return group_numbers(keys[kept])[np.searchsorted(kept, places)]


def _label_sets(labels: RowLabels, places: Ints) -> Objects | None:
    pool = labels.pool
    if pool.base.label_sets is None:
        return None
    sets = dict(zip(pool.base_places.tolist(), pool.base.label_sets, strict=True))
    for place in labels.in_state("label").tolist():
        sets[place] = (labels.identities[place],)
    return np.fromiter(
        (tuple(dict.fromkeys(map(labels.names.name, sets[p]))) for p in places), object
    )


def _unlabelled(labels: RowLabels) -> tuple[str, ...]:
    """Return the texts that are still blank, but for the reserve, which must not shape a prior."""
    pool = labels.pool
    is_gone = labels.split != "train"
    is_gone[labels.in_state("label", "drop")] = True
    gone, kept = Counter(pool.text_keys[is_gone & pool.is_open].tolist()), []
    for text, key in zip(pool.base.unlabelled, pool.unlabelled_keys, strict=True):
        gone[key] -= 1
        if gone[key] < 0:
            kept.append(text)
    return tuple(kept)
