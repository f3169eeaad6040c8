"""The lessons: a question, a control or two, a figure, and a way into the full tool."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from maxent_core.config import Config
from maxent_core.config.wording import shown
from maxent_core.data.dataset import Dataset
from maxent_core.data.options import DataOptions
from maxent_core.lessons import constraints, contours, counting, curves, priors, smoothness, splits
from maxent_core.plots import lessons as figures
from maxent_core.plots import style
from maxent_core.plots.experiments import experiment_figure
from maxent_core.plots.smoothness import against_the_truth
from maxent_core.plots.splines import effect_curves
from pages.ui.session.draft import Draft
from pages.ui.session.place import Data
from pages.ui.session.settings import Settings
from pages.ui.session.tab import Session
from pages.ui.widgets.chart import chart
from pages.ui.widgets.controls import oracle_switch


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


def lesson(
    question: str, about: str
) -> Callable[[Callable[[Session], Shown]], Callable[[Session], None]]:
    def decorate(controls: Callable[[Session], Shown]) -> Callable[[Session], None]:
        def draw(session: Session) -> None:
            side, main = st.columns([3, 7], gap="large")
            with side:
                st.markdown(f"#### {question}\n{about}", anchors=False)
                found = controls(session)
                if st.button(
                    "Open in the full tool",
                    "open_lesson",
                    "Your own data and settings are kept, and a button leads back to them.",
                    icon=":material/open_in_new:",
                ):
                    data = Data(found.data, "a lesson")
                    session.open(data, Settings.of(found.config))
                    session.choices.update(found.choices)
                    st.switch_page(found.page, query_params={"tab": found.tab} if found.tab else {})
            with main:
                if found.beside:
                    found.beside()
                chart(found.figure, f"lesson_{controls.__name__}", question)
                st.text(found.sentence, width="stretch")

        return draw

    return decorate


@lesson(
    "What does maximum entropy mean?",
    "Forty people rang. A constraint makes the model agree with a count from those calls. Of all "
    "the models that agree, we take the flattest, which assumes nothing else.",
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
    'Two weights, for words that always come together: "thank" and "you". Early stopping cuts '
    "every path short. Without a prior, the valley's floor is level and the paths never meet.",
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
    "The prior ties the weights to its mean with a spring, and σ² is the spring's slack. Unlike "
    "the start, it moves the optimum itself.",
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
    "\n".join(
        f"- *{text}* → {label}" for text, label, part in counting.SENTENCES if part == "train"
    ),
)
def oracles(session: Session) -> Shown:
    oracle = oracle_switch(session, "lesson_oracle")
    k = st.slider("Scale k", 0.25, counting.LARGEST_K, 1.0, 0.25, key="lesson_k")
    st.caption(
        "A weight is count × IDF², over the length of the class's count × IDF."
        if oracle == "tfidf"
        else (
            "A word weighs log δP(word | class); a pair, how much likelier it makes its "
            "second word."
        )
    )
    found = counting.count(oracle, k)
    figure = figures.scaling(found)

    def table() -> None:
        st.dataframe(found.table.round(2), height=245, row_height=19)

    return Shown(
        figure, found.describe(), counting.dataset(), counting.settings(oracle, k), beside=table
    )


@lesson(
    "When does a prior help, and when does it hurt?",
    "A sound prior helps while examples are few, and its lead shrinks when they are many. One that "
    "is far too strong can't be overruled. Keywords and unlabelled rows add what the examples "
    "lack. Each point is the mean of five draws of the call-routing sample.",
)
def few_examples(session: Session) -> Shown:
    prior = st.radio(
        "Pull towards",
        priors.PRIORS,
        format_func=lambda name: name.replace("*", r"\*"),
        key="lesson_prior",
    )
    shots = st.select_slider("Examples per class", priors.SHOTS, 10, key="lesson_shots")
    figure = experiment_figure(priors.curves(prior)).update_layout(
        height=390, shapes=[style.vertical_rule(shots)]
    )
    return Shown(figure, priors.describe(prior, shots), _sample(shots=shots), priors.PRIORS[prior])


@lesson(
    "Why does a number need more than one weight?",
    "One weight can only say that more is better, or worse. Buckets give each interval a weight. "
    "A spline lets the weight change smoothly with the value.",
)
def weights(session: Session) -> Shown:
    treatments = ("moment", "bucket", "spline")
    treatment = st.segmented_control(
        "Treatment", treatments, default="moment", required=True, key="lesson_treatment"
    )
    knots = st.slider(
        "Knots or buckets K", 2, 16, 8, key="lesson_knots", disabled=treatment == "moment"
    )
    found = curves.fit(treatment, knots)
    figure = effect_curves({treatment: found.effect}, [curves.LABEL], found.numbers, found.truth)
    data, column = _sample(curves.SAMPLE), {"number_column": curves.COLUMN}
    return Shown(
        figure,
        found.describe(),
        data,
        found.config,
        "pages/splines.py",
        choices=column,
        tab="Curves",
    )


@lesson(
    "Is the difference real?",
    "Only the rows on which two models disagree count. If the models were equally good, each such "
    "row would be a coin toss; the sign test asks how unlikely the tally is.",
)
def noise(session: Session) -> Shown:
    rival = st.radio("Against σ² = 100", splits.RIVALS, key="rival", horizontal=True)
    seed = st.slider("Split of the rows", 0, splits.SPLITS - 1, key="lesson_split")
    figure = figures.by_split(splits.differences()[rival], seed, rival)
    return Shown(figure, splits.describe(rival, seed), _sample(seed=seed), splits.RIVALS[rival])


@lesson(
    "How smooth should a curve be?",
    "With a small σ² the curves can't bend, and with a large one they chase the noise. And no one "
    "σ² suits both a wave and a flat line. The rows can set a variance for each curve.",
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
}


def warm_up() -> None:
    """The two lessons that rest on many fits compute them once, before anyone waits."""
    for prior in priors.PRIORS:
        priors.curves(prior)
    splits.differences()
