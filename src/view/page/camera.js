// Where the picture is taken from: a free orbit or one of the scene's cameras, and glides between.

import { MathUtils, PerspectiveCamera, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { nameOf } from "./bodies.js";
import { element, make } from "./dom.js";

/**
 * @import { Sphere } from "three"
 * @typedef {{ position: Vector3, target: Vector3, fov: number, shift: number }} View
 * `shift` moves the target left of the middle, in pixels.
 * @typedef {{ through: string, view: View }} Place `through` names a scene's camera, or is empty.
 */

const GLIDE_MS = 450;
const FOV = 40;

export class CameraRig {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {() => void} changed
   */
  constructor(canvas, changed) {
    this.canvas = canvas;
    this.changed = changed;
    this.camera = new PerspectiveCamera(FOV);
    this.controls = new OrbitControls(this.camera, canvas);
    this.menu = element("camera", HTMLSelectElement);
    this.shift = 0;
    /** @type {import("./clip.js").Clip | null} */
    this.clip = null;
    /** @type {{ from: View, to: View, start: number } | null} */
    this.glide = null;
    /** @type {Vector3 | null} Where the followed body was last. */
    this.followed = null;
    /** @type {Place | null} Where a pick took the camera from. */
    this.home = null;
    this.controls.addEventListener("change", () => {
      [this.menu.value, this.glide] = ["", null];
      changed();
    });
    this.menu.addEventListener("input", () => this.go({ through: this.menu.value, view: this.view }));
  }

  /** @returns {View} */
  get view() {
    const { camera, controls, shift } = this;
    return { position: camera.position.clone(), target: controls.target.clone(), fov: camera.fov, shift };
  }

  /**
   * Only the first clip moves the camera.
   * @param {import("./clip.js").Clip} clip
   */
  setClip(clip) {
    const [isFirst, through, names] = [!this.clip, this.menu.value, clip.cameras.map(nameOf)];
    this.clip = clip;
    this.menu.replaceChildren(
      make("option", { value: "" }, "Orbit"),
      ...names.map((value) => make("option", { value }, value)),
    );
    this.menu.value = isFirst ? (names[0] ?? "") : names.includes(through) ? through : "";
    if (isFirst) this.apply(framing(clip.reach));
  }

  /**
   * Glides to a body without turning, and follows it from then on.
   * @param {Vector3} center
   * @param {number} distance
   * @param {number} covered How many pixels at the right are out of sight.
   */
  focus(center, distance, covered) {
    this.home ??= { through: this.menu.value, view: this.view };
    const position = this.camera.position.clone().sub(this.controls.target).setLength(distance).add(center);
    this.go({ through: "", view: { position, target: center.clone(), fov: this.camera.fov, shift: covered / 2 } });
    this.followed = center.clone();
  }

  back() {
    if (this.home) this.go(this.home);
    this.home = this.followed = null;
  }

  reset() {
    if (this.clip) this.go({ through: this.clip.cameras.map(nameOf)[0] ?? "", view: framing(this.clip.reach) });
  }

  /**
   * @param {number} now In milliseconds.
   * @param {Vector3 | null} picked Where the picked body is, if it is there.
   */
  update(now, picked) {
    const { camera, glide } = this;
    const [width, height] = [this.canvas.clientWidth || 1, this.canvas.clientHeight || 1];
    camera.aspect = width / height;
    const sceneCamera = this.clip?.cameras.find((each) => nameOf(each) === this.menu.value);
    const goal = sceneCamera ? this.viewThrough(sceneCamera) : (glide?.to ?? this.view);
    if (picked && this.followed) {
      const moved = picked.clone().sub(this.followed);
      this.followed.copy(picked);
      if (!sceneCamera) [goal.position, goal.target].forEach((point) => point.add(moved));
    }
    const share = glide ? MathUtils.clamp((now - glide.start) / GLIDE_MS, 0, 1) : 1;
    if (share === 1) this.glide = null;
    this.apply(this.glide ? between(this.glide.from, goal, MathUtils.smoothstep(share, 0, 1)) : goal);
    // An orbit cannot roll, and a scene's camera may.
    if (sceneCamera && !this.glide) sceneCamera.getWorldQuaternion(camera.quaternion);
    const distance = camera.position.distanceTo(this.controls.target);
    camera.near = Math.max(distance / 100, sceneCamera?.near ?? 0);
    camera.far = 1000 * distance + 10 * (this.clip?.reach.radius ?? 0);
    camera.setViewOffset(width, height, this.shift, 0, width, height);
    camera.updateMatrixWorld();
  }

  /**
   * @private
   * @param {Place} place
   */
  go({ through, view }) {
    this.menu.value = [...this.menu.options].some(({ value }) => value === through) ? through : "";
    const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.glide = { from: this.view, to: view, start: isCalm ? -Infinity : performance.now() };
    this.changed();
  }

  /**
   * @private
   * @param {View} view
   */
  apply({ position, target, fov, shift }) {
    this.camera.position.copy(position);
    this.camera.lookAt(this.controls.target.copy(target));
    [this.camera.fov, this.shift] = [fov, shift];
  }

  /**
   * It shows all that the scene's camera does, and more where the window has another shape.
   * @private
   * @param {PerspectiveCamera} sceneCamera
   * @returns {View}
   */
  viewThrough(sceneCamera) {
    const [position, ahead] = [
      sceneCamera.getWorldPosition(new Vector3()),
      sceneCamera.getWorldDirection(new Vector3()),
    ];
    const { center, radius } = this.clip?.reach ?? { center: position, radius: 1 };
    const depth = Math.max(center.clone().sub(position).dot(ahead), radius / 10);
    const half =
      Math.tan(MathUtils.degToRad(sceneCamera.fov / 2)) * Math.max(1, sceneCamera.aspect / this.camera.aspect);
    const fov = 2 * MathUtils.radToDeg(Math.atan(half));
    return { position, target: ahead.multiplyScalar(depth).add(position), fov, shift: 0 };
  }
}

/**
 * @param {Sphere} reach
 * @returns {View}
 */
function framing({ center, radius }) {
  const distance = radius / Math.sin(MathUtils.degToRad(FOV / 2));
  const position = new Vector3(0.55, 0.45, 1).setLength(distance).add(center);
  return { position, target: center.clone(), fov: FOV, shift: 0 };
}

/**
 * @param {View} from
 * @param {View} to
 * @param {number} share
 * @returns {View}
 */
function between(from, to, share) {
  return {
    position: from.position.clone().lerp(to.position, share),
    target: from.target.clone().lerp(to.target, share),
    fov: MathUtils.lerp(from.fov, to.fov, share),
    shift: MathUtils.lerp(from.shift, to.shift, share),
  };
}
