"""The public interface: it is documented, its examples hold, and its results show themselves."""

import doctest
import inspect
import re
import runpy
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import maxent_core
from maxent_core import Config, DataOptions, InputError, MaxEntClassifier, plots
from maxent_core.base.docstrings import literal
from maxent_core.config import SETTINGS
from maxent_core.explain import Overview, class_weights, column_effect, explain
from tests.conftest import ROOT
from tests.helpers import maxent

reference = runpy.run_path(str(ROOT / "docs" / "write_reference.py"))
EXPORTS = {n: v for own in reference["PACKAGES"] for n, v in reference["exports"](own).items()}
parsed, methods = reference["parsed"], reference["methods"]
STARS = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}


def test_the_reference_is_current():
    assert reference["PAGE"].read_text("utf-8") == reference["page"](), "Run `make reference`."


def check_parameters(documented):
    entries = {own.name or own.type: own for own in parsed(documented)["Parameters"]}
    actual = {
        STARS.get(own.kind, "") + own.name: own for own in reference["parameters"](documented)
    }
    assert list(entries) == list(actual) or documented is MaxEntClassifier, documented
    assert entries.keys() == actual.keys(), documented
    for name, parameter in actual.items():
        assert entries[name].desc, name
        if parameter.kind not in STARS:
            kind, _, default = entries[name].type.partition(", default=")
            is_required = parameter.default is parameter.empty
            assert entries[name].name and kind, name
            assert default == ("" if is_required else literal(parameter.default)), name
    if inspect.isroutine(documented):
        returns = inspect.signature(documented).return_annotation is not None
        assert bool(parsed(documented)["Returns"]) == returns, documented


@pytest.mark.slow
@pytest.mark.parametrize("name", EXPORTS)
def test_it_is_documented_and_its_example_holds(name, tmp_path, monkeypatch):
    documented, doc = EXPORTS[name], parsed(EXPORTS[name])
    for own in (documented, *methods(documented).values()):
        assert parsed(own)["Summary"]
        check_parameters(own)
    example = "\n".join(doc["Examples"])
    assert [method for method in methods(documented) if f".{method}(" not in example] == []
    if inspect.isclass(documented):
        members = {n: v for n, v in vars(documented).items() if not n.startswith("_")}
        described = {own.name for own in doc["Attributes"]}
        functions = [n for n, v in members.items() if inspect.isroutine(v) or type(v) is property]
        bare = [n for n in functions if n not in described and not getattr(documented, n).__doc__]
        assert bare == []

    monkeypatch.chdir(tmp_path)
    test = doctest.DocTestParser().get_doctest(example, {}, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert attempted and not failed


def test_help_shows_each_settings_one_description():
    for documented in (Config, MaxEntClassifier):
        said = {own.name: " ".join(own.desc) for own in parsed(documented)["Parameters"]}
        assert all(said[name].startswith(own.help[:20]) for name, own in SETTINGS.items())
    assert said["sigma2"].endswith("None means 100.0 (by preset: 10 in paper).")


def test_the_interface_is_listed_without_importing_anything_heavy():
    code = (
        "import sys, maxent_core.plots, maxent_core.explain; print(*dir(maxent_core));"
        "print({'numpy', 'pandas', 'plotly'} & set(sys.modules))"
    )
    ran = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    names, heavy = ran.stdout.splitlines()
    assert {"MaxEntClassifier", "train", "plots", "__version__"} <= set(names.split())
    assert heavy == "set()"


def test_the_list_of_commands_has_whole_sentences():
    commands = maxent("--help").out.partition("Commands:")[2]
    assert "against another model." in " ".join(commands.split())
    assert "..." not in commands


def test_the_command_says_its_version():
    ran = maxent("--version")
    assert (ran.code, ran.out) == (0, f"maxent {maxent_core.__version__}\n")


@pytest.mark.parametrize(
    "settings",
    [
        Config(),
        Config(sigma2=3, word_ngrams="1-3", char_ngrams="none"),
        Config(sigma2="inf", column="age=bucket:4", keywords="names"),
        Config.preset("paper", start="tfidf"),
        DataOptions(ignore="id", seed=2),
    ],
    ids=repr,
)
def test_the_repr_of_settings_makes_them_again(settings):
    assert len(repr(settings)) < 120
    assert eval(repr(settings)) == settings


MARKUP = "<img src=x>&amp;"


@pytest.fixture(scope="module")
def results():
    """Of data in which every name and value that a user chose is markup."""
    rng = np.random.default_rng(0)
    size, kind = f"size{MARKUP}", f"kind{MARKUP}"
    frame = pd.DataFrame({size: rng.normal(size=120), kind: rng.choice([MARKUP, "b"], 120)})
    frame["text"] = [f"{MARKUP} word{n} and more" for n in range(120)]
    frame["label"] = np.where(frame[size] + rng.normal(size=120) > 0, f"a{MARKUP}", f"b{MARKUP}")
    data = maxent_core.load_dataset(frame, DataOptions(text="text", category=kind))
    config = Config(target_class=f"a{MARKUP}", char_ngrams="none")
    fit, rows = maxent_core.train(data, config), data.inputs
    found = maxent_core.evaluate(fit, data, by=kind)
    made = [
        *(data, fit, fit.report, fit.model, fit.model.predict(rows), found, found.performance),
        *(explain(fit, rows.iloc[0]), Overview(fit, rows)),
        *(column_effect(fit, size, rows), column_effect(fit, kind, rows)),
        maxent_core.cross_validate(data, config, 2),
        maxent_core.tune(data, config, watch=lambda so_far: True),
    ]
    return {type(own).__name__: own for own in made}


class Card(HTMLParser):
    def __init__(self, result):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(result._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.mark.slow
def test_results_are_short_and_keep_users_text_as_text(results):
    for name, result in results.items():
        assert re.fullmatch(rf"<{name}: .{{5,200}}>", repr(result))
        card = Card(result)
        assert card.tags <= {"div", "p", "b", "i", "table", "thead", "tbody", "tr", "th", "td"}
        assert len(card.text) < 3000
        assert MARKUP in card.text or name == "Folds", name
    assert f"{results['Fit'].report.accuracy:.1%} on 24 test rows" in repr(results["Fit"])
    assert "Not shown: 108 more rows." in Card(results["Predictions"]).text


def test_what_results_hold_is_short_too_and_is_there(results):
    for name, result in results.items():
        for own in parsed(type(result))["Attributes"]:
            value = getattr(result, own.name)
            if type(value).__module__.startswith("maxent_core"):
                assert len(repr(value)) < 300, (name, own.name)


def test_a_model_without_labelled_rows_shows_itself():
    model = MaxEntClassifier(keywords={"a": ["bill"], "b": ["router"]}).fit(["my bill", "a router"])
    assert repr(model.report_) == "<Report: no labelled rows, 2 classes>"
    assert "No row has a label" in Card(model.report_).text
    assert "0 rows" in Card(model.model_.predict([])).text


def test_classes_are_named_as_the_estimator_had_them():
    X = pd.DataFrame({"size": np.arange(40.0)})
    model = MaxEntClassifier(sigma2=10).fit(X, np.arange(40) // 20)
    effect = column_effect(model, "size", X)
    assert effect.score(1)[-1] > 0 > effect.score(0)[-1]
    assert explain(model, {"size": 39}).frame(1, against=0)["total"].sum() > 0
    assert "size on 1" in plots.effect_plot(effect).layout.title.text
    with pytest.raises(InputError, match=r'no class "2"\. It has "0", "1"'):
        class_weights(model, 2)
    with pytest.raises(InputError, match="needs a trained model"):
        explain(MaxEntClassifier(), "a text")
