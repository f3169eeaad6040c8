// A text's words and n-grams, as the library finds them.

import { normalise, SPACES, splitAtSpaces } from "./cells.mjs";

/**
 * @typedef {object} Spelling How a model spells a text.
 * @property {"keep" | "fold" | "lower"} case
 * @property {string[] | null} addresses The e-mail addresses that it knows. null masks nothing.
 */

const UNSPACED = ["Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan"]
  .map((script) => String.raw`\p{Script=${script}}`)
  .join("");
export const HAS_UNSPACED = new RegExp(`[${UNSPACED}]`, "u");
// In a script without spaces each character is a word. Any other symbol or emoji is one too.
const WORD = new RegExp(
  String.raw`[${UNSPACED}]\p{M}*|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}])+|[^${SPACES}]`,
  "gu",
);
const CHUNK = new RegExp(`[^${SPACES}]+`, "gu");
const LETTERS = String.raw`A-Za-z0-9\u00c0-\u052f`;
const ADDRESS = new RegExp(
  String.raw`(?<![${LETTERS}._%+'-])[${LETTERS}._%+'-]+@([${LETTERS}-]+(?:\.[${LETTERS}-]+)+)`,
  "gu",
);
const LONG_NUMBER = /\p{Nd}(?:[ \t\r\n()./\u200b\u2010-\u2015\u2212-]{0,3}\p{Nd}){6,}/gu;

/**
 * Return the text with only the shape of its long numbers and unknown e-mail addresses.
 * @param {string} text
 * @param {string[]} addresses
 */
function masked(text, addresses) {
  return text
    .normalize("NFKC")
    .replace(ADDRESS, (address, domain) => {
      if (addresses.includes(address.toLowerCase())) return address;
      const anyone = `x@${domain.toLowerCase()}`;
      return addresses.includes(anyone) ? anyone : "x@x.x";
    })
    .replace(LONG_NUMBER, (number) => number.replace(/\p{Nd}/gu, "0"));
}

/**
 * @param {string} chunk
 * @returns {string[]}
 */
const wordsOf = (chunk) => chunk.match(WORD) ?? [];

/**
 * Return a text's chunks, which are its runs between spaces.
 *
 * Each has its text and words as the model reads them, and its words as they were written.
 * Where masking changes the words, the whole chunk is written as one.
 * @param {string} text
 * @param {Spelling} spelling
 */
export function chunksOf(text, { case: letterCase, addresses }) {
  const asWritten = splitAtSpaces(normalise(text, letterCase));
  const asRead = addresses
    ? splitAtSpaces(normalise(masked(text, addresses), letterCase))
    : asWritten;
  return asRead.map((chunk, n) => {
    const words = wordsOf(chunk);
    if (chunk === asWritten[n]) return { chunk, words, written: words };
    const written = wordsOf(asWritten[n]);
    const isWhole = chunk.includes("@") || written.length !== words.length;
    return { chunk, words, written: isWhole ? [asWritten[n]] : written };
  });
}

/**
 * Return where each written word stands in the cells as they were typed.
 *
 * Where spelling changes the number of words in a chunk, they all get the whole chunk.
 * @param {{column: string, text: string}[]} cells
 * @param {Spelling} spelling
 */
export function wordSpans(cells, spelling) {
  const chunks = chunksOf(cells.map(({ text }) => text).join(" "), spelling);
  return cells.flatMap(({ column, text }) =>
    [...text.matchAll(CHUNK)].flatMap(({ 0: chunk, index: offset }) => {
      const own = chunks.splice(0, splitAtSpaces(normalise(chunk, "keep")).length);
      const words = own.flatMap(({ written }) => written);
      const typed = [...chunk.matchAll(WORD)].filter(([word]) => normalise(word, "keep"));
      if (typed.length !== words.length) {
        return words.map(() => ({ column, start: offset, end: offset + chunk.length }));
      }
      return typed.map(({ 0: word, index }) => {
        return { column, start: offset + index, end: offset + index + word.length };
      });
    }),
  );
}

/**
 * Call `visit` with each n-gram of the items, and the places of its first and last item.
 * @param {string[]} items
 * @param {number[] | null} lengths The shortest and the longest.
 * @param {string} separator
 * @param {(ngram: string, first: number, last: number) => void} visit
 */
export function eachNgram(items, lengths, separator, visit) {
  const [shortest, longest] = lengths ?? [1, 0];
  for (let first = 0; first < items.length; first++) {
    let ngram = "";
    for (let last = first; last < Math.min(first + longest, items.length); last++) {
      ngram += last > first ? separator + items[last] : items[last];
      if (last - first + 1 >= shortest) visit(ngram, first, last);
    }
  }
}
