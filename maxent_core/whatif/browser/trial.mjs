// A row to try. It is answered at every key, by the scorer of exported models.

import { classColour, fill, html, percent, signed } from "./drawing.mjs";
import { PinControls } from "./pins.mjs";

/** @import { Explanation, Scorer } from "../../export/scorer.mjs" */
/** @import { Cells, Field } from "./frames.mjs" */

const CLASSES_SHOWN = 3;

/**
 * Return a text with each word tinted by its score.
 * @param {string} text
 * @param {Explanation["terms"]} terms
 * @param {number} most
 */
function tinted(text, terms, most) {
  const parts = [];
  let done = 0;
  for (const { start = 0, end = 0 } of terms) {
    if (start < done) continue; // several words can share a span
    const score = terms.reduce((sum, own) => sum + (own.start === start ? own.score : 0), 0);
    const mark = html("mark", { class: score < 0 ? "against" : "for" }, text.slice(start, end));
    mark.style.setProperty("--strength", percent(0.55 * Math.min(Math.abs(score) / most, 1)));
    parts.push(text.slice(done, start), mark);
    done = end;
  }
  return [...parts, `${text.slice(done)}\n`];
}

/**
 * Return a bar from the middle, to the right if the score is for the answer.
 * @param {number} score
 * @param {number} most
 */
function lean(score, most) {
  const bar = html("i", { class: score < 0 ? "against" : "for", title: signed(score) });
  bar.style.width = percent(Math.abs(score) / most / 2);
  return bar;
}

export class TrialPanel {
  /** @type {{field: Field, input: HTMLInputElement | HTMLTextAreaElement, shown: HTMLElement}[]} */
  #boxes = [];
  /** @type {Scorer | undefined} */
  #scorer;
  #note = "";
  /** Whether a picture beside it gives each class a colour, which it must then keep to. */
  hasClassColours = false;
  #title = html("h2");
  #form = html("div", { class: "fields" });
  #pairs = html("span", { class: "lean" });
  #pairsRow = html("div", { class: "field" }, html("span", {}, "pairs"), html("span"), this.#pairs);
  #answer = html("div", { class: "answer" });
  #keys = html("p", { class: "keys" });
  pins = new PinControls((row) =>
    this.explain(this.#boxes.map(({ field }) => row[field.name] ?? "")),
  );
  element = html(
    "section",
    { class: "trial" },
    html("header", {}, this.#title, this.pins.element),
    this.pins.list,
    html("div", { class: "body" }, this.#form, this.#answer),
    this.#keys,
  );

  /**
   * Lay the boxes out. What has been typed stays, as long as the columns do.
   * @param {Field[]} fields
   * @param {string[]} leading The columns that matter most, which follow the texts.
   */
  offer(fields, leading) {
    const isText = fields.every((field) => field.role === "text");
    this.#title.textContent = isText && fields.length ? "Try a text" : "Try a row";
    this.element.classList.toggle("table", !isText);
    if (JSON.stringify(fields) === JSON.stringify(this.#boxes.map((box) => box.field))) return;
    this.#boxes = [];
    const texts = fields.filter((field) => field.role === "text");
    const first = leading.flatMap((name) => fields.filter((field) => field.name === name));
    const rows = [...new Set([...texts, ...first, ...fields])].map((field) => this.#box(field));
    fill(this.#form, ...rows, this.#pairsRow);
    this.#pairsRow.hidden = true;
    this.#put(fields, (n) => fields[n].value);
    this.#boxes.sort((a, b) => fields.indexOf(a.field) - fields.indexOf(b.field));
  }

  /** @param {Field} field */
  #box(field) {
    const look = { "aria-label": field.name, spellcheck: false, oninput: () => this.#respond() };
    if (field.role === "text") {
      const input = html("textarea", { ...look, rows: 1, placeholder: `Type the ${field.name}` });
      const shown = html("div", { "aria-hidden": true });
      this.#boxes.push({ field, input, shown });
      return html("div", { class: "text" }, shown, input);
    }
    const id = `whatif-choices-${this.#boxes.length}`;
    const input = html("input", { ...look, list: field.choices.length ? id : null });
    const shown = html("span", { class: "lean" });
    this.#boxes.push({ field, input, shown });
    const choices = html(
      "datalist",
      { id },
      ...field.choices.map((own) => html("option", {}, own)),
    );
    const name = html("span", { title: field.name }, field.name);
    return html("label", { class: "field" }, name, input, shown, choices);
  }

  /**
   * @param {Field[]} fields
   * @param {(place: number) => string | number} cell
   */
  #put(fields, cell) {
    for (const { field, input } of this.#boxes) {
      const value = cell(fields.indexOf(field));
      input.value = String(value);
      // A number that is given as one needs no reading, whatever decimal mark the file had.
      input.dataset.number = typeof value === "number" ? input.value : "";
    }
  }

  /** @param {Cells} cells */
  explain(cells) {
    this.#put(
      this.#boxes.map((box) => box.field),
      (n) => cells[n],
    );
    this.pins.close();
    this.#respond();
    this.element.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {Scorer | undefined} scorer
   * @param {string} note
   */
  draw(scorer, note) {
    [this.#scorer, this.#note] = [scorer, note];
    this.#respond();
  }

  #respond() {
    const cells = this.#boxes.map(({ field, input: { value, dataset } }) => [
      field.name,
      value && value === dataset.number ? Number(value) : value,
    ]);
    const row = Object.fromEntries(cells);
    const texts = this.#boxes.flatMap(({ field }) => (field.role === "text" ? [field.name] : []));
    try {
      if (!this.#scorer) throw new Error(this.#note);
      if (texts.length === cells.length && !texts.some((name) => String(row[name]).trim())) {
        throw new Error("Type something, to see the answer and the words behind it.");
      }
      this.#show(this.#scorer, row);
      this.pins.draw(row, this.#scorer.classes, texts);
    } catch (error) {
      this.pins.draw(undefined, [], texts);
      for (const { field, input, shown } of this.#boxes) {
        fill(shown, field.role === "text" && `${input.value}\n`);
      }
      fill(this.#pairs);
      fill(this.#keys);
      fill(this.#answer, html("p", {}, error instanceof Error ? error.message : String(error)));
    }
  }

  /**
   * @param {Scorer} scorer
   * @param {Record<string, string | number>} row
   */
  #show(scorer, row) {
    const { label, probabilities, abstain } = scorer.predict(row);
    const { against, terms } = scorer.explain(row);
    for (const [colour, name] of Object.entries({ "--now": label, "--bad": against })) {
      const own = this.hasClassColours ? classColour(scorer.classes.indexOf(name)) : null;
      this.element.style.setProperty(colour, own);
    }
    const names = new Set(this.#boxes.map((box) => box.field.name));
    const sum = (/** @type {typeof terms} */ own) => own.reduce((all, t) => all + t.score, 0);
    const pairs = terms.filter((t) => !t.column && !names.has(t.term) && t.term.includes("*"));
    const most = Math.max(1, Math.abs(sum(pairs)), ...terms.map((term) => Math.abs(term.score)));
    for (const { field, input, shown } of this.#boxes) {
      const words = terms.filter((term) => term.column === field.name);
      const own = terms.filter((term) => !term.column && term.term === field.name);
      if (field.role === "text") fill(shown, ...tinted(input.value, words, most));
      else fill(shown, lean(sum(own), most));
    }
    this.#pairsRow.hidden = !pairs.length;
    fill(this.#pairs, lean(sum(pairs), most));

    const likeliest = Object.entries(probabilities).sort((a, b) => b[1] - a[1]);
    const bars = likeliest.slice(0, CLASSES_SHOWN).map(([name, probability]) => {
      const bar = html("i");
      bar.style.width = percent(probability);
      return html(
        "div",
        { class: name === label && !abstain ? "chance chosen" : "chance" },
        html("span", { title: name }, name),
        html("span", { class: "bar" }, bar),
        html("span", {}, percent(probability, 0)),
      );
    });
    fill(this.#answer, ...bars);
    /** @type {(look: string, name: string) => HTMLElement} */
    const side = (look, name) =>
      html("span", {}, html("i", { class: `key ${look}` }), `for ${name}`);
    const note = this.#note || (abstain && "The model would abstain.");
    fill(this.#keys, side("for", label), side("against", against), note && html("b", {}, note));
  }
}
