"""A class keeps its rows and its keywords, whatever it and the other classes are called."""

import tempfile
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from maxent_core import Config
from maxent_core.labelling import Edit, LabelBook, Labels, describe_edit
from maxent_core.labelling.keywords import pinned
from maxent_core.priors.keyword_file import read_keywords
from maxent_core.store.run_store import RunStore
from tests.labelling import pool_of, upload

FILE = upload(
    "text,label\nmy card is lost,lost\nwhat is the rate,rate\n"
    + "".join(f"call number {n}{n} to us,\n" for n in range(6))
)
NAMES, ROWS = ["lost", "rate", "arrival", "fx"], 8
KEYWORDS = {"lost": ["stolen"], "rate": ["exchange"]}
ANY_NAME, ANY_ROW, ANY = st.sampled_from(NAMES), st.integers(0, ROWS - 1), st.integers(0, 11)


@cache
def the_pool():
    return pool_of(FILE)


@dataclass
class Record:
    """What the user would say that the labels and the keywords are."""

    rows: list = field(default_factory=lambda: ["lost", "rate", *[""] * (ROWS - 2)])
    keywords: dict = field(default_factory=lambda: {n: set(own) for n, own in KEYWORDS.items()})
    # For each class that a tab has seen: its identity, and its name now.
    seen: dict = field(default_factory=dict)


class ClassEdits(RuleBasedStateMachine):
    @initialize()
    def open_the_file(self):
        self.folder = tempfile.TemporaryDirectory()
        self.database = RunStore(Path(self.folder.name) / "runs.sqlite").database
        self.config, self.record, self.before = Config(keywords=KEYWORDS), Record(), []
        self.restart()

    def teardown(self):
        self.folder.cleanup()

    def remember(self):
        self.before.append(deepcopy(self.record))

    def some_class(self, which):
        classes = sorted({*self.book.labels().classes, *self.record.keywords})
        return classes[which % len(classes)]

    @rule()
    def restart(self):
        self.book = LabelBook(self.database, the_pool(), FILE, "ann")

    @rule(row=ANY_ROW, name=ANY_NAME)
    def label(self, row, name):
        self.remember()
        self.record.seen[self.book.label(the_pool().key(row), name).names.identity(name)] = name
        self.record.rows[row] = name

    @precondition(lambda self: self.record.seen)
    @rule(row=ANY_ROW, which=ANY)
    def label_in_a_tab_that_is_behind(self, row, which):
        self.remember()
        identity = list(self.record.seen)[which % len(self.record.seen)]
        self.book.label(the_pool().key(row), "what it was called", identity=identity)
        self.record.rows[row] = self.record.seen[identity]

    @rule(name=ANY_NAME)
    def add(self, name):
        self.remember()
        assert name in self.book.add_class(name).classes

    @rule(which=ANY, new=ANY_NAME)
    def rename_or_merge(self, which, new):
        if (old := self.some_class(which)) == new:
            return
        self.remember()
        record = self.record
        is_merge = new in {*self.book.labels().classes, *record.keywords}
        labels = (self.book.merge if is_merge else self.book.rename)(old, new)
        assert describe_edit(labels, labels.history[-1]).startswith("Merged") == is_merge
        assert old not in labels.classes
        record.rows = [new if own == old else own for own in record.rows]
        record.seen = {key: new if own == old else own for key, own in record.seen.items()}
        if old in record.keywords:
            record.keywords[new] = record.keywords.pop(old) | record.keywords.get(new, set())

    @rule(which=ANY)
    def type_a_keyword(self, which):
        self.record.keywords.setdefault(self.some_class(which), set()).add(f"word {which}")
        file = pinned(self.record.keywords, self.book.labels().names)
        self.config, self.before = self.config.replace(keywords=file), []

    @precondition(lambda self: self.before)
    @rule()
    def undo(self):
        self.book.undo()
        self.record = self.before.pop()

    @invariant()
    def rows_and_keywords_are_with_their_classes(self):
        labels = self.book.labels()
        assert labels.current.tolist() == self.record.rows
        # The settings of a stored run have been through it once already.
        for config in (self.config, labels.settings(self.config)):
            keywords = read_keywords(labels.settings(config).keywords)
            assert {name: set(own) for name, own in keywords.items()} == self.record.keywords


TestClassEdits = ClassEdits.TestCase
TestClassEdits.settings = settings(max_examples=40, stateful_step_count=20, derandomize=True)


def test_edits_without_identities_go_by_names_as_in_the_second_release():
    rng, pool = np.random.default_rng(0), the_pool()
    for _ in range(300):
        edits, rows, became = [], Record().rows, {}
        for n in range(12):
            kind, (name, other) = (
                rng.choice(["label", "add", "rename"]),
                rng.choice(NAMES, 2).tolist(),
            )
            about = {"label": name}
            if kind == "label":
                about["row"] = pool.key(row := rng.integers(ROWS))
                rows[row] = became.get(name, name)
            elif kind == "rename":
                about["target"], old = other, became.get(other, other)
                rows = [name if own == old else own for own in rows]
                became = {k: name if own == old else own for k, own in became.items()} | {old: name}
            if kind != "label":
                became.pop(name, None)
            edits.append(Edit(str(n), "", "", "label", str(kind), **about))
        assert Labels(pool, edits).current.tolist() == rows
