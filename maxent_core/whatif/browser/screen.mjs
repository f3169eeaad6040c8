// The what-if screen. It draws the frame that the sliders point at, and asks no server for that.

import { drawCurves } from "./curves.mjs";
import { fill, html, percent, switches } from "./drawing.mjs";
import { Frames } from "./frames.mjs";
import { drawRegions } from "./regions.mjs";
import { drawRows } from "./rows.mjs";
import { SettingSlider } from "./sliders.mjs";
import { TrainingPanel } from "./training.mjs";
import { TrialPanel } from "./trial.mjs";
import { drawWords } from "./words.mjs";

/** @import { Content, Curve, Frame } from "./frames.mjs" */
/** @import { Pinning } from "./pins.mjs" */

/**
 * @typedef {object} Live A run in progress.
 * @property {Curve} curve
 * @property {string} said
 * @property {boolean} has_model Whether the run on show is this one, as far as it has come.
 */

/** @type {Record<string, typeof drawWords>} */
const PICTURES = { words: drawWords, regions: drawRegions, curves: drawCurves };
// After so many settings, the best accuracy among them owes much to luck.
const MANY_TRIED = 8;

export class WhatIfScreen {
  /** @type {Frames | undefined} Those of the run on show. */
  #frames;
  /** @type {Frames | undefined} The latest that came, which wait while a slider is held. */
  #latest;
  /** @type {{slider: string, stop: string} | null} Where a slider points, if not at the run. */
  #moved = null;
  /** @type {Live | null} */
  #live = null;
  /** @type {Map<string, SettingSlider>} */
  #sliders = new Map();
  /** @type {Set<string>} */
  #seen = new Set();
  #picture = "";
  #label = "";
  /** How many runs the same rows have judged. */
  runs = 0;
  /** @type {((setting: string, stop: string) => void) | undefined} Without it, a slider stays. */
  makeRun;

  #headline = html("div", { class: "headline" });
  #strip = html("div", { class: "sliders" });
  #title = html("h2");
  #classes = html("select", {
    "aria-label": "Class",
    onchange: () => this.#choose(this.#classes.value),
  });
  #kinds = html("span");
  #plot = html("div", { class: "plot" });
  #keys = html("p", { class: "keys" });
  #model = html(
    "section",
    { class: "model" },
    html("header", {}, this.#title, this.#classes, this.#kinds),
    this.#plot,
    this.#keys,
  );
  #training = new TrainingPanel(
    (pass) => {
      this.#move("pass", String(pass));
      return Boolean(this.#frames?.isComplete || this.#frames?.at("pass", String(pass)));
    },
    () => this.#draw(),
  );
  #trial = new TrialPanel();
  #rows = html("section", { class: "rows" });
  #status = html("p", { class: "status" });

  /** @param {Element} parent */
  constructor(parent) {
    const panels = [
      html("div", { class: "panels" }, this.#model, this.#training.element),
      html("div", { class: "panels" }, this.#trial.element, this.#rows),
    ];
    const parts = [this.#headline, this.#strip, ...panels, this.#status];
    this.element = parent.appendChild(html("div", { class: "whatif empty" }, ...parts));
    new ResizeObserver(() => requestAnimationFrame(() => this.#draw())).observe(this.element);
  }

  /**
   * Show another run, as soon as no slider is held.
   * @param {Content} content
   */
  show(content) {
    const frames = new Frames(content);
    this.#latest = frames;
    frames.add(content.run).then(() => this.#draw());
    if (!this.#isHeld) this.#take(frames);
  }

  get #isHeld() {
    return [...this.#sliders.values()].some((slider) => slider.isHeld);
  }

  /**
   * Take further frames of the latest run.
   * @param {Frame[]} arrived
   * @param {boolean} isLast
   */
  async receive(arrived, isLast) {
    const frames = this.#latest;
    if (!frames) return;
    for (const frame of arrived) await frames.add(frame);
    frames.isComplete = isLast;
    this.#draw();
  }

  /**
   * Draw a run in progress on the training chart, or with null, stop doing so.
   * @param {Live | null} live
   */
  watch(live) {
    if (live === this.#live) return;
    this.#live = live;
    this.#draw();
  }

  /**
   * Let the row to try be pinned, and list the pins that there are.
   * @param {Pinning} pinning
   */
  offerPins(pinning) {
    if (this.#trial.pins.take(pinning)) this.#draw();
  }

  /** Put the sliders back, since the run that letting go asked for will not come. */
  reset() {
    if (this.#isHeld) return;
    this.#moved = null;
    this.#draw();
  }

  /** @param {Frames} frames */
  #take(frames) {
    const { layouts, sliders, fields, hidden, run, has_frames } = frames.content;
    this.#frames = frames;
    this.#moved = null;
    this.#training.stopReplay();
    const offered = has_frames || this.makeRun ? sliders : [];
    if (String(offered.map((own) => own.setting)) !== String([...this.#sliders.keys()])) {
      this.#sliders.clear();
      for (const slider of offered) {
        const move = (/** @type {string} */ stop) => this.#move(slider.setting, stop);
        const release = (/** @type {string} */ stop) => this.#release(slider.setting, stop);
        this.#sliders.set(slider.setting, new SettingSlider(slider, move, release));
      }
      fill(this.#strip, ...[...this.#sliders.values()].map((slider) => slider.element));
    }
    const kinds = Object.keys(layouts);
    if (!kinds.includes(this.#picture)) this.#picture = kinds[0];
    const titles = Object.fromEntries(kinds.map((kind) => [kind, kind]));
    const choose = (/** @type {string} */ kind) => {
      this.#picture = kind;
      this.#draw();
    };
    fill(this.#kinds, kinds.length > 1 && switches(titles, this.#picture, choose));
    this.#trial.offer(fields, layouts.curves?.columns.map((axis) => axis.name) ?? []);
    this.#trial.hasClassColours = "regions" in layouts;
    this.#model.hidden = !kinds.length;
    this.#training.element.hidden = hidden.includes("training") || !run.figures.train;
    this.#trial.element.hidden = hidden.includes("try");
    this.#rows.hidden = hidden.includes("rows") || !run.rows;
    this.element.classList.remove("empty");
    this.element.dataset.shown = run.name;
    this.#draw();
  }

  /** @type {(slider: string, stop: string) => void} */
  #move(slider, stop) {
    if (slider !== "pass") this.#training.stopReplay();
    this.#moved = { slider, stop };
    this.#draw();
  }

  /** @type {(setting: string, stop: string) => void} */
  #release(setting, stop) {
    const latest = this.#latest;
    const chosen = latest?.content.sliders.find((own) => own.setting === setting)?.chosen;
    const wasMoved = this.#moved?.slider === setting;
    if (wasMoved && (stop !== chosen || this.#live)) this.makeRun?.(setting, stop);
    else if (latest && latest !== this.#frames) this.#take(latest);
  }

  /** @param {string} label */
  #choose(label) {
    this.#label = label;
    this.#draw();
  }

  #draw() {
    const [frames, moved, live] = [this.#frames, this.#moved, this.#live];
    if (!this.element.clientWidth) return;
    if (!frames) {
      if (live) this.#training.draw(live.curve, undefined, { passes: [], said: live.said });
      return;
    }
    const { content } = frames;
    const wanted = moved ? frames.at(moved.slider, moved.stop) : content.run;
    const frame = wanted && !wanted.fault ? wanted : content.run;
    const isOtherRun = frame !== content.run && moved?.slider !== "pass";
    const baseline = isOtherRun && !content.is_pinned ? content.run : content.baseline;
    this.#seen.add(frame.name);
    this.element.classList.toggle(
      "outdated",
      frame !== wanted || Boolean(live && !live.has_model && !isOtherRun),
    );
    this.element.dataset.ready = String(frames.isComplete);

    this.#drawHeadline(frame, frame === wanted ? "" : (wanted?.fault ?? this.#whyMissing(content)));
    for (const slider of content.sliders) {
      const stop = moved?.slider === slider.setting ? moved.stop : slider.chosen;
      this.#sliders.get(slider.setting)?.draw(slider, stop, frames);
    }
    this.#drawModel(frames, frame, baseline);
    this.#drawTraining(content, isOtherRun ? frame : content.run, baseline);
    const scorer = frames.scorers.get(frame);
    const note = frame.scorer ? "" : "This is the finished model's answer.";
    this.#trial.draw(scorer ?? frames.scorers.get(content.run), content.no_scorer ?? note);
    drawRows(this.#rows, content, frame, (cells) => this.#trial.explain(cells));
    this.#drawStatus(frames, frame);
  }

  /** @param {Content} content */
  #whyMissing({ has_frames }) {
    if (this.#live) return "Training…";
    if (this.#moved?.slider === "pass") return "This pass is still being worked out.";
    return has_frames
      ? "This fit is still being worked out. Let go to train it."
      : "Let go to train.";
  }

  /**
   * @param {Frame} frame
   * @param {string} instead What to say in place of what changed.
   */
  #drawHeadline({ accuracy, said, verdict, changed, pictures }, instead) {
    const [first] = this.#sliders.values();
    const what = pictures.words ? "words" : pictures.regions ? "border" : "curves";
    const lacksPrior = this.makeRun && pictures.words && !this.#sliders.has("scale");
    const then = lacksPrior ? " Then pull towards TF*IDF." : "";
    const hint =
      first && `Try it: drag “${first.slider.title}” left, and watch the ${what}.${then}`;
    const below = html("p", { class: changed || instead ? "changed" : "changed hint" });
    fill(
      this.#headline,
      accuracy !== null && html("strong", { class: verdict }, percent(accuracy)),
      html("div", {}, html("p", { class: "said" }, said), fill(below, instead || changed || hint)),
    );
  }

  /**
   * @param {Frames} frames
   * @param {Frame} frame
   * @param {Frame | null} baseline
   */
  #drawModel(frames, frame, baseline) {
    if (this.#model.hidden) return;
    const { content } = frames;
    const freedom = content.sliders.find((slider) => slider.setting === "sigma2");
    const { title, classes, keys } = PICTURES[this.#picture](this.#plot, {
      content,
      frame,
      baseline,
      others: [content.run, content.baseline ?? content.run, ...frames.along(freedom)],
      label: this.#label,
      choose: (label) => this.#choose(label),
    });
    this.#title.textContent = classes.length === 1 ? `${title} ${classes[0]}` : title;
    this.#classes.hidden = classes.length < 2;
    if (String(classes) !== String([...this.#classes.options].map((option) => option.value))) {
      fill(this.#classes, ...classes.map((value) => html("option", { value }, value)));
    }
    this.#classes.selectedIndex = Math.max(classes.indexOf(this.#label), 0);
    fill(this.#keys, ...keys);
  }

  /**
   * @param {Content} content
   * @param {Frame} frame
   * @param {Frame | null} baseline
   */
  #drawTraining(content, frame, baseline) {
    const [live, moved] = [this.#live, this.#moved];
    if (live) {
      this.#training.draw(live.curve, baseline?.curve, { passes: [], said: live.said });
      return;
    }
    const said = frame.is_warm ? "This fit began where its neighbour ended." : undefined;
    const at = moved?.slider === "pass" ? Number(moved.stop) : undefined;
    const passes = frame === content.run ? content.passes : [];
    this.#training.draw(frame.curve, baseline?.curve, { passes, at, said });
  }

  /**
   * @param {Frames} frames
   * @param {Frame} frame
   */
  #drawStatus({ content, isComplete }, { figures, rows }) {
    const splits = Object.entries(figures).map(
      ([split, own]) => `${split} ${percent(own.accuracy)}`,
    );
    const tried = Math.max(this.runs, this.#seen.size);
    const notes = [
      splits.length > 0 && `Accuracy: ${splits.join(" · ")}.`,
      !content.has_frames &&
        this.makeRun &&
        "This data is too large to work fits out ahead, so a slider trains when you let go.",
      content.has_frames && !isComplete && "Working out the sliders' fits…",
      !this.makeRun && this.#sliders.size > 1 && "One slider moves at a time.",
      tried >= MANY_TRIED &&
        rows?.split === "test" &&
        `${tried} settings were tried on these test rows, so the best of them owes something to luck.`,
    ];
    this.#status.textContent = notes.filter(Boolean).join(" ");
  }
}
