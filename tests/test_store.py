import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from maxent_core import Config, InputError, load_dataset, load_model, train
from maxent_core.experiments.kinds import analyse
from maxent_core.store.grid_store import GridStore
from maxent_core.store.run_store import RunStore
from tests.helpers import maxent

FIXTURE = Path(__file__).parent / "fixtures" / "runs_v1.sqlite"


def test_a_run_and_its_data_come_back_whole():
    dataset = load_dataset("tickets")
    report = train(dataset, Config.preset("paper", start="tfidf", sigma2="inf")).report
    run_id = RunStore().add_run(dataset, report).id
    run = RunStore().run(run_id)
    for name in set(vars(report)) - {"scored"}:
        assert getattr(run.report, name) == getattr(report, name)
    np.testing.assert_array_equal(
        run.report.scored["test"].decisions, report.scored["test"].decisions
    )
    kept = RunStore().dataset(run.data)
    assert (kept.fingerprint, kept.origin, kept.roles) == (
        dataset.fingerprint,
        dataset.origin,
        dataset.roles,
    )
    assert maxent("runs", "repeat", run_id, "--json").json["objective"] == report.objective


def test_runs_can_be_renamed_exported_deleted_and_imported(tmp_path):
    for sigma2 in (1, 10, 1):
        maxent("train", "reviews", "--sigma2", sigma2)
    maxent("compare", "reviews", "--sweep", "sigma2=1,2")
    name = "it's'; DROP TABLE runs; --"
    maxent("runs", "rename", 1, name)
    before = maxent("runs", "--json").json
    assert [(run["id"], run["name"]) for run in before["runs"]] == [
        (1, name),
        (2, "accurate, σ² 10"),
    ]

    maxent("runs", "export", tmp_path / "all")
    maxent("runs", "delete", 1, 2, "--grid", 1)
    emptied = maxent("runs", "--json").json
    assert (emptied["runs"], emptied["grids"]) == ([], [])
    assert emptied["bytes"] < before["bytes"]

    assert maxent("runs", "import", tmp_path / "all").out == "Imported 4 runs.\n"
    maxent("runs", "delete", RunStore().entries()[0].id)
    assert "Imported 1 run, and skipped 3" in maxent("runs", "import", tmp_path / "all").out
    after = maxent("runs", "--json").json
    assert [run | {"id": 0} for run in after["runs"]] == [run | {"id": 0} for run in before["runs"]]
    assert [grid["done"] for grid in after["grids"]] == [2]


def test_a_version_1_store_still_opens(tmp_path):
    store = RunStore(shutil.copy(FIXTURE, tmp_path / "runs"))
    [run], [entry] = store.runs(), GridStore(store).entries()
    again = train(store.dataset(run.data), run.config).report
    assert (again.fingerprint, again.accuracy) == (run.report.fingerprint, run.report.accuracy)
    assert again.objective == pytest.approx(run.report.objective, rel=1e-4)
    assert analyse(GridStore(store).grid(entry.id)).facts["best"]


def test_a_grid_from_before_a_setting_existed_is_shown_and_not_run_again():
    path = RunStore().database.path
    shutil.copy(FIXTURE, path)
    with closing(sqlite3.connect(path)) as connection, connection:
        older = """UPDATE grids SET key = 'older', plan = replace(plan, '"patience": 3, ', '')
                   WHERE plan LIKE '%patience%'"""
        assert connection.execute(older).rowcount == 1
    [entry] = GridStore(RunStore()).entries()
    assert f"Reusing {entry.cells} fits" in maxent("runs", "grid", entry.id).err
    assert GridStore(RunStore()).entries() == [entry]


def newer(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")


def foreign(path):
    path.unlink()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE recipes (name)")


def scribbled(path):
    content = path.read_bytes()
    path.write_bytes(content[:8192] + b"x" * 20_000 + content[28_192:])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (newer, "newer"),
        (foreign, "not a run store"),
        (scribbled, "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (lambda path: path.write_text("my notes"), "damaged"),
    ],
)
def test_a_damaged_or_newer_store_gets_a_message_and_is_left_untouched(tmp_path, spoil, cause):
    path = RunStore().database.path
    shutil.copy(FIXTURE, path)
    spoil(path)
    before = path.read_bytes()
    for command in (["runs"], ["table", "reviews"]):
        refused = maxent(*command)
        assert (refused.code, cause in refused.err) == (2, True)
    trained = maxent("train", "reviews")
    assert (trained.code, "The run is not kept" in trained.err) == (0, True)
    assert path.read_bytes() == before
    assert [file.name for file in path.parent.iterdir()] == [path.name]


def test_a_failed_import_changes_nothing(tmp_path):
    broken = Path(shutil.copy(FIXTURE, tmp_path / "broken"))
    with closing(sqlite3.connect(broken)) as connection, connection:
        connection.execute("UPDATE runs SET report = '{' WHERE grid IS NOT NULL")
    refused = maxent("runs", "import", broken)
    assert (refused.code, '"broken" is damaged' in refused.err) == (2, True)
    assert RunStore().runs() == []


def test_only_a_stored_value_that_can_not_be_read_counts_as_damage():
    with pytest.raises(InputError, match='no stored data set "nope"'):
        RunStore().dataset("nope")
    with pytest.raises(KeyError), RunStore().database.transaction():
        raise KeyError("a fault of the program")


def test_runs_that_a_migration_finds_to_be_the_same_are_all_kept(tmp_path):
    path = shutil.copy(FIXTURE, tmp_path / "runs")
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("""INSERT INTO runs SELECT NULL, 'again', 'twin', created, data, grid,
                              cell, draw, report, outcomes FROM runs WHERE grid IS NULL""")
    assert len(RunStore(path).runs()) == 2


def test_a_failed_migration_leaves_the_store_as_it_was(tmp_path):
    path = Path(shutil.copy(FIXTURE, tmp_path / "runs"))
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE runs SET outcomes = x'00'")
    before = path.read_bytes()
    with pytest.raises(InputError, match="damaged"):
        RunStore(path)
    assert path.read_bytes() == before


def test_a_repeated_run_reads_as_its_own_file_did(tmp_path):
    for sigma2, (mark, name) in enumerate(((".", "point"), (",", "comma")), 1):
        rows = "".join(f"{n}{mark}5;{'ab'[n > 20]}\n" for n in range(40))
        (tmp_path / name).write_text(f"size;label\n{rows}")
        maxent("train", tmp_path / name, "--sigma2", sigma2, "--decimal", name)
    assert len({run.data for run in RunStore().runs()}) == 1
    for run, name in enumerate(("point", "comma"), 1):
        maxent("runs", "repeat", run, "--out", tmp_path / "model")
        assert load_model(tmp_path / "model").readings["size"].decimal == name


def test_an_unknown_run_is_named():
    with pytest.raises(InputError, match="no run 7"):
        RunStore().delete([7])


WRITER = """
import sys
from dataclasses import replace
from maxent_core import Config, load_dataset, train
from maxent_core.store.run_store import RunStore
data = load_dataset("moons")
report = train(data).report
print(flush=True), input()
for n in range(40):
    RunStore().add_run(data, replace(report, config=Config(seed=int(sys.argv[1]) + n)))
"""


@pytest.mark.slow
def test_two_processes_can_write_to_one_new_store():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, n], **pipes) for n in ("0", "40")]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.write(b"\n")
    assert [writer.communicate() and writer.returncode for writer in writers] == [0, 0]
    assert sorted(run.config.seed for run in RunStore().runs()) == list(range(80))
