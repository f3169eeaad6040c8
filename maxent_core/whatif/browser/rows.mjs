// The judged rows: those that were mended or broken since the baseline, or else the wrong ones.

import { fill, html, percent, plain } from "./drawing.mjs";

/** @import { Cells, Content, Frame, Judged } from "./frames.mjs" */

const MOST_DOTS = 160;

const KINDS = ["mended", "broken", "right", "wrong"];

/** @param {Record<string, number>} counts */
function inWords(counts) {
  return KINDS.flatMap((kind) => (counts[kind] ? `${plain(counts[kind])} ${kind}` : [])).join(", ");
}

/**
 * Return a dot for each row; or, for many rows, a bar in the same colours.
 * @param {Record<string, number>} counts
 */
function tally(counts) {
  const total = Object.values(counts).reduce((sum, count) => sum + count);
  const kinds = KINDS.filter((kind) => counts[kind]);
  const title = inWords(counts);
  const marks = kinds.flatMap((kind) => {
    const mark = () => html("i", { class: kind });
    if (total <= MOST_DOTS) return Array.from({ length: counts[kind] }, mark);
    const part = mark();
    part.style.width = percent(counts[kind] / total, 2);
    return [part];
  });
  const look = { class: total <= MOST_DOTS ? "dots" : "shares", role: "img", "aria-label": title };
  return html("div", { ...look, title }, ...marks);
}

/**
 * @param {Judged} row
 * @param {Content} content
 * @param {(cells: Cells) => void} explain
 */
function entry({ kind, cells, label, before, after }, { fields }, explain) {
  const texts = cells.filter((_, n) => fields[n]?.role === "text");
  const named = cells.map((cell, n) => (fields[n] ? `${fields[n].name} ${cell}` : cell));
  const words = texts.length ? texts.join(" ") : named.join(" · ");
  const answers = kind === "wrong" ? `${after}, but it is ${label}` : `${before} → ${after}`;
  return html(
    "button",
    { type: "button", class: kind, title: words, onclick: () => explain(cells) },
    html("span", {}, html("b", {}, kind === "mended" ? "✓ " : "✗ "), words),
    html("small", {}, answers),
  );
}

/**
 * @param {HTMLElement} panel
 * @param {Content} content
 * @param {Frame} frame
 * @param {(cells: Cells) => void} explain
 */
export function drawRows(panel, content, { rows }, explain) {
  if (!rows) return;
  const { counts, listed, split } = rows;
  const changed = counts.mended + counts.broken;
  const answers = (/** @type {number} */ count) =>
    `${plain(count)} answer${count === 1 ? "" : "s"}`;
  const title = changed
    ? `${plain(counts.mended)} mended, ${plain(counts.broken)} broken`
    : `${answers(counts.wrong)} wrong`;
  // Taken in turns, so that both kinds are in sight without scrolling. Those still wrong follow.
  const turn = (/** @type {Judged} */ row) =>
    row.kind === "wrong" ? listed.length : listed.filter((r) => r.kind === row.kind).indexOf(row);
  const inTurns = [...listed].sort((a, b) => turn(a) - turn(b));
  const unlisted = changed + counts.wrong - listed.length;
  const more = content.with_rows
    ? unlisted > 0 && `And ${plain(unlisted)} more ${split} rows.`
    : `From the left: ${inWords(counts)}. This page holds no rows of its data.`;
  const canExplain = listed.length > 0 && !content.no_scorer && !content.hidden.includes("try");
  fill(
    panel,
    html("header", {}, html("h2", {}, title), canExplain && html("small", {}, "Click for why")),
    tally(counts),
    html(
      "div",
      { class: "listed" },
      ...inTurns.map((row) => entry(row, content, explain)),
      more && html("small", {}, more),
    ),
  );
}
