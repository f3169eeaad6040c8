"""The manual's examples run, its links resolve, and it names every flag."""

import re
import shlex
import subprocess
import sys

import pytest
import regex
import typer

from maxent_core.cli import application
from tests.conftest import ROOT
from tests.helpers import maxent
from tests.node import NODE

README, BENCHMARKS = ROOT / "README.md", ROOT / "docs" / "benchmarks.md"
PAGES = [README, ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
# `sh` blocks install or start servers; the browser tests cover those.
EXAMPLE = re.compile(r"```(bash|python|js)\n(.*?)```", re.S)


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    # test_notebook.py runs the library's guide.
    [p for p in PAGES if EXAMPLE.search(p.read_text()) and p.name != "python.md"],
    ids=lambda p: p.name,
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    run_examples(page, tmp_path, monkeypatch)


def run_examples(page, tmp_path, monkeypatch):
    (tmp_path / "sample_data").symlink_to(ROOT / "sample_data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)  # for the predictor that a guide exports
    try:
        run_blocks(page)
    finally:
        sys.modules.pop("predictor", None)


def run_blocks(page):
    names = {}
    for language, code in EXAMPLE.findall(page.read_text()):
        if language == "python":
            exec(code, names)
            continue
        if language == "js":
            subprocess.run([NODE, "--input-type=module", "--eval", code], check=True)
            continue
        for words in filter(None, (shlex.split(line, comments=True) for line in code.splitlines())):
            assert words[0] == "maxent"
            ran = maxent(*words[1:])
            assert ran.code == 0, (words, ran.err)


def test_every_flag_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    commands = typer.main.get_command(application()).commands.values()
    flags = {
        p.opts[0] for command in commands for p in command.params if p.opts[0].startswith("--")
    }
    assert len(flags) > 50
    assert [flag for flag in flags if not re.search(f"--(no-)?{flag[2:]}(?![\\w-])", manual)] == []


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)


def links(page):
    """The file and the anchor of each link or picture that stays in the repository."""
    targets = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]*`", "", prose(page)))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in targets]


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {regex.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_anchors_lead_somewhere(page):
    assert [file for file, _ in links(page) if not file.exists()] == []
    assert [(file.name, a) for file, a in links(page) if a and a not in anchors(file)] == []


def test_every_picture_is_shown():
    linked = {file for page in PAGES for file, _ in links(page)}
    pictures = {file for file in (ROOT / "docs").rglob("*") if file.suffix in (".png", ".gif")}
    assert pictures - linked == set()


def measured(section, row, column):
    """The first number in that cell of a table that a benchmark wrote."""
    table = BENCHMARKS.read_text().split(f"<!-- {section} -->\n")[1].split("\n\n")[0]
    header, *lines = ([cell.strip(" *") for cell in line.split("|")] for line in table.split("\n"))
    [cells] = [cells for cells in lines if " | ".join(cells[1:]).startswith(row)]
    return re.search(r"[\d.]+", cells[header.index(column)])[0]


def test_the_readmes_figures_are_those_of_the_benchmarks():
    in_order = [
        ("medium_tables", "mean", "auto"),
        ("medium_tables", "mean", "CatBoost"),
        ("meanings", "few/banking77_5", "Meanings"),
        ("meanings", "few/banking77_5", "Letters"),
        ("exports", "One BANKING77", "Exported"),
    ]
    assert re.findall(r"([\d.]+)(?:[%×]| ms)", prose(README)) == [
        measured(*cell) for cell in in_order
    ]
