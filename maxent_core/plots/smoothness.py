"""The figure of the lesson on smoothness."""

import numpy as np

from maxent_core.lessons.curves import LABEL
from maxent_core.lessons.smoothness import Smoothed
from maxent_core.plots import effects, style
from maxent_core.plots.style import GREY, PALETTE, Figure, axis, line, on_panel


def against_the_truth(found: Smoothed) -> Figure:
    traces = []
    for panel, effect in enumerate(found.effects):
        truth, legend = found.truths[effect.column], {"showlegend": panel == 0}
        own = [
            line(truth.index, truth, "true curve", GREY, width=7, opacity=0.35) | legend,
            effects.band(effect, LABEL, PALETTE[0]) | legend,
            line(effect.values, effect.score(LABEL), "fitted", PALETTE[0]) | legend,
        ]
        traces += [on_panel(panel, trace) for trace in own]
    reach = 1.7 * max(np.abs(truth).max() for truth in found.truths.values())
    panels = (
        (effect.column, axis(nticks=5), axis("" if n else "log odds", range=[-reach, reach]))
        for n, effect in enumerate(found.effects)
    )
    return style.figure(traces, height=380, **style.panels(*panels, gap=0.05))
