// Two small lines under the σ² slider, with a point below each of its stops.
const POLL_MILLISECONDS = 350;
const HEIGHT = 30;
const LINES = [
  { name: "accuracy", sign: 1, write: (share) => `${(100 * share).toFixed(1)}%` },
  { name: "log loss", sign: -1, write: (loss) => loss.toFixed(3) },
];

// Only our own words and numbers are put into this markup.
function line({ name, sign, write }, column, { data, found }, shown) {
  const points = data.stops.flatMap((stop, place) =>
    stop in found
      ? [{ stop, x: (100 * place) / (data.stops.length - 1), value: found[stop][column] }]
      : [],
  );
  const scores = points.map((point) => sign * point.value);
  const best = Math.max(...scores);
  // The far end is often so bad that it would flatten the part that matters; it may leave the frame.
  const middle = scores.toSorted((a, b) => a - b)[Math.floor(scores.length / 3)];
  const reach = Math.max(Math.min(best - Math.min(...scores), 2 * (best - middle)), 0.01);
  for (const point of points) {
    const worse = (best - sign * point.value) / reach;
    point.y = 4 + (HEIGHT - 8) * (sign > 0 ? worse : 1 - worse);
  }
  const segments = points
    .slice(1)
    .map((to, n) => `<line x1="${points[n].x}%" y1="${points[n].y}" x2="${to.x}%" y2="${to.y}"/>`);
  const top = points[scores.indexOf(best)];
  const dot = top ? `<circle cx="${top.x}%" cy="${top.y}" r="3.5"/>` : "";
  const x = (100 * data.stops.indexOf(shown)) / (data.stops.length - 1);
  const rule = `<line class="rule" x1="${x}%" x2="${x}%" y1="0" y2="${HEIGHT}"/>`;
  const value = shown in found ? write(found[shown][column]) : "–";
  return `<svg height="${HEIGHT}" aria-hidden="true">${rule}${segments.join("")}${dot}</svg>
    <span>${name}<br><b>${value}</b></span>`;
}

function sentence({ data, found, ended }, shown) {
  const stops = Object.keys(found);
  if (shown !== data.chosen) return `On ${data.rows}, at σ² ${shown}.`;
  if (!ended) return `Trying each σ² on ${data.rows}…`;
  if (!stops.length) return "No figures along σ² for these rows.";
  const best = stops.reduce((a, b) => (found[b][1] < found[a][1] ? b : a));
  return `On ${data.rows}, log loss is lowest at σ² ${best}.`;
}

function draw(box) {
  const shown = box.pointedAt ?? box.data.chosen;
  const lines = LINES.map((own, column) => line(own, column, box, shown));
  box.innerHTML = `${lines.join("")}<p>${sentence(box, shown)}</p>`;
}

async function follow(box, address) {
  let pause = POLL_MILLISECONDS;
  while (box.isConnected && box.data.address === address && !box.ended) {
    const answer = await fetch(address).then(
      (reply) => reply.json(),
      () => ({ ended: true }),
    );
    if (box.data.address !== address) return;
    // A busy server makes no progress here, and is asked less often.
    const isStuck = Object.keys(answer.progress ?? {}).length === Object.keys(box.found).length;
    pause = isStuck ? Math.min(1.3 * pause, 2000) : POLL_MILLISECONDS;
    Object.assign(box, { ended: answer.ended, found: answer.progress ?? box.found });
    draw(box);
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

function mount(parent) {
  const box = parent.appendChild(document.createElement("div"));
  box.className = "maxent-path";
  box.onpointermove = box.onpointerleave = (event) => {
    const { left, width } = box.querySelector("svg").getBoundingClientRect();
    const place = Math.round(((event.clientX - left) / width) * (box.data.stops.length - 1));
    const stop = event.type === "pointermove" ? box.data.stops[place] : undefined;
    if (stop === box.pointedAt) return;
    box.pointedAt = stop;
    draw(box);
  };
  return box;
}

export default function ({ data, parentElement }) {
  const box = parentElement.querySelector(".maxent-path") ?? mount(parentElement);
  const isNew = box.data?.address !== data.address;
  box.data = data;
  if (isNew) {
    Object.assign(box, { found: {}, ended: false });
    follow(box, data.address);
  }
  draw(box);
}
