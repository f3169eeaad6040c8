"""The Splines page's tabs for all terms at a glance, and for the pairs among them."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypedDict

import numpy as np
import pandas as pd
import streamlit as st

from maxent_core.base.notices import Notice
from maxent_core.config.resolving import resolve
from maxent_core.explain.effects import CategoryEffect, Effect
from maxent_core.explain.overview import Overview, TermEffect
from maxent_core.explain.pair_effects import PairEffect
from maxent_core.plots import effects as plots
from maxent_core.plots.style import Spec
from maxent_core.store.runs import digest, run_key
from maxent_core.training.columns import input_columns
from pages.ui.runtime.jobs import Job
from pages.ui.session.tab import Session
from pages.ui.views.splines import columns
from pages.ui.views.splines.tabs import classes_of, training_rows
from pages.ui.widgets import text
from pages.ui.widgets.binding import bound, remembered
from pages.ui.widgets.chart import chart
from pages.ui.widgets.tabs import fold
from pages.ui.widgets.text import code_span
from pages.ui.widgets.waiting import result_of

TABS = "spline_tab"
_PLOTTED = 12
_TABULATED = ["term", "kind", "importance", "freedom", "verdict"]
_HOW_TO_READ = """
- A term is one column, or a pair of columns such as `a*b`.
- A curve shows how a column multiplies the odds of the class. Its band is a 95% interval.
- In a pair's map, blue favours the class and orange favours the others.
- Of a grey term, the rows don't show that it adds to the others, or else a setting hides it.
- Importance is the mean size of the term's part of the score.
"""


@dataclass(frozen=True)
class _Found:
    overview: Overview
    effect: Callable[[TermEffect], Effect | CategoryEffect | PairEffect]
    notices: Sequence[Notice]


class _Sheet(TypedDict):
    """All that the Overview tab shows for one class, as JSON can hold it."""

    sentence: str
    notices: list[dict[str, Any]]
    terms: list[dict[str, Any]]
    figures: list[Spec]


def _overview(session: Session) -> _Found | None:
    dataset, config = session.dataset, session.model_config()

    def work(job: Job[_Found]) -> _Found:
        rows = training_rows(dataset, config)
        fit = session.space.fit(dataset, config, job)
        overview = Overview(fit.model, rows)
        effect = cache(overview.effect)
        for term in overview.terms[:_PLOTTED]:
            job.checkpoint()
            effect(term)
        return _Found(overview, effect, fit.report.notices)

    with st.container():
        return result_of(
            session.jobs.get("overview", (dataset.fingerprint, config), work), "Training"
        )


def _class_box(session: Session) -> str:
    classes, first = classes_of(session)
    return st.selectbox(
        "Class", classes, width=200, **remembered(session, "effect_class", first, classes)
    )


def _sheet(found: _Found, label: str) -> _Sheet:
    terms = found.overview.terms
    effects = {term: found.effect(term) for term in terms[:_PLOTTED]}
    sizes = [
        np.abs(e.score(label)).max() for e in effects.values() if not isinstance(e, PairEffect)
    ]
    # One jagged curve must not flatten all the others.
    reach = 1.4 * max(float(np.quantile(sizes or [1], 0.75, method="higher")), 0.2)
    figures = (
        plots.thumbnail(effect, label, term.beyond_noise or term.is_drawn, reach)
        for term, effect in effects.items()
    )
    return {
        "sentence": found.overview.describe(),
        "notices": [notice.to_dict() for notice in found.notices],
        "terms": [
            {name: getattr(term, name) for name in _TABULATED}
            | {"is_real": bool(term.beyond_noise)}
            for term in terms
        ],
        "figures": [json.loads(figure.to_json()) for figure in figures],
    }


def _kept_sheet(session: Session, label: str) -> _Sheet | None:
    """It takes as long to work out as the model, so it is kept with it."""
    dataset, models = session.dataset, session.space.store.models
    readings = {column: reading.to_dict() for column, reading in dataset.readings.items()}
    key, name = run_key(dataset, session.model_config()), f"terms {digest([label, readings])}"
    sheet = models.note(key, name)
    if not sheet and (found := _overview(session)):
        models.add_note(key, name, sheet := _sheet(found, label))
    return sheet


def _open(session: Session, term: dict[str, Any], label: str) -> None:
    is_pair = term["kind"] == "pair"
    session.choices["pair" if is_pair else "number_column"] = term["term"]
    session.choices[f"classes_{session.data.key}"] = [label]
    st.session_state[TABS] = "Pairs" if is_pair else "Curves"


def overview_tab(session: Session) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = _class_box(session)
        summary = st.container(width=640)
    top, sheet = st.container(), None
    try:
        with st.container():
            if sheet := _kept_sheet(session, label):
                text.grave_notices(map(Notice.from_dict, sheet["notices"]))
                columns.what_it_cost(session)
    finally:  # so that a switch which is refused can be turned back
        with top:
            columns.fewer_columns(session, [own["term"] for own in sheet["terms"]] if sheet else [])
    if not sheet:
        return
    terms = sheet["terms"]
    can_switch = len(input_columns(session.dataset)) > 1 and not session.config().prior_model
    summary.text(sheet["sentence"], width="stretch")
    st.caption(
        "Each plot shows how a column moves the odds of the class. Click a name to look closer, "
        "or its cross to do without it."
    )
    with st.container(horizontal=True):
        for n, (term, figure) in enumerate(zip(terms, sheet["figures"], strict=False)):
            name, opening = term["term"], partial(_open, session, term, label)
            with st.container(width=208, gap=None):
                with st.container(horizontal=True, wrap=False, gap=None):
                    with st.container(width=184):
                        st.button(
                            code_span(name),
                            f"open_term_{n}",
                            on_click=opening,
                            type="tertiary",
                            wrap=False,
                        )
                    if can_switch and len(terms) > 1:
                        off = partial(columns.switch_off, session, name)
                        st.button(
                            ":material/close:", f"off_{n}", "Switch it off", off, type="tertiary"
                        )
                noise = "" if term["is_real"] else f" · {term['verdict'].split(',')[0]}"
                st.caption(f"importance {term['importance']:.2f}{noise}")
                chart(figure, f"term_{n}", f"The effect of {name}", (name, label))
    if len(terms) > _PLOTTED:
        st.caption(f"The {_PLOTTED} most important of {len(terms):,} terms are plotted.")
    fold(session, "reading_terms", "How to read these plots", partial(st.markdown, _HOW_TO_READ))
    fold(session, "all_terms", "All terms, as a table", partial(_table, terms))


def _table(terms: Sequence[dict[str, Any]]) -> None:
    table = pd.DataFrame(terms, columns=_TABULATED)
    bars = st.column_config.ProgressColumn(
        format="%.2f", max_value=max(terms[0]["importance"], 0.01)
    )
    formats = {"importance": bars, "freedom": st.column_config.NumberColumn(format="%.1f")}
    st.dataframe(table, hide_index=True, column_config=formats)
    st.caption(
        "Freedom is the number of a term's weights that the rows decide rather than the prior. "
        "It is about 1 for a straight line."
    )


def interactions(session: Session) -> None:
    st.markdown("**Interactions:** what a pair of columns adds to their own effects.")
    config = resolve(session.config(), session.dataset.roles.values())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = _class_box(session)
        chooser = st.container(width=300)
        wanted = "auto" if config.learns_variances else "all"
        st.toggle(
            "Use interactions",
            help="With learned variances, the pairs that earn a surface. With one σ², all pairs.",
            **bound(
                "all_pairs",
                bool(config.interaction),
                lambda on: session.change(interaction=wanted if on else ()),
            ),
        )
    if not (found := _overview(session)):
        return
    text.grave_notices(found.notices)
    if not (pairs := {term.term: term for term in found.overview.terms if term.pair}):
        why = (
            "No pair earned a surface, so"
            if "auto" in config.interaction and config.continuous == "spline"
            else "Without interactions,"
        )
        st.caption(f"{why} each column acts alone: its curve is the same whatever the others are.")
        return
    chosen = remembered(session, "pair", next(iter(pairs)), pairs)
    term = pairs[chooser.selectbox("Pair, the most important first", pairs, **chosen)]
    assert term.pair
    chart(
        plots.pair_map(term.pair, label), "surfaces", f"What {term.term} adds", (term.term, label)
    )
    sentence = (
        term.pair.describe(label) if term.beyond_noise else "This pair's effect is within noise."
    )
    st.text(f"{sentence} Cells without rows are left empty.", width="stretch")
