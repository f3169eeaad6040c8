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
