"""Random walks through the session layer, against a plain record of what each tab was given."""

import tempfile
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from maxent_core import Config, DataOptions, load_dataset
from maxent_core.store.bookmarks import Upload
from pages.ui.session.draft import Draft
from pages.ui.session.settings import Settings
from pages.ui.session.state import Data
from tests.sessions import Server, revise, table, trained, use

# Two have one name, so that only their content tells them apart.
FILES = [table("mine.csv", seed=1), table("mine.csv", seed=2), table("other.csv", seed=3)]
TEST_FILE = table("test.csv", rows=10, seed=4)
BAD_FILE = Upload("bad.csv", b"x,label\n1,a\n2,a\n")
TABS, COLUMNS = st.integers(0, 2), st.sampled_from("xy")


@dataclass
class Given:
    """What a user has said about one file."""

    file: int
    ignored: set = field(default_factory=set)
    has_test_file: bool = False
    knots: dict = field(default_factory=dict)
    threshold: float = 0.0


@dataclass
class Tab:
    session: object
    given: Given
    sigma2: float = 100.0
    has_edited: bool = True
    paused: object = None


@cache
def fingerprint(file, ignored, has_test_file):
    test = TEST_FILE if has_test_file else None
    return load_dataset(FILES[file], DataOptions(ignore=ignored), test=test).fingerprint


def expected(tab):
    given = tab.given
    knots = {column: at for column, at in given.knots.items() if column not in given.ignored}
    config = Config(sigma2=tab.sigma2, column=knots, abstain_below=given.threshold)
    return fingerprint(given.file, tuple(sorted(given.ignored)), given.has_test_file), config


class Walk(RuleBasedStateMachine):
    @initialize()
    def open_the_dashboard(self):
        self.folder = tempfile.TemporaryDirectory()
        self.server = Server(Path(self.folder.name))
        session = use(self.server.visit(), FILES[0])
        session.choose_preset("accurate")
        self.tabs = [Tab(session, Given(0))]
        # By file: as it was last changed or left.
        self.kept = {0: Given(0)}
        # By number: the data and the settings of each run that must be in the store.
        self.runs = {}

    def teardown(self):
        self.server.space.close()
        self.folder.cleanup()

    def tab(self, number):
        return self.tabs[number % len(self.tabs)]

    def edited(self, tab):
        tab.has_edited = True
        self.kept[tab.given.file] = deepcopy(tab.given)

    def revised(self, tab):
        """Roles and files belong to the upload, in whichever tab it is."""
        self.edited(tab)
        for given in (other.given for other in self.tabs if other.given.file == tab.given.file):
            given.ignored, given.has_test_file = set(tab.given.ignored), tab.given.has_test_file
        for other in self.tabs:
            other.session.catch_up()

    def leave(self, tab):
        if tab.has_edited:
            self.kept[tab.given.file] = deepcopy(tab.given)
        tab.has_edited = False

    @rule(number=TABS, file=st.integers(0, 2), from_the_list=st.booleans())
    def upload(self, number, file, from_the_list):
        tab, key = self.tab(number), Data(Draft(FILES[file])).key
        if from_the_list and key in tab.session.intake.used_before():
            tab.session.intake.return_to(key)
            tab.session.intake.settle()
        else:
            use(tab.session, FILES[file])
        if file != tab.given.file:
            self.leave(tab)
            tab.given = deepcopy(self.kept.get(file, Given(file)))
            self.edited(tab)

    @rule(number=TABS)
    def upload_a_bad_file(self, number):
        session = use(self.tab(number).session, BAD_FILE)
        assert "only one class" in session.intake.pending.fault.message
        self.shown_is_used()
        session.intake.discard()

    @rule(number=TABS, column=COLUMNS)
    def change_a_role(self, number, column):
        tab = self.tab(number)
        tab.given.ignored ^= {column}
        role = "ignored" if column in tab.given.ignored else "number"
        revise(tab.session, lambda draft: draft.with_role(column, role))
        self.revised(tab)

    @rule(number=TABS)
    def add_or_remove_a_test_file(self, number):
        tab = self.tab(number)
        tab.given.has_test_file ^= True
        file = TEST_FILE if tab.given.has_test_file else None
        revise(tab.session, lambda draft: draft.with_held_out("test", file))
        self.revised(tab)

    @rule(number=TABS, column=COLUMNS)
    def type_knots(self, number, column):
        tab = self.tab(number)
        if column not in tab.given.ignored:
            at = tab.given.knots[column] = (-1, tab.given.knots.get(column, (0, 0))[1] + 1)
            typed = tab.session.settings.text_of("column").splitlines()
            others = [line for line in typed if not line.startswith(column)]
            tab.session.change(column="\n".join([*others, f"{column}=-1,{at[1]}"]))
            self.edited(tab)

    @rule(number=TABS)
    def raise_the_threshold(self, number):
        tab = self.tab(number)
        tab.given.threshold = (tab.given.threshold + 1) / 2
        tab.session.change(abstain_below=tab.given.threshold)
        self.edited(tab)

    @rule(number=TABS, sigma2=st.sampled_from([1.0, 10.0, None]))
    def change_sigma2_or_reset_the_preset(self, number, sigma2):
        tab = self.tab(number)
        tab.sigma2 = sigma2 or 100.0
        if sigma2:
            tab.session.change(sigma2=sigma2)
        else:
            tab.session.choose_preset("accurate")

    @rule(number=TABS, follows=st.booleans())
    def look_at_the_train_page(self, number, follows):
        tab = self.tab(number)
        tab.session.trainer.follows_settings = follows
        view, (data, config) = trained(tab.session), expected(tab)
        if tab.paused and follows and tab.paused[1:] != (data, config):
            tab.paused = None  # the new settings have overtaken it
        assert all(run.data == data for run in view.earlier)
        if view.active:
            assert (view.active.job, view.active.dataset.fingerprint) == (tab.paused[0], data)
            assert view.is_current == (view.active.config == config)
        elif view.run:
            assert view.run.data == data
            assert view.is_current == (view.run.config == config)
            self.runs[view.run.id] = data, view.run.config
        assert view.is_current or not follows

    @rule(number=TABS)
    def start_a_paused_run(self, number):
        tab = self.tab(number)
        tab.session.trainer.start(tab.session.dataset, tab.session.config(), steps=0)
        tab.paused = (tab.session.trainer.training.job, *expected(tab))

    @precondition(lambda self: self.runs)
    @rule(which=st.integers(0, 9))
    def delete_a_run(self, which):
        number = list(self.runs)[which % len(self.runs)]
        self.server.space.store.delete([number])
        del self.runs[number]

    @rule(number=TABS, which=st.integers(0, 9))
    def open_a_lesson_and_a_run_and_go_back(self, number, which):
        tab = self.tab(number)
        tab.session.history.open(Data(Draft(FILES[2]), "a lesson"), Settings("paper"))
        assert tab.session.config() == Config.preset("paper")
        if self.runs:
            run_id = list(self.runs)[which % len(self.runs)]
            tab.session.runs.open(self.server.space.store.run(run_id))
            assert (tab.session.dataset.fingerprint, tab.session.config()) == self.runs[run_id]
        tab.session.history.go_back()
        self.leave(tab)

    @precondition(lambda self: len(self.tabs) < 3)
    @rule(number=TABS)
    def paste_the_address_into_another_tab(self, number):
        tab = self.tab(number)
        session = self.server.visit(tab.session.name)
        self.tabs.append(Tab(session, deepcopy(tab.given), tab.sigma2, has_edited=False))

    @rule(number=TABS)
    def refresh(self, number):
        tab = self.tab(number)
        tab.session = self.server.refresh(tab.session)

    @rule()
    def restart(self):
        self.server.restart()
        for tab in self.tabs:
            tab.session = self.server.visit(tab.session.name)
            tab.paused, tab.has_edited = None, False

    @invariant()
    def shown_is_used(self):
        for tab in self.tabs:
            session, draft = tab.session, tab.session.data.draft
            assert (session.dataset.fingerprint, session.config()) == expected(tab)
            assert Config.from_dict(session.settings.address) == session.config()
            assert draft.file.content == FILES[tab.given.file].content
            assert ("test" in draft.held_out) == tab.given.has_test_file
            assert {c for c, role in draft.roles.items() if role == "ignored"} == tab.given.ignored

    @invariant()
    def a_paused_run_is_shown_only_with_its_own_data(self):
        for tab in filter(lambda tab: tab.paused, self.tabs):
            view = tab.session.trainer.view(tab.session.dataset, None)
            assert bool(view.active) == (tab.paused[1] == expected(tab)[0])

    @invariant()
    def nothing_is_lost(self):
        assert {run.id for run in self.server.space.store.entries()} == self.runs.keys()
        for tab in self.tabs:
            assert len(tab.session.intake.used_before()) == len(self.kept) - 1
            if tab.paused:
                assert tab.session.trainer.training.job is tab.paused[0]
                assert tab.paused[0].is_paused


TestWalk = pytest.mark.slow(Walk.TestCase)
TestWalk.settings = settings(max_examples=12, stateful_step_count=40)
