import pytest

from maxent_core import Config, train
from tests.dashboard import restart

CORPUS = "text,label,note\n" + "".join(
    f"word{n % 5} here {n},{'ab'[n % 5 > 1]},n{n % 3}\n" for n in range(60)
)


def test_it_opens_on_a_trained_sample(dashboard, calls):
    assert dashboard().metric("Test accuracy") == f"{train(calls).report.accuracy:.2%}"


def test_the_papers_buttons_set_the_controls_and_the_address(dashboard):
    board = (
        dashboard().set("preset", "paper").set("set_start", "ngram").set("paper_setting", "mean")
    )
    expected = Config.preset("paper", start="ngram", prior_mean="ngram", scale="none")
    assert board.space.store.runs()[0].config == expected
    assert board.widget("choose_scale").value == "none"
    again = dashboard(**board.app.query_params)
    assert again.widget("paper_setting").value == "mean"


def test_a_control_without_effect_says_why(dashboard):
    assert "with σ² = ∞ there is no prior" in dashboard(prior_mean="tfidf", sigma2="inf").words


def test_without_following_a_change_waits_for_start(dashboard):
    board = dashboard().set("follows_settings", False).set("slide_sigma2", 3.0)
    assert len(board.space.store.runs()) == 1
    assert "Press Start" in board.words
    assert board.press("start").space.store.runs()[0].config.sigma2 == 3


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"set_sigma2": "0"}, "must be a number above 0"),
        ({"set_solver": "dual", "set_sigma2": "inf"}, "needs a finite σ²"),
    ],
)
def test_bad_settings_get_one_message_and_earlier_runs_remain(dashboard, changes, cause):
    board = dashboard()
    accuracy = board.metric("Test accuracy")
    for key, value in changes.items():
        board.set(key, value)
    assert [cause in error for error in board.errors] == [True]
    assert board.metric("Test accuracy") == accuracy


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("text\nhello there\nbye now\n", "no label column"),
        ("text,label\nhi,a\nbye,a\n", "only one class"),
    ],
)
def test_a_bad_upload_gets_one_message_and_earlier_runs_remain(dashboard, content, cause):
    board = dashboard()
    accuracy = board.metric("Test accuracy")
    board.go("data").upload("bad.csv", content)
    assert [cause in error for error in board.errors] == [True]
    assert board.go("train").metric("Test accuracy") == accuracy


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
    assert "Which column" in board.errors[0]
    assert board.set("label", "a").session.dataset.columns("label") == ["a"]
    assert "Duplicates." in board.words


def test_a_separate_test_file_can_be_uploaded(dashboard):
    board = (
        dashboard("data")
        .upload("mine.csv", CORPUS)
        .upload("test.csv", "NOTE,Text,label\nn1,word1,a\n", "upload_test")
    )
    assert board.session.dataset.sizes() == {"train": 60, "dev": 0, "test": 1}


def test_a_value_from_before_a_preset_does_not_undo_it(dashboard):
    board = dashboard()
    solver = board.widget("set_solver")
    # What a poll that crossed the preset on its way would send.
    stale = solver._widget_state
    board.set("preset", "paper")
    states = board.app._tree.get_widget_states()
    others = [state for state in states.widgets if state.id != stale.id]
    board.app._run(type(states)(widgets=[*others, stale]))
    assert board.widget("set_solver").value == "sga"
    assert "solver" not in board.app.query_params


def test_two_roles_changed_before_the_page_has_run_are_both_kept(dashboard):
    board = dashboard("data").set("named_set", "known_curves")
    board.widget("role_0").set_value("ignored")
    board.set("role_1", "ignored")
    assert len(board.session.dataset.columns("ignored")) == 2
