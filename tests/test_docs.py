"""The manual's examples run, in order, in an empty folder, and it names every flag."""

import re
import shlex

import pytest
import typer

from maxent_core.cli import application
from tests.conftest import ROOT
from tests.helpers import maxent

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# `sh` blocks install or start servers; the browser tests cover those.
EXAMPLE = re.compile(r"```(bash|python)\n(.*?)```", re.S)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if EXAMPLE.search(p.read_text())], ids=lambda p: p.name
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(page)


def run_examples(page):
    names = {}
    for language, code in EXAMPLE.findall(page.read_text()):
        if language == "python":
            exec(code, names)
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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", re.sub(r"`[^`]*`", "", page.read_text()))
    assert [target for target in targets if not (page.parent / target).exists()] == []
