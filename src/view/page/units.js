// Between the scene's axes and units, and glTF's metres with Y up.

/** @import { Vector3 } from "three" */

const NAMES = new Map([
  [1, "m"],
  [0.1, "dm"],
  [0.01, "cm"],
  [0.001, "mm"],
  [1000, "km"],
  [0.0254, "in"],
  [0.3048, "ft"],
]);

export class Units {
  /** @param {import("./server.js").Scene | null} scene Without one, they are glTF's own. */
  constructor(scene) {
    this.isZUp = scene?.up === 2;
    this.meters = scene?.meters_per_unit ?? 1;
    this.length = NAMES.get(this.meters) ?? "u";
    this.force = this.meters === 1 ? "N" : `kg·${this.length}/s²`;
  }

  /** @param {Vector3} vector Changed in place. */
  toWorld(vector) {
    return this.isZUp ? vector.set(vector.x, vector.z, -vector.y) : vector;
  }

  /** @param {Vector3} vector Changed in place. */
  toScene(vector) {
    return this.isZUp ? vector.set(vector.x, -vector.z, vector.y) : vector;
  }
}

/**
 * A number in at most seven characters.
 * @param {number} value
 */
export function formatNumber(value) {
  const size = Math.abs(value);
  if (Number.isNaN(value)) return "–";
  if (size === 0) return "0";
  if (size < 1e-3 || size >= 1e6) return value.toExponential(size < 1e-9 ? 0 : 1).replace("+", "");
  return value.toFixed(Math.max(0, Math.min(3, 3 - Math.floor(Math.log10(size)))));
}
