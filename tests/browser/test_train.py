from playwright.sync_api import expect

from tests.helpers import maxent


def test_upload_atis_pick_the_scaled_mean_and_read_the_commands_accuracy(visitor, public_data):
    visitor.open()
    expect(visitor.metric("Test accuracy")).to_contain_text("%")
    expect(visitor.text("call_routing")).to_be_visible()

    visitor.upload(public_data / "atis.csv.gz")
    visitor.go("Train")
    visitor.choose("preset", "paper")
    expect(visitor.text("Stopped early")).to_be_visible()
    visitor.choose("slow_motion", "Slow motion")
    visitor.settle()
    visitor.watch_frames("curves")
    visitor.choose("paper_setting", "scaled-mean")
    expect(visitor.text("scaled-mean TF*IDF · Stopped early")).to_be_visible()

    frames = visitor.frames()
    assert all(frame["drawn"] for frame in frames)
    lengths = [frame["points"] for frame in frames]
    growing = lengths[lengths.index(min(lengths)) :]
    assert growing == sorted(growing)
    assert len(set(growing)) >= 4

    flags = ("--preset", "paper", "--start", "tfidf", "--prior-mean", "tfidf")
    printed = maxent("train", public_data / "atis.csv.gz", *flags, "--json").json
    expect(visitor.metric("Test accuracy")).to_have_text(f"{printed['accuracy']:.2%}")
    names = {trace["name"] for trace in visitor.traces("curves") + visitor.traces("scale")}
    assert f"fitted k = {printed['scale']:.3g}" in names
    assert any(name.startswith("#") for name in names), "no earlier run is drawn"
    assert {"oracle", "early"} <= {name.split()[0] for name in names}
    assert "prior_mean=tfidf" in visitor.page.url


def test_a_paused_run_survives_a_page_switch_and_a_refresh(visitor):
    visitor.open("?preset=paper&sigma2=30")
    expect(visitor.text("Stopped early")).to_be_visible()
    visitor.press("step")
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


def test_a_second_tab_has_its_own_run_and_data_also_after_a_refresh(visitor):
    visitor.open("?preset=paper&sigma2=30")
    expect(visitor.text("Stopped early")).to_be_visible()
    visitor.press("step")
    expect(visitor.text("Paused. Pass 0:")).to_be_visible()

    first, visitor.page = visitor.page, visitor.context.new_page()
    visitor.page.goto(first.url)
    expect(visitor.text("σ² 30 · Stopped early")).to_be_visible()
    visitor.go("Data")
    visitor.select("named_set", "Moons")
    expect(visitor.text("Using moons")).to_be_visible()
    visitor.go("Train")
    visitor.page.reload()
    expect(visitor.text("moons: ")).to_be_visible()

    visitor.page = first
    visitor.press("step")
    expect(visitor.text("Paused. Pass 1:")).to_be_visible()
    expect(visitor.text("call_routing: ")).to_be_visible()


UNCOVERED = """() => {
  const run = [...document.querySelectorAll('.st-key-curves .scatterlayer .trace')].at(-1);
  const id = run.style.clipPath.match(/#([^")]+)/)?.[1];
  return id ? document.getElementById(id).firstChild.width.baseVal.value : null;
}"""
RECORD_PASSES = """() => {
  window.said = [];
  const words = document.querySelector('.maxent-replay span');
  new MutationObserver(() => said.push(words.textContent)).observe(words, {childList: true});
}"""


def test_a_finished_run_is_replayed_and_the_dev_figures_come_under_the_slider(visitor):
    page = visitor.page
    visitor.open()
    expect(visitor.text("Pass 3 of 3")).to_be_visible()
    expect(visitor.widget("sigma2_path")).to_contain_text("log loss is lowest at σ²")
    assert page.evaluate(UNCOVERED) is None
    widths = []
    for step in "12":
        page.get_by_label("Go back through the passes").fill(step)
        expect(visitor.text(f"Pass {step} of 3")).to_be_visible()
        widths.append(page.evaluate(UNCOVERED))
    assert 0 < widths[0] < widths[1]

    page.emulate_media(reduced_motion="reduce")
    visitor.type("set_sigma2", "3")
    expect(visitor.text("σ² 3 · Converged")).to_be_visible()
    visitor.settle()
    # From here on the runs are stored ones, which are never seen live.
    page.evaluate(RECORD_PASSES)
    with visitor.redrawn("curves"):
        visitor.type("set_sigma2", "100")
    visitor.settle()
    assert not page.evaluate("said.some(words => words.startsWith('Pass 0'))")
    page.emulate_media(reduced_motion="no-preference")
    visitor.type("set_sigma2", "3")
    page.wait_for_function("said.some(words => words.startsWith('Pass 0'))")
