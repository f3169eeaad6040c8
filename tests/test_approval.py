"""The manual's way from a table of loans to a model that is approved, shipped and watched."""

import re
import shlex
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.conftest import ROOT
from tests.helpers import maxent
from tests.scorers import queried

FALLING, DRAWN = "ExternalRiskEstimate", "NetFractionRevolvingBurden"
OWN_WORDS = {
    "sample_data/loans.csv": "heloc.csv",
    "sample_data/loans_policy.csv": "policy.csv",
    "sample_data/loans_next_quarter.csv": "next-quarter.csv",
    "loans.": "heloc.",
    "--class bad": "--class 1",
    "--most-columns 5": "--most-columns 8",
    "--by region": "",
    "credit_score": FALLING,
    "card_use": DRAWN,
}


def test_the_guide_takes_fico_to_a_small_model_with_a_drawn_curve(
    public_data, tmp_path, monkeypatch
):
    guide = (ROOT / "docs" / "guides" / "table.md").read_text()
    for theirs, own in OWN_WORDS.items():
        guide = guide.replace(theirs, own)
    policy = re.search("```csv\n(.*?)```", guide, re.S)[1]
    commands = re.findall("^maxent (.*)", guide, re.M)
    *_, training, exporting, checking = map(shlex.split, commands)
    checking.append("--fail-on-drift")
    monkeypatch.chdir(tmp_path)
    Path("policy.csv").write_text(policy)
    loans = pd.read_csv(public_data / "medium" / "fico.csv.gz")
    later = loans.sample(1500, random_state=0)
    loans.drop(later.index).to_csv("heloc.csv", index=False)

    trained = maxent(*training)
    assert trained.code == 0, trained.err
    assert float(re.search(r"AUC is ([\d.]+\d)", trained.out)[1]) > 0.78
    assert "Against a flat prior" in trained.out
    terms = maxent("effects", "heloc.maxent", "--json").json
    curves = {term["term"]: term for term in terms if term["kind"] != "pair"}
    assert len(curves) == 8
    assert all(min(own["x"]) >= 0 and own["codes"][0]["value"] == -9 for own in curves.values())
    assert np.diff(curves[FALLING]["score"]).max() <= 0 < np.ptp(curves[FALLING]["score"]) - 1
    belief, curve = pd.read_csv("policy.csv"), curves[DRAWN]
    assert np.ptp(curve["score"] - np.interp(curve["x"], belief.value, belief.score)) < 1e-4

    report = Path("heloc.html").read_text()
    assert belief.note[0] in report and "those of the final model" in report
    assert "It reads 8 columns" in report and "the user&#x27;s own drawing" in report

    assert maxent(*exporting).code == 0
    later = later[list(curves)].astype(float)
    later.to_csv("next-quarter.csv", index=False)
    answers = queried("sqlite", Path("heloc.sql").read_text(), later, "applications")
    own = pd.read_csv(StringIO(maxent("predict", "heloc.maxent", "next-quarter.csv").out))
    assert answers["probability"].tolist() == pytest.approx(own["probability"].tolist(), abs=1e-4)
    assert {FALLING, DRAWN} <= set(answers["reason_1"]) and "reason_3" in answers

    assert maxent(*checking).code == 0
    later[DRAWN] += 15 * (later[DRAWN] >= 0)
    later.to_csv("next-quarter.csv", index=False)
    assert maxent(*checking).code == 1
    drift = maxent(*checking[:-1], "--json").json["drift"]
    assert [own["term"] for own in drift if own["beyond_noise"] and own["term"] in curves] == [
        DRAWN
    ]
