// The picked body: its track, and the camera, panel and marker that go with it.

import { Sphere, Vector3 } from "three";
import { element } from "./dom.js";
import { vectorAt } from "./tracks.js";

/** How much of the picture's half height a picked body fills. */
const BODY_SHARE = 0.25;
/** A particle has no size to go by. It is seen from this many units, or from closer in a small scene. */
const PARTICLE_DISTANCE = 12;

export class Selection {
  /** @type {{ name: string, particle: number | null } | null} By name, so that it outlasts a bake. */
  wanted = null;
  /** @type {import("./tracks.js").Track | null} */
  track = null;
  /** @type {[string, number | Vector3 | null] | null} A pick that has had no answer yet. */
  pending = null;
  /** Counts requests, so that a slow answer cannot replace a later one. */
  requests = 0;

  /** @param {import("./viewer.js").Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
  }

  /**
   * @param {string} name
   * @param {number | Vector3 | null} particle Its index, or a point that it is now nearest to.
   */
  async pick(name, particle = null) {
    const { clip, rig } = this.viewer;
    this.pending = [name, particle];
    if (!clip || !(await this.load(name, particle)) || !this.track) return;
    this.pending = null;
    const body = clip.bodies[this.track.body];
    const { radius } = body.bounds().getBoundingSphere(new Sphere());
    const fitting = (/** @type {number} */ size) => size / Math.tan((rig.camera.fov * Math.PI) / 360);
    const distance =
      this.track.particle === null && radius > 0
        ? fitting(Math.min(radius / BODY_SHARE, 2 * clip.reach.radius))
        : Math.min(PARTICLE_DISTANCE * clip.units.meters, fitting(0.75 * clip.reach.radius));
    const first = this.track.drawn.findIndex(Number.isFinite) / 3;
    const floats = getComputedStyle(element("panel")).position === "absolute";
    const covered = floats ? element("panel").offsetWidth : 0;
    rig.focus(this.place() ?? this.place(first) ?? clip.reach.center, distance, covered);
  }

  drop() {
    this.requests++;
    this.wanted = this.pending = this.track = null;
    this.viewer.rig.back();
    this.viewer.showSelection();
  }

  /** Finds the same body in a new clip, and leaves the camera where it is. */
  async renew() {
    this.track = null;
    if (this.pending) await this.pick(...this.pending);
    else if (this.wanted) await this.load(this.wanted.name, this.wanted.particle);
  }

  /**
   * Where it is drawn, unless it is absent.
   * @param {number} [frame]
   */
  place(frame) {
    const { clip } = this.viewer;
    if (!clip || !this.track) return null;
    const place = vectorAt(this.track.drawn, frame ?? clip.frame, new Vector3());
    return Number.isFinite(place.x) ? clip.units.toWorld(place) : null;
  }

  /** Rings it in the picture. */
  mark() {
    const { camera, canvas } = this.viewer.rig;
    const [tag, seen] = [element("tag"), this.place()?.project(camera)];
    tag.hidden = !seen || Math.abs(seen.z) > 1;
    if (seen)
      tag.style.translate = `${((1 + seen.x) * canvas.clientWidth) / 2}px ${((1 - seen.y) * canvas.clientHeight) / 2}px`;
  }

  /**
   * @private
   * @param {string} name
   * @param {number | Vector3 | null} particle
   */
  async load(name, particle) {
    const [{ clip }, request] = [this.viewer, ++this.requests];
    const body = clip?.bodies.findIndex((candidate) => candidate.name === name) ?? -1;
    if (body < 0) this.drop();
    const track = body < 0 ? undefined : await clip?.track(body, particle);
    if (!track || request !== this.requests || clip !== this.viewer.clip) return false;
    this.track = track;
    this.wanted = { name, particle: track.particle ?? (typeof particle === "number" ? particle : null) };
    this.viewer.showSelection();
    return true;
  }
}
