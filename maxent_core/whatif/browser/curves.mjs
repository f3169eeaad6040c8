// The leading columns' parts of the score, side by side on one scale.

import {
  caption,
  dot,
  fill,
  html,
  key,
  plain,
  polyline,
  roundNumbers,
  scale,
  segment,
  shortened,
  svg,
} from "./drawing.mjs";

/** @import { Axis, Drawn, Frame, Scene } from "./frames.mjs" */

/**
 * @typedef {object} Plot
 * @property {Axis} axis
 * @property {number[]} scores
 * @property {number[] | null} before
 * @property {number[]} knots
 * @property {number} reach The largest score that there is room for.
 * @property {number} width
 * @property {number} height
 */

/** @param {Plot} plot */
function curve({ axis, scores, before, knots, reach, width, height }) {
  const [left, right, top, bottom] = [26, width - 6, 20, height - 17];
  const x = scale(0, 1, left, right);
  const level = scale(-reach, reach, bottom, top);
  const y = (/** @type {number} */ score) => Math.min(Math.max(level(score), top), bottom);
  const points = (/** @type {number[]} */ own) =>
    own.map((score, n) => [x(n / (own.length - 1)), y(score)]);
  return [
    ...[-reach, 0, reach].flatMap((value) => [
      segment(value ? "grid" : "zero", left, y(value), right, y(value)),
      caption(left - 4, y(value) + 4, plain(value), "end"),
    ]),
    before && polyline("before", points(before)),
    polyline("now", points(scores)),
    ...knots.map((share) => segment("knot", x(share), bottom - 4, x(share), bottom + 1)),
    caption(left, height - 4, axis.ends[0], "start"),
    caption(right, height - 4, axis.ends[1], "end"),
  ];
}

/** @param {Plot} plot */
function levels({ axis, scores, before, reach, width, height }) {
  const left = width * 0.52;
  const place = scale(-reach, reach, left + 6, width - 8);
  const x = (/** @type {number} */ score) => place(Math.min(Math.max(score, -reach), reach));
  const y = scale(-0.5, scores.length - 0.5, 17, height - 4);
  return [
    segment("zero", x(0), 19, x(0), height - 4),
    ...scores.flatMap((score, n) => [
      caption(left, y(n) + 4, shortened(axis.levels?.[n] ?? "", Math.floor(left / 6.2)), "end"),
      segment("pull", x(0), y(n), x(score), y(n)),
      before && dot("before", x(before[n]), y(n), 3.5),
      dot("now", x(score), y(n), 3.5),
    ]),
  ];
}

/**
 * @param {HTMLElement} box
 * @param {Scene} scene
 * @returns {Drawn}
 */
export function drawCurves(box, { content, frame, baseline, label }) {
  const { classes, columns: axes, of } = content.layouts.curves;
  const place = Math.max(classes.indexOf(label), 0);
  const across = axes.length > 4 && box.clientWidth > 420 ? 3 : Math.min(axes.length, 2);
  const shown = axes.slice(0, 2 * across);
  const width = Math.floor(box.clientWidth / across);
  const height = Math.floor(box.clientHeight / Math.ceil(shown.length / across));
  /** @type {(own: Frame, n: number) => number[]} */
  const scoresOf = (own, n) => own.pictures.curves.columns[n].scores[place];
  // These set the scale, so that it holds still under a drag. Wilder curves run along its edge.
  const scores = [content.run, content.baseline ?? content.run].flatMap((own) =>
    shown.flatMap((_, n) => scoresOf(own, n)),
  );
  const most = Math.max(...scores.map(Math.abs));
  const reach = roundNumbers(0, Math.max(1.1 * most, 1), 4).at(-1) ?? 1;

  const plots = shown.map((axis, n) => {
    const { knots } = frame.pictures.curves.columns[n];
    const [scores, before] = [scoresOf(frame, n), baseline && scoresOf(baseline, n)];
    return svg(
      "svg",
      { width, height, role: "img", "aria-label": axis.name },
      svg("title", {}, axis.name),
      svg("text", { class: "name", x: 26, y: 12 }, shortened(axis.name, Math.floor(width / 8.5))),
      ...(axis.levels ? levels : curve)({ axis, scores, before, knots, reach, width, height }),
    );
  });
  fill(box, html("div", { class: "plots" }, ...plots));
  const keys = [key("line now", classes.length > 1 ? "score" : "log odds")];
  if (baseline) keys.push(key("line before", "baseline"));
  if (shown.some((axis) => !axis.levels)) keys.push(key("knot", "knots"));
  if (of > shown.length)
    keys.push(html("span", {}, `The leading ${shown.length} of ${of} columns`));
  return { title: "How each column speaks for", classes, keys };
}
