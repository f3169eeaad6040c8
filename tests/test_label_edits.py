"""Labels are someone's hours: none is lost, and none lands on another row."""

import io
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from maxent_core import Config, DataOptions, InputError, cross_validate, load_dataset, train
from maxent_core.data.samples import sample_table
from maxent_core.labelling import (
    AnsweredElsewhereError,
    LabelBook,
    Learner,
    Pool,
    download,
    label_notices,
    next_rows,
)
from maxent_core.labelling.edited import edited_parts
from maxent_core.store.labels import LabelLog, book_of
from maxent_core.store.run_store import RunStore
from maxent_core.store.transfer import export_runs, import_runs
from tests.helpers import AWKWARD
from tests.labelling import book_for, calls, follow, key, pool_of, upload

QUICK = Config(char_ngrams=None, solver="lbfgs")


def splits(dataset):
    return dict(zip(dataset.inputs.index, dataset.split, strict=True))


def downloaded(labels, guide=None, part="train", separator=","):
    name, content = download(labels, guide, part)
    cells = pd.read_csv(io.BytesIO(content), sep=separator, dtype=str, keep_default_na=False)
    return upload(content, name), cells


# Identity and splits


def test_rows_keep_their_split_as_labels_come_and_go(calls):
    pool = Pool(sample_table("call_routing"), DataOptions())
    book = LabelBook(RunStore().database, pool, "call_routing", "ann")
    assert book.labels().dataset.fingerprint == calls.fingerprint
    book.drop(key(book, 2))
    book.label(key(book, 3), "something new")
    edited = book.rename("billing_question", "tv_problem").dataset
    assert splits(edited) == {row: own for row, own in splits(calls).items() if row != 2}
    assert "billing_question" not in edited.labels
    assert edited.labels[0] == "something new"
    while book.undo():
        pass
    assert book.labels().dataset.fingerprint == calls.fingerprint


def test_labels_survive_other_roles_and_other_ways_of_reading():
    content = "id;text;label\n" + "".join(f"{n};café order number {n};\n" for n in range(30))
    file = upload(content.encode("cp1252"))
    book = book_for(file, encoding="cp1251", text="text")
    book.label(key(book, 9), "tea")
    for options in ({"encoding": "cp1252"}, {"number": "id"}, {"seed": 3}, {"skip_rows": 0}):
        again = book_for(file, **options).labels()
        assert (again.dataset.inputs.index.tolist(), label_notices(again)) == ([9], [])


def test_labels_that_do_not_apply_are_kept_and_named():
    frame, _ = calls(30, labelled=30)
    file = upload(frame.assign(team=["red", "blue"] * 15))
    book = book_for(file)
    book.label(key(book, 3), "moving house")
    for options, cause in (({"label": "team"}, 'column "label"'), ({"where": "team=red"}, "left")):
        other = book_for(file, **options).labels()
        assert "moving house" not in other.classes
        assert [cause in notice and "1 label" in notice for notice in label_notices(other)] == [
            True
        ]
    assert book_for(file).labels().current[1] == "moving house"


def test_a_label_stays_off_the_same_row_number_of_another_test_file():
    file, first, second = (upload(calls(20, seed, 20)[0]) for seed in range(3))
    book = book_for(file, others={"test": first})
    assert edited_parts(book.label(key(book, 5, "test"), "other")) == ["test"]
    assert "other" not in book_for(file, others={"test": second}).labels().classes


def test_a_chosen_row_never_becomes_a_measuring_row_nor_the_other_way_round():
    frame, truth = calls(200)
    file = upload(frame.assign(customer=np.arange(200) // 2))
    before = splits(follow(book_for(file, ignore="customer", group="none"), truth, 50).dataset)
    assert list(before.values()).count("test") == 10
    regrouped = book_for(file, group="customer")
    assert (regrouped.pool.split != pool_of(file, ignore="customer", group="none").split).any()
    assert splits(regrouped.labels().dataset) == before


def test_blank_rows_take_the_side_of_their_group_and_of_their_time():
    frame, _ = calls(100)
    frame.loc[::2, "label"] = ["a", "b"] * 25
    file = upload(frame.assign(customer=np.arange(100) // 2, day=np.arange(100) * 7))
    grouped = pool_of(file, group="customer", ignore="day")
    assert set(grouped.split) == {"train", "dev", "test"}
    assert (grouped.split[::2] == grouped.split[1::2]).all()
    timed = pool_of(file, split_by_time="day", ignore="customer").split.tolist()
    assert timed == sorted(timed, key=["train", "dev", "test"].index)


def test_a_row_of_a_stored_run_is_found_again():
    book = book_for(upload(calls(20, 0, 20)[0]), others={"test": upload(calls(20, 1, 20)[0])})
    dataset = book.labels().dataset
    assert book.pool.key_of(dataset, 23) == key(book, 5, "test")
    assert book.pool.key_of(pool_of(upload(calls(20, 2, 20)[0])).base, 3) is None


# Edits


def test_undo_outlives_a_restart_and_leaves_other_tabs_alone():
    file = upload(calls(10)[0])
    ann, bob = book_for(file), book_for(file, "bob")
    ann.label(key(ann, 2), "a")
    ann.label(key(ann, 2), "b")
    bob.label(key(bob, 3), "c")
    ann = book_for(file)
    assert ann.undo().label == "b"
    assert bob.labels().counts == {"a": 1, "c": 1}
    assert ann.undo().label == "a"
    assert ann.undo() is None
    assert ann.labels().counts == {"c": 1}
    assert ann.undo(ann.labels().history[0].token).author == "bob"


def test_an_edit_that_is_sent_again_counts_once():
    book = book_for(upload(calls(10)[0]))
    book.label(key(book, 2), "a", "first")
    book.label(key(book, 3), "a")
    book.label(key(book, 2), "b")
    for _ in range(2):
        book.label(key(book, 2), "a", "first")
    assert book.labels().counts == {"a": 1, "b": 1}
    for _ in range(2):
        book.undo(token="undo")
    assert book.labels().counts == {"a": 2}


def test_a_tab_that_is_behind_neither_unlabels_a_row_nor_revives_a_renamed_class():
    file = upload(calls(10)[0])
    ann, bob = book_for(file), book_for(file, "bob")
    ann.label(key(ann, 2), "bills")
    ann.rename("bills", "billing")
    bob.skip(key(bob, 2))
    assert bob.label(key(bob, 3), "bills", identity="bills").counts == {"billing": 2}
    assert bob.label(key(bob, 4), " BILLING ").counts == {"billing": 3}
    bob.add_class("bills")
    assert bob.label(key(bob, 5), "bills").counts == {"billing": 3, "bills": 1}
    with pytest.raises(InputError, match="needs a name"):
        bob.label(key(bob, 6), " ")
    LabelLog(RunStore().database).remove(book_of(file))
    assert ann.labels().counts == {}


def test_a_second_answer_to_a_row_is_refused_until_its_author_has_seen_the_first():
    file = upload(calls(10)[0])
    ann, bob = book_for(file), book_for(file, "bob")
    ann.label(row := key(ann, 2), "a", "first", seen="")
    for answer in (partial(bob.label, row, "b"), partial(bob.drop, row)):
        with pytest.raises(AnsweredElsewhereError) as refused:
            answer(seen="")
        assert (refused.value.edit.token, ann.labels().counts) == ("first", {"a": 1})
    assert bob.label(row, "b", seen="first").counts == {"b": 1}
    assert ann.label(row, "b", seen="").counts == {"b": 1}


def test_of_two_answers_at_the_same_moment_one_is_refused(monkeypatch):
    file = upload(calls(10)[0])
    ann, bob, append = book_for(file), book_for(file, "bob"), LabelLog.append

    def overtaken(*arguments):
        monkeypatch.setattr(LabelLog, "append", append)
        bob.label(key(bob, 2), "b", seen="")
        return append(*arguments)

    monkeypatch.setattr(LabelLog, "append", overtaken)
    with pytest.raises(AnsweredElsewhereError):
        ann.label(key(ann, 2), "a", seen="")
    assert ann.labels().counts == {"b": 1}


def test_counted_rows_keep_their_copies_and_splits_through_edits_and_the_store():
    cells = [(size, kind, "ab"[n], 10 + size) for size in range(6) for kind in "xy" for n in (0, 1)]
    cells += [(9, "x", "", 7), (9, "y", "", 0), (8, "y", "", 1)]
    file = upload(pd.DataFrame(cells, columns=["size", "kind", "label", "n"]))
    book, store = book_for(file, frequency="n"), RunStore()
    base = book.pool.base
    assert book.labels().remaining == 2
    book.label(key(book, 2), "b")
    book.drop(key(book, 3))
    for number, copies in ((26, 7), (28, 1)):
        labels = book.label(key(book, number), "a")
        data = labels.dataset
        assert (data.inputs.index == number).sum() == copies
        run = store.add_run(data, train(data, QUICK).report)
        assert store.dataset(run.data_key).fingerprint == data.fingerprint
    assert data.labels[data.inputs.index == 2].tolist() == ["b"] * 10
    assert (
        data.split[data.inputs.index < 26].tolist() == base.split[base.inputs.index != 3].tolist()
    )
    assert data.is_grouped
    assert len(set(data.groups)) == len(data) - 6
    # No split column could say that a row's copies are on both sides.
    file, cells = downloaded(labels)
    assert "split" not in cells
    assert len(load_dataset(file, DataOptions(frequency="n"))) == len(data)


def test_the_scale_of_the_weights_changes_nothing_for_a_row_that_has_none():
    frame, _ = calls(30, labelled=20)
    found = []
    for scale in (1, 1000):
        weights = [*(scale * (1.5 + n % 3) for n in range(29)), ""]
        book = book_for(upload(frame.assign(w=weights)), weight="w")
        found.append(book.label(key(book, 31), "billing").dataset.row_weights)
    assert found[0] == pytest.approx(found[1])


def test_keywords_follow_their_class():
    book = book_for(upload(calls(40)[0]))
    config = QUICK.replace(keywords={"billing": ["bill"], "internet": ["wifi"], "moving": ["flat"]})
    book.rename("billing", "money")
    labels = book.rename("moving", "money")
    assert Learner(book.pool, config).fit(labels).classes == ("internet", "money")
    model = train(labels.dataset, labels.settings(config)).model
    assert model.predict(["my bill", "a flat", "wifi"]).labels.tolist() == [
        "money",
        "money",
        "internet",
    ]


_LABELLER = """
import sys
from pathlib import Path
from maxent_core.store.database import Database
from maxent_core.store.labels import Edit, LabelLog
log, book = LabelLog(Database(Path(sys.argv[1]))), sys.argv[2]
for n in range(150):
    key = sys.argv[3 + n % (len(sys.argv) - 3)]
    log.append(book, "calls.csv", [Edit(f"t{n}", "", "it", "label", "label", key, "theirs")])
    print(n, flush=True)
sys.stdin.read()
"""


@pytest.mark.slow
def test_a_killed_process_and_two_threads_beside_it_lose_no_confirmed_label():
    file, store = upload(calls(90)[0]), RunStore()
    books = [book_for(file, name) for name in ("ann", "bob")]
    keys = [key(books[0], number) for number in range(2, 92)]
    command = [sys.executable, "-c", _LABELLER, store.database.path, book_of(file), *keys[:30]]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process, ThreadPoolExecutor(2) as threads:
        confirmed = [process.stdout.readline()]
        pairs = zip(books * 30, keys[30:], strict=True)
        work = [threads.submit(book.label, own, book.author) for book, own in pairs]
        confirmed += [process.stdout.readline() for _ in range(40)]
        process.kill()
        confirmed += process.stdout.readlines()
    assert all(done.result() for done in work)
    labels = book_for(file).labels()
    assert {f"t{int(n)}" for n in confirmed} <= {edit.token for edit in labels.history}
    assert labels.counts == {"ann": 30, "bob": 30, "theirs": 30}


# The store


def stored_sizes(store):
    with store.database.transaction() as connection:
        return [n for (n,) in connection.execute("SELECT length(content) FROM datasets")]


def test_a_run_remembers_its_labels_without_another_copy_of_the_data():
    frame, truth = calls(1500, labelled=600)
    book, store, kept = book_for(upload(frame)), RunStore(), {}
    report = train(book.labels().dataset, QUICK).report
    for row in range(2, 6):
        book.drop(key(book, row))
        dataset = follow(book, truth, 3).dataset
        kept[store.add_run(dataset, report).id] = dataset
    whole, *later = stored_sizes(store)
    assert len(later) == 3
    assert max(later) < whole / 10
    assert store.run(4).name.endswith("16 edited labels")
    store.delete([1, 3])
    other = RunStore(store.database.path.with_name("other"))
    import_runs(other, "export", export_runs(store))
    for own, run_id, as_run in ((store, 2, 2), (store, 4, 4), (other, 2, 4)):
        again, dataset = own.dataset(own.run(run_id).data_key), kept[as_run]
        assert (again.fingerprint, again.unlabelled) == (dataset.fingerprint, dataset.unlabelled)
        assert again.inputs.index.equals(dataset.inputs.index)
    store.delete([2, 4])
    assert stored_sizes(store) == []
    assert len(book.labels().in_state("label")) == 12


def test_export_and_import_carry_labels_into_a_released_store_once(tmp_path):
    frame, truth = calls(60, labelled=20)
    file, other_file = upload(frame), upload(calls(10, 1)[0], "other.csv")
    book, other = book_for(file), book_for(other_file)
    other.label(key(other, 2), "a")
    follow(book, truth, 6)
    book.undo()
    dataset = book.labels().dataset
    run = RunStore().add_run(dataset, train(dataset, QUICK).report)
    old = RunStore(shutil.copy(Path(__file__).parent / "fixtures/f39724f/runs.sqlite", tmp_path))
    assert import_runs(old, "one", export_runs(RunStore(), [run.id])).edits == {"calls.csv": 7}
    everything = export_runs(RunStore())
    assert '1 label edit for "other.csv"' in import_runs(old, "all", everything).describe()
    assert import_runs(old, "all", everything).edits == {}
    moved = book_for(upload(frame, "renamed.csv"), store=old)
    assert moved.labels().dataset.fingerprint == dataset.fingerprint
    assert moved.undo() == book.undo()


def test_an_export_with_a_damaged_edit_is_refused_whole(tmp_path):
    book = book_for(upload(calls(10)[0]))
    book.label(key(book, 2), "a")
    (path := tmp_path / "export").write_bytes(export_runs(RunStore()))
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE label_edits SET kind = 'other'")
    with pytest.raises(InputError, match="damaged"):
        import_runs(RunStore(tmp_path / "new"), "export", path.read_bytes())


# The download


def test_the_download_is_the_file_as_typed_and_loads_as_the_same_data():
    frame, _ = calls(60, labelled=20)
    frame.loc[20:31, "text"] = [*AWKWARD, "@ann hi", "'=x", "- a, b", "two\nlines", "x;=1+1"]
    frame["amount"] = [f"{n * 37 % 50 - 20},50" for n in range(60)]
    frame["id"], frame["=keep"] = [f"{n:04}" for n in range(60)], ["no", *["yes"] * 59]
    book = book_for(upload(frame.to_csv(sep=";", index=False)), ignore=["id", "=keep"])
    for number in range(22, 34):
        book.label(key(book, number), "=odd" if number % 2 else "billing")
    book.label(key(book, 3), "changed")
    book.drop(key(book, 4))
    labels = book.skip(key(book, 40))
    guide = Learner(book.pool, QUICK).fit(labels)
    for own_guide in (None, guide):
        file, cells = downloaded(labels, own_guide, separator=";")
        again = load_dataset(file, labels.dataset.origin.options)
        assert (file.name, again.fingerprint) == ("calls-labelled.csv", labels.dataset.fingerprint)
        assert ("label_guess" in cells) == bool(own_guide)
    assert cells.columns[:7].tolist() == [*frame.columns[:4], "'=keep", "split", "label_source"]
    assert cells[["amount", "id"]].equals(frame[["amount", "id"]])
    assert not cells[["text", "label"]].stack().str.match("[-=+@]").any()
    sources = ["file", "changed here", "dropped here", "given here", "skipped here", ""]
    assert cells["label_source"][[0, 1, 2, 20, 38, 39]].tolist() == sources
    is_open = cells["label_source"].isin(["", "skipped here"])
    assert (cells["label"][is_open] == "").all()
    assert ((cells["label_guess"] != "") == is_open).all()


def test_a_figure_on_rows_that_were_picked_for_being_hard_says_so():
    frame, truth = calls(200)
    labels = follow(book_for(upload(frame)), truth, 40)
    plain = cross_validate(load_dataset(frame.assign(label=truth)), QUICK)
    assert "rows-chosen" not in {notice.code for notice in plain.notices}
    for data in (labels.dataset, load_dataset(downloaded(labels)[0])):
        assert data.sizes() == {"train": 32, "dev": 0, "test": 8}
        assert "32 were picked" in cross_validate(data, QUICK, 2).describe()
    assert any(
        notice.code == "unlabelled-texts" and "set aside" in notice for notice in data.notices
    )


def test_the_download_has_the_rows_that_were_not_chosen_and_labelling_goes_on_from_it():
    frame, truth = calls(300)
    book = book_for(upload(frame.assign(team=["red", "blue"] * 150)), where="team=red")
    labels = follow(book, truth[::2], 40)
    file, cells = downloaded(labels)
    assert cells["text"].equals(frame["text"])
    more = book_for(file, where="team=red")
    coming = [
        [one.row.number for one in next_rows(b.labels(), None, 5, only="random")]
        for b in (book, more)
    ]
    assert coming[0] == coming[1] != []
    _, cells = downloaded(follow(more, truth[::2], 5))
    assert cells["label_source"].value_counts()["given here"] == 45


@pytest.mark.parametrize(
    ("content", "options", "rows"),
    [
        ("my bill is wrong\nthe router is down\n\nwe move in May\n", {}, [1, 2, 4]),
        ("id,message\n7,my bill is wrong\n8,the router is down\n9,we move in May\n", {}, [2, 3, 4]),
        ("age,plan\n31,gold\n47,basic\n58,gold\n", {"new_label": "risk"}, [2, 3, 4]),
    ],
)
def test_a_file_without_a_label_column_gets_one(content, options, rows):
    book = book_for(upload(content, "calls.txt"), **options)
    assert sorted(one.row.number for one in next_rows(book.labels(), None, 9)) == rows
    for number, name in zip(rows, "aba", strict=True):
        labels = book.label(key(book, number), name)
    file, cells = downloaded(labels)
    assert cells[options.get("new_label", "label")].tolist() == ["a", "b", "a"]
    assert pool_of(file, **options).base.fingerprint == labels.dataset.fingerprint


def test_the_download_of_a_file_without_a_header_has_one():
    rows = "".join(f"call number {n} about the bill\t{n % 2}\n" for n in range(20))
    book = book_for(upload(rows, "calls.txt"))
    labels = book.label(key(book, 1), "2")
    assert load_dataset(downloaded(labels)[0]).fingerprint == labels.dataset.fingerprint


def test_a_new_label_column_does_not_take_over_one_of_the_file():
    with pytest.raises(InputError, match='has a column "plan" already'):
        pool_of(upload("age,plan\n31,gold\n47,basic\n"), new_label="Plan")


def test_a_blank_row_whose_number_cannot_be_read_is_not_offered():
    rows = "".join(f"{n * 1.5},{'ab'[n % 2] if n < 10 else ''}\n" for n in range(40))
    labels = book_for(upload(f"size,label\n{rows}Source: our survey,\n")).labels()
    assert labels.remaining == 30
    assert "1 row (42)" in label_notices(labels)[0]
