import re

import pandas as pd
from playwright.sync_api import expect

from maxent_core import Config, train
from tests.browser.driving import Visitor
from tests.helpers import AWKWARD, maxent

ACCURACY = ".whatif .headline strong"
RECORD_CURVE = """() => {
  window.lengths = [];
  const look = () => {
    lengths.push(document.querySelector('.whatif .judged')?.points.length ?? null);
    requestAnimationFrame(look);
  };
  look();
}"""


def test_upload_atis_pick_the_scaled_mean_and_read_the_commands_accuracy(visitor, public_data):
    visitor.open()
    expect(visitor.metric("Test accuracy")).to_contain_text("%")
    expect(visitor.text("call_routing")).to_be_visible()

    visitor.upload(public_data / "atis.csv.gz")
    visitor.go("Train")
    visitor.choose("preset", "paper")
    expect(visitor.text("Stopped early")).to_be_visible()
    visitor.under_more("Slow motion")
    visitor.settle()
    visitor.page.evaluate(RECORD_CURVE)
    visitor.choose("paper_setting", "scaled-mean")
    expect(visitor.text("scaled-mean TF*IDF · Stopped early")).to_be_visible()

    lengths = visitor.page.evaluate("window.lengths")
    assert None not in lengths, "the chart was blank in some frame"
    growing = lengths[lengths.index(min(lengths)) :]
    assert growing == sorted(growing)
    assert len(set(growing)) >= 4

    flags = ("--preset", "paper", "--start", "tfidf", "--prior-mean", "tfidf")
    printed = maxent("train", public_data / "atis.csv.gz", *flags, "--json").json
    expect(visitor.metric("Test accuracy")).to_have_text(f"{printed['accuracy']:.2%}")
    expect(visitor.page.locator(ACCURACY)).to_have_text(f"{printed['accuracy']:.1%}")
    expect(visitor.text(f"k = {printed['scale']:.3g}, fitted")).to_be_visible()
    keys = visitor.page.locator(".training .keys")
    expect(keys).to_have_text(re.compile("baseline.*prior alone.*kept"))
    assert "prior_mean=tfidf" in visitor.page.url


def test_a_paused_run_survives_a_page_switch_and_a_refresh(visitor):
    visitor.open("?preset=paper&sigma2=30")
    expect(visitor.text("Stopped early")).to_be_visible()
    visitor.under_more("Step through the passes")
    expect(visitor.text("Paused. Pass 0:")).to_be_visible()
    visitor.press("step")
    expect(visitor.text("Paused. Pass 1:")).to_be_visible()

    visitor.go("Data")
    visitor.page.reload()
    visitor.settle()
    visitor.page.get_by_test_id("stTopNavLink").filter(has_text="Train").last.click()
    expect(visitor.text("σ² 30 · Paused. Pass 1:")).to_be_visible()
    visitor.press("step")
    expect(visitor.text("Paused. Pass 2:")).to_be_visible()
    visitor.press("stop")
    expect(visitor.text("Stopped by the user after 2 passes")).to_be_visible()
    visitor.await_frames()
    expect(visitor.page.get_by_role("button", name="Replay")).to_be_visible()
    visitor.page.get_by_label("Go back through the passes").fill("1")
    expect(visitor.text("as it was after pass 1 of 2")).to_be_visible()


def test_a_second_tab_has_its_own_run_and_data_also_after_a_refresh(visitor):
    visitor.open("?preset=paper&sigma2=30")
    expect(visitor.text("Stopped early")).to_be_visible()
    visitor.under_more("Step through the passes")
    expect(visitor.text("Paused. Pass 0:")).to_be_visible()

    first, visitor.page = visitor.page, visitor.context.new_page()
    visitor.page.goto(first.url)
    expect(visitor.text("σ² 30 · Stopped early")).to_be_visible()
    visitor.go("Data")
    visitor.select("named_set", "Moons")
    expect(visitor.text("Using moons")).to_be_visible()
    visitor.go("Train")
    visitor.page.reload()
    expect(visitor.text("moons")).to_be_visible()

    visitor.page = first
    visitor.press("step")
    expect(visitor.text("Paused. Pass 1:")).to_be_visible()
    expect(visitor.text("call_routing")).to_be_visible()


def test_a_drag_and_a_key_need_no_server_and_a_link_shows_the_same(visitor, browser, calls):
    page, sent = visitor.page, []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    visitor.open()
    visitor.await_frames()
    visitor.settle()
    sent.clear()
    fit = train(calls, Config().replace(sigma2=0.1))
    visitor.drag("sigma2", 0.2)
    expect(page.locator(ACCURACY)).to_have_text(f"{fit.report.accuracy:.1%}")
    expect(visitor.text("σ² 100 → 0.1")).to_be_visible()
    message = "refund my money"
    page.get_by_label("text", exact=True).fill(message)
    made = fit.model.predict([message])
    expect(page.locator(".chance.chosen")).to_contain_text(made.labels[0])
    assert sent == []
    dragged = page.locator(".whatif .headline").inner_text()

    page.mouse.up()
    expect(visitor.text("auto, σ² 0.1 · Converged")).to_be_visible()
    visitor.settle()
    assert page.locator(".whatif .headline").inner_text() == dragged
    expect(page.get_by_label("text", exact=True)).to_have_value(message)
    with Visitor(browser, visitor.address) as student:
        student.page.goto(page.url)
        expect(student.page.locator(".whatif .headline")).to_have_text(dragged, use_inner_text=True)

    broken = page.locator(".listed .broken").first
    broken.click()
    expect(page.get_by_label("text", exact=True)).to_have_value(broken.get_attribute("title"))


def test_the_page_for_the_first_sample_is_small_and_works_offline(visitor, calls, tmp_path):
    page = visitor.page
    visitor.open("?prior_mean=tfidf")
    visitor.press("share")
    page.get_by_label("Title").fill("<b>Priors</b>")
    page.get_by_role("button", name="Make the page").click()
    file = visitor.download("download_page", tmp_path)
    assert file.stat().st_size < 4_000_000

    visitor.context.set_offline(True)
    page.goto(file.as_uri())
    visitor.await_frames()
    expect(page.get_by_role("heading", level=1)).to_have_text("<b>Priors</b>")
    visitor.drag("sigma2", 0)
    page.mouse.up()
    fit = train(calls, Config(prior_mean="tfidf").replace(sigma2=0.01))
    expect(page.locator(ACCURACY)).to_have_text(f"{fit.report.accuracy:.1%}")
    page.get_by_label("text", exact=True).fill(message := "my bill and the wifi")
    made = fit.model.predict([message])
    label, chance = page.locator(".chance.chosen").inner_text().split()
    assert label == made.labels[0]
    assert abs(float(chance.rstrip("%")) - 100 * made.confidence[0]) < 1


def test_users_text_stays_text_in_a_page(visitor, tmp_path):
    texts = (*AWKWARD, "</script><img src=x.png>", "<!--<script>")
    rows = [
        (f"{text} {texts[n % 4]} w{n}", text, texts[n % 3]) for n in range(12) for text in texts
    ]
    columns = ["<img src=y.png>", "</script>", "label"]
    pd.DataFrame(rows, columns=columns).to_csv(data := tmp_path / "data.csv", index=False)
    flags = ("--text", columns[0], "--category", columns[1], "--page-rows", "--sigma2", 1)
    words = ("--page-title", "</title><img src=t.png>", "--page-note", texts[-2])
    file = tmp_path / "page.html"
    assert maxent("train", data, *flags, *words, "--page", file).code == 0
    visitor.page.goto(file.as_uri())
    visitor.await_frames()
    visitor.page.get_by_label(columns[0], exact=True).first.fill(texts[-2])
    visitor.page.get_by_role("button", name="curves").click()
    assert visitor.page.locator("img").count() == 0
    shown = visitor.page.locator("body").inner_text()
    assert all(text in shown for text in (words[1], texts[-2], columns[1], "**a**"))
