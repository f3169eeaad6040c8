import json

import pytest

from maxent_core.base.errors import InputError
from maxent_core.config.given import GivenFile
from maxent_core.store.labels import LabelLog
from pages.ui.views.label.desk import store_edits
from pages.ui.views.train import own_prior
from tests.dashboard import restart
from tests.sessions import Server, trained, use

TEXTS = [f"{words} number {n}" for n in range(12) for words in ("my bill is", "the router is")]
NUMBERS = [f"{n % 2 + n / 100},{n * 7 % 5 / 3}" for n in range(24)]
FILES = {
    "a blank label column": "\n".join(["text,label", *(f"{text}," for text in TEXTS)]),
    "a plain list": "\n".join(TEXTS),
    "a table with no label column": "\n".join(["x,y", *NUMBERS]),
}


def desk(board):
    """What the browser is sent, once the refit has landed."""
    while True:
        [component] = [c for c in board.app.get("bidi_component") if "desk" in c.proto.id]
        if not (data := json.loads(component.proto.json))["is_busy"]:
            return data
        labelling = board.session.labelling
        assert all(job.wait(60) for job in (labelling.guide.job, labelling.curve.job) if job)
        board.run()


def answer(board, cards):
    """Odd and even rows are the two classes."""
    edits = [
        {"id": c["row"], "kind": "label", "row": c["row"], "label": "ab"[int(c["title"][4:]) % 2]}
        for c in cards
    ]
    receipts = store_edits(board.session.labelling, edits)
    assert receipts == {"saved": [edit["id"] for edit in edits], "refused": {}, "clashes": {}}
    return board.run()


def unlabelled(dashboard, content=FILES["a plain list"]):
    return dashboard("data").upload("rows.csv", content).press("label_them").go("label")


@pytest.mark.slow
@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_a_file_without_labels_leads_to_the_desk_and_its_labels_to_a_model(dashboard, content):
    board = unlabelled(dashboard, content)
    assert desk(board)["counts"] == "0 labels given · 24 rows left"
    cards = desk(board)["cards"]
    assert "Label some on the Label page" in board.go("inspect_model").errors[0]
    answer(board.go("label"), cards[:14])
    dealt = desk(board)
    assert dealt["counts"] == "14 labels given · 10 rows left"
    assert sorted(dealt["classes"]) == ["a", "b"]
    for card in dealt["cards"]:
        is_random = "at random" in card["note"]
        assert ["chance" not in guess for guess in card["guesses"]] == [is_random] * 2
    assert not board.go("train").errors
    assert "14 labels edited here" in board.words
    # Most of these rows were picked for being hard.
    assert "Cross-validated" not in board.words
    assert not any("chance" in own for e in dealt["history"] for own in e["card"]["guesses"])
    assert len(board.space.store.runs(board.session.dataset.fingerprint, 1)) == 1


@pytest.mark.slow
def test_an_edit_that_is_sent_again_counts_once_and_can_be_undone_after_a_restart(dashboard):
    board = unlabelled(dashboard)
    cards = desk(board)["cards"][:3]
    answer(answer(board, cards[:2]), cards)
    restart()
    board = dashboard("label")
    history = desk(board)["history"]
    assert [entry["card"]["row"] for entry in history] == [card["row"] for card in cards[::-1]]
    undo = {"id": "undo", "kind": "undo", "undoes": history[0]["id"]}
    store_edits(board.session.labelling, [undo, undo])
    assert desk(board.run())["counts"] == "2 labels given · 22 rows left"


def test_an_edit_that_is_sent_again_is_confirmed_without_another_write(dashboard, monkeypatch):
    board = unlabelled(dashboard)
    cards = desk(board)["cards"][:2]
    answer(board, cards)
    monkeypatch.setattr(LabelLog, "append", lambda *_: pytest.fail("It was written again."))
    assert desk(answer(board, cards))["counts"] == "2 labels given · 22 rows left"


def test_an_edit_that_cannot_be_stored_is_not_confirmed(dashboard, monkeypatch):
    def fail(*arguments):
        raise InputError("The disk is full.")

    board = unlabelled(dashboard)
    edit = {"id": "1", "kind": "skip", "row": desk(board)["cards"][0]["row"]}
    monkeypatch.setattr(LabelLog, "append", fail)
    receipts = store_edits(board.session.labelling, [edit])
    assert receipts == {"saved": [], "refused": {"1": "The disk is full."}, "clashes": {}}


def test_classes_are_added_renamed_and_merged_and_a_merge_is_undone(dashboard):
    board = dashboard("label", tab="Classes")
    before = dict(board.session.labelling.labels.counts)

    def submit(button, **boxes):
        for key, value in boxes.items():
            board.widget(key).set_value(value)
        return board.press(button).session.labelling.labels.counts

    assert submit("add_class", added_class="spam")["spam"] == 0
    submit("rename_class", renamed_class="spam", class_name="tv_problem")
    assert "To join two, merge them" in board.errors[0]
    assert "junk" in submit("rename_class", renamed_class="spam", class_name="junk")
    merged = submit("merge_classes", merged_class="tv_problem", merged_into="junk")
    assert merged["junk"] == before["tv_problem"]
    assert "tv_problem" not in board.session.dataset.labels
    assert 'The latest change: Merged "tv_problem" into "junk"' in board.words
    assert submit("undo_class") == before | {"junk": 0}


def test_an_added_class_is_in_the_keyword_table_and_takes_only_the_keywords_typed_for_it(dashboard):
    board = dashboard("label", tab="Classes")
    board.session.bring(
        "keywords", GivenFile.of("words.csv", b"label,keywords\ntv_problem,picture")
    )
    book = board.session.labelling.book
    book.rename("tv_problem", "screen")
    book.add_class("tv_problem")

    def table():
        rows = dict(own_prior._keyword_rows(board.run().session))
        return rows["screen"], rows["tv_problem"]

    assert table() == ("picture", "")
    own_prior._add_keywords(board.session, [("tv_problem", "remote")])
    assert table() == ("picture", "remote")


@pytest.mark.slow
def test_a_suspect_leaves_the_queue_once_it_is_kept(dashboard):
    dashboard("data").set("named_set", "reviews")
    board = dashboard("label", tab="Suspect labels").unfold("suspects")
    listed = board.app.dataframe[0].value
    assert (listed["label"] != listed["suggested"]).all()
    assert listed["odds"].is_monotonic_decreasing
    assert "changes the yardstick" in board.words
    first, second, *_ = desk(board)["cards"]
    store_edits(board.session.labelling, [{"id": "1", "kind": "keep", "row": first["row"]}])
    assert desk(board.run())["cards"][0] == second


@pytest.mark.slow
def test_an_error_is_relabelled_on_inspect_and_earlier_runs_say_so(dashboard):
    dashboard("data").set("named_set", "reviews")
    before = dashboard().session.dataset
    board = dashboard("inspect_model", tab="Errors")
    row = int(board.words.split("Why row ")[1].split()[0])
    after = board.press("relabel").session.dataset
    assert after.inputs.index[after.labels != before.labels].tolist() == [row]
    assert (after.split == before.split).all()
    dashboard()
    assert "labels have changed since #1." in dashboard("compare").words
    assert board.press("undo_relabel").session.dataset.fingerprint == before.fingerprint


def test_practice_hides_the_labels_and_says_where_the_sample_disagrees(dashboard):
    board = dashboard("label").press("practise")
    dealt = desk(board)
    assert len(dealt["classes"]) == 12
    assert "the sample says" in desk(answer(board, dealt["cards"][:1]))["history"][0]["remark"]
    assert board.press("go_back").session.dataset.edited is None


def test_a_stored_run_opens_with_the_labels_that_it_had(tmp_path):
    server = Server(tmp_path)
    session = use(server.visit(), "reviews")
    run, labelling = trained(session).run, session.labelling
    labelling.book.drop(labelling.pool.key(0))
    session.catch_up()
    assert session.runs.has_other_labels(run)
    session.runs.open(run)
    server.restart()
    session = server.visit(session.name)
    assert (session.dataset.fingerprint, session.labelling) == (run.data, None)
