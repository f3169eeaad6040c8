"""A run's figures, and the ways to repeat it."""

import math
from collections.abc import Sequence
from functools import partial

import streamlit as st

from maxent_core.base.errors import counted
from maxent_core.export import repeating
from maxent_core.plots.style import run_colour
from maxent_core.plots.training import scale_curve, variance_rounds
from maxent_core.priors.base import OracleReport
from maxent_core.reading.options import Origin
from maxent_core.store.runs import Run
from maxent_core.training import Report, wording
from pages.ui.session.tab import Session
from pages.ui.views.train import own_prior
from pages.ui.widgets.chart import chart
from pages.ui.widgets.fitting import has_no_judges
from pages.ui.widgets.tables import run_table
from pages.ui.widgets.tabs import fold


def headline(run: Run) -> None:
    report = run.report
    if has_no_judges(report):
        return
    split = report.headline_split
    metrics = report.metrics[split]
    if not metrics.rows:
        st.text(report.describe(), width="stretch")
        return
    low, high = metrics.interval
    passes, seconds = counted(report.passes, "pass", "passes"), report.seconds["fit"]
    if report.variances:
        passes = f"{counted(len(report.variances), 'round')}, then {passes}"
    figures = {
        f"{split.capitalize()} accuracy": f"{metrics.accuracy:.2%}",
        "95% interval": f"{low * 100:.1f}–{high:.1%}",
        "Macro F1": f"{metrics.macro_f1:.2%}",
        "Log loss": metrics.log_loss_text(),
        f"{passes} of {report.solver}": f"{seconds:.2f} s" if seconds >= 0.01 else "under 0.01 s",
    }
    # Not st.metric, whose script brings a whole charting library and shows seconds later.
    with st.container(horizontal=True, key="headline", gap="large"):
        for label, value in figures.items():
            st.markdown(f":small[{label}]  \n**{value}**")
    st.text(" ".join([report.describe(), *wording.baseline_summaries(report)]), width="stretch")


def _began_warm(report: Report) -> bool:
    is_flat = report.variances and report.history and report.config.start == "flat"
    return bool(is_flat and report.history[0].train_loss < 0.999 * math.log(len(report.classes)))


def folded(session: Session, run: Run, earlier: Sequence[Run]) -> None:
    """What became of the prior, and what few need."""
    oracle = run.report.oracle
    if _began_warm(run.report):
        st.caption("This fit began where learning the variances ended, so its curves are short.")
    if run.config.brings_prior:
        outcome = partial(own_prior.outcome, session, run)
        fold(session, "own_prior", "What your prior was worth", outcome, is_open=True)
    elif oracle and oracle.ks:
        scale = partial(_scale, run, oracle)
        fold(session, "scale", "How the oracle's scale k was chosen", scale, is_open=True)
    if run.report.variances:
        fold(session, "variances", "How the variances were learned", partial(_variances, run))
    fold(session, "latest", "Latest runs", partial(_latest, [run, *earlier]))
    if session.dataset.origin:
        repeat = partial(_repeat, run, session.dataset.origin)
        fold(session, "repeat", "Repeat this run as a command or in Python", repeat)


def _scale(run: Run, oracle: OracleReport) -> None:
    chart(scale_curve(oracle, run_colour(run.id)), "scale", "Likelihood against k", run.id)
    st.text(wording.scale_summary(oracle), width="stretch")


def _variances(run: Run) -> None:
    rounds = run.report.variances
    chart(variance_rounds(rounds), "variances", "The learned variances, round by round", run.id)
    st.text(wording.variances_summary(rounds), width="stretch")
    st.page_link("pages/splines.py", label="See each term's curve", icon=":material/gesture:")


def _latest(runs: Sequence[Run]) -> None:
    run_table([run.entry for run in runs])
    st.caption("All runs are on the Compare page, under Stored runs.")


def _repeat(run: Run, origin: Origin) -> None:
    st.code(repeating.command(origin, run.config), "bash", wrap_lines=True)
    st.code(repeating.script(origin, run.config), "python", wrap_lines=True)
