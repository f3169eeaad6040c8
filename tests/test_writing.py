"""No command writes over a file of another kind, and a killed save leaves nothing for good."""

import os
import shutil
import subprocess
import sys

import pytest

from maxent_core import InputError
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


@pytest.mark.slow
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


def save(path):
    with atomic_write(path) as file:
        file.write(b"new")


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666, 0o755])
def test_a_file_keeps_its_mode_and_its_draft_is_no_more_open(tmp_path, mode):
    (path := tmp_path / "model").touch()
    path.chmod(mode)
    with atomic_write(path) as file:
        assert os.fstat(file.fileno()).st_mode & 0o777 == mode
    assert path.stat().st_mode & 0o777 == mode


def test_a_new_file_gets_the_usual_mode(tmp_path):
    (tmp_path / "usual").touch()
    save(tmp_path / "new")
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_a_group_that_cannot_be_kept_hands_no_rights_to_another(tmp_path, monkeypatch):
    def refuse(*arguments):
        raise PermissionError

    (path := tmp_path / "model").touch()
    path.chmod(0o664)
    monkeypatch.setattr(os, "fchown", refuse)
    save(path)
    assert path.stat().st_mode & 0o777 == 0o644


@pytest.mark.parametrize("exists", [True, False])
def test_a_symbolic_link_is_written_through(tmp_path, exists):
    (tmp_path / "versions").mkdir()
    if exists:
        (tmp_path / "versions/1").write_bytes(b"old")
    (tmp_path / "current").symlink_to("versions/1")
    (tmp_path / "model").symlink_to("current")
    save(tmp_path / "model")
    assert (tmp_path / "versions/1").read_bytes() == b"new"
    assert all((tmp_path / link).is_symlink() for link in ("model", "current"))


def test_a_link_to_itself_is_refused(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(InputError, match="Can't write"):
        save(tmp_path / "loop")


def test_a_pipe_stays_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        save(pipe)
        assert (reader.read(), pipe.is_fifo()) == (b"new", True)
