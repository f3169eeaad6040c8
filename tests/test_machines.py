"""Machines that are not set up like a developer's."""

import re
import runpy
import subprocess
import sys

import distributed
import numba
import pytest

from maxent_core import Config, InputError
from maxent_core.experiments import executors
from maxent_core.store.plan import Cell
from tests.conftest import ROOT
from tests.helpers import maxent

KERNEL = """
from maxent_core.solvers.kernel_cache import compiled

@compiled
def double(x):
    return 2 * x
"""


@pytest.mark.parametrize("has_cache_folder", [True, False])
def test_kernels_compile_when_numba_has_nowhere_to_write(tmp_path, monkeypatch, has_cache_folder):
    # A file in a folder's place stops root too, which permissions would not.
    blocked = tmp_path / "__pycache__"
    blocked.touch()
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "user"))
    monkeypatch.setenv("MAXENT_CACHE", str(tmp_path / "ours" if has_cache_folder else blocked))
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    (tmp_path / "kernel.py").write_text(KERNEL)
    double = runpy.run_path(str(tmp_path / "kernel.py"), run_name=__name__)["double"]
    assert double(21) == 42
    assert any((tmp_path / "ours").rglob("*.nbc")) == has_cache_folder
    assert numba.config.CACHE_DIR == ""
    assert not (tmp_path / "user").exists()


INLINING = """
from maxent_core.solvers.kernel_cache import compiled
from inlined import factor

@compiled
def scaled(x):
    return factor() * x
"""


@pytest.mark.slow
def test_a_change_in_an_inlined_file_compiles_again_and_nothing_else_does(tmp_path, monkeypatch):
    def answer_and_cache_hits(factor):
        inlined = f"import numba\nfactor = numba.njit(lambda: {factor})"
        (tmp_path / "inlined.py").write_text(inlined)
        ask = "from loop import scaled; print(scaled(7), len(scaled.stats.cache_hits))"
        return subprocess.check_output([sys.executable, "-Bc", ask], cwd=tmp_path).split()

    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    (tmp_path / "loop.py").write_text(INLINING)
    found = [answer_and_cache_hits(factor) for factor in (2, 2, 3)]
    assert found == [[b"14", b"0"], [b"14", b"1"], [b"21", b"0"]]
    assert len(list(tmp_path.glob("__pycache__/numba-*"))) == 1


@pytest.mark.parametrize(("system", "programs"), [("Windows_NT", "Scripts"), ("", "bin")])
def test_make_finds_the_programs_where_venv_puts_them(tmp_path, system, programs):
    def planned():
        make = ["make", "--dry-run", "--file", ROOT / "Makefile", f"OS={system}", "run", "lint"]
        return subprocess.check_output(make, cwd=tmp_path, text=True)

    (tmp_path / "pyproject.toml").touch()
    (tmp_path / "package-lock.json").touch()
    assert set(re.findall(r"\.venv/(\w+)/", planned())) == {programs}
    assert "-m venv" in planned()
    (tmp_path / ".venv").mkdir()
    (tmp_path / ".venv/pyvenv.cfg").touch()
    assert "-m venv" not in planned()


@pytest.fixture(scope="module")
def cluster():
    """The scheduler is in this process, and the worker in its own."""
    settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, **settings) as running:
        yield running


@pytest.mark.slow
def test_a_scheduler_without_the_package_is_named(cluster, calls, monkeypatch):
    monkeypatch.setitem(sys.modules, executors.__name__, None)
    with pytest.raises(InputError, match=r"can't be imported on the scheduler \("):
        next(executors.Dask(cluster.scheduler_address).run(calls, {0: Cell({}, Config())}))


def test_a_worker_without_the_package_is_named(cluster):
    hide = f"import sys; sys.modules[{executors.__name__!r}] = None"
    with distributed.Client(cluster, set_as_default=False) as client:
        client.run(exec, hide, {})
        refused = maxent("table", "call_routing", "--scheduler", cluster.scheduler_address)
        client.run(exec, f"import sys; del sys.modules[{executors.__name__!r}]", {})
    assert refused.code == 2
    assert "can't be imported on the worker tcp://127.0.0.1" in " ".join(refused.err.split())


def test_a_cluster_that_loses_its_workers_says_how_to_resume(cluster, monkeypatch):
    def lose(future):
        raise distributed.KilledWorker(future.key, None, 3)

    monkeypatch.setattr(distributed.Future, "result", lose)
    monkeypatch.setattr(executors, "_check_installed", lambda client: None)
    monkeypatch.setattr(executors, "_run_on_worker", slice)
    refused = maxent("table", "call_routing", "--scheduler", cluster.scheduler_address)
    assert (refused.code, "resumes the grid" in " ".join(refused.err.split())) == (2, True)
