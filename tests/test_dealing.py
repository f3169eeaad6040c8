"""Tabs that label one file are given different rows, however their runs interleave."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from maxent_core.store.bookmarks import Upload
from pages.ui.session import labelling
from pages.ui.session.labelling import InHand
from tests.sessions import Server, use

ROWS = (f"request {n} of {n * 37 % 101},{'ab'[n % 2] if n < 10 else ''}" for n in range(300))
FILE = Upload("rows.csv", "\n".join(["text,label", *ROWS]).encode())


@pytest.fixture
def tabs(tmp_path):
    server = Server(tmp_path)
    sessions = [use(server.visit(), FILE) for _ in range(2)]
    assert all(session.labelling for session in sessions)
    return sessions


def deal(session, seen=0):
    return [each.row.key for each in session.labels.deal_rows(session.labelling, InHand(deal=seen))]


def test_two_tabs_that_deal_at_the_same_moment_get_different_rows(tabs, monkeypatch):
    both, next_rows = threading.Barrier(2, timeout=0.5), labelling.next_rows

    def together(*arguments):
        with suppress(threading.BrokenBarrierError):
            both.wait()
        return next_rows(*arguments)

    monkeypatch.setattr(labelling, "next_rows", together)
    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(deal, tabs)
    assert len({*first, *second}) == 2 * labelling.CARDS_DEALT


def test_a_row_that_another_tab_labelled_while_this_page_ran_is_not_dealt(tabs):
    first, second = tabs
    first.labelling.book.label(row := deal(first)[0], "a")
    for _ in range(2):
        deal(first, seen=first.labelling.latest_deal)
    assert row not in first.labelling.held
    assert row not in deal(second)


def test_a_deal_is_held_until_the_browser_has_a_later_one(tabs):
    first, second = tabs
    with_the_browser = set(deal(first))
    first.labelling.queue = "random"
    for _ in range(3):
        first.labelling.book.skip(deal(first, seen=1)[0])
    assert not with_the_browser & set(deal(second))
    deal(first, seen=first.labelling.latest_deal)
    assert with_the_browser - first.labelling.held
