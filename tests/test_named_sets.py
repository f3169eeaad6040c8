import shutil

import pandas as pd
import pytest

from maxent_core import InputError, load_dataset
from maxent_core.data.public import PUBLIC_SETS
from maxent_core.data.samples import SAMPLES
from tests import fetch_data
from tests.helpers import maxent


@pytest.mark.parametrize("name", PUBLIC_SETS)
def test_a_public_set_downloads_once_and_has_the_published_rows(name, mirror, public, public_data):
    requests = mirror(public_data / "upstream")
    dataset, expected = load_dataset(name), public(name)
    assert sorted(dataset.labels) == sorted(expected.labels)
    for column in expected.inputs:
        assert sorted(map(str, dataset.inputs[column])) == sorted(map(str, expected.inputs[column]))
    if "split" in PUBLIC_SETS[name].columns:
        assert dataset.sizes() == expected.sizes()
    downloads = len(requests)
    assert load_dataset(name).fingerprint == dataset.fingerprint
    assert len(requests) == downloads > 0


def test_a_download_with_the_wrong_hash_is_not_kept(mirror, tmp_path):
    (tmp_path / "served" / "penguins").mkdir(parents=True)
    (tmp_path / "served" / "penguins" / "penguins.csv").write_text("species\nAdelie\n")
    mirror(tmp_path / "served")
    with pytest.raises(InputError, match="SHA-256"):
        load_dataset("penguins")
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_offline_the_message_says_which_file_to_put_where(mirror, tmp_path, public_data):
    mirror(tmp_path)
    refused = maxent("data", "penguins")
    assert refused.code == 2
    assert "penguins.csv another way" in refused.err
    shutil.copy(
        public_data / "upstream/penguins/penguins.csv", refused.err.split("save it as ")[1].strip()
    )
    shown = maxent("data", "penguins").out
    assert "344 rows" in shown
    assert "Kristen Gorman" in shown
    assert "CC0" in shown


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(SAMPLES) - {"quadrants"}))
def test_every_sample_trains_better_than_guessing(name):
    counts = maxent("data", name, "--json").json["classes"].values()
    assert maxent("train", name, "--json").json["accuracy"] > max(counts) / sum(counts) + 0.1


def test_the_call_routing_corpus_is_large_and_uneven(calls):
    sizes = calls.class_counts().sum(axis=1)
    assert calls.inputs["text"].nunique() >= 600
    assert len(sizes) == 12
    assert sizes.max() > 3 * sizes.min()


def test_make_data_builds_the_sets_on_which_the_figures_were_measured(
    public_data, mirror, tmp_path
):
    mirror(public_data / "upstream")
    fetch_data.build(tmp_path / "built")
    files = sorted((tmp_path / "built").glob("*.csv.gz"))
    assert len(files) == 8
    for file in files:
        built, known = (pd.read_csv(own) for own in (file, public_data / file.name))
        pd.testing.assert_frame_equal(built, known, obj=file.name)
