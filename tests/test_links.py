"""An address names data and settings: opened afresh, by another visitor, or with Back."""

from unittest import mock

import pytest

from maxent_core.base.errors import InputError
from maxent_core.cli import dashboard as command
from maxent_core.config import Config
from maxent_core.store.bookmarks import Upload
from pages.ui.runtime import workspace
from pages.ui.runtime.hosting import OFFER_VARIABLE
from pages.ui.runtime.sharing import Workspaces
from pages.ui.session.link import Link
from tests.sessions import Server, revise, table, use

MINE = table("mine.csv")


@pytest.fixture
def tabs(tmp_path):
    """The tabs of two visitors who share nothing."""
    return Server(tmp_path / "teacher").visit(), Server(tmp_path / "student").visit()


@pytest.fixture
def offered(tmp_path, monkeypatch):
    (path := tmp_path / MINE.name).write_bytes(MINE.content)
    monkeypatch.setenv(OFFER_VARIABLE, str(path))


def shown(session):
    return session.dataset.fingerprint, session.config()


def prepared(session, file, column):
    revise(use(session, file), lambda d: d.with_options(seed=3, ignore=(column,), header=True))
    session.change(sigma2=3, column="x=0,1,2" if file is MINE else "")
    return session.links.for_address()


def test_a_link_opens_the_same_sample_split_and_settings(tabs):
    teacher, student = tabs
    student.links.open(prepared(teacher, "tickets", "plan"))
    assert shown(student) == shown(teacher)
    assert student.links.for_address() == teacher.links.for_address()


def test_a_link_waits_for_its_file_and_keeps_its_settings(tabs):
    teacher, student = tabs
    before = shown(student)
    student.links.open(link := prepared(teacher, MINE, "z"))
    assert (student.links.waiting.data_name, shown(student)) == ("mine.csv", before)
    assert student.links.for_address() == link
    student.links.supply(Upload("wrong.csv", b"a,label\n1,x\n2,y\n"))
    assert (student.links.waiting, bool(student.links.fault)) == (link, True)
    student.links.supply(MINE)
    assert shown(student) == shown(teacher)
    assert (student.links.waiting, student.links.difference) == (None, "")


def test_another_file_of_the_same_name_is_not_taken_for_the_links(tabs):
    teacher, student = tabs
    use(student, other := table("mine.csv", seed=1)).links.open(prepared(teacher, MINE, "z"))
    assert student.links.waiting
    student.links.supply(other)
    assert student.links.difference


def test_without_its_file_a_links_settings_can_be_used_on_other_data(tabs):
    teacher, student = tabs
    student.links.open(prepared(teacher, MINE, "z"))
    student.links.go_on_without()
    assert (student.config().sigma2, student.config().column) == (3, ())
    assert use(student, MINE).settings.text_of("column") == "x=0,1,2"


def test_a_link_leaves_the_visitors_own_roles_and_knots_alone(tabs):
    teacher, student = tabs
    use(student, MINE).change(column="z=0,1")
    own = student.dataset.fingerprint
    student.links.open(prepared(teacher, MINE, "z"))
    assert shown(student) == shown(teacher)
    assert use(student, MINE).dataset.fingerprint == own
    assert student.settings.text_of("column") == "z=0,1"


def test_an_offered_file_opens_by_its_name_and_no_other_path_does(tabs, offered, tmp_path):
    teacher, student = tabs
    student.links.open(prepared(teacher, MINE, "z"))
    assert shown(student) == shown(teacher)
    student.links.open(Link({"data": "mine.csv"}))
    assert student.dataset.columns("number") == ["x", "y", "z"]
    student.links.open(Link({"data": str(tmp_path / "mine.csv")}))
    assert student.links.waiting


def test_a_bad_option_in_a_link_changes_nothing(tabs):
    session, before = tabs[0], shown(tabs[0])
    session.links.open(Link({"data": "moons", "data_seed": "many"}))
    assert (bool(session.links.fault), shown(session)) == (True, before)


def test_back_and_forward_go_through_every_change(tabs):
    session, steps = tabs[0], []
    for change in (
        lambda: None,
        lambda: session.change(sigma2=3),
        lambda: use(session, MINE),
        lambda: session.change(column="x=0,1"),
        lambda: revise(session, lambda draft: draft.with_role("x", "ignored")),
        lambda: use(session, table("mine.csv", seed=1)),
    ):
        change()
        steps.append((session.links.for_address(), shown(session)))
    for link, then in [*reversed(steps), *steps]:
        session.links.step_to(link)
        session.catch_up()
        assert shown(session) == then


@pytest.mark.parametrize(("file", "fits"), [("moons", 1), (MINE, 1), (table("private.csv"), 2)])
def test_only_open_data_is_fitted_once_for_all_visitors(tabs, offered, tmp_path, file, fits):
    dataset, spaces = use(tabs[0], file).dataset, Workspaces(tmp_path / "workspaces")
    with mock.patch.object(workspace, "train", wraps=workspace.train) as train:
        for token in "ab":
            spaces.visit(token).fit(dataset, Config(sigma2=1))
    assert train.call_count == fits


def test_two_offered_files_need_two_names(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "mine.csv").write_bytes(MINE.content)
    with pytest.raises(InputError, match="rename"):
        command.command(mock.Mock(args=[]), offer=list(tmp_path.glob("*/mine.csv")))


def test_the_address_keeps_the_data_and_the_pages_values(dashboard):
    address = dashboard("data", data="moons", hide="scale").app.query_params
    assert (address["data"], address["hide"]) == ("moons", "scale")
    board = dashboard("data", data="mine.csv", sigma2="3")
    assert "mine.csv" in board.words
    board.upload("mine.csv", MINE.content, "linked_file")
    assert (board.session.dataset.name, board.session.config().sigma2) == ("mine.csv", 3)
