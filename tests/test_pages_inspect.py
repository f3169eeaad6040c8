import pytest

from tests.dashboard import restart
from tests.helpers import maxent


def test_typing_a_sentence_changes_the_prediction(dashboard):
    board = dashboard("inspect_model", prior_mean="tfidf")
    box = next(box.key for box in board.app.text_input if box.key.startswith("try_"))
    assert "Prediction: cancel_service" in board.set(box, "I want to cancel").words
    assert "The prior gave" in board.words
    assert "The model abstains" in board.set(box, "qwzx vbnk").words


@pytest.mark.slow
@pytest.mark.parametrize("sample", ["call_routing", "tickets", "wine"])
def test_every_tab_opens_for_text_tables_and_both(dashboard, sample):
    dashboard("data").set("named_set", sample)
    expected = {
        "Try it": " leads ",
        "Features": "prior mean is zero",
        "Evaluate": "test rows right",
        "Errors": "Why row",
        "Trust": "calibration error",
        "Take it away": "The model file is for",
    }
    for tab, words in expected.items():
        assert words in dashboard("inspect_model", tab=tab).words


def test_calibrating_and_a_threshold_reach_the_settings(dashboard):
    board = (
        dashboard("inspect_model", tab="Trust")
        .set("trust_calibrate", "true")
        .set("trust_abstain_below", 0.9)
    )
    assert "The temperature is" in board.words
    assert "it answers 100.0%" not in board.words
    assert board.app.query_params["abstain_below"] == "0.9"


def test_a_model_is_offered_by_where_it_will_run(dashboard):
    board = dashboard("inspect_model", tab="Take it away")
    assert "model.mjs" in board.set("runs_in", "JavaScript").app.code[0].value
    assert "SQL takes only numbers" in board.set("runs_in", "Database").app.info[0].value
    dashboard("data").set("named_set", "moons")
    board = dashboard("inspect_model", tab="Take it away").set("runs_in", "Database")
    assert "psql" in board.set("dialect", "postgres").app.code[0].value
    assert "Name the table" in board.set("sql_table", " ").errors[0]


def test_unlabelled_rows_are_predicted_or_their_missing_column_is_named(dashboard):
    board = dashboard("inspect_model", tab="Take it away").upload(
        "new.csv", "Text\ncancel it\nqwzx\n", "unlabelled"
    )
    assert board.app.dataframe[0].value[["label", "abstain"]].iloc[0].tolist() == [
        "cancel_service",
        False,
    ]
    assert board.app.dataframe[0].value["reasons"].iloc[0].startswith("cancel (+")
    assert (
        'no column "text"'
        in board.press("remove_unlabelled")
        .upload("bad.csv", "id,words\n1,a\n", "unlabelled")
        .errors[0]
    )


@pytest.mark.slow
def test_the_best_settings_are_found_and_adopted_in_two_clicks(dashboard):
    dashboard("data").set("named_set", "quadrants")
    dashboard(preset="accurate").press("tune")
    restart()
    board = dashboard("compare", tab="Best settings")
    assert "What mattered: interaction" in board.words
    assert "Made with other settings" not in board.words
    assert "Made with other settings" in board.set("set_knots", 5).words
    assert float(board.press("adopt").metric("Test accuracy")[:-1]) > 85
    assert "the two together add" in dashboard("splines", tab="Interactions").words


def test_predictions_outlast_a_change_of_page_and_show_the_label_first(dashboard):
    board = dashboard("inspect_model", tab="Take it away")
    board.upload("new.csv", "id,text\n1,cancel it\n", "unlabelled").go("train")
    board.app.switch_page("pages/inspect_model.py").query_params["tab"] = "Take it away"
    shown = board.run().app.dataframe[0].value
    assert (shown.columns[0], shown["label"].tolist()) == ("label", ["cancel_service"])


def test_the_text_column_of_a_file_to_predict_can_be_picked(dashboard):
    board = dashboard("inspect_model", tab="Take it away")
    board.upload("new.csv", "subject,body\nmy router is dead,cancel it\n", "unlabelled")
    shown = board.set("text_to_predict", "body").app.dataframe[0].value
    assert shown["label"].tolist() == ["cancel_service"]


def test_a_file_to_predict_has_reading_options_of_its_own(dashboard):
    board = dashboard("inspect_model", tab="Take it away")
    board.upload("new.csv", "text\nnot this row\ntext\ncancel it\n", "unlabelled")
    assert "3 rows; the model" in board.words
    assert "1 row; the model" in board.set("predict_skip_rows", 2).words
    assert board.session.data.draft.options.skip_rows is None


def test_a_long_text_gets_a_high_row_and_stands_whole_above_its_explanation(dashboard):
    long = "a long story " * 60 + "ends well"
    rows = "text,label,split\n" + "well,a,train\nbadly,b,train\n" * 5 + f"{long},b,test\n"
    dashboard("data").upload("mine.csv", rows).set("role_0", "text")
    board = dashboard("inspect_model", tab="Errors")
    assert board.app.dataframe[0].proto.row_height > 100
    assert f"“{long}”" in board.words


def test_the_page_applies_the_costs_and_offers_the_model_of_every_row_first(dashboard):
    dashboard("data").set("named_set", "moons")
    board = dashboard("inspect_model", tab="Trust", sigma2="1").set("trust_costs", "999:1")
    assert "At the threshold 0.001 the model finds 60 of 60" in board.words
    board.app.query_params["tab"] = board.app.session_state["inspect_tab"] = "Take it away"
    rows = board.session.dataset.inputs.to_csv(index=False)
    assert "These use all 600 rows" in board.run().upload("new.csv", rows, "unlabelled").words
    shown = board.app.dataframe[0].value
    assert shown["probability"].between(0.001, 0.5).sum() > 50


def test_new_rows_are_judged_by_group_and_against_an_uploaded_model(dashboard, tmp_path):
    maxent("train", "call_routing", "--shots", 1, "--out", tmp_path / "old")
    rows = "text,team,label\ncancel it,a,cancel_service\ncancel it,b,billing\n"
    board = dashboard("inspect_model", tab="Evaluate").upload("new.csv", rows, "new_rows")
    assert "gets 1 of 2 rows right" in board.words
    groups = board.set("group_by", ["team"]).app.dataframe[1].value
    assert groups["accuracy"].tolist() == ["100.0%", "0.0%"]
    assert "not a MaxEnt Lab model" in board.upload("old", rows, "earlier_model").errors[0]
    board.press("remove_earlier_model").press("remove_new_rows")
    board.upload("old", (tmp_path / "old").read_bytes(), "earlier_model")
    assert "became wrong. This model is better" in board.words
