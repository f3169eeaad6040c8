// A class's words: where the prior puts each, where training took it, and where the baseline has it.

import {
  caption,
  dot,
  fill,
  html,
  key,
  plain,
  roundNumbers,
  scale,
  segment,
  shortened,
  signed,
  svg,
} from "./drawing.mjs";

/** @import { Drawn, Frame, Scene } from "./frames.mjs" */

/**
 * @param {HTMLElement} box
 * @param {Scene} scene
 * @returns {Drawn}
 */
export function drawWords(box, { content, frame, baseline, others, label, choose }) {
  const place = Math.max(content.classes.indexOf(label), 0);
  const words = content.layouts.words.words[place];
  const meant = content.layouts.words.meant[place];
  const weightsOf = (/** @type {Frame} */ own) => own.pictures.words.trained[place];
  const [trained, prior] = [weightsOf(frame), frame.pictures.words.prior[place]];
  const [width, height] = [box.clientWidth, box.clientHeight - 22];
  const reach = [0, ...prior, ...[frame, ...others].flatMap(weightsOf)];
  const [low, high] = [Math.min(...reach), Math.max(...reach)];
  const left = Math.min(116, width / 3);
  const x = scale(low, high, left + 12, width - 14);
  const y = scale(-0.6, words.length - 0.4, 0, height - 16);

  const axis = roundNumbers(low, high, width / 70)
    .filter((value) => value >= low && value <= high)
    .flatMap((value) => [
      segment(value ? "grid" : "zero", x(value), 0, x(value), height - 16),
      caption(x(value), height - 3, plain(value)),
    ]);
  const rows = words.map((word, n) =>
    svg(
      "g",
      {},
      svg(
        "title",
        {},
        `${word}: prior ${signed(prior[n])}, trained ${signed(trained[n])}`,
        meant[n] ? ". No training row has it: its weight comes from its meaning." : "",
      ),
      svg(
        "text",
        { class: meant[n] ? "word meant" : "word", x: left, y: y(n) + 5 },
        shortened(meant[n] ? `≈ ${word}` : word, Math.floor(left / 7.7)),
      ),
      segment("pull", x(prior[n]), y(n), x(trained[n]), y(n)),
      baseline && dot("before", x(weightsOf(baseline)[n]), y(n), 5),
      segment("prior", x(prior[n]), y(n) - 7, x(prior[n]), y(n) + 7),
      dot("now", x(trained[n]), y(n), 5),
    ),
  );
  const moved = frame.pictures.words.moved.map(({ word, label: own, by }) => {
    const name = content.classes[own];
    const look = { type: "button", title: `For ${name}`, onclick: () => choose(name) };
    return html("button", look, `${shortened(word, 14)} ${signed(by)}`);
  });
  fill(
    box,
    svg("svg", { width, height, role: "img", "aria-label": words.join(", ") }, ...axis, ...rows),
    html("p", { class: "moved" }, moved.length > 0 && "Moved most:", ...moved),
  );
  const keys = [key("prior", "the prior"), key("now", "trained")];
  if (baseline) keys.push(key("before", "baseline"));
  const hint = meant.includes(true)
    ? "≈ in no row: from meaning alone"
    : "Further right, a word counts for more.";
  keys.push(html("span", {}, hint));
  return { title: "Words that speak for", classes: content.classes, keys };
}
