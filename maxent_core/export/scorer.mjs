// Answers and reasons from the description of a model. The manual's "Exporting" page has its form.

import { cellText, nameKey, normalise, readCell, valueKey } from "./cells.mjs";
import { chunksOf, eachNgram, HAS_UNSPACED, wordSpans } from "./words.mjs";

/** @import { Case, Cell, Reading } from "./cells.mjs" */
/** @import { Spelling } from "./words.mjs" */

/**
 * @typedef {string | Record<string, Cell>} Row A text, or cells by the names of their columns.
 *
 * @typedef {object} Reason
 * @property {string} term A word, a column, or two columns as "a*b".
 * @property {number} score What it adds to the log odds of the answer over the runner-up.
 *
 * @typedef {object} Answer
 * @property {string} label Also where the model abstains.
 * @property {Record<string, number>} probabilities
 * @property {boolean} abstain The model knows nothing in the row, or is not sure enough.
 * @property {Reason[]} reasons The strongest first.
 *
 * @typedef {object} Explanation
 * @property {string} label
 * @property {string} against
 * @property {number} baseline With the terms' scores, it sums to the log odds of the two classes.
 * @property {(Reason & {column?: string, start?: number, end?: number})[]} terms
 *   Every term, in order. A word has its column, and its span in that cell.
 *
 * @typedef {object} Scorer
 * @property {string[]} classes
 * @property {{name: string, role: string, reading?: Reading}[]} columns
 * @property {(row: Row, options?: {reasons?: number}) => Answer} predict
 * @property {(row: Row, classes?: {label?: string, against?: string}) => Explanation} explain
 * @property {(other: Partial<Weights>) => Scorer} withWeights For the same features.
 */

/**
 * @typedef {number[][]} Features Pairs of a feature's number and its value.
 * @typedef {{kind: "polynomial", of: string | Part, edges: number[], pieces: number[][][]}} Polynomial
 * @typedef {{kind: "lookup", column: string, case: Case | null, keys: (string | number | null)[],
 *   features: Features[], otherwise: Part | null}} Lookup
 * @typedef {{kind: "product", first: Part, second: Part, pairs: number[][]}} Product
 * @typedef {{terms: string[], lengths: number[] | null, generations: number[]}} NgramTable
 * @typedef {Spelling & {kind: "ngrams", columns: string[], words: NgramTable,
 *   characters: NgramTable, unspaced_lengths: number[], idf: number[] | null, length: number,
 *   evidence: {below: number, except: number[]}}} Ngrams
 * @typedef {{kind: "entries", column: string, indices: number[]}} Entries
 * @typedef {Polynomial | Lookup | Product | Ngrams | Entries} Part
 *
 * @typedef {object} Weights
 * @property {ArrayLike<number> | {type: string, base64: string}} weights
 * @property {(number[] | null)[] | null} means
 * @property {number} temperature
 *
 * @typedef {Weights & {
 *   classes: string[],
 *   columns: Scorer["columns"],
 *   terms: {name: string, first: number, part: Part}[],
 *   bias: number,
 *   rule: {
 *     target: number,
 *     threshold: number | null,
 *     doubt_at: number | null,
 *     abstain_below: number,
 *     off_topic: boolean,
 *   },
 * }} Description
 *
 * @typedef {object} Found What a part finds in a row.
 * @property {Features} features
 * @property {boolean} [informs] If not given, whether any feature is other than 0.
 * @property {(weightOf: (feature: number) => number) => Reason[]} [split] Scores word by word.
 *
 * @typedef {(cells: Map<string, any>) => Found} Reader
 * @typedef {number[]} Occurrence An n-gram's feature, and the first and last word that it touches.
 */

const MOST_RECENT_CHUNKS = 10_000;

/**
 * @param {Polynomial} part
 * @returns {Reader}
 */
function polynomialReader({ of, edges, pieces }) {
  const inner = typeof of === "string" ? null : readerOf(of);
  const [lowest, highest] = [edges[0], edges[edges.length - 1]];
  const shrink = Math.max(-lowest, highest) > 1e307 ? 0.5 : 1; // or differences would overflow
  return (cells) => {
    const given = inner ? inner(cells).features[0]?.[1] : cells.get(String(of));
    if (given === null || given === undefined) return { features: [] };
    const x = Math.min(Math.max(given, lowest), highest);
    let piece = 0;
    while (piece < pieces.length - 1 && edges[piece + 1] <= x) piece++;
    const start = shrink * edges[piece];
    const t = (shrink * x - start) / (shrink * edges[piece + 1] - start || 1);
    const at = (/** @type {number[]} */ powers) => powers.reduceRight((sum, c) => sum * t + c);
    return { features: pieces[piece].map((powers, n) => [n, at(powers)]) };
  };
}

/**
 * @param {Lookup} part
 * @returns {Reader}
 */
function lookupReader({ column, case: letterCase, keys, features, otherwise }) {
  const exact = new Map(keys.map((key, n) => [key, features[n]]));
  /** @type {Map<string, Features>} */
  const byValue = new Map();
  for (const [key, own] of letterCase ? exact : []) {
    const value = valueKey(String(key));
    byValue.set(value, byValue.has(value) ? [] : own);
  }
  const fallback = otherwise && readerOf(otherwise);
  return (cells) => {
    const key = letterCase ? normalise(cells.get(column), letterCase) : cells.get(column);
    const found = exact.get(key) ?? (letterCase && byValue.get(valueKey(key)));
    return found ? { features: found } : (fallback?.(cells) ?? { features: [] });
  };
}

/**
 * @param {Product} part
 * @returns {Reader}
 */
function productReader({ first, second, pairs }) {
  const sides = [readerOf(first), readerOf(second)];
  return (cells) => {
    const [a, b] = sides.map((side) => side(cells).features);
    if (!a.length || !b.length) return { features: [] };
    return { features: pairs.map(([j, k], n) => [n, a[j][1] * b[k][1]]) };
  };
}

/**
 * @param {Ngrams} part
 * @returns {Reader}
 */
function ngramsReader(part) {
  const { words, characters, idf, evidence } = part;
  const offset = words.terms.length;
  const wordIndex = new Map(words.terms.map((term, n) => [term, n]));
  const characterIndex = new Map(characters.terms.map((term, n) => [term, offset + n]));
  const noEvidence = new Set(evidence.except);

  // Where each generation of terms ends, and where its table starts.
  const generations = [
    ...words.generations.map((size) => [0, size]),
    ...characters.generations.map((size) => [offset, offset + size]),
  ];

  /** @param {Map<number, number>} counts */
  function weighted(counts) {
    const features = [...counts];
    if (!idf) return features;
    // An older term goes by the length without the newer.
    const squares = generations.map(() => 0);
    for (const own of features) {
      own[1] = (1 + Math.log(own[1])) * idf[own[0]];
      generations.forEach(([start, end], g) => {
        if (start <= own[0] && own[0] < end) squares[g] += own[1] ** 2;
      });
    }
    for (const own of features) {
      own[1] *= part.length / Math.sqrt(squares[generations.findIndex(([, end]) => own[0] < end)]);
    }
    return features;
  }

  /** @type {Map<string, Occurrence[]>} */
  const recent = new Map();

  /** @param {{chunk: string, words: string[]}} given */
  function inChunk({ chunk, words: own }) {
    const known = recent.get(chunk);
    if (known) return known;
    // The word of each letter of the padded chunk; a pad belongs to its neighbour.
    const owners = [0, ...own.flatMap((word, n) => Array.from(word, () => n)), own.length - 1];
    const lengths = HAS_UNSPACED.test(chunk) ? part.unspaced_lengths : characters.lengths;
    /** @type {Occurrence[]} */
    const found = [];
    eachNgram([...` ${chunk} `], lengths, "", (ngram, first, last) => {
      const n = characterIndex.get(ngram);
      if (n !== undefined) found.push([n, owners[first], owners[last]]);
    });
    if (recent.size >= MOST_RECENT_CHUNKS) recent.clear();
    recent.set(chunk, found);
    return found;
  }

  return (cells) => {
    const chunks = chunksOf(part.columns.map((name) => cells.get(name)).join(" "), part);
    /** @type {string[]} */
    const found = [];
    /** @type {Occurrence[]} */
    const occurrences = [];
    for (const own of chunks) {
      const before = found.length;
      for (const [n, first, last] of inChunk(own)) {
        occurrences.push([n, before + first, before + last]);
      }
      for (const word of own.words) found.push(word);
    }
    eachNgram(found, words.lengths, " ", (ngram, first, last) => {
      const n = wordIndex.get(ngram);
      if (n !== undefined) occurrences.push([n, first, last]);
    });
    const counts = new Map();
    for (const [n] of occurrences) counts.set(n, (counts.get(n) ?? 0) + 1);
    const features = weighted(counts);

    /**
     * An n-gram is shared equally among its occurrences, and each among the words it touches.
     * @param {(feature: number) => number} weightOf
     */
    function split(weightOf) {
      /** @type {Reason[]} */
      const shares = [];
      const ofWord = chunks.flatMap((own) => {
        const first = shares.length;
        for (const term of own.written) shares.push({ term, score: 0 });
        return own.words.map((_, n) => shares[Math.min(first + n, shares.length - 1)]);
      });
      const each = new Map();
      for (const [n, value] of features) each.set(n, (value * weightOf(n)) / counts.get(n));
      for (const [n, first, last] of occurrences) {
        const share = each.get(n) / (last - first + 1);
        for (let word = first; word <= last; word++) ofWord[word].score += share;
      }
      return shares;
    }
    const informs = features.some(([n]) => n < evidence.below && !noEvidence.has(n));
    return { features, informs, split };
  };
}

/**
 * @param {Entries} part
 * @returns {Reader}
 */
function entriesReader({ column, indices }) {
  const places = new Map(indices.map((index, n) => [index, n]));
  return (cells) => {
    const values = new Map();
    for (const entry of cells.get(column).split(" ").filter(Boolean)) {
      const [index, value] = entry.split(":").map(Number);
      if (!Number.isInteger(index) || !Number.isFinite(value)) {
        throw new Error(`Column "${column}" has "${entry}" where index:value is expected.`);
      }
      const n = places.get(index);
      if (n !== undefined) values.set(n, (values.get(n) ?? 0) + value);
    }
    const features = [...values].filter(([, value]) => value).sort(([a], [b]) => a - b);
    /** @type {Found["split"]} */
    const split = (weightOf) =>
      features.map(([n, x]) => ({ term: `${column} ${indices[n]}`, score: x * weightOf(n) }));
    return { features, split };
  };
}

/**
 * @param {Part} part
 * @returns {Reader}
 */
function readerOf(part) {
  switch (part.kind) {
    case "polynomial":
      return polynomialReader(part);
    case "lookup":
      return lookupReader(part);
    case "product":
      return productReader(part);
    case "ngrams":
      return ngramsReader(part);
    case "entries":
      return entriesReader(part);
  }
}

/**
 * Return a row's cell for a column, whose name may differ in case or spacing.
 * @param {Row} row
 * @param {string} name
 * @param {Scorer["columns"]} columns
 */
function cellOf(row, name, columns) {
  const isOneCell = row === null || typeof row !== "object" || row instanceof Date;
  const cells = isOneCell ? { [columns[0].name]: row } : row;
  if (Object.hasOwn(cells, name)) return cells[name];
  const similar = Object.keys(cells).filter((key) => nameKey(key) === nameKey(name));
  if (similar.length === 1) return cells[similar[0]];
  const [wanted, given] = [name, Object.keys(cells)].map((value) => JSON.stringify(value));
  throw new Error(`The row has no column ${wanted}. It has ${given}.`);
}

/**
 * @param {Weights["weights"]} weights
 * @returns {ArrayLike<number>}
 */
function unpacked(weights) {
  if (!("base64" in weights)) return weights;
  const text = atob(weights.base64);
  const bytes = new Uint8Array(text.length);
  for (let n = 0; n < text.length; n++) bytes[n] = text.charCodeAt(n);
  return new (weights.type === "float32" ? Float32Array : Float64Array)(bytes.buffer);
}

/**
 * Return the answer's index, and whether the model is too unsure of it.
 * @param {number[]} probabilities
 * @param {number} onTopic The probability that the row is of any class.
 * @param {Description["rule"]} rule
 */
function decide(probabilities, onTopic, rule) {
  const { target, threshold, doubt_at: doubtAt, abstain_below: least } = rule;
  let certainty = Math.max(...probabilities);
  let chosen = probabilities.indexOf(certainty);
  if (threshold !== null) chosen = probabilities[target] >= threshold ? target : 1 - target;
  if (doubtAt !== null) {
    const [own, other] = [
      probabilities[target] * (1 - doubtAt),
      probabilities[1 - target] * doubtAt,
    ];
    certainty = Math.max(own, other) / Math.max(own + other, 1e-300);
  }
  return { chosen, isUnsure: least ? onTopic * certainty < least : onTopic < 0.5 };
}

/**
 * Return the terms that speak most for the answer. A word that comes twice is one term.
 * @param {Reason[][]} byPart
 * @param {number} count
 */
function strongest(byPart, count) {
  return byPart
    .flatMap((terms) => {
      const merged = new Map();
      for (const { term, score } of terms) merged.set(term, score + (merged.get(term) ?? 0));
      return [...merged];
    })
    .map(([term, score]) => ({ term, score: Math.floor(score * 1e6 + 0.5) / 1e6 }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, count);
}

/**
 * @param {Description} description
 * @param {Reader[]} readers One for each term.
 * @returns {Scorer}
 */
function scorerWith(description, readers) {
  const { classes, columns, terms, bias, means, temperature, rule } = description;
  const weights = unpacked(description.weights);
  const size = classes.length;
  const biasRow = weights.length - size;

  /** @param {Row} row */
  function score(row) {
    const read = columns.map((column) => readCell(cellOf(row, column.name, columns), column));
    const cells = new Map(columns.map(({ name }, n) => [name, read[n]]));
    const found = readers.map((reader) => reader(cells));
    const scores = classes.map((_, c) => bias * weights[biasRow + c]);
    for (const [term, { features }] of found.entries()) {
      for (const [n, value] of features) {
        const start = (terms[term].first + n) * size;
        for (let c = 0; c < size; c++) scores[c] += value * weights[start + c];
      }
    }
    const top = Math.max(...scores);
    const powers = scores.map((own) => Math.exp((own - top) / temperature));
    const total = powers.reduce((sum, power) => sum + power);
    const probabilities = powers.map((power) => power / total);
    const none = rule.off_topic ? Math.exp(-top / temperature) : 0;
    return { found, probabilities, ...decide(probabilities, total / (total + none), rule) };
  }

  /**
   * Return each part's terms, with what they add to one class's lead over another.
   * @param {ReturnType<typeof score>} scored
   * @param {number} label
   * @param {number} [given] The class to compare with, if not the likeliest other.
   */
  function leads({ found, probabilities }, label, given) {
    const others = probabilities.map((probability, c) => (c === label ? -1 : probability));
    const against = given ?? others.indexOf(Math.max(...others));
    /** @type {(values: ArrayLike<number>, start?: number) => number} */
    const lead = (values, start = 0) =>
      (values[start + label] - values[start + against]) / temperature;
    let baseline = bias * lead(weights, biasRow);
    const byPart = terms.map(({ name, first }, term) => {
      const { features, split } = found[term];
      const weightOf = (/** @type {number} */ n) => lead(weights, (first + n) * size);
      if (split) return split(weightOf);
      const mean = means?.[term];
      if (!mean)
        throw new Error("This model lacks the averages that reasons need. Train it again.");
      baseline += lead(mean);
      const score = features.reduce((sum, [n, x]) => sum + x * weightOf(n), -lead(mean));
      return [{ term: name, score }];
    });
    return { label: classes[label], against: classes[against], baseline, byPart };
  }

  /**
   * @param {Row} row
   * @param {Ngrams} part
   */
  function spansOf(row, part) {
    const text = (/** @type {string} */ column) => cellText(cellOf(row, column, columns));
    return wordSpans(
      part.columns.map((column) => ({ column, text: text(column) })),
      part,
    );
  }

  /** @param {string} [label] */
  function indexOf(label) {
    if (label === undefined) return undefined;
    if (!classes.includes(label)) throw new Error(`The model has no class "${label}".`);
    return classes.indexOf(label);
  }

  return {
    classes,
    columns,
    predict(row, { reasons = 0 } = {}) {
      if (!(reasons >= 0)) throw new Error("The number of reasons must be 0 or more.");
      const scored = score(row);
      const { found, probabilities, chosen, isUnsure } = scored;
      const knows = found.some((own) => own.informs ?? own.features.some(([, value]) => value));
      return {
        label: classes[chosen],
        probabilities: Object.fromEntries(classes.map((name, c) => [name, probabilities[c]])),
        abstain: isUnsure || !knows,
        reasons: reasons ? strongest(leads(scored, chosen).byPart, reasons) : [],
      };
    },
    explain(row, { label, against } = {}) {
      const scored = score(row);
      const { byPart, ...whole } = leads(scored, indexOf(label) ?? scored.chosen, indexOf(against));
      const located = terms.flatMap(({ part }, n) => {
        const spans = part.kind === "ngrams" ? spansOf(row, part) : [];
        return byPart[n].map((own, place) => ({ ...own, ...spans[place] }));
      });
      return { ...whole, terms: located };
    },
    withWeights: (other) => scorerWith({ ...description, weights, ...other }, readers),
  };
}

/**
 * Return the scorer of a described model.
 * @param {Description} description
 * @returns {Scorer}
 */
export function createScorer(description) {
  return scorerWith(
    description,
    description.terms.map(({ part }) => readerOf(part)),
  );
}
