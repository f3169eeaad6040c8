"""No command writes over a file of another kind, and a killed save leaves nothing for good."""

import shutil
import subprocess
import sys

import pytest

from maxent_core.base import paths
from maxent_core.base.writing import atomic_write
from tests.helpers import maxent
from tests.test_released import V1

MODEL = V1 / "table.maxent"
# Each command, with a name that it accepts.
WRITERS = {
    "model": (["train", "moons", "--sigma2=1", "--out"], "model.csv"),
    "repeat": (["runs", "repeat", "2", "--out"], "model.csv"),
    "runs": (["runs", "export"], "runs.csv"),
    "predictions": (["predict", MODEL, "moons", "--with-input", "--out"], "p.csv"),
    "json": (["predict", MODEL, "moons", "--out"], "p.json"),
    "weights": (["export", MODEL, "--out"], "w.csv"),
    "predictor": (["export", MODEL, "--out"], "p.py"),
    "script": (["export", MODEL, "--format=script", "--out"], "s.py"),
    "side by side": (["compare", "1", "4", "--report"], "r.csv"),
    **{
        end: (["runs", "grid", "1", "--report"], f"r.{end}") for end in ("csv", "md", "tex", "html")
    },
}


@pytest.fixture(autouse=True)
def stored_runs(own_folders):
    paths.data_folder().mkdir(parents=True)
    shutil.copy(V1 / "runs.sqlite", paths.run_store())


@pytest.mark.parametrize("name", WRITERS)
def test_a_command_replaces_only_its_own_kind_of_file(name, tmp_path):
    command, out = WRITERS[name][0], tmp_path / WRITERS[name][1]
    other_result = (V1 / "runs.sqlite" if name in ("model", "repeat") else MODEL).read_bytes()
    for precious in (b"feature,label\nmy,work\n", other_result):
        out.write_bytes(precious)
        refused = maxent(*command, out)
        assert (refused.code, "would be lost" in refused.err) == (2, True)
        assert out.read_bytes() == precious
    out.write_bytes(b"")
    assert [maxent(*command, out).code for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("name", ["model", "repeat", "runs"])
def test_the_run_store_is_never_an_output(name):
    refused = maxent(*WRITERS[name][0], paths.run_store())
    assert (refused.code, "where the runs are stored" in refused.err) == (2, True)
    assert len(maxent("runs", "--json").json["runs"]) == 4


SLOW_SAVE = """
import sys
from maxent_core.base.writing import atomic_write
with atomic_write(sys.argv[1]) as file:
    print(flush=True), input()
"""


def test_the_next_save_removes_a_killed_saves_draft_but_not_a_living_ones(tmp_path):
    def save_and_list():
        with atomic_write(folder / "other") as file:
            file.write(b"whole")
        return sorted(path.suffix or path.name for path in folder.iterdir())

    (folder := tmp_path / "out").mkdir()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", SLOW_SAVE, folder / "m"], **pipes) as saver:
        saver.stdout.readline()
        assert save_and_list() == [".tmp", "other"]
        saver.kill()
    assert save_and_list() == ["other"]
