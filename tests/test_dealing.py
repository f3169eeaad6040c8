"""Tabs that label one file are given different rows, however their runs interleave."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import pytest

from maxent_core.store.bookmarks import Upload
from pages.ui.session import hand, labelling
from pages.ui.session.hand import InHand
from pages.ui.views.label.desk import store_edits
from tests.sessions import Server, use

ROWS = (f"request {n} of {n * 37 % 101},{'ab'[n % 2] if n < 10 else ''}" for n in range(300))
FILE = Upload("rows.csv", "\n".join(["text,label", *ROWS]).encode())


@pytest.fixture
def tabs(tmp_path):
    server = Server(tmp_path)
    sessions = [use(server.visit(), FILE) for _ in range(2)]
    assert all(session.labelling for session in sessions)
    return sessions


def dealt(session, seen=0, rows=()):
    own, in_hand = session.labelling, InHand(rows, seen)
    return session.labels.deal_rows(own, in_hand, partial(own.next_rows, in_hand))


def deal(session, seen=0, rows=()):
    return [each.row.key for each in dealt(session, seen, rows).rows]


def answer(session, row, label="a", **more):
    edit = {"id": f"{label} {row}", "kind": "label", "row": row, "label": label, **more}
    return store_edits(session.labelling, [edit])


def test_two_tabs_that_deal_at_the_same_moment_get_different_rows(tabs, monkeypatch):
    both, next_rows = threading.Barrier(2, timeout=0.5), labelling.next_rows

    def together(*arguments):
        with suppress(threading.BrokenBarrierError):
            both.wait()
        return next_rows(*arguments)

    monkeypatch.setattr(labelling, "next_rows", together)
    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(deal, tabs)
    assert len({*first, *second}) == 2 * hand.CARDS_DEALT


def test_a_row_that_another_tab_labelled_while_this_page_ran_is_not_dealt(tabs):
    first, second = tabs
    first.labelling.book.label(row := deal(first)[0], "a")
    for _ in range(2):
        deal(first, seen=first.labelling.hand.latest_deal)
    assert row not in first.labelling.hand.held
    assert row not in deal(second)


def test_a_deal_is_held_until_the_browser_has_a_later_one(tabs):
    first, second = tabs
    with_the_browser = set(deal(first))
    first.labelling.queue = "random"
    for _ in range(3):
        first.labelling.book.skip(deal(first, seen=1)[0])
    assert not with_the_browser & set(deal(second))
    deal(first, seen=first.labelling.hand.latest_deal)
    assert with_the_browser - first.labelling.hand.held


@pytest.mark.slow
def test_two_tabs_label_a_file_to_its_end_and_never_have_the_same_row(tabs):
    decks, answered = [deal(tab) for tab in tabs], []
    for turn in range(400):
        own = int(turn % 3 == 0)
        tab, (done, shown) = tabs[own], (decks[own][:3], decks[own][3:4])
        answered += [row for row in done if answer(tab, row)["saved"]]
        decks[own] = [*shown, *deal(tab, tab.labelling.hand.latest_deal, shown)]
        assert not set(decks[0]) & set(decks[1])
        if not tab.labelling.labels.remaining:
            break
    assert len(answered) == len(set(answered)) == 290


def test_a_row_whose_answer_is_undone_stays_with_the_tab_that_undid_it(tabs):
    first, second = tabs
    [token] = answer(first, row := deal(first)[0])["saved"]
    for _ in range(2):
        deal(first, seen=first.labelling.hand.latest_deal)
    store_edits(first.labelling, [{"id": "undo", "kind": "undo", "undoes": token}])
    assert row not in deal(second)
    assert not dealt(first, rows=[row]).lost


def test_a_tab_that_lay_idle_learns_that_its_row_has_gone_and_its_answer_does_not_win(
    tabs, monkeypatch
):
    first, second = tabs
    row, later = deal(first)[0], hand.monotonic() + 60 * hand.HELD_MINUTES
    monkeypatch.setattr(hand, "monotonic", lambda: later)
    assert row in deal(second)
    assert dealt(first, rows=[row]).lost == [row]
    assert not first.labelling.hand.held & second.labelling.hand.held
    answer(second, row, "b")
    [clash] = answer(first, row)["clashes"].values()
    assert first.labelling.book.labels().counts == {"a": 5, "b": 6}
    assert answer(first, row, seen=clash["seen"])["saved"]
    assert first.labelling.book.labels().counts == {"a": 6, "b": 5}
