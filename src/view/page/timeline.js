// Seconds, events and contacts, drawn under the scrubber.

import { blank, element, theme } from "./dom.js";

/** @typedef {{ time: number, isEvent: boolean, bodies: string[], text: string }} Mark */

/** How near, in pixels, the pointer must be to a mark, and how many are then named. */
const [NEAR, MAX_NAMED] = [5, 6];
/** The heights of the row of events, of the bar with the contacts, and of the seconds. */
const ROWS = { events: 6, bar: 13, barHeight: 17, seconds: 42 };

export class Timeline {
  canvas = element("marks", HTMLCanvasElement);
  /** @type {Mark[]} In order. */
  marks = [];
  /** @type {string | undefined} The body whose marks stand out. */
  picked;

  /** @param {import("./clock.js").Clock} clock */
  constructor(clock) {
    this.clock = clock;
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    element("scrub").addEventListener("pointermove", ({ offsetX }) => this.nameMarksAt(offsetX));
    element("scrub").addEventListener("pointerleave", () => (element("mark-tip").hidden = true));
  }

  /**
   * @param {import("./server.js").Description} description
   * @param {string | undefined} picked
   */
  show({ events, outcomes, contacts }, picked) {
    this.picked = picked;
    this.marks = [
      ...events.map(({ time, name, mutable }) => ({
        time,
        isEvent: true,
        bodies: [mutable],
        text: `${mutable}: ${name}`,
      })),
      ...outcomes.flatMap(({ time, name, bodies }) =>
        time === null ? [] : [{ time, isEvent: true, bodies, text: `outcome: ${name}` }],
      ),
      ...contacts.map(({ time, between }) => ({
        time,
        isEvent: false,
        bodies: between,
        text: between.join(" meets "),
      })),
    ]
      .filter(({ time }) => time >= 0)
      .sort((a, b) => a.time - b.time);
    this.draw();
  }

  /**
   * Goes to the first frame that shows the next mark, or the one before, of the picked body.
   * @param {1 | -1} direction
   */
  jump(direction) {
    const { clock } = this;
    const frames = this.marks
      .filter((mark) => this.concerns(mark))
      // An event ends a step, and a contact begins one.
      .map(({ time, isEvent }) => Math.ceil(time * clock.fps + (isEvent ? -1e-6 : 1e-6)));
    const beyond = frames.filter((frame) => direction * (frame - Math.round(clock.frame)) > 0);
    clock.pauseAt(beyond.at(direction > 0 ? 0 : -1) ?? clock.frame);
  }

  /**
   * @private
   * @param {Mark} mark
   */
  concerns({ bodies }) {
    return this.picked === undefined || bodies.includes(this.picked);
  }

  /** @private */
  get pixelsPerSecond() {
    return ((this.canvas.clientWidth - 2) * this.clock.fps) / (this.clock.lastFrame || 1);
  }

  /** @private */
  draw() {
    const { pen, width } = blank(this.canvas);
    const scale = this.pixelsPerSecond;
    if (!(scale > 0)) return;
    pen.fillStyle = theme("raised");
    pen.fillRect(0, ROWS.bar, width, ROWS.barHeight);
    const power = 10 ** Math.floor(Math.log10(70 / scale));
    const step = power * ([1, 2, 5].find((factor) => factor * power * scale >= 70) ?? 10);
    pen.fillStyle = theme("dim");
    for (let time = 0; time * scale < width - 30; time += step) {
      pen.fillRect(Math.round(time * scale), ROWS.bar + ROWS.barHeight, 1, 4);
      pen.fillText(`${Number(time.toPrecision(6))} s`, time * scale + 4, ROWS.seconds);
    }
    const [event, contact] = [theme("event"), theme("contact")];
    let lastEvent = -Infinity;
    for (const mark of this.marks) {
      const x = Math.round(mark.time * scale);
      pen.globalAlpha = this.concerns(mark) ? 0.9 : 0.15;
      pen.fillStyle = mark.isEvent ? event : contact;
      if (!mark.isEvent) {
        pen.fillRect(x, ROWS.bar + 3, 2, ROWS.barHeight - 6);
      } else if (x - lastEvent < 2 * NEAR) {
        // A run of events is one diamond with a tail.
        pen.fillRect(lastEvent, ROWS.events - 1, x + 2 - lastEvent, 2);
        lastEvent = x;
      } else {
        pen.fill(new Path2D(`M${x + 1} ${ROWS.events - 5}l5 5l-5 5l-5 -5z`));
        lastEvent = x;
      }
    }
  }

  /**
   * @private
   * @param {number} x
   */
  nameMarksAt(x) {
    const [tip, scale] = [element("mark-tip"), this.pixelsPerSecond];
    const near = this.marks.filter((mark) => Math.abs(mark.time * scale - x) <= NEAR && this.concerns(mark));
    near.sort((a, b) => Number(b.isEvent) - Number(a.isEvent));
    const lines = near.slice(0, MAX_NAMED).map(({ time, text }) => `${time.toFixed(3)} s   ${text}`);
    if (near.length > MAX_NAMED) lines.push(`and ${near.length - MAX_NAMED} more`);
    tip.textContent = lines.join("\n");
    tip.hidden = near.length === 0;
    tip.style.left = `${x}px`;
  }
}
