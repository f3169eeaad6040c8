// What one cell means. This is the twin of the library's `cells` package, and tests hold them equal.

/**
 * @typedef {string | number | bigint | boolean | Date | null | undefined} Cell
 * @typedef {"keep" | "fold" | "lower"} Case
 *
 * @typedef {object} Reading How a number column is read.
 * @property {string} holds "number", "date", "time", or "unknown" for a number or a date.
 * @property {string | null} decimal "point" or "comma".
 * @property {string[]} units
 * @property {string | null} date_order "dmy" or "mdy".
 * @property {number} last_year The latest year that two digits can stand for.
 * @property {boolean} has_fractions Whether 25% is 0.25.
 */

const MISSING = new Set([
  "",
  ..."? na n/a n.a. #n/a <na> nan nat null none \\n - -- — .".split(" "),
]);
const TRUTH_VALUES = new Map([
  ["true", 1],
  ["false", 0],
]);
/** The characters that Python takes for spaces. */
export const SPACES = String.raw`\p{White_Space}\x1c-\x1f`;
const SPACE_RUN = new RegExp(`[${SPACES}]+`, "u");
const NAME_GAPS = new RegExp(`[${SPACES}_-]+`, "gu");
const TRIMMED = new RegExp(`[^${SPACES}](?:.*[^${SPACES}])?`, "su");

/** @param {string} text */
export const splitAtSpaces = (text) => text.split(SPACE_RUN).filter(Boolean);

/** @param {string} text */
const trim = (text) => TRIMMED.exec(text)?.[0] ?? "";

/**
 * Return the text in a form that is the same for small letters and capitals, in any language.
 * @param {string} text
 */
function foldCase(text) {
  return text
    .toLowerCase()
    .replace(/[^ı]+/g, (run) => run.toUpperCase().toLowerCase())
    .replace(/\p{Script=Cherokee}/gu, (letter) => letter.toUpperCase())
    .replaceAll("i\u0307", "i")
    .normalize("NFC")
    .replace(/[ςıάέήίόύώΐΰ]/g, (letter) => "σiαεηιουωϊϋ"["ςıάέήίόύώΐΰ".indexOf(letter)]);
}

/**
 * Return a word or category as a model's vocabulary spells it.
 * @param {string} text
 * @param {Case} letterCase
 */
export function normalise(text, letterCase) {
  if (/^[ -~]*$/.test(text)) return letterCase === "keep" ? text : text.toLowerCase();
  const plain = text
    .normalize("NFKC")
    .replace(/[’‘]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/\ufe0f|\u200b|\0/g, "");
  if (letterCase === "keep") return plain;
  return letterCase === "lower" ? plain.toLowerCase() : foldCase(plain);
}

/**
 * Return a key that is equal for column names which differ in case or spacing alone.
 * @param {string} name
 */
export const nameKey = (name) => foldCase(name.normalize("NFKC")).replace(NAME_GAPS, "");

/**
 * Return a value as a file would spell it. A Date is in UTC.
 * @param {Cell} value
 */
export function cellText(value) {
  if (value === null || value === undefined || Number.isNaN(value.valueOf())) return "";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (value instanceof Date)
    return value
      .toISOString()
      .replace("T", " ")
      .replace(/(\.000)?Z/, "");
  return String(value);
}

/**
 * Return the text with the digits of any script as 0 to 9. Unicode keeps each set in order.
 * @param {string} text
 */
function plainDigits(text) {
  return text.replace(/(?![0-9])\p{Nd}/gu, (digit) => {
    const code = digit.codePointAt(0) ?? 0;
    let before = 0;
    while (/\p{Nd}/u.test(String.fromCodePoint(code - before - 1))) before++;
    return String(before % 10);
  });
}

/**
 * Return a key that is equal for what programs write for one value: 1, 01, 1.0 and True.
 * @param {string} spelt
 * @returns {string}
 */
export function valueKey(spelt) {
  const text = trim(spelt.replace(/\p{Cf}/gu, ""));
  const number = /^([+-]?)(?:(\d+)(?:\.(\d*)|,0)?|\.(\d+))(?:[eE]([+-]\d{1,3}))?$/.exec(
    plainDigits(text),
  );
  if (number) {
    // By its digits, since a long identifier has more of them than a double.
    const fraction = number[3] ?? number[4] ?? "";
    const digits = ((number[2] ?? "") + fraction).replace(/^0+/, "");
    const kept = digits.replace(/0+$/, "");
    const power = Number(number[5] ?? 0) - fraction.length + digits.length - kept.length;
    return kept ? `number ${number[1] === "-" ? "-" : ""}${kept}e${power}` : "number 0";
  }
  const lower = text.toLowerCase();
  if (MISSING.has(lower)) return "";
  if (TRUTH_VALUES.has(lower)) return valueKey(String(TRUTH_VALUES.get(lower)));
  return `text ${text.replace(/(?<=\d)[ T]00:00:00$/, "")}`;
}

const PLAIN_NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?$/;
const CURRENCIES = new Set(
  `usd eur gbp chf jpy cny rmb inr cad aud nzd sek nok dkk pln czk huf rub brl mxn zar krw sgd
  hkd aed idr rs rp kr zł kč руб 円 元`.split(/\s+/),
);
// A dot after a letter ends an abbreviation, as in Rs.100.
const NUMBER_PARTS =
  /^(\D{0,9}?)((?:(?<![\p{L}\p{Nl}\p{No}_])[.,])?\d(?:[\d.,'’ ]*\d)?[.,]?(?:[eE][+-]?\d+)?)(\D{0,12}(?:(?<=m)[23])?)$/u;
const UNIT = /^(?![./])(?:[a-z$%?/.23]|[^\p{ASCII}≤≥≈±¼-¾⅐-⅞]){1,8}$/u;
// By what stands before and after the digits, apart from the unit.
const SIGNS = new Map(Object.entries({ "|": 1, "+|": 1, "-|": -1, "(|)": -1, "|-": -1 }));
const NOTATIONS = [
  {
    name: "point",
    pattern:
      /^(([1-9]\d{0,2}([, '’]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?|(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?)$/,
    thousands: /[, '’]/g,
  },
  {
    name: "comma",
    pattern: /^([1-9]\d{0,2}([. '’]\d{3})+(,\d*)?|(\d+(,\d*)?|,\d+)([eE][+-]?\d+)?)$/,
    thousands: /[. '’]/g,
  },
];

/** @param {string} unit */
const isSurelyUnit = (unit) => /[$%?]|[^\p{ASCII}\p{L}]/u.test(unit) || CURRENCIES.has(unit);

/**
 * Return the unit in what stands around a number's digits, or null if that is no unit.
 * @param {string} around
 */
function unitOf(around) {
  const unit = around.replace(/[ ()+-]/g, "").toLowerCase();
  if (unit && !UNIT.test(unit)) return null;
  return unit.replace(/\.+$/, "").replace(/(?<=[a-z]{3})s$/, "");
}

/**
 * Return a number's unit, and its value under each decimal mark that fits.
 * @param {string} cell
 * @returns {{unit: string, values: Map<string, number>} | null}
 */
function writtenNumber(cell) {
  const plain = cell
    .replace(/[\uff01-\uff5e]/g, (wide) => wide.normalize("NFKC"))
    .replace(/[−–]/g, "-")
    .replace(/[\u200b\u200e\u200f]/g, "");
  const text = splitAtSpaces(plain).join(" ");
  const parts = NUMBER_PARTS.exec(text);
  if (!parts) {
    // A spreadsheet's accounting format shows zero as a dash beside the currency.
    const unit = text.length < 12 && text.split("-").length === 2 && unitOf(text);
    if (!unit || "%?".includes(unit) || !isSurelyUnit(unit)) return null;
    if (/\d|[\p{L}\p{N}_]-[\p{L}\p{N}_]/u.test(text)) return null;
    return { unit, values: new Map([["point", 0]]) };
  }
  const [, before, digits] = parts;
  const after = /[.,]$/.test(digits) ? parts[3].replace(/^-/, "") : parts[3];
  const unit = unitOf(before + after);
  const sign = SIGNS.get([before, after].map((side) => side.replace(/[^()+-]/g, "")).join("|"));
  if (sign === undefined || unit === null) return null;
  const hasHyphen = /[\p{L}\p{N}_]-$/u.test(before) || /^-[\p{L}\p{N}_]/u.test(after);
  if (hasHyphen && !isSurelyUnit(unit)) return null;
  const values = new Map();
  for (const { name, pattern, thousands } of NOTATIONS) {
    if (!pattern.test(digits)) continue;
    values.set(name, sign * Number(digits.replace(thousands, "").replace(",", ".")));
  }
  return values.size ? { unit, values } : null;
}

const SECONDS_A_YEAR = 365.2425 * 86400;
const CLOCK = new RegExp(
  [
    String.raw`(?:^|T|,? +(?:at )?)(?<hour>\d{1,7}):(?<minute>[0-5]\d)`,
    String.raw`(?::(?<second>[0-5]\d)(?:[.,](?<fraction>\d+))?)?(?: ?(?<half>[AaPp])\.?[Mm]\b\.?)?`,
    "(?: ?(?:Z|[A-Z]{1,3}T|UTC))?",
    String.raw`(?: ?(?<sign>[+-])(?<zoneHour>[01]?\d):?(?<zoneMinute>[0-5]\d)?(?: [A-Z]{3,4})?)?`,
    "(?= |$)",
  ].join(""),
);
const WEEKDAY_OR_ORDINAL = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? |(?<=\d)(st|nd|rd|th)\b/g;
const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const MONTH =
  "(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?" +
  String.raw`|oct(ober)?|nov(ember)?|dec(ember)?)\.?`;
const RECENT = String.raw`(1[89]|2[01])\d\d`;
// How a day is written, and the order of its parts with the day first and with the month first.
const DAY_LAYOUTS = [
  [String.raw`\d{4}([-/.]) ?\d\d?\1 ?\d\d?\.?|\d{4}年\d\d?月\d\d?日`, "ymd"],
  [String.raw`\d\d?([-/.]) ?\d\d?\1 ?\d{4}`, "dmy", "mdy"],
  [String.raw`\d\d?([-/])\d\d?\1\d\d|\d\d\.\d\d\.\d\d`, "dmy", "mdy"],
  [String.raw`${RECENT}([-/]\d\d?|年\d\d?月)`, "ym"],
  [String.raw`\d\d?[-/]${RECENT}`, "my"],
  [String.raw`${MONTH}[ -]\d\d?,?[ -]\d{4}`, "mdy"],
  [String.raw`\d\d?\.?[ /-]?${MONTH},?[ /-]?\d{4}`, "dmy"],
  [String.raw`\d\d?[ /-]?${MONTH}[ /-]?\d\d`, "dmy"],
  [String.raw`\d{4}[ /-]${MONTH}[ /-]\d\d?`, "ymd"],
  [String.raw`${MONTH},?[ -]\d{4}`, "my"],
].map(([source, dmy, mdy = dmy]) => ({ pattern: new RegExp(`^(?:${source})$`), dmy, mdy }));

/** @param {Record<string, string | undefined>} clock */
function secondsSinceMidnight({
  hour,
  minute,
  second,
  fraction,
  half,
  sign,
  zoneHour,
  zoneMinute,
}) {
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const offset = 60 * Number(zoneHour ?? 0) + Number(zoneMinute ?? 0);
  const minutes = 60 * hours + Number(minute) + (sign === "-" ? offset : -offset);
  return 60 * minutes + Number(`${second ?? 0}.${(fraction ?? "0").slice(0, 6)}`);
}

/**
 * Return the seconds from 1970 to a day, or NaN if there is no such day.
 * @param {string[]} parts
 * @param {string} order
 * @param {number} lastYear
 */
function secondsToDay(parts, order, lastYear) {
  const [year, month, day = "1"] = [..."ymd"].map((letter) => parts[order.indexOf(letter)]);
  const century = year.length > 2 ? 0 : 100 * Math.floor((lastYear - Number(year)) / 100);
  const index = MONTHS.includes(month) ? MONTHS.indexOf(month) : Number(month) - 1;
  const date = new Date(0);
  date.setUTCFullYear(century + Number(year), index, Number(day));
  return date.getUTCMonth() === index && date.getUTCFullYear() ? date.getTime() / 1000 : NaN;
}

/**
 * Return a date in years, under each order that fits. Without an offset, a time is UTC.
 * @param {string} cell
 * @param {number} lastYear
 * @returns {Map<string, number>}
 */
function writtenDate(cell, lastYear) {
  const dates = new Map();
  if (cell.length > 80) return dates;
  const clock = CLOCK.exec(cell)?.groups;
  if (clock && Number(clock.hour) > 24) return dates;
  const words = splitAtSpaces(cell.replace(CLOCK, "").toLowerCase());
  const text = words.join(" ").replace(WEEKDAY_OR_ORDINAL, "");
  const layout = DAY_LAYOUTS.find(({ pattern }) => pattern.test(text));
  if (!layout) return dates;
  const parts = text.match(/\d+|(?<![a-z])[a-z]{3}/g) ?? [];
  for (const order of /** @type {const} */ (["dmy", "mdy"])) {
    const seconds =
      secondsToDay(parts, layout[order], lastYear) + (clock ? secondsSinceMidnight(clock) : 0);
    if (!Number.isNaN(seconds)) dates.set(order, 1970 + seconds / SECONDS_A_YEAR);
  }
  return dates;
}

/**
 * Return a cell's number, or else the end of the sentence "The column has this value, which …".
 * @param {string} text
 * @param {Reading} reading
 * @returns {number | string}
 */
function parse(text, reading) {
  const { holds, decimal, units, date_order: order, has_fractions: hasFractions } = reading;
  const mayBeDate = holds === "date" || holds === "unknown";
  const dates = mayBeDate ? writtenDate(text, reading.last_year) : new Map();
  if (dates.size) {
    const first = order === "dmy" ? "day" : "month";
    if (order) return dates.get(order) ?? `is no date with the ${first} first`;
    const [date, other = date] = dates.values();
    return date === other ? date : "may have the day or the month first";
  }
  const unsigned = text.replace(/^-/, "");
  const clock = holds === "time" ? CLOCK.exec(unsigned) : null;
  if (clock?.groups && clock[0] === unsigned) {
    const hours = secondsSinceMidnight(clock.groups) / 3600;
    if (clock.groups.sign) return hours - 24 * Math.floor(hours / 24);
    return unsigned === text ? hours : -hours;
  }
  if (holds === "date" || holds === "time") {
    const [low, high] = holds === "date" ? [1000, 3000] : [0, 24];
    if (PLAIN_NUMBER.test(text) && low <= Number(text) && Number(text) <= high) return Number(text);
    return `is not a ${holds} such as ${holds === "date" ? "2024-02-05" : "21:30"}`;
  }
  const truth = TRUTH_VALUES.get(text.toLowerCase());
  if (truth !== undefined) return truth;
  const number = writtenNumber(text);
  const values = [...(number?.values.values() ?? [])];
  if (!number || !values.every(Number.isFinite)) return "is not a finite number";
  if (number.unit && !units.includes(number.unit)) {
    if (units.length) return `is not in the column's unit, "${units[0]}"`;
    if (!/^[%\p{Sc}]+$/u.test(number.unit)) return "is not a finite number";
  }
  const value = number.values.get(decimal ?? "point") ?? values[0];
  return hasFractions && text.includes("%") ? value / 100 : value;
}

/**
 * Return a cell as the model takes it: a text, or in a number column a number, with null for a blank.
 * @param {Cell} value
 * @param {{name: string, reading?: Reading}} column
 */
export function readCell(value, { name, reading }) {
  if (reading && typeof value === "number" && Number.isFinite(value)) return value;
  const text = trim(cellText(value));
  if (!reading) return text;
  if (MISSING.has(text.toLowerCase())) return null;
  const number = parse(plainDigits(text), reading);
  if (typeof number === "number") return number;
  throw new Error(`Column ${JSON.stringify(name)} has ${JSON.stringify(text)}, which ${number}.`);
}
