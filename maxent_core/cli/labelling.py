"""What `maxent suggest` and `maxent suspects` share."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from maxent_core.base.errors import Cure, InputError
from maxent_core.base.notices import Notice
from maxent_core.cli import console
from maxent_core.cli.flags import Flags
from maxent_core.cli.outputs import check_writable, write_text

if TYPE_CHECKING:
    from maxent_core.config import Config
    from maxent_core.labelling.pool import Pool
    from maxent_core.labelling.sheets import Sheet


def check_out(out: Path | None, as_json: bool) -> None:
    """No earlier sheet is replaced, since someone may have typed labels into it."""
    if out and out.is_file() and out.stat().st_size:
        raise InputError(
            f"{out} exists, and may hold your work. Delete it first, or name another file.",
            Cure("out"),
        )
    check_writable(out, "predictions")
    if out and not as_json and out.suffix.lower() not in (".csv", ".json"):
        raise InputError(f"The name {out} must end in .csv or .json.", Cure("out"))


def load(flags: Flags, data: list[str], is_measured: bool) -> tuple["Pool", "Config"]:
    from maxent_core.data.loading import load_tables
    from maxent_core.experiments.tuning import ONLY_SIGMA2, tune
    from maxent_core.labelling.pool import Pool

    config, options = flags.without_auto().config(), flags.options()
    if config.prior_model and (origin := flags.load(*data).origin):
        options = origin.options  # with the earlier model's roles
    with console.working(f"Reading {', '.join(data)}"):
        held_out = {part: flags.given.get(part) for part in ("dev", "test")}
        table, others = load_tables(data, options, **held_out)
        pool = Pool(table, options, others, is_measured)
    if "split_seed" in flags.given and not is_measured and options.shots is None:
        message = "--split-seed has no effect: no labelled row is held out at random."
        console.notify([Notice("ignored-setting", message)])
    if flags != flags.without_auto():
        config = tune(pool.base, config, ONLY_SIGMA2).config
    return pool, config


def write(sheet: "Sheet", out: Path | None, as_json: bool) -> None:
    from maxent_core.base.spreadsheet import BYTE_ORDER_MARK, to_csv

    console.notify(sheet.notices)
    if as_json or (out and out.suffix.lower() == ".json"):
        write_text([json.dumps(sheet.records, indent=2), "\n"], out)
        return
    figures = {name: own.round(4) for name, own in sheet.table.select_dtypes("float").items()}
    text = to_csv(sheet.table.assign(**figures).astype("str").fillna(""))

    # Marked even if it is ASCII, so that Excel saves as UTF-8 what people then type.
    write_text([BYTE_ORDER_MARK, text], out)
