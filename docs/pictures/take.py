"""Take the manual's screenshots again: `python -m docs.pictures.take [SCENE ...]`."""

import io
import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.browser.driving import Visitor, launch, serve
from tests.browser.labelling import Desk

HERE = Path(__file__).parent
SAMPLES = HERE.parent.parent / "sample_data"


def shoot(visitor: Visitor, name: str, once_it_says: str) -> None:
    expect(visitor.page.get_by_text(once_it_says).first).to_be_visible()
    visitor.page.mouse.move(0, 0)
    visitor.page.wait_for_timeout(3000)  # for the charts to settle
    picture = Image.open(io.BytesIO(visitor.page.screenshot())).convert("RGB")
    picture.quantize(256, Image.Quantize.MEDIANCUT).save(HERE / f"{name}.png", optimize=True)


def keywords(visitor: Visitor) -> None:
    visitor.open()
    visitor.upload(SAMPLES / "call_routing_unlabelled.csv")
    visitor.press("no_labels")
    visitor.settle()
    visitor.go("Train")
    visitor.text("From a file").click()
    box = visitor.page.get_by_test_id("stPopoverBody").locator("input[type=file]")
    box.set_input_files(SAMPLES / "call_routing_keywords.csv")
    expect(visitor.text("so the model is the prior")).to_be_visible()
    visitor.page.keyboard.press("Escape")
    shoot(visitor, "keywords", "so the model is the prior")


def label(visitor: Visitor) -> None:
    visitor.open("label")
    visitor.press("practise")
    desk, answers = Desk(visitor.page).ready(), pd.read_csv(SAMPLES / "call_routing.csv")["label"]
    for _ in range(60):
        row = desk.card.locator(".about b").inner_text()
        answer = answers[int(row.split()[1]) - 2]  # the first is row 2, as in a spreadsheet
        visitor.page.keyboard.type(f"/{answer}\n")
        expect(desk.card.locator(".about b")).not_to_have_text(row)
    desk.saved()
    shoot(visitor, "label", "95% interval")


def table(visitor: Visitor) -> None:
    visitor.open()
    visitor.upload(SAMPLES / "loans.csv")
    visitor.open("splines?target_class=bad")
    shoot(visitor, "effects", "beyond noise")
    visitor.tab("Curves")
    visitor.text("Draw your prior").click()
    points = visitor.page.locator(".maxent-handles circle")
    for point in (5, 6):
        box = points.nth(point).bounding_box()
        visitor.page.mouse.move(box["x"] + 5, box["y"] + 5)
        visitor.page.mouse.down()
        visitor.page.mouse.move(box["x"] + 5, box["y"] - 30, steps=3)
        visitor.page.mouse.up()
        visitor.settle()
    expect(visitor.text("the log loss is")).to_be_visible()
    visitor.settle()
    visitor.text("the log loss is").scroll_into_view_if_needed()
    shoot(visitor, "drawing", "the log loss is")
    visitor.go("Inspect")
    visitor.tab("Evaluate")
    with tempfile.TemporaryDirectory() as folder:
        visitor.page.goto(visitor.download("download_report", Path(folder)).as_uri())
        shoot(visitor, "report", "Summary")


def lecture(visitor: Visitor) -> None:
    visitor.open("?preset=paper")
    expect(visitor.text("test rows right")).to_be_visible()
    visitor.choose("paper_setting", "scaled-mean")
    expect(visitor.text("paper, scaled-mean TF")).to_be_visible()
    visitor.settle()
    visitor.await_frames()
    shoot(visitor, "train", "test rows right")
    visitor.go("Compare")
    visitor.tab("The paper's table")
    visitor.press("run_table")
    shoot(visitor, "paper-table", "Holm")
    visitor.go("Data")
    visitor.select("named_set", "Known curves")
    visitor.settle()
    visitor.go("Splines")
    visitor.choose("preset", "accurate")
    visitor.settle()
    visitor.tab("Curves")
    shoot(visitor, "splines", "in the wrong range")


def what_if(visitor: Visitor) -> None:
    """Record the README's animation: a prior is chosen, σ² is dragged, and a text is typed."""
    page, frames = visitor.page, []

    def record(milliseconds: int) -> None:
        page.wait_for_timeout(60)
        picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
        frames.append((picture, milliseconds))

    def ready(said: str) -> None:
        expect(visitor.text(said)).to_be_visible()
        visitor.settle()
        visitor.await_frames()

    visitor.open()
    ready("test rows right")
    record(1500)
    visitor.select("set_prior_mean", "TF*IDF")
    ready("Changed:")
    record(2200)
    last = int(visitor.slider("sigma2").get_attribute("max") or 0)
    own = int(visitor.slider("sigma2").input_value())
    visitor.drag("sigma2", own / last)
    for stop in [*range(own - 1, 0, -1), *range(2, own + 1)]:
        box = visitor.slider("sigma2").bounding_box()
        page.mouse.move(box["x"] + 8 + (box["width"] - 16) * stop / last, box["y"] + 8)
        record(1400 if stop == 1 else 300)
    page.mouse.up()
    message = page.locator(".whatif textarea")
    message.fill("")
    for word in re.findall(r"\w+ ?", "you charged me twice so I want my money back"):
        message.press_sequentially(word)
        record(2500 if word == "back" else 350)
    pictures, durations = zip(*frames, strict=True)
    # One palette for all, so that no colour flickers.
    palette = Image.fromarray(np.vstack(pictures)).quantize(255, Image.Quantize.FASTOCTREE)
    first, *others = (own.quantize(palette=palette, dither=Image.Dither.NONE) for own in pictures)
    first.save(
        HERE / "what-if.gif", save_all=True, append_images=others, duration=durations, loop=0
    )


SCENES = {scene.__name__: scene for scene in (keywords, label, table, lecture, what_if)}

if __name__ == "__main__":
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = launch(playwright)
        for scene in sys.argv[1:] or SCENES:
            with (
                tempfile.TemporaryDirectory() as home,
                serve(Path(home)) as server,
                Visitor(browser, server.address) as visitor,
            ):
                SCENES[scene](visitor)
