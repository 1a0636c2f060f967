// Bodies through time, in SI units and the scene's axes. A column has three numbers a frame, which
// are NaN while the body is absent.

import { fetchPart } from "./server.js";

/** @import { Vector3 } from "three" */

/**
 * @template [Column=Float32Array]
 * @typedef {object} Track
 * @property {number} body Its place among the clip's bodies.
 * @property {number | null} particle
 * @property {number | null} mass
 * @property {Column} drawn Where its centre is drawn.
 * @property {{ name: string, kind: ForceKind, vectors: Column, points: Column | null }[]} forces
 * @property {Record<string, Column | null>} [motion] Only for the panel.
 */

/** @typedef {keyof typeof FORCE_COLORS} ForceKind */

export const FORCE_COLORS = {
  resultant: "#ffff00",
  gravity: "#00ff00",
  applied: "#00ffff",
  friction: "#ff00ff",
  contact: "#ff8000",
  drag: "#8c9eff",
};

/**
 * Gives none if a newer result has replaced the take.
 * @param {number} take
 * @param {string} part
 * @returns {Promise<Track[]>}
 */
export async function fetchTracks(take, part) {
  const bytes = await (await fetchPart(take, part))?.arrayBuffer();
  if (!bytes) return [];
  const length = new DataView(bytes).getUint32(0, true);
  /** @type {{ columns: number, tracks: Track<number>[] }} */
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length)));
  const numbers = new Float32Array(bytes, 4 + length);
  const each = numbers.length / header.columns;
  const column = (/** @type {number} */ at) => numbers.subarray(at * each, (at + 1) * each);
  const optional = (/** @type {number | null} */ at) => (at === null ? null : column(at));
  return header.tracks.map((track) => ({
    ...track,
    drawn: column(track.drawn),
    forces: track.forces.map((force) => ({ ...force, vectors: column(force.vectors), points: optional(force.points) })),
    motion: Object.fromEntries(Object.entries(track.motion ?? {}).map(([name, at]) => [name, optional(at)])),
  }));
}

/**
 * A column's vector at a frame, which may be fractional.
 * @param {Float32Array} column
 * @param {number} frame
 * @param {Vector3} out
 */
export function vectorAt(column, frame, out) {
  const whole = Math.floor(frame + 1e-6);
  const [next, share] = [3 * whole + 3, frame - whole];
  out.fromArray(column, 3 * whole);
  if (share < 1e-6 || !Number.isFinite(column[next])) return out;
  return out.lerp({ x: column[next], y: column[next + 1], z: column[next + 2] }, share);
}

/** @type {WeakMap<Track, Track["forces"]>} */
const resultants = new WeakMap();

/**
 * The sum of a track's forces, as a list of one, or of none if forces do not move it.
 * @param {Track} track
 */
export function resultantOf(track) {
  let known = resultants.get(track);
  if (!known) {
    const vectors = track.drawn.map((_, at) => track.forces.reduce((sum, force) => sum + force.vectors[at], 0));
    known = track.mass === null ? [] : [{ name: "resultant", kind: "resultant", vectors, points: null }];
    resultants.set(track, known);
  }
  return known;
}
