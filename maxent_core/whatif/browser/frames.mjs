// What Python sends (see screen.py), and the frames that have arrived.

import { createScorer } from "../../export/scorer.mjs";
import { bytesOf } from "./drawing.mjs";

/** @import { Scorer } from "../../export/scorer.mjs" */

/**
 * @typedef {{step: number, seconds: number} & Record<string, number>} Pass
 * @typedef {{points: Pass[], split: string, oracle: number | null, kept?: number | null}} Curve
 * @typedef {(string | number)[]} Cells
 * @typedef {{kind: string, cells: Cells, label: string, before: string | null, after: string}} Judged
 * @typedef {{name: string, role: string, value: string | number, choices: string[]}} Field
 * @typedef {{name: string, ends: string[], levels?: string[]}} Axis
 *
 * @typedef {object} Pictures
 * @property {{trained: number[][], prior: number[][],
 *   moved: {word: string, label: number, by: number}[]}} words
 * @property {{columns: {scores: number[][], knots: number[]}[]}} curves
 * @property {{winners: string, leads: string}} regions
 *
 * @typedef {object} Frame One real fit. Only the run and the baseline have no slider and no stop.
 * @property {string} slider
 * @property {string} stop
 * @property {string} [fault] Why it could not be trained. It then has nothing further.
 * @property {string} name
 * @property {number | null} accuracy
 * @property {string} said
 * @property {string} verdict
 * @property {string} changed
 * @property {Record<string, {accuracy: number, log_loss: number | null}>} figures
 * @property {{counts: Record<string, number>, split: string, listed: Judged[]} | null} rows
 * @property {Pictures} pictures
 * @property {Curve} curve
 * @property {boolean} [is_warm]
 * @property {{digest: string, features?: string, weights: string, step: number | null,
 *   means: (number[] | null)[] | null, temperature: number} | null} scorer
 *
 * @typedef {{setting: string, title: string, ends: string[], stops: string[], captions: string[],
 *   chosen: string}} Slider
 *
 * @typedef {object} Content
 * @property {string[]} classes
 * @property {{words: {words: string[][], meant: boolean[][]},
 *   curves: {classes: string[], of: number, columns: Axis[]},
 *   regions: {size: number, axes: Axis[], points: number[][]}}} layouts
 * @property {Slider[]} sliders
 * @property {number[]} passes
 * @property {boolean} has_frames
 * @property {boolean} is_pinned
 * @property {boolean} with_rows
 * @property {string[]} hidden
 * @property {string | null} no_scorer
 * @property {Field[]} fields
 * @property {Frame} run
 * @property {Frame | null} baseline
 *
 * @typedef {object} Scene What a picture is drawn from.
 * @property {Content} content
 * @property {Frame} frame
 * @property {Frame | null} baseline
 * @property {Frame[]} others The frames that the axes should have room for.
 * @property {string} label The class that is chosen.
 * @property {(label: string) => void} choose
 *
 * @typedef {{title: string, classes: string[], keys: Node[]}} Drawn What goes around a picture.
 */

/** @param {string} base64 */
function inflated(base64) {
  const bytes = new Blob([bytesOf(base64)]).stream();
  return new Response(bytes.pipeThrough(new DecompressionStream("deflate")));
}

export class Frames {
  /** @type {Map<string, Frame>} */
  #byStop = new Map();
  /** @type {Map<string, Promise<Scorer>>} */
  #byDigest = new Map();
  /** @type {Map<Frame, Scorer>} */
  scorers = new Map();
  isComplete = false;

  /** @param {Content} content */
  constructor(content) {
    this.content = content;
    const own = content.sliders.map(({ setting, chosen }) => `${setting} ${chosen}`);
    for (const place of [...own, `pass ${content.passes.at(-1)}`]) {
      this.#byStop.set(place, content.run);
    }
  }

  /**
   * Unpack a frame's scorer now, so that a drag finds it ready, and then keep the frame.
   * @param {Frame} frame
   */
  async add(frame) {
    if (frame.scorer) {
      const { digest, features, step, means, temperature } = frame.scorer;
      if (features) {
        const described = inflated(features).json();
        this.#byDigest.set(
          digest,
          described.then((own) => createScorer({ ...own, weights: [] })),
        );
      }
      const buffer = await inflated(frame.scorer.weights).arrayBuffer();
      const weights = step
        ? new Float32Array(new Int16Array(buffer)).map((steps) => steps * step)
        : new Float64Array(buffer);
      const scorer = await this.#byDigest.get(digest);
      if (scorer) this.scorers.set(frame, scorer.withWeights({ weights, means, temperature }));
    }
    if (frame.slider) this.#byStop.set(`${frame.slider} ${frame.stop}`, frame);
  }

  /** @type {(slider: string, stop: string) => Frame | undefined} */
  at = (slider, stop) => this.#byStop.get(`${slider} ${stop}`);

  /** @param {Slider | undefined} slider */
  along(slider) {
    const found = slider?.stops.map((stop) => this.at(slider.setting, stop)) ?? [];
    return found.flatMap((frame) => (frame && !frame.fault ? [frame] : []));
  }
}
