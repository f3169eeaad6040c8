// Draws a hand, and turns keys and clicks into edits. Users' text goes only into textContent.
const RESEND_MS = 1500;
const POLL_MS = 400;
const HELD_UP_POLL_MS = 3000;
const DOUBLE_CLICK_MS = 250;
const HISTORY_SHOWN = 3;
const MOST_IN_ONE_COLUMN = 6;
const MOST_OTHERS_SHOWN = 20;
const ACTION_KEYS = { k: "keep", d: "drop", s: "skip", u: "undo" };
const OUTCOMES = { keep: "kept", drop: "dropped", skip: "skipped" };

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const theirs = (className, text) =>
  Object.assign(element("span", className, text), { dir: "auto" });
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const spaced = (text) =>
  folded(text)
    .replace(/[\s_-]+/g, " ")
    .trim();

// The classes that hold every word typed, the closest first; then the offer of a new class.
function matches(typed, classes, likely) {
  const query = spaced(typed);
  const closeness = (name) =>
    [
      name === typed,
      spaced(name) === query,
      likely.includes(name),
      spaced(name).startsWith(query),
      true,
    ].indexOf(true);
  const found = classes
    .filter((name) => query.split(" ").every((word) => spaced(name).includes(word)))
    .sort((a, b) => closeness(a) - closeness(b) || a.localeCompare(b))
    .map((name) => ({ name }));
  const isKnown = classes.some((name) => name.toLowerCase() === typed.toLowerCase());
  return typed && !isKnown ? [...found, { name: typed, isNew: true }] : found;
}

// By its position too, so that the keys work on layouts without Latin letters or with shifted digits.
function keyOf(event) {
  if (/^[a-z0-9/]$/i.test(event.key)) return event.key.toLowerCase();
  const position = event.key.length === 1 && event.code.match(/^(?:Digit|Key)(.)$/);
  return position ? position[1].toLowerCase() : "";
}

class Desk {
  constructor(root) {
    this.root = root;
    this.search = this.part("input");
    this.sentAt = -Infinity;
    this.search.oninput = this.search.onfocus = () => this.drawMatches(0);
    this.search.onblur = () => this.drawMatches(0);
    this.search.onkeydown = (event) => this.onSearchKey(event);
    for (const button of root.querySelectorAll("[data-action]")) {
      button.onclick = (event) => this.onClick(event, () => this.act(button.dataset.action));
    }
    const ended = new AbortController();
    document.addEventListener("keydown", (event) => this.onKey(event), { signal: ended.signal });
    window.addEventListener(
      "beforeunload",
      (event) => this.hand.outbox.entries.length && event.preventDefault(),
      { signal: ended.signal },
    );
    // While this tab lay idle, its rows may have gone to another.
    window.addEventListener(
      "focus",
      () => performance.now() - this.sentAt > HELD_UP_POLL_MS && this.send(),
      { signal: ended.signal },
    );
    const timer = setInterval(() => {
      if (root.isConnected) return this.tick();
      ended.abort();
      clearInterval(timer);
      root.desk = null;
    }, 100);
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  receive(data, setStateValue) {
    if (this.hand?.data.hand !== data.hand) this.hand = new Hand(data);
    this.setStateValue = setStateValue;
    const shown = this.hand.card;
    this.hand.receive(data);
    this.draw();
    // The server holds a row for this tab until it hears that the tab has moved on.
    if (shown && data.lost.includes(shown.row)) this.send();
  }

  send() {
    const { data, outbox, waiting } = this.hand;
    const rows = waiting.map(({ row }) => row);
    this.sentAt = performance.now();
    // The time makes each message differ from the last, or Streamlit would not pass it on.
    const message = {
      labels: data.labels,
      hand: data.hand,
      deal: data.deal,
      edits: outbox.edits,
      rows,
      at: Date.now(),
    };
    this.setStateValue("message", message);
  }

  tick() {
    const { data, outbox } = this.hand;
    outbox.tick();
    const silence = performance.now() - this.sentAt;
    const patience = data.is_busy ? POLL_MS : data.is_held_up ? HELD_UP_POLL_MS : Infinity;
    if (silence > (outbox.entries.length ? RESEND_MS : patience)) this.send();
    if (outbox.isBlocked !== this.wasBlocked || outbox.isOverdue !== this.wasOverdue) this.draw();
  }

  onKey(event) {
    const target = event.composedPath()[0];
    const isTyping =
      target.isContentEditable || target.matches?.("input:not([type=checkbox]), textarea, select");
    const isCovered = !this.root.offsetParent || document.querySelector("[role=dialog]");
    if (isTyping || isCovered || event.repeat || event.altKey) return;
    const hasCommand = event.ctrlKey || event.metaKey;
    const key = hasCommand ? keyOf(event) === "z" && !event.shiftKey && "u" : keyOf(event);
    const choice = this.hand.choices.find((own) => own.key === key);
    if (choice) this.choose(choice.name);
    else if (key === "/") this.search.focus();
    else if (ACTION_KEYS[key]) this.act(ACTION_KEYS[key]);
    else return;
    event.preventDefault();
  }

  // The second half of a double click would land on a row that nobody has read.
  onClick(event, act) {
    if (event.detail < 2 || performance.now() - this.hand.shownAt > DOUBLE_CLICK_MS) act();
  }

  onSearchKey(event) {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) this.drawMatches((this.marked + step + this.found.length) % this.found.length || 0);
    else if (event.key === "Enter" && this.found[this.marked])
      this.choose(this.found[this.marked].name);
    else if (event.key === "Escape") this.closeSearch();
    else return;
    event.preventDefault();
  }

  closeSearch() {
    this.search.value = "";
    this.search.blur();
  }

  choose(name) {
    if (name === this.hand.card?.label) this.act("keep");
    else this.change(this.hand.card, () => this.hand.answer("label", name, name));
  }

  act(action) {
    const { hand } = this;
    if (action === "undo") this.change(hand.history[0], () => hand.undo(hand.history[0]));
    else if (hand.data.actions.includes(action)) {
      this.change(hand.card, () => hand.answer(action, hand.card.label, OUTCOMES[action]));
    }
  }

  change(subject, make) {
    // As it is drawn, so that no key is refused before the page has said why.
    if (!subject || this.wasBlocked) {
      this.part(".card").animate({ translate: ["-4px", "4px", "0"] }, 150);
      return;
    }
    make();
    this.closeSearch();
    this.draw();
    this.send();
  }

  draw() {
    const { data, outbox, card, history } = this.hand;
    this.wasBlocked = outbox.isBlocked;
    this.wasOverdue = outbox.isOverdue;
    const isOpen = Boolean(card) && !outbox.isBlocked;
    this.root.classList.toggle("stopped", outbox.isBlocked);
    this.part(".counts").textContent = data.counts;
    this.drawSaving();
    this.redraw(".clashes", outbox.clashes, (clashes) => this.drawClashes(clashes));
    this.redraw(".cells", card ?? [data.empty, outbox.entries.length], () => this.drawCard());
    this.redraw(".choices", [card?.row, this.hand.choices, this.hand.classes], () =>
      this.drawChoices(),
    );
    this.redraw(".history", history.slice(0, HISTORY_SHOWN), (shown) => this.drawHistory(shown));
    for (const button of this.root.querySelectorAll("[data-action]")) {
      const { action } = button.dataset;
      button.hidden = action !== "undo" && !data.actions.includes(action);
      button.disabled = action === "undo" ? !history.length || outbox.isBlocked : !isOpen;
    }
    this.search.placeholder = this.hand.classes.length
      ? `Search ${this.hand.classes.length > DIGITS.length ? `all ${this.hand.classes.length} classes` : "the classes"}, or add one`
      : "Name this row's class";
  }

  // Only what has changed, or a selection or a click that is under way would be lost.
  redraw(selector, shown, draw) {
    const part = this.part(selector);
    const state = JSON.stringify(shown);
    if (part.state !== state) draw(shown);
    part.state = state;
  }

  drawSaving() {
    const { outbox, refusal, data } = this.hand;
    const unsaved = outbox.entries.length;
    const saving = this.part(".saving");
    const settled = data.history.length && !outbox.clashes.length ? "✓ All saved" : "";
    saving.textContent = unsaved ? `${unsaved} not saved yet…` : settled;
    saving.dataset.unsaved = unsaved;
    const lost =
      `The server is not answering, so labelling has stopped. ${unsaved === 1 ? "1 edit is" : `${unsaved} edits are`} ` +
      "not saved yet. Keep this tab open: it goes on by itself when the server is back.";
    const trouble = this.part(".trouble");
    const message = outbox.isOverdue ? lost : refusal && `Not saved. ${refusal}`;
    if (trouble.textContent !== message) trouble.textContent = message;
    trouble.hidden = !message;
  }

  drawClashes(clashes) {
    const lines = clashes.map((clash) => {
      const button = (text, replaces) =>
        Object.assign(element("button", "", text), {
          onclick: (event) => {
            if (event.detail > 1) return;
            this.hand.outbox.decide(clash, replaces);
            this.draw();
            this.send();
          },
        });
      const own = clash.edit.kind === "drop" ? "Drop it instead" : `Use “${clash.outcome}” instead`;
      const about = element(
        "p",
        "",
        `${clash.text} Your answer is not saved. `,
        theirs("gist", clash.gist),
      );
      return element("div", "", about, button("Keep theirs", false), button(own, true));
    });
    this.part(".clashes").replaceChildren(...lines);
    this.part(".clashes").hidden = !lines.length;
  }

  drawCard() {
    const { card, data, outbox } = this.hand;
    const cells = this.part(".cells");
    this.part(".card").dataset.row = card?.row ?? "";
    if (!card) {
      this.part(".about").replaceChildren();
      cells.replaceChildren(element("p", "empty", outbox.entries.length ? "Saving…" : data.empty));
      return;
    }
    this.part(".about").replaceChildren(element("b", "", card.title), ` · ${card.note}`);
    const isAlone = card.texts.length === 1;
    const texts = card.texts.map(([name, text]) =>
      element("div", "", isAlone ? "" : theirs("column", name), theirs("text", text)),
    );
    const values = card.values.map(([name, value]) =>
      element("div", "", theirs("column", name), theirs("value", value || "–")),
    );
    const label = card.label
      ? element("div", "labelled", "Labelled ", theirs("name", card.label))
      : "";
    cells.replaceChildren(label, ...texts, element("div", "values", ...values));
    cells.scrollTop = 0;
  }

  drawChoices() {
    const { card, choices } = this.hand;
    const buttons = choices.map(({ key, name, chance, reasons = [] }) => {
      const button = element(
        "button",
        "choice",
        element("kbd", "", key),
        theirs("name", name),
        element("span", "reasons", ...reasons.map((reason) => theirs("", reason))),
        element("span", "chance", chance == null ? "" : `${Math.round(100 * chance)}%`),
      );
      button.style.setProperty("--chance", `${100 * (chance ?? 0)}%`);
      button.onclick = (event) => this.onClick(event, () => this.choose(name));
      return button;
    });
    const rest = card
      ? this.hand.classes.filter((own) => !choices.some(({ name }) => name === own))
      : [];
    const others = (rest.length > MOST_OTHERS_SHOWN ? [] : rest.sort()).map((name) => {
      const button = element("button", "", theirs("", name));
      button.onclick = (event) => this.onClick(event, () => this.choose(name));
      return button;
    });
    const hint =
      "There are no classes yet. Type a name in the box above and press Enter. Each class then gets a key.";
    this.part(".choices").classList.toggle("many", buttons.length > MOST_IN_ONE_COLUMN);
    this.part(".choices").replaceChildren(
      ...buttons,
      card && !this.hand.classes.length
        ? element("p", "empty", hint)
        : element("div", "others", ...others),
    );
  }

  drawHistory(shown) {
    const lines = shown.map((entry) => {
      const undo = element("button", "", "Undo");
      undo.onclick = (event) =>
        this.onClick(event, () => this.change(entry, () => this.hand.undo(entry)));
      const mark = element("span", "mark", entry.isSaved ? "✓" : "…");
      mark.title = entry.isSaved ? "Saved" : "Not saved yet";
      const remark = entry.remark ? theirs("remark", entry.remark) : "";
      return element(
        "div",
        entry.isSaved ? "saved" : "",
        mark,
        theirs("gist", entry.gist),
        theirs("name", entry.outcome),
        remark,
        undo,
      );
    });
    this.part(".history").replaceChildren(...lines);
  }

  drawMatches(marked) {
    const list = this.part("#matches");
    const likely = this.hand.card?.guesses.map((guess) => guess.name) ?? [];
    const isOpen = this.search.matches(":focus");
    this.found = isOpen ? matches(this.search.value.trim(), this.hand.classes, likely) : [];
    this.marked = marked;
    const options = this.found.map(({ name, isNew }, n) => {
      const option = element(
        "div",
        "",
        isNew ? "Add the class " : "",
        theirs(isNew ? "name" : "", name),
      );
      Object.assign(option, { id: `match-${n}`, role: "option", ariaSelected: n === marked });
      // The box must keep the focus until the click is complete.
      option.onmousedown = (event) => event.preventDefault();
      option.onclick = () => this.choose(name);
      return option;
    });
    list.replaceChildren(...options);
    list.hidden = !options.length;
    this.search.ariaExpanded = !list.hidden;
    this.search.setAttribute("aria-activedescendant", options[marked]?.id ?? "");
    options[marked]?.scrollIntoView({ block: "nearest" });
  }
}

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".desk");
  root.desk ??= new Desk(root);
  root.desk.receive(data, setStateValue);
}
