// Elements, scales and numbers. A child that is a string becomes a text node, and never markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | ((event: any) => void)>} Attributes */

/** Okabe and Ito's colour-blind-safe set, as on the other pages. */
const CLASS_COLOURS = "0072B2 E69F00 009E73 CC79A7 56B4E9 D55E00 8C6BD0 997950".split(" ");

/** @param {number} label */
export const classColour = (label) => `#${CLASS_COLOURS[label % CLASS_COLOURS.length]}`;

/**
 * Replace what an element holds.
 * @template {Element} T
 * @param {T} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
  return element;
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function made(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== null) element.setAttribute(name, String(value));
  }
  return fill(element, ...children);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes A function listens for the event that is named, as in `onclick`.
 * @param {Child[]} children
 */
export const html = (tag, attributes = {}, ...children) =>
  made(document.createElement(tag), attributes, children);

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const svg = (tag, attributes = {}, ...children) =>
  made(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(x: number, y: number, words: string, anchor?: string) => SVGElement} */
export const caption = (x, y, words, anchor = "middle") =>
  svg("text", { x, y, "text-anchor": anchor }, words);

/** @type {(look: string, x1: number, y1: number, x2: number, y2: number) => SVGElement} */
export const segment = (look, x1, y1, x2, y2) => svg("line", { class: look, x1, y1, x2, y2 });

/** @type {(look: string, points: number[][]) => SVGElement} */
export const polyline = (look, points) =>
  svg("polyline", { class: look, points: points.map(([x, y]) => `${x},${y}`).join(" ") });

/** @type {(look: string, cx: number, cy: number, r: number) => SVGElement} */
export const dot = (look, cx, cy, r) => svg("circle", { class: look, cx, cy, r });

/** @type {(look: string, words: string) => HTMLElement} */
export const key = (look, words) => html("span", {}, html("i", { class: `key ${look}` }), words);

/** @type {(low: number, high: number, from: number, to: number) => (value: number) => number} */
export const scale = (low, high, from, to) => (value) =>
  from + ((value - low) / (high - low || 1)) * (to - from);

/**
 * Return about so many round numbers, from at or below `low` to at or above `high`.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 */
export function roundNumbers(low, high, count) {
  const least = (high - low || Math.abs(high) || 1) / count;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 2.5, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.floor(low / step + 1e-9);
  const length = Math.max(Math.ceil(high / step - 1e-9) - first, 1) + 1;
  return Array.from({ length }, (_, n) => Number(((first + n) * step).toPrecision(12)));
}

/** @type {(share: number, digits?: number) => string} */
export const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;

/** @type {(value: number) => string} */
export const plain = (value) =>
  value.toLocaleString("en", { maximumSignificantDigits: 6 }).replace("-", "−");

/** @type {(value: number) => string} */
export const signed = (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;

/** @type {(words: string, most: number) => string} */
export const shortened = (words, most) =>
  [...words].length > most ? `${[...words].slice(0, Math.max(most - 1, 1)).join("")}…` : words;

/** @type {(base64: string) => Uint8Array<ArrayBuffer>} */
export function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let n = 0; n < text.length; n++) bytes[n] = text.charCodeAt(n);
  return bytes;
}

/**
 * Return buttons of which one is pressed.
 * @param {Record<string, string>} titles
 * @param {string} chosen
 * @param {(name: string) => void} choose
 */
export function switches(titles, chosen, choose) {
  const buttons = Object.entries(titles).map(([name, title]) => {
    const onclick = (/** @type {Event} */ event) => {
      for (const own of buttons) own.ariaPressed = String(own === event.currentTarget);
      choose(name);
    };
    return html("button", { type: "button", "aria-pressed": name === chosen, onclick }, title);
  });
  return html("span", { class: "switches" }, ...buttons);
}
