import re

import pytest

from maxent_core import Config, train
from maxent_core.config.choosing import without_prior
from maxent_core.priors.earlier import model_as_file
from maxent_core.training.refit import refit
from tests.dashboard import restart

KEYWORDS = "label,keywords\ntv_problem,picture\nfraud,scam\n"


@pytest.mark.slow
def test_keywords_are_uploaded_checked_put_away_and_outlive_a_restart(dashboard):
    tab = dashboard("train", keywords="names", max_passes="2")
    assert tab.widget("set_prior_mean").value == "keywords"
    tab.upload("bad.csv", "text,label\nhello,a\n", "upload_keywords")
    assert "needs the columns label and keywords" in tab.errors[0]
    tab.upload("words.csv", KEYWORDS, "upload_keywords")
    assert "Against a flat prior" in tab.words and "confirmed 1" in tab.words
    config = tab.session.config()
    assert tab.set("set_prior_mean", "zero").session.config() == without_prior(config)
    assert tab.set("set_prior_mean", "keywords").session.config() == config
    restart()
    assert dashboard("train").session.config().keywords.read() == KEYWORDS.encode()


@pytest.mark.slow
def test_a_stored_run_becomes_the_earlier_model(dashboard):
    tab = dashboard("train", max_passes="2").set("set_prior_mean", "model")
    assert "Give the file above" in tab.words and not tab.errors
    tab.set("prior_run", 1).press("use_run")
    assert "Against the earlier model" in tab.words
    tab.session.intake.give("moons")
    assert tab.go("data").session.config().prior is None


def test_a_model_of_keywords_alone_leads_on_to_labelling_and_not_to_tuning(dashboard):
    tab = dashboard("data").upload("texts.csv", "text\nno picture at all\nis this a scam\n")
    tab.press("no_labels").go("train").upload("words.csv", KEYWORDS, "upload_keywords")
    assert "tune" not in tab.buttons
    assert [title.value for title in tab.press("to_label").app.subheader] == ["Label"]


def test_no_page_gives_a_figure_on_rows_that_the_earlier_model_has_seen(dashboard):
    tab = dashboard("data").set("named_set", "wine")
    dataset, config = tab.session.dataset, Config(sigma2=1)
    earlier = refit(dataset, train(dataset, config))
    tab.session.bring("prior_model", model_as_file(earlier, "all.maxent"))
    tab.session.choose_prior(start="model", prior_mean="model")

    def says_why_and_has_no_figure(board):
        said = "\n".join([board.words, *board.errors])
        return "they give no figure" in said and not re.search(r"\d%.*\d%|rows right", said)

    assert says_why_and_has_no_figure(tab.go("train"))
    for name in ("Evaluate", "Errors", "Trust"):
        assert says_why_and_has_no_figure(dashboard("inspect_model", tab=name)), name
    for name, run in (
        ("Sweep", "sweep"),
        ("Cross-validation", "folds"),
        ("Best settings", "tuning"),
    ):
        board = dashboard("compare", tab=name).press(f"run_{run}")
        assert says_why_and_has_no_figure(board), name
