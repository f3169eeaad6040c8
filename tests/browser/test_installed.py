"""The wheel, installed outside the checkout, has all that it needs."""

import json
import os
import site
import subprocess
import sys
import venv
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.driving import PAGES, Visitor, serve
from tests.conftest import ROOT


def install(folder):
    """The dependencies are borrowed from this environment, and the checkout is not."""
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder / "dist"]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    venv.create(folder / "env")
    python, [wheel] = folder / "env/bin/python", (folder / "dist").glob("*.whl")
    pip = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        "--no-index",
        wheel,
    ]
    subprocess.run(pip, check=True, capture_output=True)
    [packages] = (folder / "env").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])
    return folder / "env/bin/maxent"


def test_the_installed_command_trains_and_serves_every_page_by_cold_deep_link(
    browser, tmp_path, monkeypatch
):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    # MAXENT_TEST_COMMAND names a `maxent` that was installed some other way, to be checked instead.
    command = Path(os.environ.get("MAXENT_TEST_COMMAND") or install(tmp_path))
    trained = subprocess.run(
        [command, "train", "reviews", "--json"], cwd=tmp_path, capture_output=True, check=True
    )
    assert json.loads(trained.stdout)["accuracy"] > 0.6
    with serve(tmp_path / "server", command=[command]) as server:
        assert b"site-packages" in Path(f"/proc/{server.process.pid}/cmdline").read_bytes()
        for title in reversed(PAGES):
            with Visitor(browser, server.address) as visitor:
                visitor.open("" if title == "Train" else title.lower())
                expect(visitor.page.get_by_role("heading", name=title, exact=True)).to_be_visible()
                assert visitor.problems == []
        assert "Traceback" not in server.log.read_text()
