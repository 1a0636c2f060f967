// Tracks for a glTF that comes with nothing else, read from its animation. They have no forces,
// since it holds no masses.

import { Vector3 } from "three";
import { isPresent, meshesUnder } from "./bodies.js";

/**
 * @import { Object3D } from "three"
 * @import { Clip } from "./clip.js"
 * @import { Track } from "./tracks.js"
 * @typedef {{ body: number, particle: number | null }} Subject
 */

/** The most particles of one system, and the most things in all, that get trails. */
const MAX_PARTICLES = 200;
const MAX_SUBJECTS = 2000;

/** @param {Clip} clip */
export function sampleMovers(clip) {
  const subjects = clip.bodies.flatMap((candidate, body) => {
    if (!candidate.spheres.length) return candidate.moves ? [/** @type {Subject} */ ({ body, particle: null })] : [];
    return evenly(
      candidate.node.children.map((_, particle) => ({ body, particle })),
      MAX_PARTICLES,
    );
  });
  return sample(clip, evenly(subjects, MAX_SUBJECTS));
}

/**
 * The particles of a cloud have no numbers, so it is followed as a whole.
 * @param {Clip} clip
 * @param {number} body
 * @param {number | Vector3 | null} wanted A particle, or a point that it is now nearest to.
 * @returns {Track}
 */
export function sampleBody(clip, body, wanted) {
  const { spheres, node } = clip.bodies[body];
  let particle = spheres.length ? Math.min(typeof wanted === "number" ? wanted : 0, node.children.length - 1) : null;
  if (spheres.length && wanted instanceof Vector3) {
    const distances = node.children.map((child) => origin(child).distanceTo(wanted) + 1 || Infinity);
    particle = distances.indexOf(Math.min(...distances));
  }
  const [track] = sample(clip, [{ body, particle }]);
  const velocity = rate(track.drawn, clip.fps);
  return { ...track, motion: { position: track.drawn, velocity, acceleration: rate(velocity, clip.fps) } };
}

/**
 * @template T
 * @param {T[]} all
 * @param {number} most
 */
function evenly(all, most) {
  const count = Math.min(most, all.length);
  return Array.from({ length: count }, (_, at) => all[Math.floor((at * all.length) / count)]);
}

/**
 * @param {Clip} clip
 * @param {Subject[]} subjects
 * @returns {Track[]}
 */
function sample(clip, subjects) {
  const now = clip.frame;
  const tracks = subjects.map((subject) => ({
    ...subject,
    mass: null,
    forces: [],
    drawn: new Float32Array(3 * clip.lastFrame + 3),
  }));
  for (let frame = 0; frame <= clip.lastFrame; frame++) {
    clip.seek(frame);
    for (const { body, particle, drawn } of tracks) placeOf(clip.bodies[body], particle).toArray(drawn, 3 * frame);
  }
  clip.seek(now);
  return tracks;
}

/**
 * @param {import("./bodies.js").Body} body
 * @param {number | null} particle
 */
function placeOf(body, particle) {
  if (particle !== null) return origin(body.node.children[particle]);
  if (body.kind !== "soft" && body.kind !== "particles") return origin(body.node);
  const sum = new Vector3();
  let count = 0;
  body.outline((point) => {
    sum.add(point);
    count++;
  });
  return sum.divideScalar(count);
}

/** @param {Object3D} node */
function origin(node) {
  const place = new Vector3().setFromMatrixPosition(node.matrixWorld);
  return meshesUnder(node).some(isPresent) ? place : place.setScalar(NaN);
}

/**
 * Central differences. At the ends of a life they are one-sided, and of the same order.
 * @param {Float32Array} column
 * @param {number} fps
 */
function rate(column, fps) {
  return column.map((value, at) => {
    const oneSided = (/** @type {number} */ step) => (4 * column[at + step] - 3 * value - column[at + 2 * step]) / 2;
    const estimates = [(column[at + 3] - column[at - 3]) / 2, oneSided(3), -oneSided(-3), 0];
    return Number.isNaN(value) ? NaN : fps * (estimates.find(Number.isFinite) ?? 0);
  });
}
