// Two number columns: the training rows, and which class wins where.

import { bytesOf, caption, classColour, fill, html, key, shortened, svg } from "./drawing.mjs";

/** @import { Drawn, Frame, Scene } from "./frames.mjs" */

/** @param {Frame} frame */
function unpackedRegions({ pictures: { regions } }) {
  return {
    winners: bytesOf(regions.winners),
    leads: Array.from(bytesOf(regions.leads), (root) => (root / 255) ** 2),
  };
}

/**
 * Return a pixel for each place, in its class's colour, stronger where the model is surer.
 * @param {ReturnType<typeof unpackedRegions>} regions
 * @param {number} size
 */
function shading({ winners, leads }, size) {
  const canvas = html("canvas", { width: size, height: size });
  const image = new ImageData(size, size);
  const colours = Array.from({ length: 256 }, (_, n) =>
    Number.parseInt(classColour(n).slice(1), 16),
  );
  for (const [n, winner] of winners.entries()) {
    const colour = colours[winner];
    const pixel = (size - 1 - Math.floor(n / size)) * size + (n % size);
    image.data[4 * pixel] = colour >> 16;
    image.data[4 * pixel + 1] = (colour >> 8) & 255;
    image.data[4 * pixel + 2] = colour & 255;
    image.data[4 * pixel + 3] = 8 + 80 * leads[n];
  }
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

/**
 * Trace where the winner changes, by marching squares.
 * @param {ReturnType<typeof unpackedRegions>} regions
 * @param {number} size
 * @param {number} width
 * @param {number} height
 */
function boundary({ winners, leads }, size, width, height) {
  const path = new Path2D();
  for (let first = 0; first < winners.length - size; first++) {
    if (first % size === size - 1) continue;
    const corners = [first, first + 1, first + size + 1, first + size];
    if (corners.every((corner) => winners[corner] === winners[first])) continue;
    const crossings = corners.flatMap((a, n) => {
      const b = corners[(n + 1) % 4];
      if (winners[a] === winners[b]) return [];
      const share = (leads[a] + 1e-9) / (leads[a] + leads[b] + 2e-9);
      const between = (/** @type {number} */ from, /** @type {number} */ to) =>
        (from + share * (to - from)) / (size - 1);
      const y = between(Math.floor(a / size), Math.floor(b / size));
      return [[width * between(a % size, b % size), height * (1 - y)]];
    });
    for (const [n, [x, y]] of crossings.entries()) {
      if (n === 0 || (n === 2 && crossings.length === 4)) path.moveTo(x, y);
      else path.lineTo(x, y);
    }
  }
  return path;
}

/**
 * @param {HTMLElement} box
 * @param {Scene} scene
 * @returns {Drawn}
 */
export function drawRegions(box, { content, frame, baseline }) {
  const { size, axes, points } = content.layouts.regions;
  const [left, below] = [42, 17];
  const [width, height] = [box.clientWidth - left, box.clientHeight - below];
  const ink = getComputedStyle(box).color;
  const canvas = html("canvas", { role: "img", "aria-label": "Which class wins where" });
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px`, left: `${left}px` });
  const pen = canvas.getContext("2d");
  if (pen) {
    const regions = unpackedRegions(frame);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.drawImage(shading(regions, size), 0.5, 0.5, size - 1, size - 1, 0, 0, width, height);
    for (const [x, y, label] of points) {
      pen.fillStyle = classColour(label);
      pen.beginPath();
      pen.arc(x * width, (1 - y) * height, 2.4, 0, 2 * Math.PI);
      pen.fill();
    }
    Object.assign(pen, { lineWidth: 2, lineCap: "round", strokeStyle: "#8a8f98" });
    if (baseline) pen.stroke(boundary(unpackedRegions(baseline), size, width, height));
    pen.strokeStyle = ink;
    pen.stroke(boundary(regions, size, width, height));
  }
  const [across, up] = axes;
  const upright = svg("g", { transform: `translate(${left - 12} ${height / 2}) rotate(-90)` });
  const labels = svg(
    "svg",
    { width: width + left, height: height + below },
    caption(left, height + 14, across.ends[0], "start"),
    caption(left + width / 2, height + 14, shortened(across.name, 24)),
    caption(left + width, height + 14, across.ends[1], "end"),
    caption(left - 4, height - 2, up.ends[0], "end"),
    caption(left - 4, 10, up.ends[1], "end"),
    fill(upright, caption(0, 0, shortened(up.name, 24))),
  );
  fill(box, labels, canvas);
  const keys = content.classes.slice(0, 8).map((name, n) => {
    const own = key("now", shortened(name, 16));
    own.style.setProperty("--now", classColour(n));
    return own;
  });
  keys.push(key("line border", "border"));
  if (baseline) keys.push(key("line before", "baseline's"));
  return { title: "Which class wins where", classes: [], keys };
}
