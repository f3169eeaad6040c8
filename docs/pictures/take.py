"""Take the manual's screenshots again: `python -m docs.pictures.take [SCENE ...]`."""

import io
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.browser.driving import Visitor, launch, serve

HERE = Path(__file__).parent
SAMPLES = HERE.parent.parent / "sample_data"


def shoot(visitor: Visitor, name: str, once_it_says: str) -> None:
    expect(visitor.page.get_by_text(once_it_says).first).to_be_visible()
    visitor.page.mouse.move(0, 0)
    visitor.page.wait_for_timeout(3000)  # for the curves to finish growing
    picture = Image.open(io.BytesIO(visitor.page.screenshot())).convert("RGB")
    picture.quantize(256, Image.Quantize.FASTOCTREE).save(HERE / f"{name}.png", optimize=True)


def router(visitor: Visitor) -> None:
    visitor.open()
    visitor.upload(SAMPLES / "call_routing_unlabelled.csv")
    visitor.press("no_labels")
    visitor.settle()
    visitor.go("Train")
    visitor.text("From a file").click()
    keywords = visitor.page.get_by_test_id("stPopoverBody").locator("input[type=file]")
    keywords.set_input_files(SAMPLES / "call_routing_keywords.csv")
    expect(visitor.text("so the model is the prior")).to_be_visible()
    visitor.page.keyboard.press("Escape")
    shoot(visitor, "keywords", "so the model is the prior")
    visitor.go("Inspect")
    shoot(visitor, "why", "The prior gave")


def table(visitor: Visitor) -> None:
    visitor.open()
    visitor.upload(SAMPLES / "tickets.csv")
    visitor.go("Splines")
    shoot(visitor, "effects", "beyond noise")
    visitor.go("Inspect")
    visitor.tab("Trust")
    visitor.type("trust_costs", "5:1")
    shoot(visitor, "costs", "At the threshold 0.167")
    visitor.tab("Evaluate")
    with tempfile.TemporaryDirectory() as folder:
        visitor.page.goto(visitor.download("download_report", Path(folder)).as_uri())
        shoot(visitor, "report", "Summary")


def lecture(visitor: Visitor) -> None:
    visitor.open("?preset=paper")
    for setting in ("mean", "scaled-mean"):
        expect(visitor.text("test rows are right")).to_be_visible()
        visitor.choose("paper_setting", setting)
        expect(visitor.text(f"paper, {setting} TF")).to_be_visible()
        visitor.settle()
    shoot(visitor, "train", "test rows are right")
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


SCENES = {"router": router, "table": table, "lecture": lecture}

if __name__ == "__main__":
    expect.set_options(timeout=60_000)
    with (
        tempfile.TemporaryDirectory() as home,
        sync_playwright() as playwright,
        serve(Path(home), "--shared") as server,
    ):
        browser = launch(playwright)
        for scene in sys.argv[1:] or SCENES:
            with Visitor(browser, server.address) as visitor:
                SCENES[scene](visitor)
