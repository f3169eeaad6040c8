// Edits on their way to the store. Streamlit may merge or lose messages, so every message holds all
// the edits that are still unconfirmed, and the server takes each id only once.
const MOST_UNSAVED = 20;
const PATIENCE_MS = 4000;
const LONGEST_TICK_MS = 500;

class Outbox {
  // It outlives a refresh, so what a dead server missed is sent to the next one.
  constructor(name) {
    this.name = `maxent outbox ${name}`;
    this.entries = JSON.parse(sessionStorage.getItem(this.name) ?? "[]");
    // Answers to rows that another tab had answered otherwise. They wait for the user's word.
    this.clashes = JSON.parse(sessionStorage.getItem(`${this.name} clashes`) ?? "[]");
    this.waited = 0;
    this.tickedAt = performance.now();
  }

  // A frozen page can't hear the server, so a long gap between ticks counts as a short one.
  tick() {
    const now = performance.now();
    this.waited += Math.min(now - this.tickedAt, LONGEST_TICK_MS);
    this.tickedAt = now;
  }

  get edits() {
    return this.entries.map((entry) => entry.edit);
  }

  get isOverdue() {
    return this.entries.length > 0 && this.waited > PATIENCE_MS;
  }

  get isBlocked() {
    return this.isOverdue || this.entries.length >= MOST_UNSAVED;
  }

  // `shown` is what the page needs to list the edit, and to bring its row back.
  add(edit, shown) {
    const id = crypto.getRandomValues(new BigUint64Array(2)).join("-");
    if (!this.entries.length) this.waited = 0;
    this.keep([...this.entries, { id, edit: { ...edit, id }, ...shown }]);
  }

  // Takes out what the server has answered, and returns the entries that it refused.
  settle({ saved, refused, clashes }) {
    const open = this.entries.filter(
      ({ id }) => !saved.includes(id) && !(id in refused) && !(id in clashes),
    );
    const failed = this.entries.filter(({ id }) => id in refused);
    const clashed = this.entries.filter(({ id }) => id in clashes);
    if (clashed.length)
      this.keepClashes([
        ...this.clashes,
        ...clashed.map((entry) => ({ ...entry, ...clashes[entry.id] })),
      ]);
    if (open.length < this.entries.length) {
      this.waited = 0;
      this.keep(open);
    }
    return failed.map((entry) => ({ ...entry, reason: refused[entry.id] }));
  }

  // The user has seen the other tab's answer, and either replaces it or lets it stand.
  decide({ id, edit, seen, gist, outcome }, replaces) {
    this.keepClashes(this.clashes.filter((clash) => clash.id !== id));
    if (replaces) this.add({ ...edit, seen }, { gist, outcome });
  }

  keepClashes(clashes) {
    this.clashes = clashes.map(({ card, ...rest }) => rest);
    sessionStorage.setItem(`${this.name} clashes`, JSON.stringify(this.clashes));
  }

  keep(entries) {
    this.entries = entries;
    // Without the rows' cells, which could outgrow the browser's storage.
    const bare = entries.map(({ card, ...rest }) => rest);
    sessionStorage.setItem(this.name, JSON.stringify(bare));
  }
}
