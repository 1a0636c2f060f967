// The three parts of one quantity, and its size, over the whole clip.

import { blank, element, theme } from "./dom.js";
import { formatNumber } from "./units.js";

/** Pixels for the labels at the left, and over and under the curves. */
const [GUTTER, MARGIN] = [42, 7];

export class Plot {
  canvas = element("plot", HTMLCanvasElement);
  /** @type {Float32Array} Three a frame. */
  values = new Float32Array();

  /** @param {(frame: number) => void} seek */
  constructor(seek) {
    const scrub = (/** @type {PointerEvent} */ { buttons, offsetX }) => {
      if (buttons === 1) seek((this.lastFrame * (offsetX - GUTTER)) / (this.canvas.clientWidth - GUTTER));
    };
    this.canvas.addEventListener("pointerdown", scrub);
    this.canvas.addEventListener("pointermove", scrub);
  }

  get lastFrame() {
    return this.values.length / 3 - 1;
  }

  /** @param {number} now The frame to mark. */
  draw(now) {
    const { pen, width, height } = blank(this.canvas);
    const low = this.values.reduce((least, value) => Math.min(least, value || 0), 0);
    const parts = Array.from({ length: this.lastFrame + 1 }, (_, at) => [...this.values.subarray(3 * at, 3 * at + 3)]);
    const rows = parts.map((vector) => [Math.hypot(...vector), ...vector]);
    const high = rows.reduce((most, [size]) => Math.max(most, size || 0), 0) || 1;
    const x = (/** @type {number} */ frame) => GUTTER + ((width - GUTTER - 1) * frame) / (this.lastFrame || 1);
    const y = (/** @type {number} */ value) => MARGIN + ((height - 2 * MARGIN) * (high - value)) / (high - low);
    Object.assign(pen, { textAlign: "right", textBaseline: "middle", lineJoin: "round", lineWidth: 1.5 });
    for (const level of new Set([0, low, high])) {
      pen.fillStyle = theme("line");
      pen.fillRect(GUTTER, Math.round(y(level)), width, 1);
      pen.fillStyle = theme("dim");
      const isCrowded = [low, high].some((end) => level === 0 && end !== 0 && Math.abs(y(end) - y(0)) < 11);
      if (!isCrowded) pen.fillText(formatNumber(level), GUTTER - 5, y(level));
    }
    ["text", "x", "y", "z"].forEach((name, column) => {
      // The size is wider, and shows around a part that equals it.
      [pen.strokeStyle, pen.lineWidth] = [theme(name), column ? 1.5 : 3];
      pen.beginPath();
      // A canvas skips NaN, so the curve covers only the body's life.
      rows.forEach((row, frame) => pen.lineTo(x(frame), y(row[column])));
      pen.stroke();
    });
    pen.fillStyle = theme("accent");
    pen.fillRect(Math.round(x(now)), 0, 1, height);
  }
}
