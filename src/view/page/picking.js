// What lies under the pointer.

import { Raycaster, Vector2, Vector3 } from "three";
import { isPresent } from "./bodies.js";

/** A press that moves further than this, in pixels, is a drag. */
const CLICK_SLACK = 4;
/** A particle may be missed by this many pixels. */
const PARTICLE_SLACK = 6;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {(event: PointerEvent) => void} clicked
 */
export function onClick(canvas, clicked) {
  const pressed = new Vector2();
  canvas.addEventListener("pointerdown", (event) => pressed.set(event.clientX, event.clientY));
  canvas.addEventListener("pointerup", (event) => {
    if (event.button === 0 && pressed.distanceTo({ x: event.clientX, y: event.clientY }) <= CLICK_SLACK) clicked(event);
  });
}

/**
 * The nearest body under the pointer. For a particle, `point` is its centre. A floor or a room is
 * under nearly every click, so scenery that is larger than the action counts as nothing.
 * @param {PointerEvent} event
 * @param {import("./camera.js").CameraRig} rig
 * @param {import("./clip.js").Clip} clip
 * @param {number} particleSize
 */
export function pick(
  { offsetX, offsetY },
  { camera, canvas: { clientWidth, clientHeight } },
  { bodies, reach },
  particleSize,
) {
  const caster = new Raycaster();
  caster.setFromCamera(new Vector2((2 * offsetX) / clientWidth - 1, 1 - (2 * offsetY) / clientHeight), camera);
  const slackAngle = (2 * PARTICLE_SLACK * Math.tan((camera.fov * Math.PI) / 360)) / clientHeight;
  /** @type {{ body: import("./bodies.js").Body, point: Vector3, distance: number }[]} */
  const hits = [];
  for (const body of bodies.filter(({ node }) => node.visible)) {
    if (body.kind !== "particles") {
      const [hit] = caster.intersectObjects(body.meshes.filter(isPresent), false);
      if (hit) hits.push({ body, point: hit.point, distance: hit.distance });
      continue;
    }
    const consider = (/** @type {Vector3} */ center, /** @type {number} */ baseRadius) => {
      const [distance, radius] = [center.distanceTo(camera.position), baseRadius * particleSize];
      const [miss, slack] = [caster.ray.distanceToPoint(center), slackAngle * distance];
      // A near miss counts as further off than a hit beside it.
      if (miss <= Math.max(radius, slack))
        hits.push({ body, point: center.clone(), distance: distance - 2 * radius + miss });
    };
    body.clouds.filter(isPresent).forEach((cloud) => cloud.eachLiving(Infinity, consider));
    for (const { mesh, radius } of body.spheres) {
      if (isPresent(mesh)) consider(mesh.getWorldPosition(new Vector3()), radius);
    }
  }
  const nearest = hits.sort((a, b) => a.distance - b.distance).at(0);
  const isBackdrop =
    nearest && !nearest.body.moves && nearest.body.bounds().getSize(new Vector3()).length() > 2.01 * reach.radius;
  return isBackdrop ? undefined : nearest;
}
