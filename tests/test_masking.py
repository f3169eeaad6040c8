"""Long numbers and rare e-mail addresses stay out of models."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from maxent_core import Config, load_model, save_model, train
from maxent_core.explain.contributions import explain
from maxent_core.features.masking import common_addresses, masked
from tests.helpers import read

SECRETS = ["card 4929 1734 5567 8821", "call +44 (20) 7946-0958", "I am Zqwv.Jxk@vvqz.org"]
TRACES = ["49", "17", "55", "88", "79", "95", "zq", "jx", "vv"]


def tickets(*more):
    texts = ["my card is lost", "write to help@shop.com", "call me", "ask Help@shop.com", *more]
    rows = pd.DataFrame({"text": texts, "label": np.resize(["a", "b"], len(texts))})
    return read(rows.assign(split="train").to_csv(index=False), text=("text",))


def traces(model):
    terms = "\n".join([*model.features.names(), *(model.features.text.addresses or ())])
    return [trace for trace in TRACES if trace in terms]


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("4929173455678821", "0000000000000000"),
        ("no. 4929 - 1734\u00a05567–8821!", "no. 0000 - 0000 0000–0000!"),
        ("+1 (555) 123-4567 or 06.12.34.56.78", "+0 (000) 000-0000 or 00.00.00.00.00"),
        ("电话１３８１２３４５６７８。 ٠١٢٣٤٥٦٧", "电话00000000000。 00000000"),
        ("GB29NWBK60161331926819", "GB29NWBK00000000000000"),
        ("flight 1234 at 10:30 for $1,250,000", "flight 1234 at 10:30 for $1,250,000"),
        ("<Jo.O'Neil+a@mail.example.org>.", "<x@x.x>."),
        ("请写给josé＠example.cn谢谢", "请写给x@x.x谢谢"),
        ("Help@shop.com, jo@Shop.com, @jo", "Help@shop.com, x@shop.com, @jo"),
    ],
)
def test_shapes(text, shape):
    assert masked(text, {"help@shop.com", "x@shop.com"}) == shape


def test_an_address_or_domain_is_common_if_two_rows_have_it():
    texts = ["a@one.org a@one.org b@one.org", "c@two.org", "C@two.org", "d@3.org", "e@3.org"]
    assert common_addresses(texts) == ["c@two.org", "x@3.org", "x@two.org"]


def test_auto_keeps_them_out_of_the_vocabulary_and_accurate_does_not(tmp_path):
    rows = tickets(*SECRETS)
    assert traces(train(rows, Config.preset("accurate")).model) == TRACES
    save_model(train(rows).model, tmp_path / "model")
    model = load_model(tmp_path / "model")
    assert not traces(model)
    assert "help @" in model.features.text.word_terms
    others = ["card 1111 2222 3333 4444", "call +11 (11) 1111-1111", "I am someone@else.net"]
    np.testing.assert_array_equal(
        model.predict(others).probabilities, model.predict(SECRETS).probabilities
    )


@pytest.mark.parametrize("preset", ["auto", "accurate"])
def test_an_update_adds_none_whatever_its_earlier_model(preset, tmp_path):
    save_model(train(tickets(), Config.preset(preset)).model, tmp_path / "model")
    model = train(tickets(*SECRETS), Config(prior_model=tmp_path / "model")).model
    assert "am" in model.features.text.word_terms
    assert not traces(model)


def test_an_explanation_shows_the_words_as_written_and_adds_up():
    model, text = train(tickets(*SECRETS)).model, "call 555-1234 or a.b@c.de now"
    explanation = explain(model, text)
    assert explanation.parts[:-1] == ["call", "555", "-", "1234", "or", "a.b@c.de", "now"]
    implied = softmax(explanation.contributions.sum(axis=0))
    np.testing.assert_allclose(implied, model.predict([text]).probabilities[0], atol=1e-5)
