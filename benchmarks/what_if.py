"""How soon Train's screen follows a drag or a key, in Chromium, against a lesson's slider."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
from playwright.sync_api import expect, sync_playwright

from benchmarks.common import argument_parser, publish
from benchmarks.dashboard import dashboard, lessons
from maxent_core.data.samples import SAMPLES
from tests.browser.driving import launch

SETS = ("call_routing", "atis", "moons", "magic")
TEXT = "i want a refund for the flight that you charged twice"
NUMBER = "0.123456789"
# From the moment of the pointer's or the key's event to the end of the frame that shows its effect.
RECORD = """() => {
  window.redraws = [];
  let began = 0;
  for (const name of ['pointermove', 'keydown']) {
    addEventListener(name, (event) => { began = event.timeStamp; }, true);
  }
  addEventListener('input', () => {
    const own = began;
    requestAnimationFrame(() => setTimeout(() => redraws.push(performance.now() - own)));
  }, true);
}"""


def percentile_95(page: Any) -> float:
    page.wait_for_timeout(200)
    return float(np.percentile(page.evaluate("redraws.splice(0)"), 95))


def drag_there_and_back(page: Any, slider: Any) -> None:
    """Go through every stop three times, and let go where it was, which makes no run."""
    box, last, own = slider.bounding_box(), int(slider.get_attribute("max")), slider.input_value()

    def point_at(stop: int) -> None:
        page.mouse.move(box["x"] + 8 + (box["width"] - 16) * stop / last, box["y"] + 8)
        page.wait_for_timeout(40)

    point_at(int(own))
    page.mouse.down()
    for stop in [*range(last + 1)] * 3 + [int(own)]:
        point_at(stop)
    page.mouse.up()


def measure(visitor: Any, name: str, folder: Path | None, lesson: float) -> list[str]:
    page, sent = visitor.page, []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    if folder and name not in SAMPLES:
        visitor.upload(folder / f"{name}.csv.gz")
    visitor.open("" if folder and name not in SAMPLES else f"?data={name}&preset=auto")
    page.wait_for_selector(".whatif .headline strong", timeout=300_000)
    began = perf_counter()
    page.wait_for_function(
        "[...document.querySelector('.whatif .marks').children].every(mark => mark.className)",
        timeout=300_000,
    )
    first = perf_counter() - began
    visitor.await_frames()
    whole = perf_counter() - began
    visitor.settle()
    sent.clear()
    page.evaluate(RECORD)
    for slider in page.locator(".whatif input[type=range]:visible").all():
        drag_there_and_back(page, slider)
    drag = percentile_95(page)
    box = page.locator(".whatif .fields :is(textarea, input)").first
    typed = TEXT if page.locator(".whatif textarea").count() else NUMBER
    box.select_text()
    box.press_sequentially(typed, delay=40)
    key = percentile_95(page)
    figures = (f"{own:.0f} ms ({own / 1000 / lesson:.2f} lessons)" for own in (drag, key))
    return [name, *figures, str(len(sent)), f"{first:.1f} s", f"{whole:.1f} s"]


def rows(browser: Any, home: Path, names: list[str], folder: Path | None) -> Iterator[list[str]]:
    with dashboard(browser, home) as (visitor, pid):
        lesson = median(lessons(visitor, pid))
        for name in names:
            yield measure(visitor, name, folder, lesson)
        yield ["A lesson's slider, median", f"{1000 * lesson:.0f} ms", "", "", "", ""]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("sets", nargs="*", default=SETS)
    options = parser.parse_args()
    expect.set_options(timeout=60_000)
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        measured = list(rows(launch(playwright), Path(home), options.sets, options.data))
    header = ["Data", "A drag, 95th percentile", "A key, 95th percentile", "Messages to the server"]
    publish("what_if", [*header, "First slider ready", "All ready"], measured, options.write)


if __name__ == "__main__":
    main()
