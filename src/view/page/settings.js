// The switches for what is drawn.

import { standardScale } from "./arrows.js";
import { nameOf } from "./bodies.js";
import { element } from "./dom.js";
import { bakedArrows } from "./overlays.js";

/** @typedef {ReturnType<Settings["read"]>} Choices */

/** Arrows are fitted from the start if the longest would be under this share of the action. */
const TOO_SHORT = 0.05;

const input = (/** @type {string} */ id) => element(id, HTMLInputElement);

export class Settings {
  forces = element("forces", HTMLSelectElement);
  /** What the scene last asked for. */
  written = "";
  knowsUnits = false;

  read() {
    return {
      forces: this.forces.value,
      fitArrows: input("fit-arrows").checked,
      trails: input("trails").checked,
      axes: input("axes").checked,
      pickedOnly: input("picked-only").checked,
      particleSize: input("particles").checked ? 2 ** input("particle-size").valueAsNumber : 0,
    };
  }

  /**
   * The scene's own `overlays` set the switches at first, and again whenever they are edited.
   * @param {import("./clip.js").Clip} clip
   */
  setClip(clip) {
    const { scene } = clip.description;
    const { forces, trails, axes } = scene?.overlays ?? bakedChoice(clip);
    if (scene && !this.knowsUnits) {
      input("fit-arrows").checked = standardScale(clip.units).longest < TOO_SHORT * clip.reach.radius;
      this.knowsUnits = true;
    }
    // A folder's variant plays bare until its physics is ready, which is no edit.
    if (!this.written || (scene && this.written !== String([forces, trails, axes]))) {
      this.written = String([forces, trails, axes]);
      [this.forces.value, input("trails").checked, input("axes").checked] = [forces, trails, axes];
    }
    this.forces.disabled = !scene && bakedArrows(clip).length === 0;
    input("fit-arrows").disabled = !scene;
    element("particle-settings").hidden = !clip.bodies.some((body) => body.kind === "particles");
  }
}

/**
 * @param {import("./clip.js").Clip} clip
 * @returns {import("./server.js").OverlayChoice}
 */
function bakedChoice(clip) {
  const [names, [arrow]] = [clip.baked.map(nameOf), bakedArrows(clip)];
  return {
    forces: !arrow ? "off" : arrow.kind === "resultant" ? "resultant" : "individual",
    trails: names.some((name) => name.endsWith("#trail")),
    axes: names.includes("#x"),
  };
}
