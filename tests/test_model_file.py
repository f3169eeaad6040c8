import io
import json
import zipfile
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maxent_core import Config, InputError, load_model, save_model, train
from tests.helpers import read, training_only

FIXTURES = Path(__file__).parent / "fixtures"
ROWS = pd.DataFrame(
    {"text": ["red apple", "机票", ""], "size": [2.5, np.nan, 99.0], "kind": ["p", "", "new"]}
)


def mixed_model(**settings):
    data = training_only(
        "aabbcc",
        text=["red apple", "green apple", "blue sky", "grey sky", "订机票", "机票"],
        size=[1, 2, 3, np.nan, 5, 8],
        kind=["p", "q", "p", "", "q", "r"],
    )
    return train(data, Config(prior_mean="tfidf", knots=3, **settings)).model


def rewritten(source, target, **members):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, members.get(name.split(".")[0], old.read(name)))
    return target


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"weighting": "counts", "continuous": "bucket"},
        {"solver": "dual", "column": ["size=1,4,9"]},
    ],
)
def test_a_saved_model_gives_the_same_probabilities(tmp_path, settings):
    model = mixed_model(**settings)
    save_model(model, tmp_path / "m")
    loaded = load_model(tmp_path / "m")
    np.testing.assert_array_equal(
        loaded.predict(ROWS).probabilities, model.predict(ROWS).probabilities
    )
    np.testing.assert_array_equal(loaded.prior_mean, model.prior_mean)
    assert loaded.config == model.config


def test_a_version_1_file_still_opens():
    model = load_model(FIXTURES / "model_v1.maxent")
    expected = json.loads((FIXTURES / "model_v1.json").read_text())
    np.testing.assert_allclose(model.predict(ROWS).probabilities, expected, rtol=1e-5)


def test_a_version_1_file_with_a_sparse_column_is_migrated(tmp_path):
    data = read("".join(f"{n % 2} {n + 1}:1 9000:2\n" for n in range(400)), "rows.libsvm")
    save_model(model := train(data, Config()).model, tmp_path / "new")
    with zipfile.ZipFile(tmp_path / "new") as archive:
        manifest = json.loads(archive.read("model.json"))
    assert [block["kind"] for block in manifest["blocks"]] == ["sparse"]
    manifest["version"], manifest["blocks"][0]["kind"] = 1, "pairs"
    old = load_model(rewritten(tmp_path / "new", tmp_path / "old", model=json.dumps(manifest)))
    np.testing.assert_array_equal(
        old.predict(data.inputs).probabilities, model.predict(data.inputs).probabilities
    )


def test_a_failed_save_leaves_the_old_file(tmp_path):
    (tmp_path / "m").write_text("old")
    with (
        mock.patch("numpy.save", side_effect=OSError(28, "No space left")),
        pytest.raises(InputError, match="No space"),
    ):
        save_model(mixed_model(), tmp_path / "m")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("m", "old")]


def test_a_newer_file_asks_for_an_upgrade(tmp_path):
    newer = json.dumps({"format": "maxent-model", "version": 99})
    with pytest.raises(InputError, match="newer"):
        load_model(rewritten(FIXTURES / "model_v1.maxent", tmp_path / "m", model=newer))


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_pickle_inside_is_refused_and_never_executed(tmp_path):
    payload = io.BytesIO()
    np.save(payload, np.array([Trap(tmp_path / "ran")]), allow_pickle=True)
    with pytest.raises(InputError, match="damaged"):
        load_model(
            rewritten(FIXTURES / "model_v1.maxent", tmp_path / "m", weights=payload.getvalue())
        )
    assert not (tmp_path / "ran").exists()


@pytest.mark.slow
@given(st.data())
def test_damage_is_refused_or_harmless(tmp_path_factory, data):
    content = bytearray((FIXTURES / "model_v1.maxent").read_bytes())
    place = data.draw(st.integers(0, len(content) - 1))
    content[place] ^= data.draw(st.integers(1, 255))
    path = tmp_path_factory.mktemp("damaged") / "m"
    path.write_bytes(content[: data.draw(st.sampled_from([place, len(content)]))])
    try:
        model = load_model(path)
    except InputError:
        return
    whole = load_model(FIXTURES / "model_v1.maxent")
    np.testing.assert_array_equal(
        model.predict(ROWS).probabilities, whole.predict(ROWS).probabilities
    )
