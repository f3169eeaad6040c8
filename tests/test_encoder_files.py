"""Finding, downloading and running encoders: tiny ones, in folders and on a mock of the hub."""

import copy
import hashlib
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from huggingface_hub import constants

from maxent_core import Config, InputError, load_dataset, load_model, save_model, train
from maxent_core.features import encoder_loading
from maxent_core.features.encoder import EncoderBlock
from maxent_core.features.encoder_loading import load_encoder
from maxent_core.features.encoder_recipe import Recipe
from maxent_core.model.fields import MIGRATIONS, model_fields, model_from
from tests import encoders
from tests.conftest import ROOT
from tests.encoders import NAME, NETWORK, WEIGHTS, forget_encoders, in_folder, table, tiny_encoder

hub = encoders.hub

FILES = tiny_encoder(weights_in="model.onnx_data") | {
    "1_Pooling/config.json": b'{"pooling_mode_cls_token": true}',
    "sentence_bert_config.json": b'{"max_seq_length": 128}',
}
TEXT = pd.DataFrame({"text": ["bill high"]})
ROWS = pd.DataFrame(
    {"text": ["bill high", "router dead", "high bill", "dead router"], "label": list("abab")}
).assign(split="train")


def fitted(name=NAME):
    return EncoderBlock.fit(["text"], str(name), "full")


def assert_points_along(block, expected):
    unit = expected / np.linalg.norm(expected)
    np.testing.assert_allclose(block.transform(TEXT)[0], unit, atol=1e-6)


def mean_of_words(seed):
    return table(seed)[1:3].mean(axis=0)


def assert_gets_everything():
    forget_encoders()
    assert load_encoder(NAME, False).declared_recipe() == Recipe(("cls",), 128)
    assert_points_along(fitted(), table(0)[1])


def test_what_was_downloaded_once_needs_no_connection(hub):
    hub.push(FILES)
    assert_gets_everything()
    hub.requests.clear()
    assert_gets_everything()
    assert hub.requests == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "path", "message"),
    [
        ("drops", "/", "can't be reached"),
        ("drops", "1_Pooling", "did not finish"),
        ("drops", "model.onnx", "did not finish"),
        ("cuts", "tree", "can't be reached"),
        *(("cuts", file, "did not finish") for file in FILES),
    ],
)
def test_a_lost_connection_is_named_and_the_next_try_gets_everything(hub, fault, path, message):
    hub.push(FILES)
    setattr(hub, fault, path)
    with pytest.raises(InputError, match=message):
        fitted()
    setattr(hub, fault, None)
    assert_gets_everything()


@pytest.mark.parametrize("path", ["tree", "tokenizer.json", WEIGHTS])
@pytest.mark.parametrize(
    ("status", "code", "message"),
    [(403, "", "refused.*403"), (403, "GatedRepo", "Accept its terms"), (503, "", "busy.*503")],
)
def test_a_refusal_is_not_blamed_on_the_connection(hub, path, status, code, message):
    hub.push(FILES)
    hub.refusal = path, status, code
    with pytest.raises(InputError, match=message):
        fitted()


def test_offline_a_partial_cache_is_not_taken_for_the_whole(hub, monkeypatch, tmp_path):
    hub.push(FILES)
    encoder = load_encoder(NAME, False)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="can't be reached"):
        encoder.declared_recipe()
    for file in (WEIGHTS, NETWORK):
        next(tmp_path.glob(f"hub/*/snapshots/*/{file}")).unlink()
        forget_encoders()
        with pytest.raises(InputError, match="can't be reached"):
            load_encoder(NAME, False)


def test_a_wrong_name_is_not_blamed_on_the_connection(hub):
    with pytest.raises(InputError, match="Check the name"):
        fitted("some/other")


@pytest.mark.parametrize("name", ["./absent", "/absent", "no/such/folder", r"C:\absent", "~/none"])
def test_a_path_is_never_sent_to_the_hub(hub, name):
    with pytest.raises(InputError, match="is not there"):
        fitted(name)
    assert hub.requests == []


def test_a_model_without_onnx_files_is_refused_before_any_download(hub):
    hub.push({"tokenizer.json": b"{}"})
    with pytest.raises(InputError, match="exported to ONNX"):
        fitted()
    assert not any("resolve" in path for path in hub.requests)


@pytest.mark.parametrize("weights_in", ["model.onnx_data", "parts/0.bin"])
def test_encoders_that_differ_only_in_their_files_of_weights_share_no_vectors(tmp_path, weights_in):
    first, second = (tiny_encoder(seed, weights_in) for seed in (0, 1))
    assert first[NETWORK] == second[NETWORK]
    for seed, files in enumerate((first, second)):
        assert_points_along(fitted(in_folder(tmp_path / str(seed), files)), mean_of_words(seed))


def test_weights_that_are_missing_changed_or_elsewhere_are_refused(tmp_path):
    block = fitted(in_folder(tmp_path, tiny_encoder(0, "model.onnx_data")))
    in_folder(tmp_path, tiny_encoder(1, "model.onnx_data"))
    forget_encoders()
    with pytest.raises(InputError, match="have changed"):
        block.transform(TEXT)
    (tmp_path / WEIGHTS).unlink()
    forget_encoders()
    with pytest.raises(InputError, match=r"keeps weights in .model\.onnx_data"):
        block.transform(TEXT)
    with pytest.raises(InputError, match="damaged"):
        fitted(in_folder(tmp_path, tiny_encoder(0, "../outside")))


def trained(name, tmp_path):
    save_model(train(load_dataset(ROWS), Config(encoder=name)).model, tmp_path / "m")
    return load_model(tmp_path / "m")


@pytest.mark.parametrize("is_stored", [True, False])
def test_a_model_finds_its_encoder_after_the_hubs_branch_has_moved(hub, tmp_path, is_stored):
    hub.push({"README.md": b"Soon."})
    commit = hub.push(tiny_encoder(0))
    block = trained(NAME, tmp_path).features.blocks[-1]
    assert block.commit == commit
    block = block if is_stored else replace(block, commit=None)
    hub.push(tiny_encoder(1))
    for folder in ("hub", "cache"):  # on another machine, which uses the new one
        shutil.rmtree(tmp_path / folder)
    forget_encoders()
    assert_points_along(fitted(), mean_of_words(1))
    assert_points_along(block, mean_of_words(0))
    forget_encoders()
    hub.requests.clear()
    assert_points_along(block, mean_of_words(0))
    assert hub.requests == []
    with pytest.raises(InputError, match="have changed"):
        replace(block, digest="another").transform(TEXT)


def test_a_commit_that_is_gone_matters_only_if_its_files_are_gone_too(hub, tmp_path):
    hub.push(tiny_encoder(0))
    block = fitted()

    def rewrite_history(files):
        hub.commits.clear()
        hub.push(files | {"README.md": b"Squashed."})
        shutil.rmtree(tmp_path / "hub")
        forget_encoders()

    rewrite_history(tiny_encoder(0))
    assert_points_along(block, mean_of_words(0))
    rewrite_history(tiny_encoder(1))
    with pytest.raises(InputError, match="no longer on Hugging Face"):
        block.transform(TEXT)


def test_on_a_shared_server_a_model_file_chooses_no_download(hub, monkeypatch):
    commit = hub.push(tiny_encoder(0))
    hub.push(tiny_encoder(1))
    monkeypatch.setattr(encoder_loading, "_allowed", {NAME})
    with pytest.raises(InputError, match="have changed"):
        replace(fitted(), commit=commit, digest="another").transform(TEXT)
    assert not any(commit in path for path in hub.requests)


def test_a_folder_is_found_from_anywhere_or_after_a_move_and_never_asked_of_the_hub(
    hub, tmp_path, monkeypatch
):
    in_folder(tmp_path / "project/models/mine", tiny_encoder())
    monkeypatch.chdir(tmp_path / "project")
    model = trained("models/mine", tmp_path)
    expected = model.predict(TEXT).probabilities

    def assert_predicts_in(folder):
        forget_encoders()
        monkeypatch.chdir(folder)
        np.testing.assert_array_equal(model.predict(TEXT).probabilities, expected)

    assert_predicts_in(tmp_path)
    train(load_dataset(ROWS), model.config)
    assert_predicts_in((tmp_path / "project").rename(tmp_path / "moved"))
    with pytest.raises(InputError, match="is not there"):
        assert_predicts_in(tmp_path)
    assert hub.requests == []


def test_an_exports_own_sentence_vector_is_used(tmp_path):
    model = trained(in_folder(tmp_path / "e", tiny_encoder(sentence=True)), tmp_path)
    assert_points_along(model.features.blocks[-1], table(0)[1:3].max(axis=0))


def test_a_model_of_format_2_keeps_its_pooling_and_its_digest_without_the_weights(tmp_path):
    files = tiny_encoder(weights_in="model.onnx_data", sentence=True)
    stored = model_fields(trained(in_folder(tmp_path / "e", files), tmp_path))
    block = stored["blocks"][-1]
    del block["commit"], block["output"], block["first_position"]
    block["digest"] = hashlib.sha256(files["tokenizer.json"] + files[NETWORK]).hexdigest()[:24]
    MIGRATIONS[2](migrated := copy.deepcopy(stored) | {"row_marks": np.zeros(0)})
    old = model_from(stored | {"blocks": [*stored["blocks"][:-1], migrated["blocks"][-1]]})
    assert_points_along(old.features.blocks[-1], mean_of_words(0))


@pytest.mark.parametrize(
    ("network", "first", "ints"),
    [({}, 0, "INT64"), ({}, 0, "INT32"), ({"model_type": "xlm-roberta"}, 2, "INT64")],
)
def test_an_export_is_given_the_positions_that_it_needs(tmp_path, network, first, ints):
    files = tiny_encoder(second_input="position_ids", ints=ints)
    folder = in_folder(tmp_path / "e", files | {"config.json": json.dumps(network).encode()})
    expected = mean_of_words(0) + table(99)[first : first + 2].mean(axis=0)
    assert_points_along(trained(folder, tmp_path).features.blocks[-1], expected)


def test_an_input_that_cannot_be_given_is_named(tmp_path):
    with pytest.raises(InputError, match=r"needs inputs.*task_id"):
        fitted(in_folder(tmp_path, tiny_encoder(second_input="task_id")))


TRAIN_AND_PREDICT = f"""
import sys
from maxent_core.cli import main

for words in ("train rows.csv --encoder {NAME} --out m", "predict m rows.csv --out p.csv"):
    sys.argv[1:] = words.split()
    try:
        main()
    except SystemExit as end:
        assert not end.code
import hf_xet
assert not dict(hf_xet.XetConfig().items())["telemetry.enabled"]
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="other systems have other folders")
def test_training_and_predicting_leave_nothing_in_an_empty_home_and_report_nothing(hub, tmp_path):
    hub.push(FILES)
    home, scratch, work = (tmp_path / name for name in ("user", "scratch", "work"))
    for folder in (home, scratch, work):
        folder.mkdir()
    ROWS.to_csv(work / "rows.csv", index=False)
    # Nothing is inherited, or an opt-out in this process could stand in for the product's own.
    environment = {"HOME": home, "TMPDIR": scratch, "HF_ENDPOINT": hub.address, "PYTHONPATH": ROOT}
    environment["PATH"] = os.defpath
    subprocess.run([sys.executable, "-c", TRAIN_AND_PREDICT], env=environment, cwd=work, check=True)
    own = {".cache/huggingface", ".cache/maxent-lab", ".local/share/maxent-lab"}
    found = {path.relative_to(home).as_posix() for path in home.rglob("*")}
    outside = {path for path in found if not path.startswith(tuple(f"{o}/" for o in own))}
    assert outside == own | {".cache", ".local", ".local/share"}
    assert list(scratch.iterdir()) == []
    assert {path.name for path in work.iterdir()} == {"rows.csv", "m", "p.csv"}
    assert all(NAME in path for path in hub.requests)
