from unittest import mock

import numpy as np
import pytest

from maxent_core import Config, DataOptions, InputError, load_dataset, load_model, save_model, train
from maxent_core.explain.contributions import explain
from maxent_core.features import onnx_encoder
from maxent_core.features.onnx_encoder import USUAL_ENCODER, load_encoder
from tests.conftest import skip_outside_ci
from tests.helpers import maxent

CONFIG = Config(encoder=USUAL_ENCODER)


@pytest.fixture(scope="module")
def encoder():
    try:
        return load_encoder(USUAL_ENCODER)
    except InputError as error:
        skip_outside_ci(str(error))


@pytest.fixture(scope="module")
def few():
    return load_dataset("call_routing", DataOptions(shots=5))


def test_vectors_have_length_one_know_meaning_and_ignore_their_neighbours(encoder):
    texts = ["my card was stolen", "a thief took my bank card", "it will rain tomorrow"]
    vectors = encoder.encode(texts)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-6)
    assert vectors[0] @ vectors[1] > 0.6 > 0.2 > vectors[0] @ vectors[2]
    np.testing.assert_allclose(encoder.encode(texts[2:])[0], vectors[2], atol=1e-6)


def test_it_helps_with_few_examples_and_each_text_is_encoded_once(encoder, few):
    beside = train(few, CONFIG).report.accuracy
    with mock.patch.object(encoder, "encode", wraps=encoder.encode) as encoding:
        alone = train(few, CONFIG.replace(word_ngrams=None, char_ngrams=None))
    assert [call.args for call in encoding.call_args_list] == [(["size"],)]
    assert alone.model.weights.shape == (385, 12)
    assert min(beside, alone.report.accuracy) > train(few).report.accuracy + 0.1


def test_the_model_file_records_it_explanations_show_it_and_export_refuses_it(
    encoder, few, tmp_path
):
    model = train(few, CONFIG).model
    save_model(model, tmp_path / "m")
    found = explain(load_model(tmp_path / "m"), "put a human on")
    np.testing.assert_allclose(
        found.prediction.probabilities, model.predict(["put a human on"]).probabilities
    )
    assert found.frame("speak_to_agent").set_index("part")["total"]["(sentence encoder)"] > 0
    refused = maxent("export", tmp_path / "m")
    assert (refused.code, "sentence encoder" in refused.err) == (2, True)
    with (
        mock.patch.object(encoder, "digest", "another"),
        pytest.raises(InputError, match="have changed"),
    ):
        model.predict(["hello"])


def test_it_can_come_from_a_folder(encoder, tmp_path):
    folder = onnx_encoder._download(USUAL_ENCODER)
    assert load_encoder(str(folder)).digest == encoder.digest
    with pytest.raises(InputError, match=r"needs tokenizer\.json"):
        load_encoder(str(tmp_path))


def test_without_the_extra_the_flag_and_the_switch_say_how_to_install_it(monkeypatch, dashboard):
    monkeypatch.setattr(onnx_encoder, "find_spec", lambda name: None)
    refused = maxent("train", "reviews", "--encoder", "some/encoder")
    assert (refused.code, ".[encoder]" in refused.err) == (2, True)
    board = dashboard()
    assert ".[encoder]" in board.words
    assert board.widget("use_encoder").disabled
