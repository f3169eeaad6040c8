import functools
import gc
import http.server
import os
import threading
from pathlib import Path

import pytest
from hypothesis import Phase, settings

from maxent_core import load_dataset
from tests.dashboard import dashboard  # noqa: F401

ROOT = Path(__file__).parent.parent
FOLDERS = (os.environ.get("MAXENT_TEST_DATA"), ROOT.parent / "shared" / "data", ROOT / "test-data")

# As the command does. A worker's heap is large, and each full collection goes through all of it.
gc.set_threshold(50_000)
# Shrinking a failure would re-read files for minutes.
phases = (Phase.explicit, Phase.generate)
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=30, phases=phases
)
settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since a worker that drives a browser often waits."""
    return (os.cpu_count() or 1) + 1


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "public_data" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


def skip_outside_ci(reason):
    if os.environ.get("CI"):
        pytest.fail(f"CI must run this test, but {reason}")
    pytest.skip(reason)


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("MAXENT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("MAXENT_CACHE", str(tmp_path / "cache"))


class PublicData:
    """The folder of public data. A test that asks for a file that it lacks is skipped."""

    def __truediv__(self, name):
        for folder in filter(None, FOLDERS):
            if (path := Path(folder, name)).exists():
                return path
        return skip_outside_ci(f"the public data lacks {name}: see CONTRIBUTING.md")


@pytest.fixture(scope="session")
def public_data():
    return PublicData()


@pytest.fixture(scope="session")
def public(public_data):
    return functools.cache(lambda name: load_dataset(public_data / f"{name}.csv.gz"))


@pytest.fixture(scope="session")
def calls():
    return load_dataset("call_routing")


@pytest.fixture
def mirror(monkeypatch):
    """Serve a folder on loopback in place of the public sets' own addresses."""
    servers = []

    def serve(folder):
        requests = []

        class Handler(http.server.SimpleHTTPRequestHandler):
            def log_message(self, *arguments):
                requests.append(self.path)

        handler = functools.partial(Handler, directory=folder)
        servers.append(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("MAXENT_MIRROR", f"http://127.0.0.1:{servers[-1].server_port}")
        return requests

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()
