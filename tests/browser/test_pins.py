from playwright.sync_api import expect

from tests.helpers import maxent


def test_pin_an_answer_see_what_changed_and_remove_it(visitor):
    page, typed = visitor.page, "do not cancel my <b>service</b>"
    visitor.open()
    trial = page.locator(".whatif .trial")
    chosen, box = trial.locator(".chance.chosen"), trial.get_by_role("textbox")
    box.fill(typed)
    expect(chosen).to_contain_text("cancel_service")
    trial.get_by_label("Pin the right answer").select_option("billing_question")
    expect(chosen).to_contain_text("billing_question")
    expect(visitor.text("Changed: pinned 0 rows → 1 row.")).to_be_visible()

    # A pin that training refuses is listed too, so that it can be removed.
    box.fill("???")
    trial.get_by_label("Pin the right answer").select_option("billing_question")
    expect(visitor.text("would abstain on")).to_be_visible()
    trial.get_by_role("button", name="2 pinned").click()
    trial.get_by_label("Unpin ???").click()
    expect(visitor.text("would abstain on")).to_have_count(0)

    page.reload()
    trial.get_by_role("button", name="1 pinned").click()
    trial.get_by_role("button", name=typed, exact=True).click()
    expect(chosen).to_contain_text("billing_question")
    trial.get_by_label("Pin the right answer").select_option(label="Remove this pin")
    expect(chosen).to_contain_text("cancel_service")
    expect(trial.get_by_role("button", name="pinned")).to_be_hidden()


def test_the_offline_page_has_no_pinning(visitor, tmp_path):
    maxent("train", "call_routing", "--shots", 3, "--page", tmp_path / "page.html", "--no-store")
    visitor.page.goto((tmp_path / "page.html").as_uri())
    expect(visitor.page.locator(".trial .chance").first).to_be_visible()
    expect(visitor.page.get_by_label("Pin the right answer")).to_be_hidden()
