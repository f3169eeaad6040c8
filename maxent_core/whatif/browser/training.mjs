// The training curves as one chart, and the slider that goes back through the passes.

import {
  caption,
  dot,
  fill,
  html,
  key,
  percent,
  plain,
  polyline,
  roundNumbers,
  scale,
  segment,
  svg,
  switches,
} from "./drawing.mjs";

/** @import { Curve, Pass } from "./frames.mjs" */

const MEASURES = { accuracy: "accuracy", loss: "log loss", objective: "objective" };
const REPLAY_MILLISECONDS = 3000;

export class TrainingPanel {
  #measure = "accuracy";
  #clock = "step";
  #replay = 0;
  /** @type {number[]} */
  #passes = [];
  #plot = html("div", { class: "plot" });
  #keys = html("p", { class: "keys" });
  #said = html("span", { class: "pass" });

  /**
   * @param {(pass: number) => boolean} goTo Says whether that pass is ready to be shown.
   * @param {() => void} redraw
   */
  constructor(goTo, redraw) {
    this.goTo = goTo;
    const oninput = () => {
      this.stopReplay();
      goTo(this.#passes[this.input.valueAsNumber]);
    };
    const about = "Go back through the passes";
    this.input = html("input", { type: "range", min: 0, "aria-label": about, oninput });
    this.button = html("button", { type: "button", onclick: () => this.#play() }, "Replay");
    const measures = switches(MEASURES, this.#measure, (name) => {
      this.#measure = name;
      redraw();
    });
    const onclick = () => {
      this.#clock = this.#clock === "step" ? "seconds" : "step";
      clock.textContent = this.#clock === "step" ? "by passes" : "by seconds";
      redraw();
    };
    const clock = html("button", { type: "button", class: "clock", onclick }, "by passes");
    this.element = html(
      "section",
      { class: "training" },
      html("header", {}, html("h2", {}, "Training"), measures),
      this.#plot,
      this.#keys,
      html("div", { class: "passes" }, this.button, this.input, this.#said, clock),
    );
  }

  stopReplay() {
    clearInterval(this.#replay);
  }

  #play() {
    const passes = [...this.#passes];
    const next = () => {
      if (this.goTo(passes[0])) passes.shift();
      if (!passes.length) this.stopReplay();
    };
    this.stopReplay();
    this.#replay = setInterval(next, Math.min(REPLAY_MILLISECONDS / passes.length, 700));
    next();
  }

  /**
   * @param {Curve} curve
   * @param {Curve | undefined} baseline
   * @param {{passes: number[], at?: number, said?: string}} state No passes: it can't go back.
   */
  draw(curve, baseline, { passes, at, said }) {
    const last = curve.points.at(-1)?.step ?? 0;
    this.#passes = passes;
    this.input.hidden = this.button.hidden = passes.length < 2;
    this.input.max = String(passes.length - 1);
    this.input.value = String(at === undefined ? passes.length - 1 : passes.indexOf(at));
    this.#said.textContent = said ?? `Pass ${at ?? last} of ${last}`;
    this.#chart(curve, baseline?.split === curve.split ? baseline.points : [], at ?? last);
  }

  /**
   * @param {Curve} curve
   * @param {Pass[]} before
   * @param {number} at
   */
  #chart({ points, split, oracle, kept }, before, at) {
    const [width, height] = [this.#plot.clientWidth, this.#plot.clientHeight];
    const [measure, clock] = [this.#measure, this.#clock];
    const field = (/** @type {string} */ rows) =>
      measure === "objective" ? measure : `${rows}_${measure}`;
    const [own, trained] = [field(split), field("train")];
    const all = [...points, ...before];
    const values = [...all.map((pass) => pass[own]), ...points.map((pass) => pass[trained])];
    const ys = measure === "accuracy" ? [0, 0.5, 1] : roundNumbers(0, Math.max(0, ...values), 3);
    const end = Math.max(0, ...all.map((pass) => pass[clock])) || 1;
    const xs = roundNumbers(0, end, 4).filter(
      (value) => value <= end && (clock === "seconds" || Number.isInteger(value)),
    );
    const write = measure === "accuracy" ? (/** @type {number} */ y) => percent(y, 0) : plain;
    const left = 8 + 7 * Math.max(...ys.map((value) => write(value).length));
    const x = scale(0, end, left, width - 12);
    const y = scale(0, ys.at(-1) ?? 1, height - 18, 8);
    /** @type {(look: string, passes: Pass[], name: string) => SVGElement} */
    const line = (look, passes, name) =>
      polyline(
        look,
        passes.map((pass) => [x(pass[clock]), y(pass[name])]),
      );
    const past = points.filter((pass) => pass.step <= at);
    const [now, stop] = [past.at(-1), points.find((pass) => pass.step === kept)];
    const alone = measure === "accuracy" ? oracle : null;
    const chart = svg(
      "svg",
      { width, height, role: "img", "aria-label": `The ${measure} during training` },
      ...ys.flatMap((value) => [
        segment("grid", left, y(value), width - 12, y(value)),
        caption(left - 5, y(value) + 4, write(value), "end"),
      ]),
      ...xs.map((value) => caption(x(value), height - 3, plain(value))),
      alone !== null && segment("alone", left, y(alone), width - 12, y(alone)),
      stop && segment("kept", x(stop[clock]), 8, x(stop[clock]), height - 18),
      line("before", before, own),
      line("ahead", points, own),
      own !== trained && line("now dotted", past, trained),
      line("now judged", past, own),
      now && dot("now", x(now[clock]), y(now[own]), 4),
    );
    fill(this.#plot, chart);
    fill(
      this.#keys,
      measure !== "objective" && key("line now", split),
      own !== trained && key("line now dotted", "train"),
      before.length > 0 && key("line before", "baseline"),
      alone !== null && key("line alone", "prior alone"),
      stop && key("kept", "kept"),
    );
  }
}
