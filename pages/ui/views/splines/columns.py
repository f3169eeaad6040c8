"""The top of the Splines overview: how many columns the model needs, and which are switched off."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from maxent_core.base.errors import InputError, counted
from maxent_core.config import SETTINGS, Config
from maxent_core.evaluation.comparison import Comparison
from maxent_core.experiments.column_path import ColumnPath, Size, column_path
from maxent_core.plots.columns import quality_by_columns
from maxent_core.store.runs import run_key
from maxent_core.training import Report
from maxent_core.training.columns import input_columns
from pages.ui.runtime.jobs import Job
from pages.ui.session.tab import Session
from pages.ui.widgets.binding import bound
from pages.ui.widgets.chart import chart
from pages.ui.widgets.tabs import fold
from pages.ui.widgets.waiting import result_of

_FOLD, _NOTE = "fewer_columns", "column path"
# With fewer columns than this, the part begins folded away.
_WORTH_SHOWING = 10
_CHART_HEIGHT = 212
_ALL: dict[str, Any] = {"most_columns": 0, "leave_out": ()}


def _change(session: Session, **values: Any) -> None:
    before = session.config()
    session.change(**values)
    session.choices["columns_change"] = before, session.config()
    session.choices[f"fold_{_FOLD}"] = True  # which has the way back


def switch_off(session: Session, term: str) -> None:
    _change(session, leave_out=(*session.config().leave_out, term))


def fewer_columns(session: Session, terms: Sequence[str]) -> None:
    """`terms` are those of the model, or none while there is no model."""
    config, columns = session.config(), input_columns(session.dataset)
    if config.prior_model or len(columns) < 2:
        return
    is_wanted = len(columns) >= _WORTH_SHOWING or config != config.replace(**_ALL)

    def draw() -> None:
        left, right = st.columns([5, 4])
        told, off = right.container(), list(config.leave_out)
        right.multiselect(
            SETTINGS["leave_out"].label,
            list(dict.fromkeys([*terms, *columns, *off])),
            placeholder="Switch off a column or a pair",
            label_visibility="visible" if off else "collapsed",
            **bound("switched_off", off, lambda new: _change(session, leave_out=tuple(new))),
        )
        # It has its height from the start, so that the plots below stay where they are.
        with left.container(height=_CHART_HEIGHT, border=False):
            _path(session, told)

    fold(session, _FOLD, "Fewer columns", draw, is_wanted)


def _kept_path(session: Session) -> ColumnPath | None:
    """It takes several fits to work out, so it is kept with the model of all columns."""
    dataset, models = session.dataset, session.space.store.models
    every = session.config().replace(most_columns=0)
    key = run_key(dataset, session.model_config().replace(most_columns=0))
    if kept := models.note(key, _NOTE):
        return ColumnPath(tuple(Size(**own) for own in kept["sizes"]), kept["rows"])

    def work(job: Job[ColumnPath]) -> ColumnPath:
        return column_path(dataset, every, cache=session.space.cache)

    job = session.jobs.get("column path", (dataset.fingerprint, every), work)
    if path := result_of(job, "Trying fewer columns", 0.1):
        models.add_note(key, _NOTE, path.to_dict())
    return path


def _path(session: Session, told: st.delta_generator.DeltaGenerator) -> None:
    config = session.config()
    try:
        if not (path := _kept_path(session)):
            return
    except InputError as error:
        st.text(error.message, width="stretch")
        return
    offered = path.sizes[-1].columns
    in_use = min(config.most_columns or offered, offered)

    def take(columns: int) -> None:
        _change(session, most_columns=0 if columns >= offered else int(columns))

    about = "Held-out quality by the number of columns"
    chart(quality_by_columns(path, in_use), "column_path", about, on_click=take)
    told.text(path.describe(), width="stretch")
    with told.container(horizontal=True, vertical_alignment="center"):
        if path.smallest not in (in_use, offered):
            title, taking = f"Use {counted(path.smallest, 'column')}", partial(take, path.smallest)
            st.button(title, "use_fewest", on_click=taking, type="primary")
        if in_use < offered:
            st.button(f"Use all {offered:,}", "use_all", on_click=partial(take, offered))
        else:
            st.caption("A click on a point takes that model.")


def what_it_cost(session: Session) -> None:
    """Compare with the model before the last change here, or else with that of all columns."""
    dataset, config = session.dataset, session.config()
    if config.prior_model or config == (whole := config.replace(**_ALL)):
        return
    before, after = session.choices.get("columns_change", (whole, config))
    before = before if after == config != before else whole

    def work(job: Job[str]) -> str:
        old, new = (session.space.fit(dataset, own, job).report for own in (before, config))
        return _compared(old, new, _title(before))

    job = session.jobs.get("columns cost", (dataset.fingerprint, before, config), work)
    with suppress(InputError):  # the settings before may have been refused
        if sentence := result_of(job, "Comparing", 0.3):
            st.text(sentence, width="stretch")


def _title(config: Config) -> str:
    is_whole = config == config.replace(**_ALL)
    return "the model of all columns" if is_whole else "the model before this change"


def _compared(old: Report, new: Report, other: str) -> str:
    if (split := new.headline_split) == "train":
        return ""
    before, after = old.scored[split], new.scored[split]
    areas = [own.value for own in (before.auc, after.auc) if own]
    moved = f"accuracy went from {before.accuracy:.1%} to {after.accuracy:.1%}"
    moved = "AUC went from {:.3f} to {:.3f}".format(*areas) if areas else moved
    return f"The {split} {moved}. {Comparison.of(before, after).describe(other)}"
