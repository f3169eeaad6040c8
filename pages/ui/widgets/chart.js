// Updates a Plotly figure in place. st.plotly_chart remounts on every change, which blanks frames.
function plotly(address) {
  window.maxentPlotly ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    Object.assign(script, { src: address, onload: () => resolve(window.Plotly), onerror: reject });
    document.head.append(script);
  });
  return window.maxentPlotly;
}

function mount(parent, setTriggerValue) {
  const frame = parent.appendChild(document.createElement("div"));
  frame.style.position = "relative";
  const plot = frame.appendChild(document.createElement("div"));
  plot.className = "maxent-chart";
  plot.setAttribute("role", "img");
  plot.onChoice = (event) => {
    const chosen = event.points[0]?.customdata;
    if (plot.clickable && chosen != null) setTriggerValue("clicked", chosen);
  };
  plot.onRelayout = (change) => {
    const key = Object.keys(change).find((name) => /^shapes\[\d+\]\.x[01]$/.test(name));
    if (!key) return;
    const number = Number(key.match(/\d+/)?.[0]);
    const { x0, x1 } = plot.layout.shapes[number];
    setTriggerValue("dragged", [number, (x0 + x1) / 2]);
  };
  plot.onDrawn = (points) => setTriggerValue("drawn", points);
  new ResizeObserver(() => {
    if (!plot.data || !plot.offsetParent) return;
    if (isNarrow(plot) !== plot.wasNarrow) plot.redraw();
    else window.Plotly.Plots.resize(plot);
  }).observe(plot);
  return plot;
}

const isNarrow = (plot) => plot.offsetWidth > 0 && plot.offsetWidth < (plot.panels > 1 ? 560 : 400);

// On a phone, panels that stood side by side go one below the other, and the legend below them.
function fitNarrow(layout, traces, count) {
  const names = traces.filter((trace) => trace.name && trace.showlegend !== false).length;
  const panelHeight = count > 1 ? layout.height * 0.8 : layout.height;
  layout.height = count * panelHeight + 12 * Math.min(names, 12);
  layout.legend = { ...layout.legend, orientation: "h", x: 0, xanchor: "left", xref: "container" };
  Object.assign(layout.legend, { y: 0, yref: "container", yanchor: "bottom" });
  Object.assign(layout.title, { xref: "container", font: { size: 12 } });
  if (layout.xaxis?.tickangle)
    Object.assign(layout.xaxis, { tickangle: -90, tickfont: { size: 10 } });
  if (count === 1) return;
  const gap = 120 / layout.height;
  const share = (1 - gap * (count - 1)) / count;
  for (let panel = 0; panel < count; panel++) {
    const x = `x${panel ? panel + 1 : ""}`;
    const top = 1 - panel * (share + gap);
    layout[x.replace("x", "xaxis")].domain = [0, 1];
    // A panel may have several y axes, such as one for a histogram under its curves.
    const own = traces.filter((trace) => (trace.xaxis ?? "x") === x);
    for (const y of new Set([x.replace("x", "y"), ...own.map((trace) => trace.yaxis ?? "y")])) {
      const axis = layout[y.replace("y", "yaxis")];
      axis.domain = (axis.domain ?? [0, 1]).map((end) => Math.max(top - share * (1 - end), 0));
    }
    Object.assign(layout.annotations[panel], { x: 0, y: top });
  }
}

function draw(plot, data, theme) {
  const { data: traces, layout } = JSON.parse(data.figure);
  const themed = (name) => theme.getPropertyValue(`--st-${name}`).trim();
  Object.assign(layout.font, { color: themed("text-color"), family: themed("font") });
  layout.paper_bgcolor = "rgba(0,0,0,0)";
  // Plotly would choose a label's colour as if the page were white and no fill were translucent.
  for (const trace of traces) {
    if (trace.texttemplate) trace.textfont = { color: layout.font.color, ...trace.textfont };
  }
  plot.panels = layout.meta?.panels ?? 1;
  plot.wasNarrow = isNarrow(plot);
  if (plot.wasNarrow) fitNarrow(layout, traces, plot.panels);
  layout.modebar = { bgcolor: "rgba(0,0,0,0)", color: "#8A8F98", activecolor: layout.font.color };
  layout.uirevision = data.view;
  layout.editrevision = data.figure;
  // A finger must be able to scroll past a chart, and a drag that misses a knot must not zoom.
  if (plot.wasNarrow || data.draggable) layout.dragmode = false;
  plot.style.height = `${layout.height}px`;
  const movable = layout.meta?.handles;
  if (movable) {
    plot.handles ??= new Handles(plot, plot.onDrawn);
    layout.dragmode = false;
  }

  const config = {
    displaylogo: false,
    displayModeBar: plot.wasNarrow || movable ? false : "hover",
    modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]],
    toImageButtonOptions: { format: "svg", filename: "figure" },
    edits: { shapePosition: data.draggable },
  };
  plotly(data.plotly).then(async (Plotly) => {
    const isNew = !plot.data;
    plot.handles?.take(traces, movable);
    await Plotly.react(plot, traces, layout, config);
    plot.handles?.place();
    if (isNew) {
      plot.on("plotly_click", plot.onChoice);
      plot.on("plotly_relayout", plot.onRelayout);
      plot.on("plotly_afterplot", () => plot.handles?.place());
    }
  });
}

export default function ({ data, parentElement, setTriggerValue }) {
  const plot =
    parentElement.querySelector(".maxent-chart") ?? mount(parentElement, setTriggerValue);
  plot.setAttribute("aria-label", data.description);
  plot.clickable = data.clickable;
  plot.redraw = () => draw(plot, data, getComputedStyle(parentElement));
  plot.redraw();
}
