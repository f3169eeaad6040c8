"""Small files to label, and someone who labels them."""

import numpy as np
import pandas as pd

from maxent_core import DataOptions
from maxent_core.labelling import LabelBook, Pool, next_rows
from maxent_core.reading.readers import read_table
from maxent_core.store.bookmarks import Upload
from maxent_core.store.run_store import RunStore

TOPICS = {
    "billing": ["bill", "charge", "refund", "invoice", "payment", "price"],
    "internet": ["router", "wifi", "signal", "modem", "slow", "cable"],
    "moving": ["address", "house", "move", "street", "flat", "town"],
}
_COMMON = ["please", "today", "my", "the", "help", "again", "why", "new", "about", "still"]


def calls(rows, seed=0, labelled=0, noise=0.25):
    """Each word is of the row's topic, of any topic, or common. `truth` has every label."""
    rng = np.random.default_rng(seed)
    truth, every = rng.choice(list(TOPICS), rows), np.concatenate(list(TOPICS.values()))
    own = np.array([TOPICS[topic] for topic in truth])[
        np.arange(rows)[:, None], rng.integers(6, size=(rows, 3))
    ]
    words = np.where(rng.random((rows, 3)) < noise, rng.choice(every, (rows, 3)), own)
    texts = map(" ".join, np.hstack([words, rng.choice(_COMMON, (rows, 3))]))
    labels = np.where(np.arange(rows) < labelled, truth, "")
    return pd.DataFrame({"text": list(texts), "label": labels}), truth.astype(object)


def upload(content, name="calls.csv"):
    text = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
    return Upload(name, text.encode() if isinstance(text, str) else text)


def pool_of(file, others=None, **options):
    options = DataOptions(**options)
    tables = {part: read_table(own, options) for part, own in (others or {}).items()}
    return Pool(read_table(file, options), options, tables)


def book_for(file, author="ann", store=None, others=None, **options):
    return LabelBook((store or RunStore()).database, pool_of(file, others, **options), file, author)


def key(book, number, part="train"):
    pool = book.pool
    return pool.key(int(np.flatnonzero((pool.numbers == number) & (pool.parts == part))[0]))


def follow(book, truth, count, guide=None):
    for asked in next_rows(book.labels(), guide, count):
        book.label(asked.row.key, truth[asked.place])
    return book.labels()
