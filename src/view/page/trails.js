// The recent paths of bodies and particles, each in its own colour.

import { InterleavedBufferAttribute, Vector3 } from "three";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";
import { vectorAt } from "./tracks.js";

const MAX_POINTS = 200;

export class Trails extends LineSegments2 {
  /** The two ends of each segment, and their colours. */
  ends = new Float32Array();
  colors = new Float32Array();

  constructor() {
    const style = { linewidth: 1.5, opacity: 0.6, transparent: true, depthWrite: false, vertexColors: true };
    // A particle that slides leaves its trail in the very plane of the floor.
    const offset = { polygonOffset: true, polygonOffsetFactor: -2, polygonOffsetUnits: -64 };
    super(new LineSegmentsGeometry(), new LineMaterial({ ...style, ...offset }));
    this.frustumCulled = false;
  }

  /**
   * @param {import("./tracks.js").Track[]} tracks
   * @param {import("./clip.js").Clip} clip
   */
  draw(tracks, { frame, lastFrame, units, bodies, description }) {
    const stride = description.scene?.trail_stride ?? 1;
    this.makeRoom(tracks.length * Math.min(MAX_POINTS, lastFrame + 1));
    const newest = stride * (Math.ceil(frame / stride) - 1);
    const oldest = Math.max(0, newest - stride * (MAX_POINTS - 2));
    const [from, to] = [new Vector3(), new Vector3()];
    let count = 0;
    for (const { body, drawn } of tracks) {
      const { color } = bodies[body];
      units.toWorld(vectorAt(drawn, frame, from));
      for (let past = newest; past >= oldest; past -= stride) {
        units.toWorld(to.fromArray(drawn, 3 * past));
        // False for a body at rest, and for one that is absent at either end.
        if (from.distanceToSquared(to) > 0) {
          from.toArray(this.ends, 6 * count);
          to.toArray(this.ends, 6 * count + 3);
          color.toArray(this.colors, 6 * count);
          color.toArray(this.colors, 6 * count + 3);
          count++;
        }
        from.copy(to);
      }
    }
    this.geometry.instanceCount = count;
    for (const attribute of Object.values(this.geometry.attributes)) {
      if (attribute instanceof InterleavedBufferAttribute) attribute.needsUpdate = true;
    }
  }

  /**
   * @private
   * @param {number} segments
   */
  makeRoom(segments) {
    if (this.ends.length > 6 * segments) return;
    [this.ends, this.colors] = [new Float32Array(6 * segments + 6), new Float32Array(6 * segments + 6)];
    this.geometry.dispose();
    this.geometry = new LineSegmentsGeometry().setPositions(this.ends).setColors(this.colors);
  }
}
