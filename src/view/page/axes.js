// The scene's own axes: X red, Y green and Z blue, and darker on their negative sides.

import { Vector3 } from "three";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";

/** Each half is cut into pieces that double in length, since one long line loses its depth. */
const PIECES = 12;
const NEGATIVE_SHADE = 0.25;

export class Axes extends LineSegments2 {
  constructor() {
    // Two of them usually lie in the floor, and must win against it.
    const offset = { polygonOffset: true, polygonOffsetFactor: -2, polygonOffsetUnits: -4 };
    super(new LineSegmentsGeometry(), new LineMaterial({ linewidth: 1.5, vertexColors: true, ...offset }));
    this.frustumCulled = false;
  }

  /** @param {import("./clip.js").Clip} clip */
  fit({ units, reach }) {
    const [ends, colors] = /** @type {number[][]} */ ([[], []]);
    const first = (reach.radius + reach.center.length()) / 16;
    for (const axis of [0, 1, 2]) {
      const unit = new Vector3().setComponent(axis, 1);
      for (const sign of [1, -1]) {
        for (let end = 0; end < 2 * PIECES; end++) {
          const distance = sign * first * (2 ** Math.ceil(end / 2) - 1);
          ends.push(...units.toWorld(unit.clone().multiplyScalar(distance)).add({ x: 0, y: first / 50, z: 0 }));
          colors.push(...unit.clone().multiplyScalar(sign > 0 ? 1 : NEGATIVE_SHADE));
        }
      }
    }
    this.geometry.dispose();
    this.geometry = new LineSegmentsGeometry().setPositions(ends).setColors(colors);
  }
}
