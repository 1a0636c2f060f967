// The picked body's values at the nearest frame, in the scene's axes and units.

import { element, make, swatch } from "./dom.js";
import { Plot } from "./plot.js";
import { FORCE_COLORS, resultantOf } from "./tracks.js";
import { formatNumber } from "./units.js";

/**
 * @import { Clip } from "./clip.js"
 * @import { Track } from "./tracks.js"
 * @typedef {{ name: string, unit: string, values: Float32Array, color?: string }} Quantity
 */

/** Beside a vector, or the other forces of its frame, a part this much smaller is rounding. */
const NOISE = 1e-5;

/**
 * @param {Track} track
 * @param {Clip} clip
 * @returns {Quantity[]}
 */
function quantities(track, { units }) {
  /** @type {(column: Float32Array, unit: number, beside?: Float32Array[]) => Float32Array} */
  const inUnits = (column, unit, beside = [column]) =>
    column.map((part, at) => {
      const frame = at - (at % 3);
      const largest = Math.max(
        ...beside.map((values) => Math.hypot(values[frame], values[frame + 1], values[frame + 2])),
      );
      return Number.isNaN(track.drawn[at]) ? NaN : Math.abs(part) < NOISE * largest ? 0 : part / unit;
    });
  const forces = track.forces.map(({ vectors }) => vectors);
  const { position, velocity, acceleration, angular_velocity: spin } = track.motion ?? {};
  const motion = [
    { name: "position", unit: units.length, column: position, size: units.meters },
    { name: "velocity", unit: `${units.length}/s`, column: velocity, size: units.meters },
    { name: "acceleration", unit: `${units.length}/s²`, column: acceleration, size: units.meters },
    { name: "spin", unit: "rad/s", column: spin, size: 1 },
  ];
  return [
    ...motion.flatMap(({ name, unit, column, size }) =>
      column ? [{ name, unit, values: inUnits(column, size) }] : [],
    ),
    ...[...track.forces, ...resultantOf(track)].map(({ name, kind, vectors }) => ({
      name,
      unit: units.force,
      values: inUnits(vectors, units.meters, forces),
      color: FORCE_COLORS[kind],
    })),
  ];
}

export class Panel {
  /** @type {(Quantity & { row: HTMLElement, cells: HTMLElement[] })[]} */
  rows = [];
  /** The name of the quantity in the plot. */
  plotted = "position";
  frame = NaN;
  particle = element("particle", HTMLInputElement);

  /** @param {import("./viewer.js").Viewer} viewer */
  constructor({ clock, selection, invalidate }) {
    this.plot = new Plot((frame) => clock.pauseAt(frame));
    this.changed = invalidate;
    element("back").addEventListener("click", () => selection.drop());
    this.particle.addEventListener("change", () => {
      if (selection.wanted)
        selection.pick(selection.wanted.name, Math.max(0, Math.round(this.particle.valueAsNumber) || 0));
    });
  }

  /**
   * @param {Track | null} track
   * @param {Clip} clip
   */
  show(track, clip) {
    element("panel").hidden = !track;
    this.rows = track ? quantities(track, clip).map((quantity) => this.row(quantity)) : [];
    if (!track) return;
    const { name, kind } = clip.bodies[track.body];
    const facts = [
      track.particle === null ? kind : "particle",
      track.mass === null ? "" : `${Number(track.mass.toPrecision(4))} kg`,
    ];
    facts.push(clip.units.isZUp ? "Z up" : "Y up", clip.description.scene ? "" : "estimated from the animation");
    if (track.mass !== null) facts.push(`forces in ${clip.units.force}`);
    element("panel-name").textContent = name;
    element("panel-facts").textContent = facts.filter(Boolean).join(" · ");
    element("particle-choice").hidden = track.particle === null;
    this.particle.value = String(track.particle ?? 0);
    this.rows.find(({ color }) => color)?.row.classList.add("first-force");
    element("readings").replaceChildren(...this.rows.map(({ row }) => row));
    this.choose(this.rows.find((entry) => entry.name === this.plotted) ?? this.rows[0]);
  }

  /** @param {number} frame A whole one. */
  draw(frame) {
    if (frame === this.frame || !this.rows.length) return;
    this.frame = frame;
    for (const { values, cells } of this.rows) {
      const parts = [...values.subarray(3 * frame, 3 * frame + 3)];
      [...parts, Math.hypot(...parts)].forEach((value, at) => {
        Object.assign(cells[at], {
          textContent: formatNumber(value),
          title: value.toPrecision(7),
          className: value ? "" : "zero",
        });
      });
    }
    this.plot.draw(frame);
  }

  /**
   * @private
   * @param {Quantity} quantity
   */
  row(quantity) {
    const { name, unit, color } = quantity;
    const label = make(
      "th",
      { scope: "row", title: name },
      ...(color ? [swatch(color), name] : [name, make("small", {}, unit)]),
    );
    const cells = [0, 1, 2, 3].map(() => make("td", {}));
    const made = { ...quantity, cells, row: make("tr", { tabIndex: 0 }, label, ...cells) };
    made.row.addEventListener("focus", () => this.choose(made));
    return made;
  }

  /**
   * @private
   * @param {Quantity} chosen
   */
  choose(chosen) {
    for (const entry of this.rows) entry.row.ariaCurrent = String(entry === chosen);
    element("plot-title").textContent = `${chosen.name} over time, in ${chosen.unit}`;
    [this.plotted, this.plot.values, this.frame] = [chosen.name, chosen.values, NaN];
    this.changed();
  }
}
