// Shows a finished run's curves growing, and lets a slider go back through their points.
// The whole figure is drawn at once and then uncovered, so a frame costs Plotly nothing.
class Replay {
  constructor(plot) {
    this.plot = plot;
    this.points = [];
    // A position among the points; between two of them while the curves grow.
    this.playhead = 0;
    this.frame = 0;
    this.clipId = `maxent-replay-${Math.random().toString(36).slice(2)}`;
    const row = plot.parentElement.appendChild(document.createElement("div"));
    row.className = "maxent-replay";
    row.innerHTML = `<button type="button">Replay</button>
      <input type="range" min="0" aria-label="Go back through the passes"><span></span>
      <svg width="0" height="0" aria-hidden="true"></svg>`;
    this.button = row.querySelector("button");
    this.slider = row.querySelector("input");
    this.words = row.querySelector("span");
    this.clips = row.querySelector("svg");
    this.row = row;
    this.button.onclick = () => this.grow(0);
    this.slider.oninput = () => {
      cancelAnimationFrame(this.frame);
      this.moveTo(this.slider.valueAsNumber);
    };
  }

  get last() {
    return Math.max(this.points.length - 1, 0);
  }

  show({ run, points, is_live: isLive }) {
    const isSame = run === this.run && !isLive && !this.isLive;
    // What was seen as it came is not shown again.
    const seen = this.isLive ? this.last : 0;
    this.run = run;
    this.points = points;
    this.isLive = isLive;
    this.slider.max = this.last;
    this.row.style.visibility = isLive || !this.last ? "hidden" : "";
    if (isSame) return this.clip();
    cancelAnimationFrame(this.frame);
    const isStill = isLive || matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (isStill || seen >= this.last) this.moveTo(this.last);
    else this.grow(seen);
  }

  grow(from) {
    cancelAnimationFrame(this.frame);
    const [began, passes] = [performance.now(), this.last - from];
    const milliseconds = Math.min(400 + 100 * passes, 1200);
    const step = () => {
      const share = Math.min((performance.now() - began) / milliseconds, 1);
      this.moveTo(from + share * passes);
      if (share < 1) this.frame = requestAnimationFrame(step);
    };
    step();
  }

  moveTo(playhead) {
    this.playhead = playhead;
    const words = this.points[Math.floor(playhead)]?.[1] ?? "";
    if (words !== this.words.textContent) {
      this.words.textContent = words;
      this.slider.setAttribute("aria-valuetext", words);
    }
    this.slider.value = Math.floor(playhead);
    this.clip();
  }

  // Also after each of Plotly's own redraws, such as for a zoom.
  clip() {
    const isWhole = this.playhead >= this.last;
    for (const trace of this.plot.querySelectorAll(".scatterlayer .trace")) {
      const drawn = trace.__data__[0].trace;
      if (isWhole || drawn.meta !== "replayed") trace.style.clipPath = "";
      else trace.style.clipPath = `url(#${this.uncover(drawn.xaxis)})`;
    }
  }

  // Each panel has a clip path of its own, since each may be zoomed. Returns its id.
  uncover(axis) {
    const id = `${this.clipId}-${axis}`;
    if (!this.clips.getElementById(id)) {
      const shape = `<rect x="-20" y="-5000" height="10000"></rect>`;
      this.clips.insertAdjacentHTML("beforeend", `<clipPath id="${id}">${shape}</clipPath>`);
    }
    const before = Math.floor(this.playhead);
    const [[from], [to]] = this.points.slice(before, before + 2);
    const x = from + (to - from) * (this.playhead - before);
    const pixel = this.plot._fullLayout[axis.replace("x", "xaxis")].l2p(x);
    // A little further, so that a point's marker shows whole.
    this.clips.getElementById(id).firstChild.setAttribute("width", Math.max(pixel + 24, 0));
    return id;
  }
}
