import csv
import io

import pandas as pd
import pytest
from markdown_it import MarkdownIt

from maxent_core.base import spreadsheet
from maxent_core.experiments.analysis import Analysis
from maxent_core.plots import style
from maxent_core.reports import documents
from maxent_core.reports.formats import to_html
from tests.helpers import AWKWARD, maxent

ANALYSIS = Analysis(
    "runs",
    " ".join(AWKWARD),
    [{"name": text, "accuracy": -0.5} for text in AWKWARD],
    {"a|b": pd.DataFrame({"<i>name": [*AWKWARD, "a|b"]})},
    list(AWKWARD),
)


@pytest.mark.parametrize("cell", ["=1+1", "+SUM(A1)", "-2+3", "@A1", "\tA1", " =1"])
def test_formulas_are_inert_in_csv(cell):
    written = spreadsheet.to_csv(pd.DataFrame({cell: [cell]}))
    assert list(csv.reader(io.StringIO(written))) == [[f"'{cell}"]] * 2


@pytest.mark.parametrize("cell", ["-1", "+1", "-", "+", "-2.5e3", "<=50K", "a=b"])
def test_harmless_cells_are_left_alone(cell):
    assert spreadsheet.inert(cell) == cell


def test_an_analysis_as_csv():
    rows = list(csv.DictReader(io.StringIO(documents.to_csv(ANALYSIS))))
    assert [row["name"] for row in rows] == [
        "'=1+1" if text == "=1+1" else text for text in AWKWARD
    ]
    assert {row["accuracy"] for row in rows} == {"-0.5"}


def test_markdown_renders_users_text_literally():
    tokens = MarkdownIt("commonmark").enable("table").parse(documents.to_markdown(ANALYSIS))
    pieces = [child for token in tokens for child in token.children or ()]
    assert {*AWKWARD, "a|b", "<i>name"} <= {
        piece.content for piece in pieces if piece.type == "text"
    }
    assert not {"image", "html_inline"} & {piece.type for piece in pieces}


def test_latex_escapes_users_text():
    written = documents.to_latex(
        Analysis("runs", "t", [], {"c": pd.DataFrame({"σ²": [r"\input{x} $x$ 5%_"]})}, [])
    )
    assert r"\textbackslash{}input\{x\} \$x\$ 5\%\_ \\" in written
    assert written.isascii()


def test_html_escapes_users_text():
    page = to_html("<b>data", [(ANALYSIS, style.figure([]))]).split("</script>", 1)[1]
    assert "<b>" not in page
    assert "<i>" not in page
    assert "&lt;b&gt;" in page


def test_the_command_writes_every_kind_of_report(tmp_path):
    paths = [tmp_path / f"report.{suffix}" for suffix in ("csv", "md", "tex", "html")]
    flags = [word for path in paths for word in ("--report", path)]
    best = maxent(
        "compare", "reviews", "--sweep", "sigma2=1,10", "--sweep", "min-count=1,2", *flags, "--json"
    ).json["best"]
    assert pd.read_csv(paths[0])["dev_accuracy"].max() == pytest.approx(best["dev_accuracy"])
    assert all(f"{best['dev_accuracy'] * 100:.2f}" in path.read_text() for path in paths[1:])
