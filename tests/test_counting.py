"""On data so small that most counts are 1, the sentences still agree in number."""

import re

import pytest

from tests.helpers import maxent

PLURALS = "rows|classes|columns|passes|rounds|terms|fits|others|keywords|answers|labels|settings"
MISCOUNT = re.compile(
    rf"(?<![\d.,#=-])\b1 (?:(?!of )[a-z-]+ ){{0,2}}(?:{PLURALS})\b"
    r"|(?<![\d.,#])\b1 (?:of [\d,]+ )?(?:[a-z-]+ ){0,2}(?:are|were|have|survive)\b"
    r"|\b[Aa]ll 1\b(?![\d.,])"
)
ROWS = """text,size,label,split
my bill is high,1,billing,train
the bill is wrong,2,billing,train
the router is dead,3,fault,train
no signal at all,,fault,train
who knows,5,,train
a high bill,1,billing,dev
dead router bill,4,billing,test
"""


@pytest.mark.parametrize("wrong", ["right on 1 rows", "1 of 2 rows are right", "1 dev row were"])
def test_a_miscount_is_seen(wrong):
    assert MISCOUNT.search(wrong)
    assert not MISCOUNT.search("11 rows, 0.1 rows, 1 row, and 1 of 2 rows is wrong")


def test_commands_count_one_thing_as_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tiny.csv").write_text(ROWS)
    (tmp_path / "no_dev.csv").write_text(ROWS.replace("dev", "train"))
    (tmp_path / "words.csv").write_text("label,keywords\nbilling,bill\n")
    roles = "--text text --number size --sigma2 10"
    said = ""
    for command in (
        "data tiny.csv",
        f"train tiny.csv {roles} --out a.maxent --calibrate --keep 0.9 --costs 2:1",
        f"train tiny.csv {roles} --out b.maxent --keywords words.csv --max-passes 1",
        f"train no_dev.csv {roles} --early-stopping",
        "evaluate a.maxent tiny.csv --against b.maxent --by size --report report.html",
        "predict a.maxent tiny.csv",
        f"effects tiny.csv {roles}",
        f"compare tiny.csv {roles} --sweep knots=2,3",
        "compare 1 2",
        "runs",
    ):
        ran = maxent(*command.split())
        assert ran.code == 0, ran.err
        said += ran.out + ran.err
    report = (tmp_path / "report.html").read_text("utf-8")
    said += report[report.rindex("<body") :]
    assert "of 1 test row right" in said
    assert MISCOUNT.findall(said) == []
