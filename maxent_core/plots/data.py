"""A data set's class balance."""

from maxent_core.data.dataset import Dataset
from maxent_core.plots import style
from maxent_core.plots.style import Figure

_MOST_CLASSES = 200
_MOST_NAMED = 30


def class_balance(dataset: Dataset) -> Figure:
    counts = dataset.class_counts()
    shown = counts.iloc[:_MOST_CLASSES]
    traces = [
        {
            "type": "bar",
            "x": list(range(len(shown))),
            "y": shown[split].tolist(),
            "name": split,
            "marker": {"color": style.colour(n)},
            "hovertext": [style.literal(label) for label in shown.index],
            "hoverinfo": "text+y+name",
        }
        for n, split in enumerate(shown.columns)
        if shown[split].any()
    ]
    if len(shown) <= _MOST_NAMED:
        classes = style.category_axis(shown.index, longest=20)
    else:
        classes = style.axis(
            "classes, largest first (point at a bar for its name)", showticklabels=False
        )
    more = f", the largest {len(shown)} of {len(counts):,}" if len(counts) > len(shown) else ""
    return style.figure(
        traces,
        f"Rows per class{more}",
        barmode="stack",
        xaxis=classes,
        yaxis=style.axis("rows"),
        legend=style.LEGEND_ABOVE | {"traceorder": "normal"},
    )
