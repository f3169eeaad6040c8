// What chart.js keeps on the window. Plotly's own types are not installed.
interface Window {
  Plotly: any;
  maxentPlotly?: Promise<any>;
}
