"""The Splines page's tabs for all terms at a glance, and for the pairs among them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd
import streamlit as st

from maxent_core.explain.effects import CategoryEffect, Effect
from maxent_core.explain.overview import Overview, TermEffect
from maxent_core.explain.pair_effects import PairEffect
from maxent_core.plots import effects as plots
from pages.ui.runtime.jobs import Job
from pages.ui.session.tab import Session
from pages.ui.views.splines.tabs import classes_of, training_rows
from pages.ui.widgets.binding import bound, remembered
from pages.ui.widgets.chart import chart
from pages.ui.widgets.tabs import fold
from pages.ui.widgets.text import code_span
from pages.ui.widgets.waiting import result_of

TABS = "spline_tab"
_PLOTTED = 12
_HOW_TO_READ = """
- A term is one column, or a pair of columns such as `a*b`.
- A curve shows how a column multiplies the odds of the class. Its band is a 95% interval.
- In a pair's map, blue favours the class and orange favours the others.
- A grey term is within noise: the rows don't show that it matters.
- Importance is the mean size of the term's part of the score.
"""


@dataclass(frozen=True)
class _Found:
    overview: Overview
    effect: Callable[[TermEffect], Effect | CategoryEffect | PairEffect]


def _overview(session: Session) -> _Found | None:
    dataset, config = session.dataset, session.config()

    def work(job: Job[_Found]) -> _Found:
        rows = training_rows(dataset, config)
        overview = Overview(
            session.space.fit(dataset, config, job).model, rows.inputs, rows.weights
        )
        effect = cache(overview.effect)
        for term in overview.terms[:_PLOTTED]:
            job.checkpoint()
            effect(term)
        return _Found(overview, effect)

    with st.container():
        return result_of(
            session.jobs.get("overview", (dataset.fingerprint, config), work), "Training"
        )


def _class_box(session: Session) -> str:
    classes, first = classes_of(session)
    return st.selectbox(
        "Class", classes, width=200, **remembered(session, "effect_class", first, classes)
    )


def _open(session: Session, term: TermEffect, label: str) -> None:
    session.choices["pair" if term.pair else "number_column"] = term.term
    session.choices[f"classes_{session.data.key}"] = [label]
    st.session_state[TABS] = "Interactions" if term.pair else "Curves"


def overview_tab(session: Session) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = _class_box(session)
        summary = st.container(width=640)
    if not (found := _overview(session)):
        return
    terms = found.overview.terms
    summary.text(found.overview.describe(), width="stretch")
    effects = {term: found.effect(term) for term in terms[:_PLOTTED]}
    sizes = [
        np.abs(e.score(label)).max() for e in effects.values() if not isinstance(e, PairEffect)
    ]
    # One jagged curve must not flatten all the others.
    reach = 1.4 * max(float(np.quantile(sizes or [1], 0.75, method="higher")), 0.2)
    st.caption(
        "Each plot shows how a column moves the odds of the class. Click a name to look closer."
    )
    with st.container(horizontal=True):
        for n, (term, effect) in enumerate(effects.items()):
            with st.container(width=208, gap=None):
                st.button(
                    code_span(term.term),
                    f"open_term_{n}",
                    "Look closer",
                    _open,
                    (session, term, label),
                    type="tertiary",
                )
                noise = "" if term.beyond_noise else " · within noise"
                st.caption(f"importance {term.importance:.2f}{noise}")
                figure = plots.thumbnail(effect, label, term.beyond_noise, reach)
                chart(figure, f"term_{n}", f"The effect of {term.term}", (term.term, label))
    if len(terms) > _PLOTTED:
        st.caption(f"The {_PLOTTED} most important of {len(terms):,} terms are plotted.")
    fold(session, "reading_terms", "How to read these plots", partial(st.markdown, _HOW_TO_READ))
    fold(session, "all_terms", "All terms, as a table", partial(_table, terms))


def _table(terms: Sequence[TermEffect]) -> None:
    table = pd.DataFrame(
        [(t.term, t.kind, t.importance, t.freedom, t.verdict) for t in terms],
        columns=["term", "kind", "importance", "freedom", "verdict"],
    )
    bars = st.column_config.ProgressColumn(format="%.2f", max_value=max(terms[0].importance, 0.01))
    formats = {"importance": bars, "freedom": st.column_config.NumberColumn(format="%.1f")}
    st.dataframe(table, hide_index=True, column_config=formats)
    st.caption(
        "Freedom is the number of a term's weights that the rows decide rather than the prior. "
        "It is about 1 for a straight line."
    )


def interactions_tab(session: Session) -> None:
    config = session.config().for_columns(session.dataset.roles.values())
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
