// Pin the answer of the row to try, and list the pins. Only the dashboard can train with them.

import { fill, html } from "./drawing.mjs";

/**
 * @typedef {Record<string, string | number>} Row
 * @typedef {object} Pinning
 * @property {{row: Row, label: string}[]} rows
 * @property {string | null} off_topic The label of rows that should get no answer.
 * @property {(row: Row, label: string | null) => void} change Without a label, remove the pin.
 */

const NO_ANSWER = "(off topic)";

/** @param {string | number | undefined} cell */
const folded = (cell) => String(cell).trim().replace(/\s+/g, " ").toLowerCase();

export class PinControls {
  /** @type {Pinning | undefined} */
  #pinning;
  /** @type {Row | undefined} The row to try, if it has an answer. */
  #row;
  /** @type {string[]} */
  #texts = [];
  #listed = "";
  #show;
  #choice = html("select", { "aria-label": "Pin the right answer", onchange: () => this.#pin() });
  #toggle = html("button", { type: "button", onclick: () => this.#open(!!this.list.hidden) });
  element = html("span", { class: "pinning switches", hidden: true }, this.#toggle, this.#choice);
  list = html("div", { class: "pins", hidden: true });

  /** @param {(row: Row) => void} show Makes a pin the row to try. */
  constructor(show) {
    this.#show = show;
  }

  /**
   * Return whether the pins are others than before.
   * @param {Pinning} pinning
   */
  take(pinning) {
    const isNew = JSON.stringify(pinning) !== JSON.stringify(this.#pinning);
    this.#pinning = pinning;
    return isNew;
  }

  /**
   * @param {Row | undefined} row
   * @param {string[]} classes
   * @param {string[]} texts The names of the text columns.
   */
  draw(row, classes, texts) {
    if (!this.#pinning) return;
    const { rows, off_topic: offTopic } = this.#pinning;
    const isFilled = row && Object.values(row).some((cell) => folded(cell));
    [this.#row, this.#texts] = [isFilled ? row : undefined, texts];
    this.element.hidden = false;

    const labels = ["", ...classes, ...(offTopic === null ? [] : [offTopic])];
    const offered = [...this.#choice.options].map((option) => option.value);
    if (JSON.stringify(labels) !== JSON.stringify(offered)) {
      const options = labels.map((value) => html("option", { value }, this.#title(value)));
      fill(this.#choice, ...options);
    }
    const isSame = (/** @type {Row} */ own) =>
      Object.keys(own).every((name) => folded(own[name]) === folded(row?.[name]));
    const label = rows.find((pin) => isSame(pin.row))?.label ?? "";
    this.#choice.options[0].textContent = label ? "Remove this pin" : "Pin the right answer…";
    this.#choice.selectedIndex = Math.max(labels.indexOf(label), 0);
    this.#choice.classList.toggle("set", Boolean(label));
    this.#choice.disabled = !this.#row;

    this.#toggle.hidden = !rows.length;
    this.#toggle.textContent = `${rows.length} pinned`;
    if (!rows.length) this.#open(false);
    // Left as it is unless the pins change, so that a redraw takes no click and no focus away.
    if (this.#listed === JSON.stringify([rows, texts])) return;
    this.#listed = JSON.stringify([rows, texts]);
    fill(this.list, ...rows.map((pin) => this.#entry(pin.row, pin.label)).reverse());
  }

  /** @param {string} label */
  #title(label) {
    return label === this.#pinning?.off_topic ? NO_ANSWER : label;
  }

  #pin() {
    if (this.#row) this.#pinning?.change(this.#row, this.#choice.value || null);
  }

  /** @param {boolean} isOpen */
  #open(isOpen) {
    this.list.hidden = !isOpen;
    this.#toggle.setAttribute("aria-pressed", String(isOpen));
  }

  close() {
    this.#open(false);
  }

  /** @type {(row: Row, label: string) => HTMLElement} */
  #entry(row, label) {
    const named = Object.entries(row).map(([name, cell]) => `${name} ${cell}`);
    const words = this.#texts.map((name) => row[name]).join(" ") || named.join(" · ");
    const remove = () => this.#pinning?.change(row, null);
    return html(
      "div",
      {},
      html("button", { type: "button", title: words, onclick: () => this.#show(row) }, words),
      html("small", { title: label }, this.#title(label)),
      html("button", { type: "button", "aria-label": `Unpin ${words}`, onclick: remove }, "✕"),
    );
  }
}
