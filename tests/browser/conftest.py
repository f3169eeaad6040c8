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


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """One warm server for all the tests. It is shared, so each has a workspace of its own."""
    with serve(tmp_path_factory.mktemp("shared"), "--shared") as serving:
        yield serving


@pytest.fixture
def visitor(browser, server):
    logged = len(server.log.read_text())
    with Visitor(browser, server.address) as visiting:
        yield visiting
        assert visiting.problems == []
        assert "Traceback" not in server.log.read_text()[logged:]
