"""`maxent train --page`: the what-if screen as one HTML file."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from maxent_core.base.errors import InputError
from maxent_core.base.notices import Notice
from maxent_core.base.writing import atomic_write
from maxent_core.cli import console

if TYPE_CHECKING:
    from maxent_core.data.dataset import Dataset
    from maxent_core.training import Fit

File = Annotated[
    Path | None,
    typer.Option("--page", metavar="FILE.html", help="Write a what-if page that works offline."),
]
Title = Annotated[
    str | None, typer.Option(metavar="TEXT", help="The page's title.", rich_help_panel="Results")
]
Note = Annotated[
    str | None,
    typer.Option(metavar="TEXT", help="A note under the page's title.", rich_help_panel="Results"),
]
Rows = Annotated[
    bool,
    typer.Option(
        "--page-rows", help="Let the page hold rows of your data.", rich_help_panel="Results"
    ),
]


@dataclass(frozen=True)
class Page:
    file: Path
    title: str | None
    note: str
    with_rows: bool


def asked_for(file: Path | None, title: str | None, note: str | None, rows: bool) -> Page | None:
    if file is None and (title or note or rows):
        raise InputError("A page's title, note or rows need a page. Name its file (--page).")
    return Page(file, title, note or "", rows) if file else None


def write(page: Page, dataset: "Dataset", fit: "Fit") -> None:
    """Write the page. A model with a prior has the same model without it for its baseline."""
    from maxent_core.config.choosing import without_prior
    from maxent_core.data.loading import NAMED_SETS
    from maxent_core.whatif.page import page_html
    from maxent_core.whatif.screen import Fitter, WhatIf

    origin, baseline = dataset.origin, None
    is_public = bool(
        origin
        and origin.data in NAMED_SETS
        and not (origin.dev or origin.test or origin.more or Path(origin.data).exists())
    )
    with console.working("Working out the page") as bar:
        fitter = Fitter(watch=lambda progress: bar.show(progress.describe()))
        if fit.report.config.prior:
            with suppress(InputError):  # without the prior there may be nothing to learn from
                baseline = fitter.fit(dataset, without_prior(fit.report.config))
        with_rows = page.with_rows or is_public
        what_if = WhatIf(dataset, fit, baseline, is_pinned=bool(baseline), with_rows=with_rows)
        html = page_html(what_if, fitter, page.title or dataset.name, page.note)
    with atomic_write(page.file) as file:
        file.write(html.encode(errors="replace"))
    if not what_if.has_frames:
        told = "This data is too large to work out fits ahead, so the page has no sliders."
        console.notify([Notice("page-without-sliders", told)])
