import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driving import Visitor, launch, serve
from tests.conftest import skip_outside_ci

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def browser():
    if not shutil.which("chromium"):
        skip_outside_ci("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield launch(playwright)


def _visit(browser, server):
    with Visitor(browser, server.address) as visiting:
        yield visiting
        assert visiting.problems == []
        assert "Traceback" not in server.log.read_text()


@pytest.fixture
def visitor(browser, tmp_path):
    """On a personal server of its own."""
    with serve(tmp_path / "server") as server:
        yield from _visit(browser, server)


@pytest.fixture(scope="package")
def shared_server(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("shared"), "--shared") as server:
        yield server


@pytest.fixture
def guest(browser, shared_server):
    """In a private workspace on one warm server, which saves starting another."""
    yield from _visit(browser, shared_server)
