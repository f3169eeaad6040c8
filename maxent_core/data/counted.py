"""Rows that each stand for so many identical rows."""

from dataclasses import replace

import numpy as np

from maxent_core.base import limits
from maxent_core.base.notices import Notice
from maxent_core.data.dataset import Dataset

# Copies that are too many for the limit on rows are dealt into about so many bundles.
_BUNDLES = 100_000


def expanded(dataset: Dataset, seed: int) -> Dataset:
    """Write out each row as often as its count says, so that a split can part the copies."""
    if dataset.counts is None:
        return dataset
    counts, rows = dataset.counts.astype(np.int64), np.arange(len(dataset))
    if counts.sum() <= limits.ROWS.most:
        return replace(dataset.subset(np.repeat(rows, counts)), counts=None)
    # At random, since equal bundles would give the test rows the training rows' own noise.
    each = max(_BUNDLES // len(rows), 1)
    sizes = np.random.default_rng(seed).multinomial(counts, np.full(each, 1 / each)).ravel()
    notice = Notice(
        "bundled-rows",
        f"The counts add up to {counts.sum():,} rows, which are kept in "
        f"{np.count_nonzero(sizes):,} bundles of identical rows. All of them are trained on and "
        "judged, but the numbers of rows and the intervals count the bundles.",
    )
    bundled = dataset.subset(np.repeat(rows, each)[sizes > 0])
    return replace(
        bundled, counts=sizes[sizes > 0].astype(float), notices=(*dataset.notices, notice)
    )
