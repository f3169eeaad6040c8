"""How soon the dashboard answers, in Chromium, with a warm server on the same machine."""

import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect, sync_playwright

from benchmarks.common import arguments, await_idle, load, publish, timed
from maxent_core import Config, train
from maxent_core.training import FeatureCache
from pages.ui.session.settings import Settings
from pages.ui.views.learn.lessons import LESSONS
from tests.browser.driving import Visitor, launch, serve

# Readies a control, and returns the one key press or click that is timed.
Change = Callable[[Any], Callable[[], object]]


@dataclass(frozen=True)
class Measured:
    what: str
    seconds: Sequence[float]
    # The seconds that the same fits take in Python.
    core: Sequence[float] = ()

    def row(self, lesson: float) -> list[str]:
        took = f"{median(self.seconds):.2f} s (worst {max(self.seconds):.2f})"
        core = f"{median(self.core):.2f} s" if self.core else ""
        return [self.what, took, f"{median(self.seconds) / lesson:.1f}", core]


def typed(key: str, text: object) -> Change:
    def ready(visitor: Any) -> Callable[[], object]:
        visitor.widget(key).locator("input").fill(str(text))
        return partial(visitor.page.keyboard.press, "Enter")

    return ready


def clicked(target: Any) -> Callable[[], object]:
    """Playwright's own click first waits some frames for its target to stand still."""
    target.hover()
    target.page.mouse.down()
    return target.page.mouse.up


def chosen(key: str, option: str) -> Change:
    return lambda visitor: clicked(visitor.widget(key).get_by_text(option, exact=True))


def until_redrawn(visitor: Any, chart: str, act: Callable[[], object], also: str = "true") -> float:
    visitor.settle()
    plot = f"document.querySelector('.st-key-{chart} .maxent-chart')"
    # In one lesson, the slider moves only a rule.
    rules = f"{plot}?.layout?.shapes" if chart.startswith("lesson_") else "null"
    shown = f"JSON.stringify([{plot}?.data, {rules}])"
    visitor.page.evaluate(f"window.shownBefore = {shown}")
    began = perf_counter()
    act()
    visitor.page.wait_for_function(
        f"Boolean({also}) && Boolean({plot}?.data) && {shown} !== window.shownBefore"
    )
    return perf_counter() - began


def until_result(visitor: Any, change: Change) -> float:
    """Until Train has the screen and the figures of another finished run."""
    caption = visitor.page.get_by_test_id("stText").filter(has_text=re.compile(r"^#\d+ "))
    before = caption.inner_text().split()[0]
    is_another = f"""[...document.querySelectorAll('[data-testid=stText]')].some(
        line => /^#\\d+ /.test(line.textContent) && !line.textContent.startsWith('{before} '))
        && document.querySelector('.st-key-headline')"""
    act = change(visitor)
    visitor.settle()
    screen = "document.querySelector('.whatif')?.dataset.shown"
    shown = visitor.page.evaluate(screen)
    began = perf_counter()
    act()
    visitor.page.wait_for_function(f"Boolean({is_another}) && {screen} !== '{shown}'")
    return perf_counter() - began


def config_on_show(visitor: Any) -> Config:
    visitor.settle()
    return Settings.from_address(dict(parse_qsl(urlsplit(visitor.page.url).query))).config()


class Training:
    """The Train page, and the core on the same data."""

    def __init__(self, visitor: Any, name: str, folder: Path, pid: int) -> None:
        self.visitor, self.pid, self.dataset = visitor, pid, load(name, folder)
        visitor.upload(folder / f"{name}.csv.gz")
        visitor.go("Train")
        self.await_result()
        visitor.more_settings()

    def await_result(self) -> None:
        self.visitor.settle()
        expect(self.visitor.metric("Test accuracy")).to_be_visible()

    def changes(self, what: str, preset: str, changes: Sequence[Change]) -> Measured:
        self.visitor.choose("preset", preset)
        self.await_result()
        configs, seconds = [config_on_show(self.visitor)], []
        for change in changes:
            seconds.append(until_result(self.visitor, change))
            configs.append(config_on_show(self.visitor))
        await_idle(self.pid)
        # As in the dashboard, each fit finds the features of those before it.
        cache = FeatureCache()
        core = [timed(partial(train, self.dataset, own, cache=cache))[1] for own in configs]
        return Measured(f"{what}, to the final result", seconds, core[1:])

    def sigma2s(self, name: str) -> Iterator[Measured]:
        changes = [typed("set_sigma2", sigma2) for sigma2 in (3, 30, 10, 300, 20)]
        yield self.changes(f"{name}: another σ²", "accurate", changes)
        back = [until_result(self.visitor, change) for change in changes]
        yield Measured(f"{name}: back to a σ² that was run", back)


def knots(visitor: Any) -> Iterator[Measured]:
    visitor.go("Splines")
    visitor.tab("Curves")
    has_band = "document.querySelector('.st-key-effects .maxent-chart')?.data?.some(t => t.fill)"
    for preset in ("accurate", "auto"):
        visitor.choose("preset", preset)
        visitor.settle()
        first, whole = [], []
        for middle in (20, 30, 40, 50, 60):
            act = typed("typed_knots", f"5, {middle}, 150, 330")(visitor)
            first.append(until_redrawn(visitor, "effects", act))
            whole.append(first[-1] + timed(partial(visitor.page.wait_for_function, has_band))[1])
        # The first move also pays for what is learned once.
        yield Measured(f"MAGIC, {preset}: from new knots to the new curve", first[1:])
        yield Measured("… and to its band and the other treatments", whole[1:])


def lessons(visitor: Any, pid: int) -> Iterator[float]:
    visitor.go("Learn")
    await_idle(pid)
    for title in list(LESSONS)[:-1]:  # the last has no slider
        visitor.tab(title)
        if title == "6 Splines":
            visitor.choose("lesson_treatment", "spline")
        main = visitor.page.get_by_test_id("stMain")
        chart = main.locator("[class*=st-key-lesson_]:has(.maxent-chart)").get_attribute("class")
        key = chart.split("st-key-")[1].split()[0]
        main.get_by_role("slider").first.focus()
        for move in ("ArrowRight", "ArrowLeft", "ArrowRight"):
            yield until_redrawn(visitor, key, partial(visitor.page.keyboard.press, move))


def after_restart(visitor: Any, what: str, page: str, chart: str) -> Iterator[Measured]:
    """From Train to the page's first chart."""
    seconds = []
    for _ in range(3):
        visitor.go("Train")
        link = visitor.page.get_by_test_id("stTopNavLink").filter(has_text=page).last
        seconds.append(until_redrawn(visitor, chart, clicked(link)))
    yield Measured(f"{what}: opening {page} after a restart", seconds[:1])
    yield Measured("… and again, with the model in memory", seconds[1:])


@contextmanager
def dashboard(browser: Any, folder: Path) -> Iterator[tuple[Any, int]]:
    with serve(folder) as server, Visitor(browser, server.address) as visitor:
        visitor.open()
        expect(visitor.metric("Test accuracy")).to_be_visible()
        await_idle(server.process.pid)
        yield visitor, server.process.pid


def measure(browser: Any, folder: Path, data: Path) -> Iterator[Measured]:
    with dashboard(browser, folder) as (visitor, pid):
        yield Measured("A lesson's slider, to its new figure", list(lessons(visitor, pid)))
        atis = Training(visitor, "atis", data, pid)
        settings = ("scaled-mean", "init", "mean", "scaled-init")
        changes = [chosen("paper_setting", setting) for setting in settings]
        yield atis.changes("ATIS: another of the paper's settings", "paper", changes)
        yield from atis.sigma2s("ATIS")
    with dashboard(browser, folder) as (visitor, pid):
        yield from after_restart(visitor, "ATIS", "Inspect", "explanation")
        magic = Training(visitor, "magic", data, pid)
        yield from magic.sigma2s("MAGIC")
        changes = [chosen("set_continuous", "bucket"), chosen("set_continuous", "moment")]
        yield magic.changes("MAGIC, auto: other features", "auto", changes)
        yield from knots(visitor)
        visitor.tab("Overview")
        expect(visitor.widget("term_0")).to_be_visible()
        visitor.go("Train")
        magic.await_result()
    with dashboard(browser, folder) as (visitor, pid):
        yield from after_restart(visitor, "MAGIC, auto", "Splines", "term_0")


def main() -> None:
    options = arguments(__doc__)
    expect.set_options(timeout=60_000)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        measured = list(measure(launch(playwright), Path(folder), options.data))
    lesson = median(measured[0].seconds)
    header = ["What", "Median", "In lessons", "The fit alone"]
    publish("dashboard", header, [each.row(lesson) for each in measured], options.write)


if __name__ == "__main__":
    main()
