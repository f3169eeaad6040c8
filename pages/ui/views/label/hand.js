// Which row is on show, what its keys mean, and which rows come next. The server deals cards ahead,
// and deals again after each refit; the card on show is exchanged only if another tab has it.
const DIGITS = [..."123456789"];

class Hand {
  constructor(data) {
    this.outbox = new Outbox(data.labels);
    this.card = null;
    this.choices = [];
    // Cards that an undo has pushed back. They come again before any other.
    this.pushedBack = [];
    // By row, as they were shown, before the model learned their answers.
    this.answered = new Map();
    this.refusal = "";
  }

  receive(data) {
    this.data = data;
    for (const { card, reason } of this.outbox.settle(data.receipts).reverse()) {
      this.refusal = reason;
      if (card) this.bringBack(card);
    }
    this.pushedBack = this.pushedBack.filter(({ row }) => !data.lost.includes(row));
    if (this.card && !data.lost.includes(this.card.row)) this.followClasses();
    else this.advance();
  }

  get waiting() {
    return this.card ? [this.card, ...this.pushedBack] : this.pushedBack;
  }

  // With those that were added a moment ago.
  get classes() {
    const added = this.outbox.edits.filter((edit) => edit.kind === "label");
    return [...new Set([...this.data.classes, ...added.map((edit) => edit.label)])];
  }

  // The edits that can be undone, the latest first.
  get history() {
    const { entries, edits } = this.outbox;
    const undone = edits.map((edit) => edit.undoes);
    const unsaved = entries.filter((entry) => entry.edit.kind !== "undo").reverse();
    const saved = this.data.history.filter(({ id }) => !unsaved.some((entry) => entry.id === id));
    return [...unsaved, ...saved.map((entry) => ({ ...entry, isSaved: true }))].filter(
      ({ id }) => !undone.includes(id),
    );
  }

  answer(kind, label, outcome) {
    const { card } = this;
    this.refusal = "";
    this.answered.set(card.row, card);
    // The class as this tab knows it, though another may have renamed it. A new one has none yet.
    const identity = this.data.identities[this.data.classes.indexOf(label)];
    this.outbox.add(
      { kind, row: card.row, label, identity, seen: card.seen },
      { card, outcome, gist: card.gist },
    );
    this.advance();
  }

  undo({ id, card }) {
    this.refusal = "";
    this.outbox.add({ kind: "undo", undoes: id }, {});
    if (card) this.bringBack(this.answered.get(card.row) ?? card);
  }

  advance() {
    const answered = this.outbox.edits.map((edit) => edit.row);
    this.show(
      this.pushedBack.shift() ?? this.data.cards.find(({ row }) => !answered.includes(row)),
    );
  }

  bringBack(card) {
    this.pushedBack = this.waiting.filter(({ row }) => row !== card.row);
    this.show(card);
  }

  show(card = null) {
    this.card = card;
    this.shownAt = performance.now();
    this.choices = card ? this.choicesFor(card) : [];
  }

  // While there are few classes, each has the same key on every row.
  choicesFor(card) {
    const { classes } = this;
    const guessed = card.guesses
      .map((guess) => guess.name)
      .filter((name) => classes.includes(name));
    const isByGuess = classes.length > DIGITS.length && guessed.length > 0;
    const names = isByGuess ? guessed : classes.slice(0, DIGITS.length);
    return names.map((name, n) => choiceOf(card, name, DIGITS[n]));
  }

  // A class may have been renamed, merged or added. Those that remain keep their keys.
  followClasses() {
    const { card, classes } = this;
    const kept = this.choices.filter(({ name }) => classes.includes(name));
    const free = DIGITS.filter((digit) => !kept.some(({ key }) => key === digit));
    const lacking =
      classes.length > DIGITS.length
        ? []
        : classes.filter((own) => !kept.some(({ name }) => name === own));
    const added = lacking.map((name, n) => choiceOf(card, name, free[n]));
    this.choices = [...kept, ...added].sort((a, b) => a.key - b.key);
  }
}

const choiceOf = (card, name, key) => ({
  ...card.guesses.find((guess) => guess.name === name),
  name,
  key,
});
