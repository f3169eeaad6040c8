// What chart.js keeps on the window. Plotly's own types are not installed.
interface Window {
  maxentWhatIf?: any;
  Plotly: any;
  maxentPlotly?: Promise<any>;
}

// The script of views/train/what_if.js follows that of the screen, which is checked with the core.
declare const WhatIfScreen: new (parent: Element) => any;
