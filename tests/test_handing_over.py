"""Two jobs that the manual's commands must do without any Python, and the report."""

import json
import re
import shlex
from html.parser import HTMLParser

import numpy as np
import pandas as pd

from maxent_core import load_model
from maxent_core.experiments.analysis import Analysis
from maxent_core.reports import documents
from tests.conftest import ROOT
from tests.helpers import maxent

MANUAL = (ROOT / "docs" / "evaluating.md").read_text()


def from_the_manual(having, **own_words):
    """The manual's one command with these words, with the reader's own names put in."""
    [line] = [line for line in MANUAL.splitlines() if line.startswith("maxent") and having in line]
    return [own_words.get(word, word) for word in shlex.split(line)[1:]]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.parts = []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_data(self, data):
        if data.strip():
            self.parts.append((self.lasttag, data))

    def within(self, *tags):
        return [text for tag, text in self.parts if tag in tags]

    def traces(self, title):
        [script] = [text for text in self.within("script")[1:] if title in text]
        return json.JSONDecoder().raw_decode(script[script.index('[{"') :])[0]


def test_an_analyst_takes_credit_g_to_a_report(public_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    credit = str(public_data / "formats" / "credit_g.arff")
    rules = "--class bad --rising duration --costs 5:1"
    outputs = "--by personal_status --folds 3 --report tickets.html --refit --out tickets.maxent"
    words = ["train", credit, *rules.split(), *outputs.split()]
    found = maxent(*words, "--json").json
    assert found["cross_validation"]["cost"] < 0.6  # 0.7 for refusing everyone
    assert sum(group["rows"] for group in found["groups"].values()) == 200

    page = Page(tmp_path / "tickets.html")
    assert page.within("h2") == [
        *("Summary", "Figures", "Data and splits", "Settings", "Two classes", "Groups"),
        *("Calibration", "Importance", "Curves with their bands", "The commonest errors"),
        "To repeat this",
    ]
    assert {"female div/dep/mar", f"{found['auc']:.3f}", "5:1"} <= set(page.within("td"))
    band, curve = page.traces(r"\u003eduration\u003c")
    assert band["fill"] == "toself"
    assert min(np.diff(curve["y"])) >= 0 < np.ptp(curve["y"])
    assert shlex.split(page.within("pre")[0])[1:-1] == words

    model = load_model("tickets.maxent")
    assert (model.training_rows, model.rule.threshold) == (1000, 1 / 6)


def test_an_engineer_updates_last_months_model_and_lists_what_changed(calls, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = calls.inputs.assign(label=calls.labels).sample(frac=1, random_state=0)
    is_old = (np.arange(len(rows)) < 150) & (rows["label"] != "cancel_service")
    rows[is_old].to_csv("march.csv", index=False)
    rows[~is_old].to_csv("april.csv", index=False)
    assert maxent("train", "march.csv", "--refit", "--out", "old.maxent").code == 0

    own = {"call_routing": "april.csv", "0.7": "0.6"}
    trained = maxent(*from_the_manual("--prior-model", **own), "--json").json
    found = maxent(*from_the_manual("--against", **own), "--json").json
    assert (found["rows"], found["accuracy"]) == (trained["rows"]["test"], trained["accuracy"])
    assert found["mended"] > found["broke"]
    changes = pd.read_csv("changes.csv")
    assert len(changes) == found["broke"] + found["mended"]
    assert "cancel_service" in set(changes["after"][changes["change"] == "mended"])
    named = pd.read_csv("april.csv").iloc[changes["row"] - 2]
    assert (
        named[["label", "text"]].to_numpy().tolist()
        == changes[["label", "text"]].to_numpy().tolist()
    )
    for column, model in (("before", "old.maxent"), ("after", "new.maxent")):
        assert load_model(model).predict(named).labels.tolist() == changes[column].tolist()


def test_latex_lines_up_the_decimal_points():
    table = pd.DataFrame(
        {"name": ["a", "b", "c", "d"], "value": ["9.5", "10.25 ± 0.10", "–", "7.5%"]}
    )
    written = documents.to_latex(Analysis("runs", "t", [], {"c": table}, []))
    assert r"\begin{tabular}{lr}" in written
    assert r"a & 9.5\phantom{0 $\pm$ 0.00} \\" in written
    assert r"b & 10.25 $\pm$ 0.10 \\" in written
    assert r"d & 7.5\rlap{\%}\phantom{0 $\pm$ 0.00}" in written
    assert re.search(r"c & \S+\\phantom\{\.00 \$\\pm\$ 0\.00\}", written)
