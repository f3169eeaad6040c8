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
  const plot = parent.appendChild(document.createElement("div"));
  plot.className = "maxent-chart";
  plot.setAttribute("role", "img");
  plot.onChoice = (event) => {
    const chosen = event.points[0]?.customdata;
    if (plot.clickable && chosen != null) setTriggerValue("clicked", chosen);
  };
  plot.onRelayout = (change) => {
    const key = Object.keys(change).find((name) => /^shapes\[\d+\]\.x[01]$/.test(name));
    if (!key) return;
    const number = Number(key.match(/\d+/)[0]);
    const { x0, x1 } = plot.layout.shapes[number];
    setTriggerValue("dragged", [number, (x0 + x1) / 2]);
  };
  new ResizeObserver(() => {
    if (plot.data && plot.offsetParent) window.Plotly.Plots.resize(plot);
  }).observe(plot);
  return plot;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const plot = parentElement.querySelector(".maxent-chart") ?? mount(parentElement, setTriggerValue);
  const figure = JSON.parse(data.figure);
  const theme = getComputedStyle(parentElement);
  const themed = (name) => theme.getPropertyValue(`--st-${name}`).trim();
  Object.assign(figure.layout.font, { color: themed("text-color"), family: themed("font") });
  figure.layout.modebar = { bgcolor: "rgba(0,0,0,0)", color: "#8A8F98" };
  figure.layout.uirevision = data.view;
  plot.style.height = `${figure.layout.height}px`;
  plot.setAttribute("aria-label", data.description);
  plot.clickable = data.clickable;

  figure.layout.editrevision = data.figure;
  const config = {
    displaylogo: false,
    modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]],
    edits: { shapePosition: data.draggable },
  };
  plotly(data.plotly).then(async (Plotly) => {
    const isNew = !plot.data;
    await Plotly.react(plot, figure.data, figure.layout, config);
    if (isNew) {
      plot.on("plotly_click", plot.onChoice);
      plot.on("plotly_relayout", plot.onRelayout);
    }
  });
}
