import io
from unittest import mock

import pandas as pd
import pytest

from maxent_core.reading.options import READING
from tests.dashboard import restart
from tests.sessions import table

CORPUS = "text,label,note\n" + "".join(
    f"word{n % 5} here {n},{'ab'[n % 5 > 1]},n{n % 3}\n" for n in range(60)
)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("text,label\nhi,a\nbye,a\n", "only one class"),
    ],
)
def test_a_bad_upload_gets_one_message_and_earlier_runs_remain(dashboard, content, cause):
    board = dashboard()
    accuracy = board.metric("Test accuracy")
    board.go("data").upload("bad.csv", content)
    assert [cause in error for error in board.errors] == [True]
    assert board.go("train").metric("Test accuracy") == accuracy


def test_a_file_without_labels_is_a_beginning_and_no_error(dashboard):
    board = dashboard("data").upload("texts.csv", "text\nhello there\nbye now\n")
    assert (board.errors, "no label column" in board.words) == ([], True)
    assert {"label_them", "no_labels", "discard"} <= set(board.buttons)


def test_roles_can_be_corrected(dashboard):
    board = dashboard().go("data").upload("mine.csv", CORPUS)
    assert board.session.dataset.roles == {"text": "text", "label": "label", "note": "category"}
    assert board.set("role_2", "ignored").session.dataset.columns("category") == []
    assert set(board.set("role_2", "label").session.dataset.labels) == {"n0", "n1", "n2"}


def test_a_public_set_is_shown_with_its_credit(dashboard, mirror, public_data):
    mirror(public_data / "upstream")
    board = dashboard().go("data").set("named_set", "atis")
    assert "Hemphill" in board.words
    assert "4,478 train" in board.words


@pytest.mark.slow
def test_data_and_runs_survive_a_restart(dashboard):
    board = dashboard().go("data").upload("mine.csv", CORPUS).go("train")
    accuracy = board.metric("Test accuracy")
    restart()
    again = dashboard()
    assert (again.session.dataset.name, again.session.trainer.training) == ("mine.csv", None)
    assert again.metric("Test accuracy") == accuracy


def test_pasted_rows_with_several_labels_get_a_choice(dashboard):
    board = dashboard("data").set("pasted", "__label__a __label__b one\n__label__b two\n")
    assert "several labels" in board.press("use_pasted").errors[0]
    assert board.press("offer_multi_label_first").session.dataset.labels.tolist() == ["a", "b"]


def test_where_the_label_is_a_toss_up_the_page_asks(dashboard):
    board = dashboard("data").upload("mine.csv", "a,b,c\n" + "x,1,5\ny,2,6\ny,1,7\n" * 9)
    assert "Which column" in board.app.info[0].value
    assert board.set("label", "a").session.dataset.columns("label") == ["a"]
    assert "⚠ Duplicates" in board.words


def test_a_separate_test_file_can_be_uploaded(dashboard):
    board = (
        dashboard("data")
        .upload("mine.csv", CORPUS)
        .upload("test.csv", "NOTE,Text,label\nn1,word1,a\n", "upload_test")
    )
    assert board.session.dataset.sizes() == {"train": 60, "dev": 0, "test": 1}


def test_two_roles_changed_before_the_page_has_run_are_both_kept(dashboard):
    board = dashboard("data").set("named_set", "known_curves")
    board.widget("role_0").set_value("ignored")
    board.set("role_1", "ignored")
    assert len(board.session.dataset.columns("ignored")) == 2


@pytest.mark.slow
def test_a_test_file_is_shown_exactly_while_it_is_in_use(dashboard):
    board = dashboard("data").upload("mine.csv", CORPUS)
    board.upload("held.csv", "text,label,note\nword1,a,n1\n", "upload_test").go("train")
    assert "Separate test file: held.csv" in board.go("data").words
    assert "held.csv" not in board.upload("other.csv", CORPUS + "more,a,n1\n").words
    assert board.widget("upload_test").value is None

    restart()
    board = dashboard("data")
    [earlier] = board.session.intake.used_before()
    assert "Separate test file: held.csv" in board.set("used_before", earlier).words
    assert board.session.dataset.sizes()["test"] == 1
    assert board.press("remove_upload_test").session.dataset.sizes()["test"] > 1


def test_a_bad_upload_can_be_discarded_to_reach_the_earlier_roles(dashboard):
    board = dashboard("data").upload("mine.csv", CORPUS).set("role_2", "ignored")
    assert board.upload("bad.csv", "").press("discard").errors == []
    assert board.widget("role_2").value == "ignored"


@pytest.mark.slow
def test_a_lesson_leaves_a_way_back_to_the_upload_and_its_knots(dashboard):
    board = dashboard("data").upload("mine.csv", table("").content).set("data_seed", 3)
    board.session.change(column="x=0,1,2", sigma2=3)
    before = board.session.dataset.fingerprint, board.session.config()
    assert board.go("learn").press("open_lesson").session.dataset.name == "call_routing"
    assert list(board.session.intake.used_before().values()) == ["mine.csv (40 rows)"]
    board.go("train").press("go_back")
    assert (board.session.dataset.fingerprint, board.session.config()) == before


def test_with_many_columns_the_picker_stays_on_its_column(dashboard):
    board = dashboard("data").set("named_set", "breast_cancer")
    column = board.session.dataset.columns("number")[7]
    board.set("role_column", column).set("role", "ignored")
    assert (board.widget("role_column").value, board.widget("role").value) == (column, "ignored")
    assert board.session.dataset.columns("ignored") == [column]


@pytest.mark.slow
def test_every_reading_option_has_a_control_beside_the_raw_rows(dashboard):
    board = dashboard("data").upload("mine.csv", "A title\n" + CORPUS)
    assert board.app.dataframe[0].value["line"].iloc[0] == "A title"
    values = {
        **{"format": "csv", "encoding": "utf-8", "records": "rows", "separator": "comma"},
        **{"quote": "none", "skip_rows": 1, "header": True, "header_rows": 1},
        **{"decimal": "point", "date_order": "dmy", "last_year": 2020},
    }
    assert {*values, "sheet"} == set(READING)
    for name, value in values.items():
        board.set(f"data_{name}", value)
    shown = board.session.intake.latest
    assert shown.draft.options.changes() == values


def test_rows_can_be_filtered_and_a_bad_filter_names_its_control(dashboard):
    board = dashboard("data").upload("mine.csv", CORPUS).set("data_where", ["note=n1"])
    assert len(board.session.dataset) == 20
    [error] = board.set("data_where", ["nonsense"]).errors
    assert "--" not in error
    assert board.widget("data_where").value == ["note=n1"]


def test_a_file_that_fails_unexpectedly_can_still_be_discarded(dashboard):
    board = dashboard("data")
    with mock.patch("pages.ui.session.draft.read_table", side_effect=KeyError) as reading:
        assert "failed unexpectedly" in board.upload("mine.csv", CORPUS).errors[0]
    assert (reading.call_count, board.press("discard").errors) == (1, [])


def test_a_notice_offers_its_cure(dashboard):
    rows = (f"word{n % 5} {n},{'ab'[n % 2]},{'accept' if n % 4 else 'reject'}\n" for n in range(60))
    board = dashboard("data").upload("mine.csv", "text,label,answer\n" + "".join(rows))
    [offer] = [key for key in board.buttons if key and key.endswith("answer=accept")]
    assert "--where" not in board.words
    assert len(board.press(offer).session.dataset) == 45


def workbook(**sheets):
    content = io.BytesIO()
    with pd.ExcelWriter(content) as writer:
        for name, rows in sheets.items():
            rows.to_excel(writer, sheet_name=name, index=False)
    return content.getvalue()


@pytest.mark.slow
def test_the_chosen_sheet_is_not_demanded_of_the_test_workbook(dashboard):
    rows = pd.read_csv(io.StringIO(CORPUS))
    board = dashboard("data").upload("mine.xlsx", workbook(large=rows, small=rows[:30]))
    board.set("data_sheet", "small").upload("test.xlsx", workbook(only=rows[50:]), "upload_test")
    assert board.session.dataset.sizes() == {"train": 30, "dev": 0, "test": 10}


# Two columns could be the label, and neither is.
UNLABELLED = "town,plan,age\n" + "".join(
    f"{'abc'[n % 3]},{'xy'[n % 2]},{n * 7 % 40}.5\n" for n in range(40)
)


@pytest.mark.slow
@pytest.mark.parametrize(
    "rows",
    [UNLABELLED, "x,y\n" + "".join(f"{n}.5,{n % 7}.25\n" for n in range(30))],
    ids=["ambiguous", "numbers"],
)
def test_a_table_without_a_label_column_is_no_error_and_leads_into_labelling(dashboard, rows):
    board = dashboard("data").upload("mine.csv", rows)
    assert (board.errors, board.widget("role_1").value in ("category", "number")) == ([], True)
    assert [title.value for title in board.press("label_them").app.subheader] == ["Label"]
    assert (board.errors, board.session.labelling.pool.label_column) == ([], "label")
    assert board.session.dataset.name == "mine.csv"


def test_giving_the_label_column_another_role_keeps_the_role_boxes(dashboard):
    board = dashboard("data").set("named_set", "moons").set("role_2", "category")
    assert [board.widget(f"role_{n}").value for n in range(3)] == ["number", "number", "category"]
    assert board.set("role_2", "label").session.intake.pending is None


@pytest.mark.slow
def test_a_links_knots_survive_an_upload_and_go_when_their_box_is_emptied(dashboard):
    board = dashboard("data", column="x=-1,0,1").upload("mine.csv", table("mine.csv").content)
    assert board.app.query_params["column"] == "x=-1,0,1"
    board = dashboard("splines", tab="Curves")
    assert board.widget("typed_knots").value == "-1, 0, 1"
    assert (board.set("typed_knots", " ").session.config().column, board.errors) == ((), [])
