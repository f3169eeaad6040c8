// Points of a drawing, to drag over a Plotly figure. The server hears of a move only when it ends.
const SVG = "http://www.w3.org/2000/svg";
const KEY_STEP = 0.05;
const KEY_PAUSE_MS = 600;

function element(name, parent, attributes = {}) {
  const made = parent.appendChild(document.createElementNS(SVG, name));
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  return made;
}

class Handles {
  constructor(plot, onDone) {
    this.plot = plot;
    this.onDone = onDone;
    // Points have x and y. A level, such as a category, also has a name, and stays where it is.
    this.curve = [];
    this.levels = [];
    this.dots = [];
    this.about = null;
    this.held = null;
    this.timer = 0;
    this.svg = element("svg", plot.parentElement, { class: "maxent-handles" });
    this.line = element("polyline", this.svg);
    this.label = element("text", this.svg);
    this.svg.onpointerdown = (event) => this.grab(event);
    this.svg.onpointermove = (event) => this.drag(event);
    this.svg.onlostpointercapture = () => this.release();
  }

  // Takes the figure's points, unless it was sent before the server knew of the latest move.
  take(traces, about) {
    const points = (name) => {
      const { x, y } = traces[about.traces[name]];
      return x.map((own, n) => ({ x: own, y: y[n] }));
    };
    const isBusy = this.held || this.timer;
    const isStale = about.version === this.about?.version;
    if (about.column !== this.about?.column || !(isBusy || isStale)) {
      this.curve = points("curve");
      this.levels = points("levels").map((point, n) => ({ ...point, name: about.names[n] }));
    }
    this.about = about;
    const { x, y } = this.coordinates();
    this.order().forEach((place, n) => {
      Object.assign(traces[place], { x: x[n], y: y[n] });
    });
  }

  order() {
    const { margin, curve, levels } = this.about.traces;
    return [margin, curve, levels];
  }

  coordinates() {
    const around = [...this.curve, ...[...this.curve].reverse()];
    const margin = around.map(({ x, y }, n) => ({
      x,
      y: y + (n < this.curve.length ? 1 : -1) * this.about.leeway,
    }));
    const lists = [margin, this.curve, this.levels];
    return {
      x: lists.map((own) => own.map((point) => point.x)),
      y: lists.map((own) => own.map((point) => point.y)),
    };
  }

  points() {
    return [...this.curve, ...this.levels];
  }

  pixels(point) {
    const { xaxis, xaxis2, yaxis } = this.plot._fullLayout;
    const across = "name" in point ? xaxis2 : xaxis;
    const x = across.l2p(point.x);
    const isShown = x >= 0 && x <= across._length;
    return { x: across._offset + x, y: yaxis._offset + yaxis.l2p(point.y), isShown };
  }

  pointAt(event) {
    const { xaxis, yaxis } = this.plot._fullLayout;
    const { left, top } = this.plot.getBoundingClientRect();
    return {
      x: xaxis.p2l(event.clientX - left - xaxis._offset),
      y: yaxis.p2l(event.clientY - top - yaxis._offset),
    };
  }

  words(point) {
    const { column, isOdds, isTimed } = this.about;
    const where = point.name ?? (isTimed ? column : `${column} ${Number(point.x.toPrecision(4))}`);
    const ratio = Number(Math.exp(Math.abs(point.y)).toPrecision(3));
    const odds = `odds ${point.y < 0 ? "÷" : "×"}${ratio}`;
    return `${where}: ${isOdds ? odds : `score ${point.y.toFixed(2)}`}`;
  }

  // Puts a dot on each point. Dots are reused, so that the keyboard's focus stays.
  place() {
    const points = this.points();
    while (this.dots.length > points.length) this.dots.pop().remove();
    while (this.dots.length < points.length) this.dots.push(this.newDot(this.dots.length));
    points.forEach((point, n) => {
      const { x, y, isShown } = this.pixels(point);
      const own = { cx: x, cy: y, "aria-valuenow": point.y, "aria-label": this.words(point) };
      for (const [key, value] of Object.entries(own)) this.dots[n].setAttribute(key, value);
      this.dots[n].classList.toggle(
        "undrawn",
        this.about.areDrawn[n - this.curve.length] === false,
      );
      this.dots[n].style.display = isShown ? "" : "none";
    });
    const line = this.curve.map((point) => this.pixels(point));
    this.line.setAttribute("points", line.map(({ x, y }) => `${x},${y}`).join(" "));
  }

  newDot(n) {
    const dot = element("circle", this.svg, { r: 7, tabindex: 0, role: "slider" });
    dot.onpointerenter = () => this.tell(this.held?.point ?? this.points()[n]);
    dot.onpointerleave = () => this.tell(this.held?.point);
    dot.onblur = () => this.tell(this.held?.point);
    dot.ondblclick = () => this.remove(n);
    dot.onkeydown = (event) => this.press(event, n);
    return dot;
  }

  tell(point) {
    this.label.textContent = point ? this.words(point) : "";
    if (!point) return;
    const { x, y } = this.pixels(point);
    const half = this.label.getComputedTextLength() / 2 + 4;
    this.label.setAttribute("x", Math.min(Math.max(x, half), this.plot.offsetWidth - half));
    this.label.setAttribute("y", y - 16);
  }

  grab(event) {
    if (event.button) return;
    const at = this.pointAt(event);
    let point = this.points()[this.dots.indexOf(event.target)];
    const isNew = !point;
    if (isNew) {
      const next = this.curve.findIndex((other) => other.x > at.x);
      if (next < 1) return;
      const [a, b] = [this.curve[next - 1], this.curve[next]];
      point = { x: at.x, y: a.y + ((b.y - a.y) * (at.x - a.x)) / (b.x - a.x) };
      this.curve.splice(next, 0, point);
      this.show(point);
    }
    this.held = { point, lift: point.y - at.y, from: event.clientY, hasMoved: isNew };
    event.target.setPointerCapture(event.pointerId);
  }

  drag(event) {
    if (!this.held) return;
    // A click, as half of a double click, must not count as a move.
    this.held.hasMoved ||= Math.abs(event.clientY - this.held.from) > 2;
    if (this.held.hasMoved) this.move(this.held.point, this.pointAt(event).y + this.held.lift);
  }

  release() {
    const hasMoved = this.held?.hasMoved;
    this.held = null;
    this.tell(null);
    if (hasMoved) this.send();
  }

  press(event, n) {
    const way = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (event.key === "Delete" || event.key === "Backspace") this.remove(n);
    if (!way) return;
    event.preventDefault();
    const point = this.points()[n];
    this.move(point, point.y + way * KEY_STEP * (event.shiftKey ? 5 : 1));
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.send(), KEY_PAUSE_MS);
  }

  // Where the curve must rise or fall, a point takes along those that would be in its way.
  move(point, y) {
    const [low, high] = this.plot._fullLayout.yaxis.range;
    point.y = Math.min(Math.max(y, low), high);
    for (const other of "name" in point ? [] : this.curve) {
      if (this.about.slope * (other.x - point.x) * (other.y - point.y) < 0) other.y = point.y;
    }
    this.show(point);
  }

  remove(n) {
    if (n >= this.curve.length || this.curve.length <= 2) return;
    this.curve.splice(n, 1);
    this.show(null);
    this.send();
  }

  show(point) {
    window.Plotly.restyle(this.plot, this.coordinates(), this.order());
    this.place();
    this.tell(point);
  }

  send() {
    clearTimeout(this.timer);
    this.timer = 0;
    const { x, y } = this.coordinates();
    this.onDone({ values: x[1], curve: y[1], levels: y[2] });
  }
}
