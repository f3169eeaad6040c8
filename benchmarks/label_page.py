"""How soon the Label page answers a key, beside a lesson, and whether fast typing loses a label."""

import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from playwright.sync_api import expect, sync_playwright

from benchmarks.common import arguments, load, publish
from benchmarks.dashboard import lessons
from tests.browser.driving import Visitor, launch, serve
from tests.browser.labelling import Desk

SEEDS_PER_CLASS = 2
KEYS_TIMED, KEYS_TYPED = 40, 150
# A quick reader, whose keys come while the model refits; and faster than anyone can read.
PAUSE_MS, TYPING_MS = 400, 50
_NEXT_ROW = "([card, row]) => card.dataset.row && card.dataset.row !== row"
_CONFIRMED = "saving => saving.dataset.unsaved === '0'"


def pool_file(data: Path | None, folder: Path) -> Path:
    """The test rows keep their labels, so the curve is measured too."""
    rows = load("banking77", data).frame(slice(None)).sample(frac=1, random_state=0)
    is_test = rows["split"] == "test"
    is_seed = rows.groupby(["label", is_test]).cumcount() < SEEDS_PER_CLASS
    rows["label"] = rows["label"].where(is_test | is_seed, "")
    rows["split"] = np.where(is_test, "test", "train")
    rows.to_csv(folder / "pool.csv", index=False)
    return folder / "pool.csv"


def row(what: str, seconds: list[float]) -> list[str]:
    figures = f"median {statistics.median(seconds):.3f} s, worst {max(seconds):.3f} s"
    return [what, f"{figures} of {len(seconds)}"]


def keys(desk: Any) -> Iterator[list[str]]:
    page, shown, confirmed = desk.page, [], []
    card, saving = desk.card.element_handle(), desk.part(".saving").element_handle()
    for number in range(KEYS_TIMED):
        page.wait_for_timeout(PAUSE_MS)
        before, began = card.get_attribute("data-row"), perf_counter()
        page.keyboard.press("12"[number % 2])
        page.wait_for_function(_NEXT_ROW, arg=[card, before])
        shown.append(perf_counter() - began)
        page.wait_for_function(_CONFIRMED, arg=saving)
        confirmed.append(perf_counter() - began)
    yield row("From a key to the next row", shown)
    yield row("From a key to its label confirmed as stored", confirmed)


def typing(visitor: Any, desk: Any, folder: Path) -> Iterator[list[str]]:
    desk.watch().page.keyboard.type("12345" * (KEYS_TYPED // 5), delay=TYPING_MS)
    desk.saved()
    rows = pd.read_csv(visitor.download("download_labels", folder))
    given = rows[rows["label_source"] == "given here"]
    stored = set(zip(given.index + 2, given["label"], strict=True))
    right, refused = len(stored & set(desk.meant)), desk.keys_while_stopped
    yield [
        f"{KEYS_TYPED} keys, {TYPING_MS} ms apart",
        f"{right} stored as shown, {refused} refused while the desk said that it had stopped, "
        f"{KEYS_TYPED - right - refused} lost; "
        f"{len(stored) - KEYS_TIMED - right} on another row or class",
    ]


def main() -> None:
    options = arguments(__doc__)
    expect.set_options(timeout=60_000)
    with (
        tempfile.TemporaryDirectory() as name,
        sync_playwright() as playwright,
        serve(folder := Path(name)) as server,
        Visitor(launch(playwright), server.address) as visitor,
    ):
        visitor.open("learn")
        lesson = row(
            "From a lesson's slider to its chart", list(lessons(visitor, server.process.pid))
        )
        visitor.upload(pool_file(options.data, folder))
        visitor.press("label_rows")
        desk = Desk(visitor.page).ready()
        rows = [*keys(desk), lesson, *typing(visitor, desk, folder)]
    publish("label_page", ["What", "Measured"], rows, options.write)


if __name__ == "__main__":
    main()
