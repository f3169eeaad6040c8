"""Training curves, and the likelihood of an oracle's scale."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from maxent_core.plots import style
from maxent_core.plots.style import GREY, Figure, Spec, axis, line, on_panel
from maxent_core.priors.base import OracleReport
from maxent_core.training import Point, Report
from maxent_core.training.results import drawn_points

_MOST_TERMS = 60
_ROWS = {"train": "training rows", "heldout": "held-out folds", "dev": "dev rows"}


@dataclass(frozen=True)
class Curve:
    """A fit's history with a name and a colour, to draw several with `training_curves`.

    Attributes
    ----------
    name : str
        Its name in the legend.
    colour : str
        The colour of its lines.

    Methods
    -------
    of

    Examples
    --------
    >>> from maxent_core import Config, load_dataset, plots, train
    >>> data = load_dataset("moons")
    >>> held = plots.Curve.of(train(data, Config(sigma2=1)).report, "σ² = 1", "#E69F00")
    >>> figure = plots.training_curves(train(data).report, earlier=[held])
    """

    name: str
    colour: str
    history: Sequence[Point] = field(repr=False)
    oracle: OracleReport | None = field(default=None, repr=False)
    # The pass that early stopping kept.
    early_stop: int | None = None

    @classmethod
    def of(cls, report: Report, name: str = "", colour: str = style.PALETTE[0]) -> "Curve":
        """Make the curve of a fit.

        Parameters
        ----------
        report : Report
            The fit's report.
        name : str, default=""
            Its name in the legend.
        colour : str, default="#0072B2"
            The colour of its lines.

        Returns
        -------
        Curve
            The curve.
        """
        kept = report.kept_step if report.config.early_stopping else None
        return cls(name, colour, report.history, report.oracle, kept)

    @property
    def judged_on(self) -> str:
        """The split whose curve says most: "dev" if there is one."""
        return "dev" if self.history and self.history[0].dev_accuracy is not None else "train"


def training_curves(
    current: Curve | Report | None, earlier: Sequence[Curve] = (), by_seconds: bool = False
) -> Figure:
    """Draw the objective, the log loss and the accuracy, pass by pass.

    Parameters
    ----------
    current : Report or Curve
        The fit to draw: `fit.report`, or an estimator's `report_`. None draws the empty axes.
    earlier : list of Curve, default=()
        Other fits, which are drawn faintly behind it.
    by_seconds : bool, default=False
        Whether the horizontal axis counts seconds rather than passes.

    Returns
    -------
    plotly.graph_objects.Figure
        Three panels side by side.

    Examples
    --------
    >>> from maxent_core import load_dataset, plots, train
    >>> figure = plots.training_curves(train(load_dataset("moons")).report)
    """
    current = Curve.of(current) if isinstance(current, Report) else current
    traces = []
    for curve in earlier:
        faint = {"width": 1.5, "opacity": 0.55}
        traces += _traces(curve, curve.judged_on, style.literal(curve.name), by_seconds, **faint)
    shapes = []
    if current and current.history:
        has_dev = current.judged_on == "dev"
        marks = {"mode": "lines+markers" if len(current.history) < 40 else "lines"}
        traces += _traces(
            current, "train", "train", by_seconds, dash="dot" if has_dev else "solid", **marks
        )
        if has_dev:
            traces += _traces(current, "dev", "dev", by_seconds, **marks)[1:]
        place = _places(current.history, by_seconds)
        if current.oracle:
            accuracy = current.oracle.accuracy[current.judged_on]
            name = f"oracle alone ({current.judged_on} {accuracy:.1%})"
            level = line([0, place[-1] or 1], [accuracy] * 2, name, GREY, "longdash", width=1.5)
            traces.append(on_panel(2, level))
        if current.early_stop is not None:
            x, kept = place[current.early_stop], current.history[current.early_stop]
            shapes = [style.vertical_rule(x, panel) for panel in range(3)]
            name = f"early stop (pass {kept.step})"
            star = {
                "mode": "markers",
                "marker": {"symbol": "star", "size": 14, "color": current.colour},
            }
            traces.append(on_panel(1, line([x], [kept.dev_loss], name, current.colour, **star)))
    return style.figure(
        traces, height=320, shapes=shapes, showlegend=True, **_layout(traces, by_seconds)
    )


def overlaid_curves(curves: Sequence[Curve], by_seconds: bool = False) -> Figure:
    """Several runs on equal terms: on the dev rows if all have them, else on the training rows."""
    split = "dev" if all(curve.judged_on == "dev" for curve in curves) else "train"
    traces = [t for c in curves for t in _traces(c, split, style.literal(c.name), by_seconds)]
    return style.figure(
        traces, height=330, showlegend=True, **_layout(traces, by_seconds, f", {split}")
    )


def _layout(traces: Sequence[Spec], by_seconds: bool, rows: str = "") -> Spec:
    """Pass 0 is often so far off that it would flatten the rest; it may leave the frame."""

    def later(axis_name: str) -> list[float]:
        return [y for t in traces if t["yaxis"] == axis_name for y in t["y"][1:] if y is not None]

    losses, accuracies = later("y2"), later("y3")
    loss_clip = {"clipmax": 2 * max(losses)} if losses else {}
    accuracy_clip = {"clipmin": 2 * min(accuracies) - 1.01, "clipmax": 1.003} if accuracies else {}
    x = axis("seconds" if by_seconds else "pass", rangemode="tozero")
    objective = axis("nats (log scale)", type="log", minorloglabels="complete", nticks=5)
    loss = axis("nats per row", rangemode="tozero", autorangeoptions=loss_clip)
    accuracy = axis("rows right", autorangeoptions=accuracy_clip, tickformat=".2~%")
    return style.panels(
        ("Objective J", x, objective),
        (f"Log loss{rows}", x, loss),
        (f"Accuracy{rows}", x, accuracy),
        gap=0.09,
    )


def _places(history: Sequence[Point], by_seconds: bool) -> list[float]:
    return [point.seconds if by_seconds else point.step for point in history]


def _traces(curve: Curve, split: str, name: str, by_seconds: bool, **look: object) -> list[Spec]:
    history = drawn_points(curve.history)
    x = _places(history, by_seconds)
    settings: Spec = {**look, "legendgroup": name, "marker": {"size": 5}}
    return [
        on_panel(
            panel, line(x, [getattr(p, field) for p in history], name, curve.colour, **settings)
        )
        | {"showlegend": panel == 1}
        for panel, field in enumerate(("objective", f"{split}_loss", f"{split}_accuracy"))
    ]


def scale_curve(oracle: OracleReport, colour: str = style.PALETTE[0]) -> Figure:
    traces = [
        line(oracle.ks, values, _ROWS[rows], colour, "solid" if n == 0 else "dot")
        for n, (rows, values) in enumerate(oracle.likelihoods.items())
    ]
    at_k = next(iter(oracle.likelihoods.values()))[oracle.ks.index(oracle.k)]
    how = {"none": "unscaled", "typed": "typed"}.get(oracle.source, "fitted")
    mark = {"mode": "markers", "marker": {"size": 13, "symbol": "diamond"}}
    traces.append(line([oracle.k], [at_k], f"{how} k = {oracle.k:.3g}", colour, **mark))
    return style.figure(
        traces,
        "Likelihood of the oracle's weights times k",
        height=300,
        xaxis=axis("scale k"),
        yaxis=axis("mean log likelihood (nats)"),
        shapes=[style.vertical_rule(oracle.k)],
    )


def variance_rounds(rounds: Sequence[dict[str, float]]) -> Figure:
    """The terms with the largest variances have colours and names. Some others are faint."""
    terms = sorted(rounds[-1], key=lambda term: -rounds[-1][term])
    named = len(style.PALETTE)
    traces = []
    for n, term in enumerate(terms[:_MOST_TERMS]):
        places = [number for number, own in enumerate(rounds, 1) if term in own]
        variances = [rounds[number - 1][term] for number in places]
        look: Spec = {"mode": "lines+markers"} if n < named else {"width": 1, "showlegend": False}
        colour = style.colour(n) if n < named else style.tinted(GREY, 0.5)
        traces.append(line(places, variances, style.literal(term), colour, **look))
    return style.figure(
        traces[::-1],
        "Each term's prior variance, round by round",
        height=320,
        xaxis=axis("round", dtick=1),
        yaxis=axis("variance of its score (log scale)", type="log", dtick=1, tickformat="~g"),
        legend={"x": 1.01, "traceorder": "reversed"},
    )
