import json
import shutil
import sqlite3
from contextlib import closing
from unittest import mock

import numpy as np
import pandas as pd
import pytest

from maxent_core import Config, DataOptions, InputError, load_dataset, load_model, save_model, train
from maxent_core.config import SETTINGS
from maxent_core.experiments.tuning import ONLY_SIGMA2, Goal, search, tune
from maxent_core.explain.contributions import explain
from maxent_core.features import onnx_encoder
from maxent_core.features.encoder import EncoderBlock
from maxent_core.features.encoder_hub import snapshot
from maxent_core.features.encoder_loading import load_encoder
from maxent_core.features.encoder_recipe import Recipe, declared_recipe
from maxent_core.features.encoder_scripts import Scripts
from maxent_core.features.english import has_english_text
from maxent_core.features.onnx_encoder import USUAL_ENCODER
from maxent_core.store.grid_store import GridStore
from maxent_core.store.run_store import RunStore
from maxent_core.store.runs import run_key
from maxent_core.training import FeatureCache
from tests.conftest import skip_outside_ci
from tests.encoders import forget_encoders
from tests.helpers import maxent
from tests.test_released import V1

CONFIG = Config(encoder=USUAL_ENCODER)
POOLING, SENTENCE = "1_Pooling/config.json", "sentence_bert_config.json"
PROMPTS, TOKENIZER = "config_sentence_transformers.json", "tokenizer_config.json"
VARIANT = {
    POOLING: {"pooling_mode_cls_token": True},
    SENTENCE: {"max_seq_length": 8},
    PROMPTS: {"prompts": {"ask": "query: "}, "default_prompt_name": "ask"},
}


@pytest.fixture(scope="module")
def encoder():
    try:
        return load_encoder(USUAL_ENCODER, False)
    except InputError as error:
        skip_outside_ci(str(error))


@pytest.fixture
def quantised():
    try:
        return load_encoder(USUAL_ENCODER, True)
    except InputError as error:
        skip_outside_ci(str(error))


@pytest.fixture(scope="module")
def few():
    return load_dataset("call_routing", DataOptions(shots=5))


@pytest.mark.slow
def test_vectors_have_length_one_know_meaning_and_ignore_their_neighbours(encoder):
    texts = ["my card was stolen", "a thief took my bank card", "it will rain tomorrow"]
    vectors = encoder.encode(texts, Recipe())
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-6)
    assert vectors[0] @ vectors[1] > 0.6 > 0.2 > vectors[0] @ vectors[2]
    np.testing.assert_allclose(encoder.encode(texts[2:], Recipe())[0], vectors[2], atol=1e-6)


def test_quantised_vectors_are_near_the_full_ones_and_the_same_in_any_batch(encoder, quantised):
    # Of one length, so that they share a batch.
    texts = ["my card was stolen", "it will rain tomorrow", "!!!!", "zero fees in paris"]
    together = quantised.encode(texts, Recipe())
    alone = np.vstack([quantised.encode([text], Recipe()) for text in texts])
    np.testing.assert_allclose(together, alone, atol=1e-6)
    cosines = np.sum(together * encoder.encode(texts, Recipe()), axis=1)
    assert 0.98 < cosines.min() <= cosines.max() < 0.9999


def test_a_model_keeps_to_its_weights_whose_vectors_are_cached_apart(
    encoder, quantised, few, tmp_path
):
    text, cache = pd.DataFrame({"text": ["put a human on"]}), FeatureCache()
    for weights, used in (("quantised", quantised), ("full", encoder)):
        config = CONFIG.replace(encoder_weights=weights)
        save_model(train(few.subset(few.rows("train")), config, cache=cache).model, tmp_path / "m")
        vector = load_model(tmp_path / "m").features.blocks[-1].transform(text)
        np.testing.assert_allclose(vector, used.encode(list(text["text"]), Recipe()), atol=1e-6)


def test_the_share_is_of_a_rows_squared_length_and_the_search_tries_it(quantised, few):
    data, cache = few.subset(few.rows("train")), FeatureCache()
    for share in (0.8, 0.5):
        row = cache.prepare(data, CONFIG.replace(encoder_share=share)).designs["train"].toarray()[0]
        squares = row[:-1] ** 2
        assert squares[-384:].sum() / squares.sum() == pytest.approx(share, rel=1e-5)
    goal = Goal(folds=2, fixed=set(SETTINGS) - {"encoder_share"})
    assert len({trial.config.encoder_share for trial in tune(data, CONFIG, goal).trials}) > 1


def test_encoding_is_not_taken_from_the_searchs_time(quantised, few, monkeypatch, tmp_path):
    monkeypatch.setenv("MAXENT_CACHE", str(tmp_path))
    with mock.patch.object(quantised, "encode", wraps=quantised.encode) as encoding:
        monkeypatch.setattr(
            search, "perf_counter", lambda: sum(len(c.args[0]) > 1 for c in encoding.call_args_list)
        )
        goal = Goal(seconds=0.5, folds=2, fixed=ONLY_SIGMA2.fixed)
        assert tune(few, CONFIG, goal).skipped == []


def test_train_offers_it_for_english_and_loads_it_only_when_asked(dashboard, monkeypatch):
    monkeypatch.setattr(onnx_encoder, "find_spec", lambda name: True)
    with mock.patch("maxent_core.features.encoder.load_encoder") as loading:
        loading.side_effect = InputError("No connection.")
        board = dashboard()
        assert not loading.called
        board.set("set_encoder_use", "words")
    loading.assert_called_with(USUAL_ENCODER, True)
    assert (board.errors, board.session.config().encoder_use) == (["No connection."], "words")
    assert board.set("set_encoder_use", "letters").session.config() == Config()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Show me the flights from Boston to Denver, please", True),
        ("Was kostet das Ticket in die Stadt, und wo ist es zu haben?", False),
        ("Is dit de trein naar Utrecht, of moet ik overstappen?", False),
        ("To jest to, co my lubimy, i to bardzo", False),
        ("Me gustaría ir a la estación, y no sé cómo", False),
        ("明天早上 七点 叫醒我", False),
    ],
)
def test_english_is_told_from_other_languages(text, expected):
    rows = pd.DataFrame({"text": [f"{text} {n}" for n in range(10)], "label": ["a", "b"] * 5})
    assert has_english_text(load_dataset(rows)) == expected


@pytest.mark.slow
def test_it_helps_with_few_examples_and_each_text_is_encoded_once(quantised, few):
    beside = train(few, CONFIG).report.accuracy
    with mock.patch.object(quantised, "encode", wraps=quantised.encode) as encoding:
        alone = train(few, CONFIG.replace(word_ngrams=None, char_ngrams=None))
    assert [call.args for call in encoding.call_args_list] == [(["size"], Recipe())]
    assert alone.model.weights.shape == (385, 12)
    assert min(beside, alone.report.accuracy) > train(few).report.accuracy + 0.1


def test_the_model_file_records_it_explanations_show_it_and_export_refuses_it(
    quantised, few, tmp_path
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


@pytest.mark.slow
@pytest.mark.parametrize("alone", [False, True])
def test_a_text_in_a_script_that_the_encoder_does_not_know_gets_no_answer(quantised, few, alone):
    config = CONFIG.replace(word_ngrams=None, char_ngrams=None) if alone else CONFIG
    unread = [
        "моя карта украдена 500",
        "我的卡被偷了",
        "سرقت بطاقتي",
        "ሰላም ነው?",
        "카드",
        "😀",
        "?!",
        "",
    ]
    read = ["pilfered wallet", "ＩＮＶＯＩＣＥ", "où ça", "мой iphone", "911"]
    made = train(few, config).model.predict(unread + read)
    assert list(made.abstain) == [True] * len(unread) + [False] * len(read)


def test_a_script_is_known_by_its_words_or_by_its_many_characters():
    def pairs(letters):
        return [first + second for first in letters for second in letters]

    latin, cyrillic = pairs("abcdefghijklmnopqrstuvwxyz") * 2, "абвгдежзиклм"
    chinese = [chr(0x4E00 + n) for n in range(1000)]
    english, many = [*latin, *cyrillic, *chinese[:500]], [*latin, *pairs(cyrillic), *chinese, "😀"]
    for text in ("где", "一丁", "😀"):
        assert [Scripts(words).can_read(text) for words in (english, many)] == [False, True]
    assert Scripts(cyrillic).can_read("где")


def test_it_can_come_from_a_folder(encoder, tmp_path):
    folder = snapshot(USUAL_ENCODER, ["onnx/model.onnx"], None)
    assert load_encoder(str(folder), False).digest == encoder.digest
    with pytest.raises(InputError, match=r"needs tokenizer\.json"):
        load_encoder(str(tmp_path), False)


def test_without_the_extra_the_flag_and_the_switch_say_how_to_install_it(monkeypatch, dashboard):
    monkeypatch.setattr(onnx_encoder, "find_spec", lambda name: None)
    refused = maxent("train", "reviews", "--encoder", "some/encoder")
    assert (refused.code, ".[encoder]" in refused.err) == (2, True)
    board = dashboard()
    assert board.widget("set_encoder_use").disabled
    assert ".[encoder]" in board.words


@pytest.mark.parametrize(
    ("name", "declared", "expected"),
    [
        ("any", VARIANT, Recipe(("cls",), 8, "query: ")),
        ("any", {POOLING: {"pooling_mode": "lasttoken"}}, Recipe(("lasttoken",))),
        (
            "any",
            {POOLING: {"pooling_mode_mean_tokens": True, "pooling_mode_max_tokens": True}},
            Recipe(("max", "mean")),
        ),
        ("any", {POOLING: {"include_prompt": False}}, Recipe(pools_prefix=False)),
        ("any", {SENTENCE: {"max_seq_length": 32768}}, Recipe(most_tokens=2048)),
        ("any", {SENTENCE: {}, TOKENIZER: {"model_max_length": 384}}, Recipe(most_tokens=384)),
        ("any", {TOKENIZER: {"model_max_length": 512}}, Recipe()),
        (
            "any",
            {TOKENIZER: {"model_max_length": 1e30}, "config.json": {"max_position_embeddings": 64}},
            Recipe(most_tokens=64),
        ),
        ("any", {PROMPTS: {"prompts": {"query": "Find: ", "document": ""}}}, Recipe()),
        ("any", {PROMPTS: {"prompts": {"query": "q: ", "passage": "p: "}}}, Recipe(prefix="q: ")),
        ("any", {PROMPTS: {"prompts": {"Classification": "c: "}}}, Recipe(prefix="c: ")),
        ("multilingual-e5-base", {}, Recipe(prefix="query: ")),
        ("any", {"config.json": {"_name_or_path": "intfloat/e5-small"}}, Recipe(prefix="query: ")),
        ("phrase5-base", {}, Recipe()),
    ],
)
def test_the_recipe_is_what_the_files_declare(name, declared, expected):
    assert declared_recipe(name, declared) == expected


def test_each_pooling():
    every = Recipe(("cls", "max", "mean", "mean_sqrt_len_tokens", "weightedmean", "lasttoken"))
    tokens = np.array([100.0, 1, 9, 4, 2]).reshape(1, 5, 1)
    assert every.pooled(tokens, skip=1)[0] == pytest.approx([1, 9, 4, 8, 55 / 14, 2])


def declare(folder, declared):
    for file, settings in declared.items():
        (folder / file).write_text(json.dumps(settings))


@pytest.fixture
def folder(encoder, tmp_path, monkeypatch):
    """The usual encoder's network in ./variant, with no configuration files yet."""
    folder = tmp_path / "variant"
    (folder / "1_Pooling").mkdir(parents=True)
    for file in ("tokenizer.json", "onnx"):
        (folder / file).symlink_to(snapshot(USUAL_ENCODER, ["onnx/model.onnx"], None) / file)
    monkeypatch.chdir(tmp_path)
    yield folder
    forget_encoders()


def test_variants_of_one_network_follow_their_files_and_share_no_vectors(encoder, folder):
    def vector(declared):
        declare(folder, declared)
        text = pd.DataFrame({"text": ["one two three four five six seven eight"]})
        return EncoderBlock.fit(["text"], "variant", "full").transform(text)

    steps = [{}, *({file: settings} for file, settings in VARIANT.items())]
    vectors = [vector(declared) for declared in steps]
    assert len({found.tobytes() for found in vectors}) == 4
    # Eight tokens: the two marks, two of the prefix, and four words.
    expected = encoder.encode(["query: one two three four"], Recipe(("cls",)))
    np.testing.assert_allclose(vectors[-1], expected, atol=1e-6)
    with pytest.raises(InputError, match=r"configuration files.*pooling must be"):
        vector({POOLING: {"pooling_mode": "median"}})


@pytest.mark.slow
def test_a_model_keeps_its_recipe_when_the_files_change(folder, few, tmp_path):
    declare(folder, VARIANT)
    model, texts = train(few, Config(encoder="variant")).model, ["put a human on the line now"]
    before = model.predict(texts).probabilities
    save_model(model, tmp_path / "m")
    declare(folder, {file: {} for file in VARIANT})
    np.testing.assert_allclose(load_model(tmp_path / "m").predict(texts).probabilities, before)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["usual", "variant"])
def test_a_released_model_predicts_the_same(folder, name):
    declare(folder, VARIANT)
    expected = json.loads((V1 / "encoders.json").read_text())
    texts = ["my card was stolen", "hello " * 200 + "put a human on " * 50]
    made = load_model(V1 / f"encoder-{name}.maxent").predict(texts)
    np.testing.assert_allclose(made.probabilities, expected[name], atol=1e-5)


def test_released_runs_and_grids_train_again_with_the_full_weights(tmp_path):
    path = shutil.copy(V1 / "runs.sqlite", tmp_path / "runs")
    named = ('"encoder": null', f'"encoder": "{USUAL_ENCODER}"')
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE runs SET report = replace(report, ?, ?) WHERE id = 1", named)
        connection.execute("UPDATE grids SET plan = replace(plan, ?, ?)", named)
    store = RunStore(path)
    run, grid = store.run(1), GridStore(store).grid(1)
    assert {each.config.encoder_weights for each in (run, *grid.plan.cells)} == {"full"}
    assert store.find(run_key(store.dataset(run.data), run.config)).id == 1
    assert store.run(2).config.encoder_weights == Config().encoder_weights
