// A clip's lights, with shadows and a sky.

import {
  Color,
  DataTexture,
  DirectionalLight,
  EquirectangularReflectionMapping,
  HemisphereLight,
  LinearFilter,
  MeshStandardMaterial,
  PointLight,
  SpotLight,
  Vector3,
} from "three";
import { meshesUnder } from "./bodies.js";

/** Each light with a shadow draws the scene again. */
const MAX_SHADOWS = 2;
const SHADOW_PIXELS = 1024;
/** The share of the sky's light that the ground throws back. */
const GROUND_ALBEDO = 0.45;
/** With no other lamp, this share of the sky's light comes from one sun, so that shapes read. */
const SUN_SHARE = 0.5;
/** What a clear sky gives without its sun, which is a light of its own. */
const SKYLIGHT = 0.3;
/** In radians from its axis. A wider beam does not fit in one shadow map. */
const WIDEST_SHADOW = 1.3;
/** A brighter background would glare, and swallow the overlays. */
const BRIGHTEST_SKY = 0.5;
const DARK_BACKGROUND = new Color("#2a2f3a");

/** A bright sky over dark ground. Metal with nothing to reflect would be black. */
const surroundings = new DataTexture(
  Uint8Array.from({ length: 64 * 32 * 4 }, (_, at) => (at < 64 * 16 * 4 ? 110 : 255)),
  64,
  32,
);
Object.assign(surroundings, { mapping: EquirectangularReflectionMapping, magFilter: LinearFilter, needsUpdate: true });

/**
 * @param {import("./clip.js").Clip} clip
 * @returns {Color} The background.
 */
export function light({ root, bodies, reach }) {
  const sky = new Color(0, 0, 0);
  for (const node of root.children.filter((child) => child.userData.dome_light)) {
    // The three suns under it only stand in for a dome, and would cast three hard shadows.
    node.remove(...node.children.slice(0, 3));
    const share = node.children.length ? SKYLIGHT : 1;
    const { color, intensity } = node.userData.dome_light;
    sky.add(new Color().fromArray(color).multiplyScalar((share * intensity) / 1000));
  }
  const lamps = root.getObjectsByProperty("isLight", true);
  const brightness = Math.max(...sky);
  const background = brightness ? sky.clone().multiplyScalar(Math.min(1, BRIGHTEST_SKY / brightness)) : DARK_BACKGROUND;
  if (!brightness) sky.setScalar(lamps.length ? 0.1 : 1);
  if (!lamps.length) {
    lamps.push(addSun(root, sky.clone().multiplyScalar(SUN_SHARE)));
    sky.multiplyScalar(1 - SUN_SHARE);
  }
  root.add(new HemisphereLight(sky, sky.clone().multiplyScalar(GROUND_ALBEDO), Math.PI));
  const casters = lamps
    .filter((lamp) => lamp instanceof DirectionalLight || lamp instanceof PointLight || lamp instanceof SpotLight)
    .filter((lamp) => !(lamp instanceof SpotLight && lamp.angle > WIDEST_SHADOW));
  casters.sort((a, b) => Number(b instanceof DirectionalLight) - Number(a instanceof DirectionalLight));
  for (const lamp of casters.slice(0, MAX_SHADOWS)) castShadows(lamp, reach);
  for (const mesh of bodies.flatMap((body) => meshesUnder(body.node))) {
    mesh.castShadow = mesh.receiveShadow = true;
    if (mesh.material instanceof MeshStandardMaterial && mesh.material.metalness > 0.3) {
      mesh.material.envMap = surroundings;
      mesh.material.envMapIntensity = Math.max(0.4, sky.g) * mesh.material.metalness;
    }
  }
  return background;
}

/**
 * @param {import("three").Object3D} root
 * @param {Color} color What it gives a level surface.
 */
function addSun(root, color) {
  const sun = new DirectionalLight(color);
  sun.position.set(-0.4, 1, 0.6).normalize();
  sun.intensity = Math.PI / sun.position.y;
  root.add(sun, sun.target);
  return sun;
}

/**
 * @param {DirectionalLight | PointLight | SpotLight} lamp
 * @param {import("three").Sphere} reach
 */
function castShadows(lamp, reach) {
  const radius = 1.5 * reach.radius;
  lamp.castShadow = true;
  lamp.shadow.radius = 1.5;
  lamp.shadow.normalBias = (3 * radius) / SHADOW_PIXELS;
  if (!(lamp instanceof DirectionalLight)) {
    const distance = lamp.getWorldPosition(new Vector3()).distanceTo(reach.center);
    Object.assign(lamp.shadow.camera, { near: radius / 50, far: distance + 10 * radius });
    return;
  }
  // A sun has no place, so the box of its shadows is moved onto the action.
  lamp.updateWorldMatrix(true, true);
  lamp.shadow.updateMatrices(lamp);
  const { x, y, z } = reach.center.clone().applyMatrix4(lamp.shadow.camera.matrixWorldInverse);
  const box = { left: x - radius, right: x + radius, bottom: y - radius, top: y + radius };
  Object.assign(lamp.shadow.camera, box, { near: -z - 3 * radius, far: -z + 6 * radius }).updateProjectionMatrix();
  lamp.shadow.mapSize.setScalar(SHADOW_PIXELS);
}
