import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maxent_core import DataOptions, InputError, load_dataset
from maxent_core.data.splits import fold_numbers, make_split
from maxent_core.reading.source import Source
from tests.helpers import read


def corpus(count, prefix="row", split=""):
    return "".join(f"{prefix} number {n},{'ab'[n % 2]}{split}\n" for n in range(count))


@given(st.lists(st.integers(1, 60), min_size=2, max_size=8), st.integers(0, 100))
def test_a_made_split_is_stratified_and_trains_every_class(sizes, seed):
    labels = np.repeat(np.arange(len(sizes)), sizes).astype(str).astype(object)
    split = make_split(labels, None, seed)
    for label, size in enumerate(sizes):
        own = split[labels == str(label)]
        assert "train" in own
        assert abs((own == "test").sum() - 0.2 * size) <= 1


@given(st.integers(0, 100))
def test_groups_stay_together(seed):
    rng = np.random.default_rng(seed)
    labels, groups = rng.choice(list("abc"), 200).astype(object), rng.integers(0, 30, 200)
    for parts in (make_split(labels, groups, seed), fold_numbers(labels, groups, 5, seed)):
        assert len(set(parts)) > 2
        assert len(set(zip(groups, parts, strict=True))) == len(set(groups))


def test_the_group_column_is_kept_together_and_is_no_feature():
    rows = "".join(f"sentence number {n},s{n % 20},{'ab'[n // 7 % 2]}\n" for n in range(200))
    data = read("text,speaker,label\n" + rows, group="speaker")
    assert data.roles["speaker"] == "ignored"
    assert len({(n % 20, part) for n, part in enumerate(data.split)}) == 20


def test_the_seed_fixes_the_split():
    first, again, other = (
        read("text,label\n" + corpus(100), seed=s).split.tolist() for s in (1, 1, 2)
    )
    assert first == again != other


def test_a_split_column_is_obeyed_in_its_usual_spellings():
    rows = corpus(10, "a", ",Train") + corpus(4, "b", ",validation") + corpus(2, "c", ", test")
    assert read("text,label,split\n" + rows).sizes() == {"train": 10, "dev": 4, "test": 2}
    with pytest.raises(InputError, match='"tset" in row 18'):
        read("text,label,split\n" + rows + "oops,a,tset\n")


def test_separate_files_come_first_and_may_order_their_columns_differently():
    main = Source(
        "a.csv",
        ("text,label,split\n" + corpus(8, "a", ",train") + corpus(2, "b", ",test")).encode(),
    )
    test = Source("b.tsv", b"Label\tTEXT\nb\tone\nA\ttwo\na\tthree\n")
    data = load_dataset(main, test=test)
    assert data.sizes() == {"train": 8, "dev": 0, "test": 3}
    assert data.inputs["text"].tolist()[-3:] == ["one", "two", "three"]
    assert data.labels[-3:].tolist() == ["b", "a", "a"]


def test_shots_thin_the_training_rows_alone(calls):
    few = load_dataset("call_routing", DataOptions(shots=3))
    assert set(few.class_counts()["train"]) == {3}
    assert few.sizes() == calls.sizes() | {"train": 36}
