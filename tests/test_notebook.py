"""The library's guide runs in a real notebook kernel, a cell for each example."""

import os

import nbformat
import pytest
from nbclient import NotebookClient

from tests.conftest import ROOT
from tests.test_docs import EXAMPLE

GUIDE = ROOT / "docs" / "python.md"
FIGURE = "application/vnd.plotly.v1+json"


@pytest.mark.slow
def test_each_example_of_the_guide_shows_one_readable_result(tmp_path):
    sources = [code for _, code in EXAMPLE.findall(GUIDE.read_text("utf-8"))]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    own = {
        "PYTHONPATH": str(ROOT),
        "IPYTHONDIR": str(tmp_path / "ipython"),
        "PLOTLY_RENDERER": "plotly_mimetype",
    }
    client = NotebookClient(notebook, timeout=600, startup_timeout=300, kernel_name="python3")
    client.execute(cwd=tmp_path, env=os.environ | own)

    shown = {}
    for cell in notebook.cells:
        [output] = cell.outputs  # so no warning either
        assert len(output.data.get("text/plain", "")) < 1000, cell.source
        assert FIGURE in output.data or "plots." not in cell.source
        shown[cell.source.splitlines()[-1]] = output.data
    for result in ("data", "fit", "found", "why", "tuning"):
        assert "<table" in shown[result]["text/html"]
    assert (tmp_path / "report.html").exists()
