"""What the labels have achieved so far, and how to take them away."""

from functools import partial

import streamlit as st

from maxent_core.base.errors import counted
from maxent_core.labelling import Guide, download
from maxent_core.labelling.origin import download_name
from maxent_core.plots.labelling import accuracy_curve
from pages.ui.session.labelling import Labelling
from pages.ui.session.tab import Session
from pages.ui.widgets.binding import remembered
from pages.ui.widgets.chart import chart
from pages.ui.widgets.labels import worded

_WITH_GUESSES = "with_guesses"


def accuracy(labelling: Labelling) -> None:
    guide, curve = labelling.guide.result, labelling.curve.result
    if guide and not guide.has_model:
        st.markdown("**No model yet**")
        st.text(
            "Guesses begin when two classes have a row each. With a few keywords for each class, "
            "they begin at once."
            if labelling.pool.base.columns("text")
            else "Guesses begin when two classes have a row each.",
            width="stretch",
        )
        if labelling.pool.base.columns("text"):
            st.page_link("pages/train.py", label="Give keywords", icon=":material/lightbulb:")
    elif curve and curve.points:
        last, rows = curve.points[-1], counted(curve.rows, "row")
        interval = f"95% interval {last.low:.0%} to {last.high:.0%}"
        st.markdown(f"**Accuracy {last.accuracy:.0%}** on {rows} ({interval})")
        chart(accuracy_curve(curve), "label_curve", "Accuracy against labels given", last.labels)
        st.text(" ".join([curve.sentence, *curve.notices]), width="stretch")
    else:
        st.markdown("**Accuracy**")
        st.text(curve.sentence if curve else "Measuring…", width="stretch")
    for notice in guide.notices if guide else ():
        st.text(worded(notice), width="stretch")


def _guesser(labelling: Labelling) -> Guide | None:
    guide = labelling.guide.result
    return guide if guide and guide.has_model and labelling.labels.remaining else None


def downloads(session: Session, labelling: Labelling, offers_guesses: bool = True) -> None:
    """Call it outside the desk's fragment. A click is lost if the button is redrawn meanwhile."""

    def file(part: str) -> bytes:
        """Return the file with the labels and the guesses as they are at the click."""
        has_guesses = offers_guesses and session.choices.get(_WITH_GUESSES)
        guide = _guesser(labelling) if has_guesses else None
        return download(labelling.book.labels(), guide, part)[1]

    for part, own in labelling.pool.files.items():
        st.download_button(
            "Download my file" if part == "train" else f"Download the {part} file",
            partial(file, part),
            download_name(own.name),
            key="download_labels" if part == "train" else f"download_labels_{part}",
            icon=":material/download:",
            on_click="ignore",
        )


def guesses_choice(session: Session, labelling: Labelling) -> None:
    if _guesser(labelling):
        st.checkbox(
            "With guesses",
            help="The model's guesses for the blank rows, in columns of their own.",
            **remembered(session, _WITH_GUESSES, False),
        )
    else:
        st.empty()  # a fragment may write later only where it wrote in the page's run
