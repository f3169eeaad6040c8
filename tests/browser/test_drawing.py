import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect


def dots(visitor):
    return visitor.page.locator(".maxent-handles circle")


def centre(dot):
    box = dot.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def pull(visitor, x, y, up):
    """Press at a place and move up by so many pixels, without letting go."""
    visitor.page.mouse.move(x, y)
    visitor.page.mouse.down()
    visitor.page.mouse.move(x, y - up, steps=4)


def line(visitor, name):
    """The curve of this name. A band has the name too, and comes before it."""
    return [t for t in visitor.traces("drawing") if t["name"] == name and t["x"]][-1]


def await_fit(visitor):
    visitor.settle()
    expect(visitor.text("the log loss is")).to_be_visible()
    visitor.settle()


def test_a_curve_is_drawn_held_noted_downloaded_and_undone(visitor, tmp_path):
    page = visitor.page
    visitor.open("splines?data=moons&tab=Curves")
    visitor.text("Draw your prior").click()
    expect(dots(visitor).first).to_be_visible()
    visitor.settle()
    before, still = line(visitor, "your drawing"), centre(dots(visitor).first)

    sent = []
    watcher = visitor.context.new_cdp_session(page)
    watcher.send("Network.enable")
    watcher.on("Network.webSocketFrameSent", lambda frame: sent.append(frame))
    pull(visitor, *centre(dots(visitor).nth(2)), 50)
    moved = np.subtract(line(visitor, "your drawing")["y"], before["y"])
    assert moved[2] > 0.3 and np.count_nonzero(moved) == 1 and not sent
    page.mouse.up()
    await_fit(visitor)
    assert sent and centre(dots(visitor).first) == pytest.approx(still, abs=1)

    # A press on the line adds a point.
    (x, y), (next_x, next_y) = centre(dots(visitor).nth(4)), centre(dots(visitor).nth(5))
    pull(visitor, (x + next_x) / 2, (y + next_y) / 2, 30)
    page.mouse.up()
    await_fit(visitor)
    visitor.widget("firmness").get_by_role("slider").press("End")
    await_fit(visitor)
    visitor.widget("drawing_note").locator("textarea").fill("=our policy")
    # Leaving the box sends the note, and a move right after that must not lose it.
    pull(visitor, *centre(dots(visitor).first), -10)
    page.mouse.up()
    await_fit(visitor)
    drawn, fitted = line(visitor, "your drawing"), line(visitor, "fitted")
    assert len(drawn["x"]) == len(before["x"]) + 1
    assert fitted["y"] == pytest.approx(np.interp(fitted["x"], drawn["x"], drawn["y"]), abs=1e-3)

    file = pd.read_csv(visitor.download("download_drawings", tmp_path))
    assert file["score"].tolist() == pytest.approx(drawn["y"], abs=1e-3)
    assert (file["note"][0], set(file["leeway"])) == ("'=our policy", {0})

    dots(visitor).nth(5).dblclick()
    await_fit(visitor)
    assert line(visitor, "your drawing")["x"] == before["x"]
    for _ in range(6):
        visitor.press("undo_drawing")
        visitor.settle()
    assert line(visitor, "your drawing") == before and "prior_curves" not in page.url
