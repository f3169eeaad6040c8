import pandas as pd
from playwright.sync_api import expect

from maxent_core.data.samples import sample_table
from maxent_core.store.labels import LabelLog
from maxent_core.store.run_store import RunStore
from tests.browser.driving import Visitor, serve
from tests.browser.labelling import Desk
from tests.labelling import book_for, upload


def start(visitor, folder, rows=300):
    """Twelve classes, so that the keys mean something else on every row."""
    cells = sample_table("call_routing").cells[["text", "label"]].iloc[:rows]
    is_seed = cells.groupby("label").cumcount() < 2
    cells.assign(label=cells["label"].where(is_seed, "")).to_csv(folder / "calls.csv", index=False)
    visitor.open("data")
    visitor.upload(folder / "calls.csv")
    visitor.press("label_rows")
    return Desk(visitor.page).ready().watch()


def given(visitor, folder):
    rows = pd.read_csv(visitor.download("download_labels", folder))
    own = rows[rows["label_source"] == "given here"]
    return sorted(zip(own.index + 2, own["label"], strict=True))


def test_fast_typing_in_two_tabs_loses_no_label_and_puts_none_on_another_row(visitor, tmp_path):
    first = start(visitor, tmp_path)
    page = visitor.context.new_page()
    page.goto(visitor.page.url)
    second = Desk(page).ready().watch()
    for _ in range(2):
        for desk in (first, second):
            desk.page.keyboard.type("123451234512345")
        first.saved(), second.saved()
    assert len(first.meant) == len(second.meant) == 30

    # Undo takes back this tab's latest, and keys in the search box label nothing.
    (undone, _), keyboard = first.meant[-1], visitor.page.keyboard
    expected = [*first.meant[:-1], *second.meant, (undone, "<b>1 sus")]
    keyboard.press("u")
    expect(first.part(".about b")).to_have_text(f"Row {undone}")
    keyboard.type("/<b>1 sus\n")
    first.saved()
    expect(first.part(".history .name").first).to_have_text("<b>1 sus")
    assert given(visitor, tmp_path) == sorted(expected)


def test_two_tabs_share_the_last_rows_and_an_undone_one(visitor, tmp_path):
    first = start(visitor, tmp_path, rows=84)
    page = visitor.context.new_page()
    page.goto(visitor.page.url)
    second = Desk(page).ready().watch()
    first.page.keyboard.type("12u")
    first.saved()
    undone = first.meant[-1]
    for _ in range(60):
        for desk in (first, second):
            desk.page.keyboard.type("1231")
            desk.saved()
        if any("· 0 rows left" in desk.part(".counts").inner_text() for desk in (first, second)):
            break
    answers = [*first.meant, *second.meant]
    answers.remove(undone)
    assert len({row for row, _ in answers}) == len(answers)
    assert given(visitor, tmp_path) == sorted(answers)
    assert any("· 0 rows left" in desk.part(".counts").inner_text() for desk in (first, second))


def test_a_second_answer_waits_for_a_word_and_a_merged_name_makes_a_new_class(browser, tmp_path):
    with serve(tmp_path) as server, Visitor(browser, server.address) as visitor:
        desk, keyboard = start(visitor, tmp_path), visitor.page.keyboard
        expect(visitor.page.get_by_text("It is too early")).to_be_visible()
        file = upload((tmp_path / "calls.csv").read_bytes())
        other = book_for(file, "another tab", RunStore(tmp_path / "home" / "runs.sqlite"))
        other.merge("tv_problem", "billing_question")
        other.label(row := desk.card.get_attribute("data-row"), "theirs")
        place = other.pool.place(row)
        keyboard.type("/mine\n")
        expect(desk.part(".clashes")).to_contain_text('"theirs" already')
        keyboard.type("/tv_problem\n")
        expect(desk.part(".history .saved .name").first).to_have_text("tv_problem")
        labels = other.labels()
        assert (labels.current[place], labels.counts["tv_problem"]) == ("theirs", 1)
        desk.part(".clashes").get_by_text("Use “mine” instead").click()
        desk.saved()
        assert other.labels().current[place] == "mine"


def test_a_page_that_freezes_does_not_blame_the_server_or_refuse_keys(visitor, tmp_path):
    desk = start(visitor, tmp_path)
    visitor.page.evaluate(
        """async () => {
          const press = (key) => document.body.dispatchEvent(
            new KeyboardEvent("keydown", { key, bubbles: true })
          );
          press("1");
          for (const thaw = performance.now() + 4500; performance.now() < thaw; );
          press("2");
          press("3");
          await new Promise((done) => setTimeout(done, 150));
          press("4");
        }"""
    )
    desk.saved()
    assert len(given(visitor, tmp_path)) == 4


def test_a_download_that_is_asked_for_while_the_desk_runs_arrives(visitor, tmp_path):
    desk = start(visitor, tmp_path)
    visitor.page.get_by_text("With guesses").click()
    visitor.settle()
    # The server gets the click only after the key has made the desk run again.
    with visitor.page.expect_download() as started:
        visitor.widget("download_labels").locator("button").first.evaluate(
            """async button => {
              const send = WebSocket.prototype.send;
              WebSocket.prototype.send = function (message) {
                WebSocket.prototype.send = send;
                window.release = () => this.send(message);
              };
              button.click();
            }"""
        )
        visitor.page.wait_for_function("window.release !== undefined")
        visitor.page.keyboard.press("1")
        desk.saved()
        visitor.settle()
        visitor.page.evaluate("window.release()")
    rows = pd.read_csv(started.value.path())
    assert (rows["label_source"] == "given here").sum() == 1
    assert any("guess" in column for column in rows)


def test_a_killed_server_has_every_label_that_was_confirmed_and_the_page_stops(browser, tmp_path):
    with serve(tmp_path) as server, Visitor(browser, server.address) as visitor:
        desk = start(visitor, tmp_path)
        visitor.page.keyboard.type("12345")
        desk.saved()
        visitor.page.keyboard.type("1234512345", delay=20)
        server.process.kill()
        server.process.wait()
        visitor.page.keyboard.type("12")
        expect(desk.part(".trouble")).to_contain_text("labelling has stopped")
        row, meant, unsaved = desk.card.get_attribute("data-row"), desk.meant, desk.unsaved
        visitor.page.keyboard.press("1")
        assert (desk.card.get_attribute("data-row"), desk.unsaved) == (row, unsaved)

    log = LabelLog(RunStore(tmp_path / "home" / "runs.sqlite").database)
    [book] = log.books()
    stored = [(int(edit.row.split(":")[1]), edit.label) for edit in log.edits(book).values()]
    assert 5 <= len(meant) - unsaved <= len(stored) <= 15
    assert stored == meant[: len(stored)]
