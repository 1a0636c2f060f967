// The controls of the clock.

import { element, make } from "./dom.js";

export class Transport {
  scrub = element("scrub", HTMLInputElement);
  speed = element("speed", HTMLSelectElement);

  /** @param {import("./clock.js").Clock} clock */
  constructor(clock) {
    this.clock = clock;
    const loop = element("loop", HTMLInputElement);
    element("play").addEventListener("click", () => clock.toggle());
    element("step-back").addEventListener("click", () => clock.step(-1));
    element("step-on").addEventListener("click", () => clock.step(1));
    this.scrub.addEventListener("input", () => clock.pauseAt(this.scrub.valueAsNumber));
    this.speed.addEventListener("input", () => (clock.speed = Number(this.speed.value)));
    loop.addEventListener("input", () => (clock.loops = loop.checked));
  }

  /** @param {number} steps Through the menu of speeds. */
  hasten(steps) {
    this.speed.selectedIndex = Math.max(0, Math.min(this.speed.selectedIndex + steps, this.speed.length - 1));
    this.clock.speed = Number(this.speed.value);
  }

  draw() {
    const { frame, lastFrame, fps, isPlaying } = this.clock;
    this.scrub.max = String(lastFrame);
    this.scrub.valueAsNumber = Math.round(frame);
    element("play").ariaPressed = String(isPlaying);
    element("time").replaceChildren(
      `${(frame / fps).toFixed(2)} s`,
      make("span", {}, `${Math.round(frame)} / ${lastFrame}`),
    );
  }
}
