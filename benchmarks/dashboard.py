"""How soon the dashboard answers, in Chromium, with a warm server on the same machine."""

import statistics
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from time import perf_counter
from typing import Any

from playwright.sync_api import expect, sync_playwright

from benchmarks.common import arguments, publish
from pages.ui.views.learn.lessons import LESSONS
from tests.browser.driving import Visitor, launch, serve


def row(what: str, seconds: list[float]) -> list[str]:
    return [
        what,
        f"median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s of {len(seconds)}",
    ]


def until_redrawn(visitor: Any, chart: str, act: Callable[..., object], *given: object) -> float:
    visitor.settle()
    with visitor.redrawn(chart):
        began = perf_counter()
        act(*given)
    return perf_counter() - began


def training(visitor: Any) -> Iterator[list[str]]:
    visitor.go("Train")
    visitor.choose("preset", "paper")
    expect(visitor.text("Stopped early")).to_be_visible()
    visitor.watch_frames("curves")
    seconds = []
    for setting in ("scaled-mean", "init", "mean", "scaled-init"):
        visitor.settle()
        visitor.choose("paper_setting", setting)
        expect(visitor.text(f"{setting} TF*IDF · Stopped early")).to_be_visible()
        visitor.settle()
        frames, clicked = visitor.frames(), visitor.page.evaluate("window.clickedAt")
        old = [frame for frame in frames if frame["at"] < clicked][-1]["colour"]
        first = next(f for f in frames if f["at"] > clicked and f["points"] and f["colour"] != old)
        seconds.append((first["at"] - clicked) / 1000)
    yield row("ATIS: from the click to the new run's first point", seconds)
    yield [
        "ATIS: blank frames of the live chart",
        f"{sum(not f['drawn'] for f in frames)} of {len(frames)}",
    ]


def knots(visitor: Any) -> Iterator[list[str]]:
    visitor.go("Splines")
    visitor.tab("Curves")
    for preset in ("accurate", "auto"):
        visitor.choose("preset", preset)
        first, whole = [], []
        for middle in (20, 30, 40, 50, 60, 70):
            visitor.settle()
            began = perf_counter()
            with visitor.redrawn("effects"):
                visitor.type("typed_knots", f"5, {middle}, 150, 330")
            first.append(perf_counter() - began)
            visitor.page.wait_for_function(
                "document.querySelector('.st-key-effects .maxent-chart').data.some(t => t.fill)"
            )
            whole.append(perf_counter() - began)
        # The first move also pays for what is learned once.
        yield row(f"MAGIC, {preset}: from new knots to the new curve", first[1:])
        yield row("… and to its band and the other treatments", whole[1:])


def lessons(visitor: Any) -> Iterator[list[str]]:
    visitor.go("Learn")
    for title in LESSONS:
        visitor.tab(title)
        if title == "6 Splines":
            visitor.choose("lesson_treatment", "spline")
        main = visitor.page.get_by_test_id("stMain")
        slider = main.get_by_role("slider").first
        chart = main.locator("[class*=st-key-lesson_]:has(.maxent-chart)").get_attribute("class")
        key = chart.split("st-key-")[1].split()[0]
        moves = ("ArrowRight", "ArrowLeft") * 2
        yield row(f"Lesson {title}", [until_redrawn(visitor, key, slider.press, m) for m in moves])


def main() -> None:
    options = arguments(__doc__)
    expect.set_options(timeout=60_000)
    with (
        tempfile.TemporaryDirectory() as folder,
        sync_playwright() as playwright,
        serve(Path(folder)) as server,
        Visitor(launch(playwright), server.address) as visitor,
    ):
        visitor.open("learn?tab=7 Noise")
        visitor.upload(options.data / "atis.csv.gz")
        rows = list(training(visitor))
        visitor.upload(options.data / "magic.csv.gz")
        rows += [*knots(visitor), *lessons(visitor)]
    publish("dashboard", ["What", "Measured"], rows, options.write)


if __name__ == "__main__":
    main()
