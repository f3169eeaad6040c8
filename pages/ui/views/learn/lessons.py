"""The lessons: a question, a control or two, a figure, and a way into the full tool."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import streamlit as st

from maxent_core.config import Config
from maxent_core.config.wording import shown
from maxent_core.data.dataset import Dataset
from maxent_core.lessons import constraints, contours, counting, curves, priors, smoothness, splits
from maxent_core.plots import lessons as figures
from maxent_core.plots import style
from maxent_core.plots.experiments import experiment_figure
from maxent_core.plots.smoothness import against_the_truth
from maxent_core.plots.splines import basis_functions, effect_curves
from maxent_core.reading.options import DataOptions
from pages.ui.runtime.jobs import Job
from pages.ui.session.baseline import pinned_text
from pages.ui.session.draft import Draft
from pages.ui.session.settings import Settings
from pages.ui.session.state import Data
from pages.ui.session.tab import Session
from pages.ui.views.learn import race
from pages.ui.widgets.binding import remembered
from pages.ui.widgets.chart import chart
from pages.ui.widgets.controls import oracle_switch

TABS_KEY = "lesson"
_BASIS = (
    "The value is mapped to u between 1 and 2. Each basis function is 1 at its own knot, or in its "
    "own bucket, and 0 at the others, and together they sum to 1. Times u, they are ordinary "
    "features, so training is the same convex problem, and weight k is λ at knot k."
)


@dataclass(frozen=True)
class Shown:
    """What a lesson's controls gave, and the same settings in the full tool."""

    figure: style.Figure
    sentence: str
    data: Dataset | Draft
    config: Config
    page: str = "pages/train.py"
    beside: Callable[[], object] | None = None
    # What that page is to show, by the names of its choices.
    choices: dict[str, Any] = field(default_factory=dict)
    tab: str = ""


def _sample(name: str = priors.SAMPLE, **options: Any) -> Draft:
    return Draft(name, DataOptions(**options))


def _against(baseline: Config) -> dict[str, Any]:
    """Return the choices that pin this baseline on the Train page."""
    return {"baseline": pinned_text(baseline)}


def _next_lesson(current: Callable[[Session], None]) -> None:
    for title, following in pairwise(LESSONS):
        if LESSONS[title] is current:
            st.button(
                "Next lesson",
                "next_lesson",
                on_click=st.session_state.update,
                args=({TABS_KEY: following},),
                type="primary",
            )


def _open_in_the_full_tool(session: Session, found: Shown) -> None:
    if st.button(
        "Open in the full tool",
        "open_lesson",
        "Your own data and settings are kept, and a button leads back to them.",
        icon=":material/open_in_new:",
    ):
        session.history.open(Data(found.data, "a lesson"), Settings.of(found.config))
        session.choices.update({"baseline": ""} | found.choices)
        st.switch_page(found.page, query_params={"tab": found.tab} if found.tab else {})


def lesson(
    question: str, about: str, to_try: str
) -> Callable[[Callable[[Session], Shown]], Callable[[Session], None]]:
    def decorate(controls: Callable[[Session], Shown]) -> Callable[[Session], None]:
        def draw(session: Session) -> None:
            side, main = st.columns([1, 2], gap="large")
            with side:
                st.markdown(f"#### {question}\n{about}\n\n**Try it:** {to_try}", anchors=False)
                found = controls(session)
                with st.container(horizontal=True):
                    _next_lesson(draw)
                    _open_in_the_full_tool(session, found)
            with main:
                if found.beside:
                    found.beside()
                chart(found.figure, f"lesson_{controls.__name__}", question)
                st.text(found.sentence, width="stretch")

        return draw

    return decorate


@lesson(
    "What does maximum entropy mean?",
    "We have 40 calls, each about billing, a fault or sales. A *constraint* makes the model "
    'match one count from them, such as how many billing calls say "bill". Of all the models '
    "that match, we take the most even one, which assumes nothing else.",
    "remove all the constraints, then add them one by one.",
)
def entropy(session: Session) -> Shown:
    names = ("none", "class sizes", '+ "bill"', '+ "slow"')
    count = st.select_slider("Constraints", range(4), 2, names.__getitem__, key="constraints")
    passes = st.slider(
        "Passes of training", 0, constraints.MOST_PASSES, constraints.MOST_PASSES, key="passes"
    )
    found = constraints.constrain(count, passes)
    config = Config.preset(
        "paper", sigma2="inf", solver="lbfgs", early_stopping=False, max_passes=passes
    )
    return Shown(figures.constrained(found), found.describe(), _sample(), config)


@lesson(
    "The problem is convex. Why does the start matter?",
    "This model has two weights, for words that always come together. Training walks downhill "
    "on the objective J, from zero or from an *oracle*: weights made by counting words. It is "
    "often stopped early, before the paths meet.",
    "allow more passes. Then turn the prior off, and the paths never meet.",
)
def starts(session: Session) -> Shown:
    stops = (0, 1, 2, 5, 10, 20, 50, 100, contours.MOST_PASSES)
    passes = st.select_slider("Stop after this many passes", stops, 10, key="stop_after")
    sigma2 = 1.0 if st.toggle("With a prior (σ² = 1)", True, key="has_prior") else math.inf
    found = contours.descend(sigma2, passes)
    config = Config.preset(
        "paper", start="tfidf", sigma2=sigma2, max_passes=passes, learning_rate=0.02
    )
    return Shown(figures.paths(found), found.describe(), _sample(), config)


@lesson(
    "What do σ² and the prior mean do?",
    "The *prior* pulls the weights towards its mean, like a spring. The variance σ² is how "
    "slack the spring is. Unlike the start, the prior changes which weights are best.",
    "lower σ², and watch the star move to the cross.",
)
def spring(session: Session) -> Shown:
    sigma2 = st.select_slider(
        "Variance σ²", (0.003, 0.01, 0.03, 0.1, 0.3, 1, 10, 100), 0.1, shown, key="slack"
    )
    k = st.slider("Prior mean: an oracle times k", 0.0, 3.0, 1.0, 0.25, key="mean_scale")
    mean = (-0.75 * k, 0.25 * k)
    config = Config.preset("paper", prior_mean="tfidf", scale=k, sigma2=sigma2)
    return Shown(
        figures.prior(sigma2, mean), contours.describe_prior(sigma2, mean), _sample(), config
    )


@lesson(
    "How does counting give weights, and why scale them?",
    "An *oracle* gets its weights by counting words, with no training. They rank the classes "
    "well, but need a scale k to give good probabilities.",
    "move k to the top of the solid curve.",
)
def oracles(session: Session) -> Shown:
    oracle = oracle_switch(session, "lesson_oracle")
    k = st.slider("Scale k", 0.25, counting.LARGEST_K, 1.0, 0.25, key="lesson_k")
    sentences = (
        f"*{text}* ({label})" for text, label, part in counting.SENTENCES if part == "train"
    )
    formula = (
        "A word's weight for a class is its count × IDF², divided by the length of that class's "
        "vector of count × IDF."
        if oracle == "tfidf"
        else "A word's weight is log δP(word | class). A pair's weight says how much likelier its "
        "first word makes its second."
    )
    st.caption(f"The table counts six sentences: {', '.join(sentences)}. {formula}")
    found = counting.count(oracle, k)
    figure = figures.scaling(found)

    def table() -> None:
        st.dataframe(found.table.round(2), height=245, row_height=19)

    return Shown(
        figure, found.describe(), counting.dataset(), counting.settings(oracle, k), beside=table
    )


@lesson(
    "When does a prior help, and when does it hurt?",
    "Knowledge from outside, such as keywords, helps most when there are few examples. TF\\*IDF is "
    "counted from the examples themselves, so it needs some before it helps. A prior that is far "
    "too strong hurts, since the examples can't overrule it. *Flat* pulls towards zero.",
    "choose TF\\*IDF, and see where the gap is widest.",
)
def few_examples(session: Session) -> Shown:
    prior = st.radio(
        "Pull towards",
        priors.PRIORS,
        format_func=lambda name: name.replace("*", r"\*"),
        key="lesson_prior",
    )
    shots = st.select_slider("Examples per class", priors.SHOTS, 2, key="lesson_shots")
    figure = experiment_figure(priors.curves(prior)).update_layout(
        height=390, shapes=[style.vertical_rule(shots)]
    )
    sentence = f"{priors.describe(prior, shots)} Each point is the mean of five draws of the rows."
    data, config = _sample(shots=shots), priors.PRIORS[prior]
    return Shown(figure, sentence, data, config, choices=_against(priors.FLAT))


@lesson(
    "Why does a number need more than one weight?",
    "With one weight (a *moment*), more is always better, or always worse. *Buckets* give each "
    "interval its own weight. A *spline* lets the weight change smoothly with the value.",
    "switch to spline, and compare it with the true curve. Then see what it is built from.",
)
def weights(session: Session) -> Shown:
    treatments = ("moment", "bucket", "spline")
    first = "spline" if session.choices.get("lesson_basis") else "moment"
    treatment = st.segmented_control(
        "Treatment", treatments, default=first, required=True, key="lesson_treatment"
    )
    knots = st.slider(
        "Knots or buckets K", 2, 16, 8, key="lesson_knots", disabled=treatment == "moment"
    )
    found = curves.fit(treatment, knots)
    if st.toggle("Show the basis functions", **remembered(session, "lesson_basis", False)):
        low, high = found.effect.values[[0, -1]]
        figure, sentence = basis_functions(found.block, low, high, found.effect.reading), _BASIS
    else:
        effects, sentence = {treatment: found.effect}, found.describe()
        figure = effect_curves(effects, [curves.LABEL], found.numbers, found.truth, scale="score")
    data, column = _sample(curves.SAMPLE), {"number_column": curves.COLUMN}
    return Shown(
        figure,
        sentence,
        data,
        found.config,
        "pages/splines.py",
        choices=column,
        tab="Curves",
    )


@lesson(
    "Is the difference real?",
    "A row counts only if one model gets it right and the other wrong. If the models were "
    "equally good, each such row would be a coin toss. The *sign test* asks whether the tally "
    "could be luck.",
    "step through the splits, and see the winner change.",
)
def noise(session: Session) -> Shown:
    rival = st.radio("Against σ² = 100", splits.RIVALS, key="rival", horizontal=True)
    seed = st.slider("Split of the rows", 0, splits.SPLITS - 1, key="lesson_split")
    figure = figures.by_split(splits.differences()[rival], seed, rival)
    sentence, config = splits.describe(rival, seed), splits.RIVALS[rival]
    return Shown(figure, sentence, _sample(seed=seed), config, choices=_against(splits.FIRST))


@lesson(
    "How smooth should a curve be?",
    "With a small σ² the curves can't bend, and with a large one they chase the noise. No "
    "single σ² suits both a wave and a flat line. Instead, each curve can learn its own "
    "variance from the rows.",
    "look for a σ² that suits all four curves. Then learn the variances.",
)
def how_smooth(session: Session) -> Shown:
    is_learned = st.toggle("Learn the variances", key="lesson_learned")
    sigma2 = st.select_slider(
        "One σ², from too tight to too loose",
        smoothness.SIGMA2S,
        10,
        shown,
        key="lesson_sigma2",
        disabled=is_learned,
    )
    found = smoothness.fit(None if is_learned else sigma2)
    data = Draft(curves.SAMPLE, smoothness.OPTIONS)
    return Shown(against_the_truth(found), found.describe(), data, found.config, "pages/splines.py")


LESSONS = {
    "1 Entropy": entropy,
    "2 The start": starts,
    "3 The prior": spring,
    "4 Oracles": oracles,
    "5 Few examples": few_examples,
    "6 Splines": weights,
    "7 Noise": noise,
    "8 How smooth?": how_smooth,
    "9 Labelling": race.lesson,
}


def work_ahead(job: Job[None]) -> None:
    """Two of the later lessons rest on many fits, which are done while the first ones are read."""
    for prior in priors.PRIORS:
        priors.curves(prior)
        job.checkpoint()
    splits.differences()
