// One setting's slider. Under each stop, a mark shows whether its fit is ready.

import { fill, html } from "./drawing.mjs";

/** @import { Frames, Slider } from "./frames.mjs" */

// The keys move a stop at a time, and only the last of several should make a run.
const KEY_MILLISECONDS = 450;

export class SettingSlider {
  /** Whether a finger, the mouse or the keys are still moving it. */
  isHeld = false;
  #timer = 0;
  #value = html("output");
  #marks = html("div", { class: "marks" });
  #advice = html("span", { class: "advice" });

  /**
   * @param {Slider} slider
   * @param {(stop: string) => void} move
   * @param {(stop: string) => void} release
   */
  constructor(slider, move, release) {
    this.slider = slider;
    const stop = () => this.slider.stops[this.input.valueAsNumber];
    const letGo = () => {
      clearTimeout(this.#timer);
      this.isHeld = false;
      release(stop());
    };
    let isPointed = false;
    const onpointerdown = () => {
      clearTimeout(this.#timer);
      isPointed = this.isHeld = true;
      const ended = new AbortController();
      const end = () => {
        ended.abort();
        isPointed = false;
        // A tap moves the slider only after the finger has left it.
        this.#timer = setTimeout(letGo, 30);
      };
      for (const name of ["pointerup", "pointercancel"]) addEventListener(name, end, ended);
    };
    const oninput = () => {
      this.isHeld = true;
      move(stop());
      if (isPointed) return;
      clearTimeout(this.#timer);
      this.#timer = setTimeout(letGo, KEY_MILLISECONDS);
    };
    const { title, setting, ends } = slider;
    const look = { type: "range", min: 0, "aria-label": title };
    this.input = html("input", { ...look, onpointerdown, oninput });
    const [low, high] = ends.map((words) => html("span", {}, words));
    this.element = html(
      "div",
      { class: "slider", "data-setting": setting },
      html("p", {}, html("b", {}, title), this.#value),
      this.input,
      this.#marks,
      html("p", { class: "ends" }, low, this.#advice, high),
    );
  }

  /**
   * @param {Slider} slider
   * @param {string} stop
   * @param {Frames} frames
   */
  draw(slider, stop, frames) {
    const { setting, stops, captions } = slider;
    this.slider = slider;
    this.input.max = String(stops.length - 1);
    this.input.value = String(stops.indexOf(stop));
    this.input.ariaValueText = this.#value.textContent = captions[stops.indexOf(stop)];
    const found = stops.map((own) => frames.at(setting, own));
    const losses = found.map((frame) => frame?.figures?.dev?.log_loss ?? Number.POSITIVE_INFINITY);
    const lowest = Math.min(...losses);
    const isJudged = frames.content.has_frames && found.every(Boolean) && Number.isFinite(lowest);
    const best = isJudged ? losses.indexOf(lowest) : -1;
    const marks = found.map((frame, n) =>
      html("i", { class: n === best ? "best" : frame ? "ready" : "" }),
    );
    fill(this.#marks, ...marks);
    this.#advice.textContent = isJudged ? `▲ best on dev: ${stops[best]}` : "";
    this.#advice.title = isJudged ? `The dev rows' log loss is lowest at ${captions[best]}` : "";
  }
}
