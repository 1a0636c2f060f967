// Force arrows, all in a few draw calls.

import {
  BackSide,
  Color,
  ConeGeometry,
  CylinderGeometry,
  Group,
  InstancedMesh,
  Matrix4,
  MeshBasicMaterial,
  Quaternion,
  Vector3,
} from "three";
import { FORCE_COLORS, resultantOf, vectorAt } from "./tracks.js";

/**
 * @import { Track } from "./tracks.js"
 * @typedef {object} Scale
 * @property {number} perNewton Metres of arrow.
 * @property {number} longest In metres.
 * @property {number} least A smaller force, in newtons, gets no arrow.
 */

const UP = new Vector3(0, 1, 0);
/** A shaft's radius, as a share of its distance from the eye and at most of its own length. */
const THICKNESS = { ofDistance: 0.0022, ofLength: 0.04 };
/** In a crowd, or beside the picked body's, arrows are thinner by this much. */
const THIN = 0.5;
const MAX_THICK_ARROWS = 30;
/** The dark edge that keeps pure yellow and green visible on a light floor, in shaft radii. */
const EDGE = 0.45;
const COLORS = Object.fromEntries(Object.entries(FORCE_COLORS).map(([kind, color]) => [kind, new Color(color)]));

/**
 * As in baked overlays: 0.1 unit for each unit of force, and at most 2 units.
 * @param {import("./units.js").Units} units
 * @returns {Scale}
 */
export function standardScale({ meters }) {
  return { perNewton: 0.1, longest: 2 * meters, least: 0.01 * meters };
}

/**
 * Makes a large force a third of the action's radius. Blows are rare, and run into the cap.
 * @param {Track[]} tracks
 * @param {number} radius
 * @returns {Scale}
 */
export function fittedScale(tracks, radius) {
  const [sizes, vector] = [/** @type {number[]} */ ([]), new Vector3()];
  for (const { vectors } of tracks.flatMap((track) => track.forces)) {
    const stride = 3 * Math.ceil(vectors.length / 90);
    for (let at = 0; at < vectors.length; at += stride) sizes.push(vector.fromArray(vectors, at).length());
  }
  const sorted = Float32Array.from(sizes.filter((size) => size > 0)).sort();
  const large = sorted[Math.floor(0.9 * sorted.length)] ?? 1;
  return { perNewton: radius / 3 / large, longest: (2 * radius) / 3, least: large / 200 };
}

export class Arrows extends Group {
  materials = [new MeshBasicMaterial(), new MeshBasicMaterial({ color: 0x444444, side: BackSide })];
  shapes = [
    new CylinderGeometry(1, 1, 1, 6, 1, true).translate(0, 0.5, 0),
    new ConeGeometry(1, 1, 10).translate(0, 0.5, 0),
  ];
  /** @type {InstancedMesh[]} The shafts and the heads, the edges of each, and the second heads. */
  parts = [];
  /** Whether one is drawn shorter than its force. */
  isCapped = false;

  /**
   * @param {Track[]} tracks
   * @param {{ isResultant: boolean, scale: Scale, eye: Vector3, picked: Track | null }} style
   * @param {import("./clip.js").Clip} clip
   */
  draw(tracks, { isResultant, scale, eye, picked }, { frame, units }) {
    this.makeRoom(tracks.reduce((sum, track) => sum + track.forces.length + 1, 0));
    const [start, neck, along, size] = [new Vector3(), new Vector3(), new Vector3(), new Vector3()];
    const [turn, matrix] = [new Quaternion(), new Matrix4()];
    let count = 0;
    this.isCapped = false;
    for (const track of tracks.filter((track) => !Number.isNaN(vectorAt(track.drawn, frame, start).x))) {
      const weight = track === picked || (!picked && tracks.length <= MAX_THICK_ARROWS) ? 1 : THIN;
      for (const { kind, vectors, points } of isResultant ? resultantOf(track) : track.forces) {
        const newtons = units.toWorld(vectorAt(vectors, Math.round(frame), along)).length();
        if (!(newtons >= scale.least)) continue;
        units.toWorld(vectorAt(points ?? track.drawn, frame, start));
        const length = Math.min(newtons * scale.perNewton, scale.longest);
        const radius = Math.min(weight * THICKNESS.ofDistance * start.distanceTo(eye), THICKNESS.ofLength * length);
        const head = 8 * radius;
        turn.setFromUnitVectors(UP, along.normalize());
        for (const at of [0, 2]) {
          const edge = at ? EDGE * radius : 0;
          const [shaft, cone] = [radius + edge, 3 * radius + 2 * edge];
          this.parts[at].setMatrixAt(count, matrix.compose(start, turn, size.set(shaft, length - head, shaft)));
          neck.copy(start).addScaledVector(along, length - head - edge);
          this.parts[at + 1].setMatrixAt(count, matrix.compose(neck, turn, size.set(cone, head + 4 * edge, cone)));
        }
        const isCapped = newtons * scale.perNewton > scale.longest;
        this.isCapped ||= isCapped;
        neck.copy(start).addScaledVector(along, length - 1.8 * head);
        size.set(3 * radius, head, 3 * radius).multiplyScalar(Number(isCapped));
        this.parts[4].setMatrixAt(count, matrix.compose(neck, turn, size));
        for (const part of this.parts) part.setColorAt(count, COLORS[kind]);
        count++;
      }
    }
    for (const part of this.parts) {
      part.count = count;
      part.instanceMatrix.needsUpdate = true;
      if (part.instanceColor) part.instanceColor.needsUpdate = true;
    }
  }

  /**
   * @private
   * @param {number} count
   */
  makeRoom(count) {
    if ((this.parts[0]?.instanceMatrix.count ?? 0) > count) return;
    this.parts.forEach((part) => part.removeFromParent().dispose());
    this.parts = this.materials.flatMap((material) =>
      this.shapes.map((shape) => new InstancedMesh(shape, material, 2 * count + 1)),
    );
    this.parts.push(new InstancedMesh(this.shapes[1], this.materials[0], 2 * count + 1));
    for (const part of this.parts) {
      part.frustumCulled = false;
      part.setColorAt(0, COLORS.resultant);
    }
    this.add(...this.parts);
  }
}
