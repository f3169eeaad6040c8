"""The figure of each kind of experiment, drawn from its records."""

from collections.abc import Sequence
from typing import Any

from maxent_core.config import PAPER_SETTINGS
from maxent_core.config.wording import short_name, shown
from maxent_core.experiments.analysis import Analysis
from maxent_core.experiments.paper_table import SIGMA2S
from maxent_core.plots import style
from maxent_core.plots.splines import TREATMENT_COLOURS
from maxent_core.plots.style import GREY, PERCENT, Figure, Spec, axis, line, literal, on_panel
from maxent_core.plots.training import Curve, overlaid_curves
from maxent_core.store.runs import Run

Records = list[dict[str, Any]]
_STAR: Spec = {
    "mode": "markers",
    "marker": {"symbol": "star", "size": 17, "color": style.PALETTE[1]},
}


def _with_band(
    x: Sequence[Any], records: Records, field: str, name: str, colour: str, **look: Any
) -> list[Spec]:
    means = [record[field] or 0 for record in records]
    spreads = [record.get(f"{field}_spread") or 0 for record in records]
    low, high = ([m + sign * s for m, s in zip(means, spreads, strict=True)] for sign in (-1, 1))
    curve = line(list(x), means, literal(name), colour, **{"mode": "lines+markers"} | look)
    return [style.band(x, low, high, colour), curve]


def _only(records: Records, **tags: Any) -> Records:
    return [record for record in records if tags.items() <= record.items()]


def _settings(analysis: Analysis) -> list[str]:
    return list(dict.fromkeys(record["setting"] for record in analysis.records))


def _table(analysis: Analysis) -> Figure:
    traces = []
    for n, setting in enumerate(dict.fromkeys([*PAPER_SETTINGS, *_settings(analysis)])):
        own = _only(analysis.records, setting=setting)
        x = [SIGMA2S.index(record["sigma2"]) for record in own]
        colour = style.colour(n - 1) if n else GREY
        traces += _with_band(
            x,
            own,
            "accuracy",
            setting,
            colour,
            dash="dot" if setting in ("init", "mean") else "solid",
        )
    x_axis = style.category_axis(
        [shown(sigma2) for sigma2 in SIGMA2S], "variance σ²", range=[-0.2, 4.2]
    )
    y_axis = axis("test rows right", **PERCENT)
    return style.figure(traces, "Test accuracy by setting", 300, xaxis=x_axis, yaxis=y_axis)


def _sweep(analysis: Analysis) -> Figure:
    axes, best, records = analysis.facts["axes"], analysis.facts["best"], analysis.records
    x_name, *y_names = axes
    x_axis = style.category_axis(axes[x_name], short_name(x_name))

    def place(record: dict[str, Any], name: str) -> int:
        return axes[name].index(record[name])

    x = [place(record, x_name) for record in records]
    if not y_names:
        traces = [
            line(
                x,
                [r[f"{split}_accuracy"] for r in records],
                name,
                colour,
                dash,
                mode="lines+markers",
            )
            for split, name, colour, dash in (
                ("dev", "dev (chooses)", style.PALETTE[0], "solid"),
                ("test", "test (only reported)", GREY, "dot"),
            )
        ]
        y_axis, best_y = axis("rows right", **PERCENT), best and best["dev_accuracy"]
    else:
        heat = {"type": "heatmap", "x": x, "y": [place(r, y_names[0]) for r in records]}
        z = [record["dev_accuracy"] for record in records]
        look = {
            "colorscale": [[0, style.SEQUENTIAL[0][1]], [1, style.tinted(style.PALETTE[0], 0.6)]],
            "texttemplate": "%{z:.1%}",
        }
        traces = [heat | look | {"z": z, "colorbar": PERCENT, "hoverinfo": "skip"}]
        y_axis = style.category_axis(axes[y_names[0]], short_name(y_names[0]))
        best_y = best and place(best, y_names[0]) + 0.3
    if best:
        traces.append(line([place(best, x_name)], [best_y], "best on dev", GREY, **_STAR))
    title = "Dev accuracy" if y_names else "Accuracy"
    return style.figure(traces, title, xaxis=x_axis, yaxis=y_axis, showlegend=True)


def _folds(analysis: Analysis) -> Figure:
    records, x = analysis.records, list(range(len(analysis.records)))
    traces = [
        line(
            x, fold, "one fold", GREY, width=1, opacity=0.6, mode="lines+markers", showlegend=n == 0
        )
        for n, fold in enumerate(zip(*(record["folds"] for record in records), strict=True))
    ]
    means = [record["accuracy"] for record in records]
    traces.append(
        line(x, means, "mean", style.PALETTE[0], mode="lines+markers", width=4, marker={"size": 11})
    )
    x_axis = style.category_axis(_settings(analysis), range=[-0.4, len(x) - 0.6])
    y_axis = axis("held-out rows right", **PERCENT)
    return style.figure(traces, "Accuracy on each fold", xaxis=x_axis, yaxis=y_axis)


def _curve(analysis: Analysis) -> Figure:
    traces = []
    for n, setting in enumerate(_settings(analysis)):
        own = _only(analysis.records, setting=setting)
        x, dash = [record["shots"] for record in own], style.DASHES[n % len(style.DASHES)]
        traces += _with_band(x, own, "accuracy", setting, style.colour(n), dash=dash)
    ticks = sorted({record["shots"] for record in analysis.records})
    x_axis = axis("training examples per class", type="log", tickvals=ticks)
    y_axis = axis("test rows right", **PERCENT)
    return style.figure(traces, "Learning curves", xaxis=x_axis, yaxis=y_axis, showlegend=True)


def _knots(analysis: Analysis) -> Figure:
    ticks = sorted({record["knots"] for record in analysis.records} - {1})
    traces = []
    for panel, field in enumerate(("accuracy", "log_loss")):
        for treatment, colour in TREATMENT_COLOURS.items():
            own = _only(analysis.records, treatment=treatment)
            x, look = [record["knots"] for record in own], {"showlegend": panel == 0}
            if treatment == "moment" and own:
                # It has no K, so it is drawn as a level.
                x, own = ticks, own * len(ticks)
            dash = "dash" if treatment == "moment" else "solid"
            traces += [
                on_panel(panel, t)
                for t in _with_band(x, own, field, treatment, colour, dash=dash, **look)
            ]
    x_axis = axis("knots or buckets K", tickvals=ticks)
    layout = style.panels(
        ("Accuracy", x_axis, axis("held-out rows right", **PERCENT)),
        ("Log loss", x_axis, axis("nats per row")),
        gap=0.1,
    )
    return style.figure(traces, **layout)


def _tuning(analysis: Analysis) -> Figure:
    trials = analysis.records[1:]
    factor, unit = (1, "nats") if analysis.facts["metric"] == "log_loss" else (100, "points")
    traces = []
    for is_kept, name, colour in ((False, "not kept", GREY), (True, "kept", style.PALETTE[0])):
        own = {n: trial for n, trial in enumerate(trials) if trial["kept"] == is_kept}
        errors = {
            "array": [factor * t["standard_error"] for t in own.values()],
            "color": colour,
            "width": 0,
        }
        look = {"mode": "markers", "marker": {"size": 12 if is_kept else 7}, "error_y": errors}
        traces.append(
            line(list(own), [factor * t["gain"] for t in own.values()], name, colour, **look)
        )
    # A hopeless trial may leave the frame, so that the others can be told apart.
    lowest_shown = 4 * max(
        (factor * (max(t["gain"], 0) + t["standard_error"]) for t in trials), default=1
    )
    return style.figure(
        traces,
        "Each trial against the best before it, ± one standard error",
        360,
        xaxis=style.category_axis([trial["change"] for trial in trials], longest=26, tickangle=-35),
        yaxis=axis(f"gain ({unit})", autorangeoptions={"clipmin": -lowest_shown}),
        legend=style.LEGEND_ABOVE,
    )


def experiment_figure(analysis: Analysis) -> Figure:
    draw = {
        "table": _table,
        "sweep": _sweep,
        "folds": _folds,
        "curve": _curve,
        "knots": _knots,
        "tuning": _tuning,
    }
    return draw[analysis.kind](analysis)


def runs_figure(runs: Sequence[Run], by_seconds: bool = False) -> Figure:
    colours: list[str] = []
    for own in (style.run_colour(run.id) for run in runs):
        colours.append(next((c for c in (own, *style.PALETTE) if c not in colours), own))
    curves = [Curve.of(run.report, run.title, c) for run, c in zip(runs, colours, strict=True)]
    return overlaid_curves(curves, by_seconds)
