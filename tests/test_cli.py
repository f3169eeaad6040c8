import csv
import io
import shlex
import subprocess
import sys

import pytest
import typer

from maxent_core import Config, DataOptions, load_dataset
from maxent_core.cli import application
from maxent_core.export import repeating
from maxent_core.store.run_store import RunStore
from tests.helpers import MAXENT, maxent


@pytest.fixture
def model(tmp_path):
    assert maxent("train", "call_routing", "--out", tmp_path / "model").code == 0
    return tmp_path / "model"


def test_data_reports_what_was_read():
    shown = maxent("data", "reviews", "--json").json
    assert shown["rows"] == sum(shown["classes"].values()) == sum(shown["splits"].values())
    assert shown["columns"] == {"text": "text", "label": "label"}


def test_flags_override_the_preset_and_infinity_is_a_string():
    flags = (
        "--preset",
        "paper",
        "--sigma2",
        "inf",
        "--start",
        "ngram",
        "--scale",
        "0.5",
        "--no-early-stopping",
    )
    result = maxent("train", "reviews", *flags, "--json").json
    assert (
        result["config"]
        == Config.preset(
            "paper", sigma2="inf", start="ngram", scale=0.5, early_stopping=False
        ).to_dict()
    )
    assert (result["config"]["sigma2"], result["scale"]) == ("inf", 0.5)
    assert {"read", "features", "fit"} <= set(result["seconds"])
    assert f"{result['accuracy']:.2%}" in maxent("train", "reviews", *flags).out


def test_predict_writes_csv_and_json(model, tmp_path):
    (tmp_path / "new.csv").write_text('id,TEXT\n1,"cancel my service, please"\n2,qwzx vbnk\n')
    rows = list(csv.DictReader(io.StringIO(maxent("predict", model, tmp_path / "new.csv").out)))
    records = maxent("predict", model, tmp_path / "new.csv", "--json").json
    assert rows[0]["label"] == records[0]["label"] == "cancel_service"
    assert [record["abstain"] for record in records] == [False, True]
    assert sum(records[0]["probabilities"].values()) == pytest.approx(1)


def test_predict_takes_plain_lines_and_keeps_blank_texts(model, tmp_path):
    (tmp_path / "lines.txt").write_text("hello\nwell, my tv is broken\nyes, cancel it\n")
    assert len(maxent("predict", model, tmp_path / "lines.txt", "--json").json) == 3
    (tmp_path / "one.csv").write_text('text\nwell, my tv is broken\n""\nyes, cancel it\n')
    assert [
        r["abstain"] for r in maxent("predict", model, tmp_path / "one.csv", "--json").json
    ] == [False, True, False]


def test_a_prediction_file_without_a_needed_column_names_it(model, tmp_path):
    (tmp_path / "new.csv").write_text("id,message\n1,hello\n2,there\n")
    refused = maxent("predict", model, tmp_path / "new.csv")
    assert (refused.code, refused.out) == (2, "")
    assert 'no column "text"' in refused.err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        ("text\nhello there\ngood bye\n", [], "no label column"),
        ("text,label\nhi,a\nbye,b\n", ["--label", "intent"], 'no column "intent"'),
        ("", [], "is empty"),
        ("text,label\n", [], "no rows"),
        ("text,label\nhi,a\nbye,a\n", [], "only one class"),
        ("text,label\nhi,a\nbye,b\n", ["--sigma2", "0"], "σ²) must be a number above 0"),
        ("text,label\nhi,a\nbye,b\n", ["--sigma2", "-1"], "σ²) must be a number above 0"),
        ("text,label\nhi,a\nbye,b\n", ["--solver", "dual", "--sigma2", "inf"], "needs a finite σ²"),
        ("text,label\nhi,a\nbye,b\n", ["--out", "no/such/folder/model"], "Can't write"),
    ],
)
def test_bad_input_gets_one_message_and_earlier_runs_remain(tmp_path, content, flags, cause):
    maxent("train", "reviews")
    (tmp_path / "data.csv").write_text(content)
    refused = maxent("train", tmp_path / "data.csv", *flags)
    assert (refused.code, refused.out, len(refused.err.splitlines())) == (2, "", 1)
    assert cause in refused.err
    assert len(RunStore().runs()) == 1


def test_the_shown_command_and_script_repeat_a_run(tmp_path, capsys):
    path = tmp_path / "it's.csv"
    rows = "".join(f"word{n % 7} and {n % 3},{n % 11},{'ab'[n % 3 > 0]}\n" for n in range(80))
    path.write_text("text,a'b $x,label\n" + rows)
    origin = load_dataset(path, DataOptions(seed=3, shots=20, number=("a'b $x",))).origin
    config = Config.preset("paper", seed=1, sigma2="inf", lowercase=False, column=["a'b $x=1,4,9"])
    result = maxent(*shlex.split(repeating.command(origin, config))[1:], "--json").json
    assert result["config"] == config.to_dict()
    namespace = {}
    exec(repeating.script(origin, config), namespace)
    assert namespace["fit"].report.objective == result["objective"]
    assert float(capsys.readouterr().out) == result["accuracy"]


def test_help_explains_the_main_flags_and_names_all_the_others():
    short, whole = (maxent("train", asked).out for asked in ("--help", "--help-all"))
    explained, named = short.split("More flags")
    flags = typer.main.get_command(application(["train"])).commands["train"].params[1:]
    assert all(flag.opts[0] in short.split() and flag.opts[0] in whole.split() for flag in flags)
    assert "--label" in explained and "--patience" in named and len(short.splitlines()) < 70
    assert "passes without" not in short and "passes without" in whole


@pytest.mark.parametrize("words", ["suggest --costs 5:1", "table --keywords names"])
def test_a_command_lacks_the_flags_that_cannot_act_on_it(words):
    ran = maxent(*words.split(), "reviews")
    assert ran.code == 2 and "No such option" in ran.err


def test_help_imports_nothing_heavy():
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", *MAXENT[1:], "train", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "--prior-mean" in ran.stdout
    imported = {line.split("|")[-1].strip() for line in ran.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "scipy", "numba", "sklearn", "streamlit"}


def test_an_output_never_replaces_an_input(tmp_path):
    data, model = tmp_path / "rows.csv", tmp_path / "model"
    data.write_text("text,label\n" + "".join(f"word {n},{n % 2}\n" for n in range(20)))
    assert maxent("train", data, "--out", model).code == 0
    before = data.read_bytes(), model.read_bytes()
    for command in (
        ("train", data, "--out", tmp_path / "." / "rows.csv"),
        ("tune", "reviews", "--test", data, "--out", data),
        ("table", data, "--report", data),
        ("compare", data, "--sweep", "sigma2=1,2", "--report", data),
        ("export", model, "--out", model, "--format", "csv"),
    ):
        assert "is an input" in maxent(*command).err
    assert "--format" in maxent("export", model, "--out", tmp_path / "model.onnx").err
    assert (data.read_bytes(), model.read_bytes()) == before


def test_a_flag_without_effect_gets_a_note():
    assert (
        "--contrast has no effect: this data has no text"
        in maxent("train", "wine", "--contrast", 1).err
    )


def test_predictions_go_to_a_file_whole_or_not_at_all(model, tmp_path):
    out = tmp_path / "out.csv"
    assert maxent("predict", model, "call_routing", "--out", out).code == 0
    printed = maxent("predict", model, "call_routing").out
    assert out.read_text() == printed
    assert maxent("predict", model, "wine", "--out", out).code == 2
    assert "is an input" in maxent("predict", model, out, "--out", out).err
    assert out.read_text() == printed
    assert "must end in" in maxent("predict", model, "reviews", "--out", tmp_path / "a.xlsx").err
    maxent("predict", model, "reviews", "--out", tmp_path / "a.json")
    assert (tmp_path / "a.json").read_text() == maxent("predict", model, "reviews", "--json").out


def test_slips_of_habit_are_understood_or_named(model, tmp_path):
    assert "The model comes first" in maxent("predict", "call_routing", model).err
    assert "not a share" in maxent("train", "reviews", "--test", "0.2").err
    path = tmp_path / "rows.csv"
    path.write_text(
        'a,b,"a,b",c,label\n'
        + "".join(f"{n % 3},{n % 4},{n % 5},{n % 7},{n % 2}\n" for n in range(40))
    )

    def ignored(names):
        roles = maxent("data", path, "--ignore", names, "--json").json["columns"]
        return [column for column, role in roles.items() if role == "ignored"]

    assert (ignored("b, c"), ignored("a,b")) == (["b", "c"], ["a,b"])
    assert 'no column "d"' in maxent("data", path, "--ignore", "c,d").err
