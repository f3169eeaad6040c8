"""Most of a short command's time goes into imports, so each may make only those that it needs."""

import subprocess
import sys

import pytest

from tests.helpers import maxent

NEEDED_BY_FEW = {
    *("sklearn", "plotly", "streamlit", "openpyxl", "narwhals", "rich.progress"),
    *("scipy.optimize", "scipy.interpolate", "scipy.stats", "maxent_core.cli.compare"),
}
FOR_TRAINING = {"numba", "scipy.linalg", "scipy.special", "maxent_core.training"}
LISTING_MODULES = (
    "import atexit, sys; atexit.register(lambda: print(*sys.modules)); "
    "from maxent_core.cli import main; main()"
)


def imported_by(*arguments):
    command = [sys.executable, "-c", LISTING_MODULES, *map(str, arguments)]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    return set(ran.stdout.splitlines()[-1].split())


@pytest.mark.slow
def test_training_on_texts_imports_little():
    modules = imported_by("train", "call_routing", "--no-store")
    assert modules >= FOR_TRAINING
    assert not modules & NEEDED_BY_FEW


def test_predicting_imports_less(tmp_path):
    model, rows = tmp_path / "model.maxent", tmp_path / "rows.csv"
    assert maxent("train", "tickets", "--no-store", "--out", model).code == 0
    rows.write_text("text,hour,days_waiting,plan\nMy line is dead,9.5,2,basic\n")
    modules = imported_by("predict", model, rows)
    assert "maxent_core.model" in modules
    assert not modules & (NEEDED_BY_FEW | FOR_TRAINING | {"yaml"})  # which numba imports
