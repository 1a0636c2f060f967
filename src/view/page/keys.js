// The keyboard, and the card that lists it.

import { cycle, element, make } from "./dom.js";

const TEXT_BOXES = "[type=number], [type=search]";

/** @param {import("./viewer.js").Viewer} viewer */
export function listenToKeys({ clock, transport, timeline, variants, selection, settings, rig }) {
  const click = (/** @type {string} */ id) => () => element(id).click();
  const step =
    (/** @type {number} */ frames) =>
    (/** @type {KeyboardEvent} */ { shiftKey }) =>
      clock.step(frames * (shiftKey ? 10 : 1));
  /** @type {[string, string, Record<string, (event: KeyboardEvent) => void>][]} */
  const bindings = [
    ["Space", "Play or pause", { " ": () => clock.toggle() }],
    ["← →", "Step a frame, or ten with Shift", { arrowleft: step(-1), arrowright: step(1) }],
    ["Home End", "First or last frame", { home: () => clock.pauseAt(0), end: () => clock.pauseAt(Infinity) }],
    ["[ ]", "Previous or next event or contact", { "[": () => timeline.jump(-1), "]": () => timeline.jump(1) }],
    [
      "− +",
      "Slower or faster",
      { "-": () => transport.hasten(-1), "+": () => transport.hasten(1), "=": () => transport.hasten(1) },
    ],
    ["L", "Loop", { l: click("loop") }],
    ["F", "Forces: off, resultant, individual", { f: () => settings.forces.disabled || cycle(settings.forces) }],
    ["S", "Fit the arrows to the scene", { s: click("fit-arrows") }],
    ["T A P", "Trails, axes, particles", { t: click("trails"), a: click("axes"), p: click("particles") }],
    ["O", "Overlays on the picked body only", { o: click("picked-only") }],
    ["C", "Next camera", { c: () => cycle(rig.menu) }],
    ["R", "Back to the first view", { r: click("reset") }],
    ["Esc", "Let go of the picked body", { escape: () => selection.drop() }],
    ["PgUp PgDn", "Previous or next variant", { pageup: () => variants.step(-1), pagedown: () => variants.step(1) }],
    ["?", "These keys", { "?": click("help") }],
  ];
  element("keys").append(...bindings.flatMap(([keys, meaning]) => [make("dt", {}, keys), make("dd", {}, meaning)]));
  const actions = new Map(bindings.flatMap(([, , handlers]) => Object.entries(handlers)));
  addEventListener("keydown", (event) => {
    const action = actions.get(event.key.toLowerCase());
    if (!action || isForTheBrowser(event)) return;
    event.preventDefault();
    action(event);
  });
  // A box hands the keys back once its text is entered or given up.
  addEventListener("keydown", ({ key, target }) => {
    if (["Enter", "Escape"].includes(key) && target instanceof HTMLElement && target.matches(TEXT_BOXES)) target.blur();
  });
  // Firefox presses a button when Space comes up, whatever became of its going down.
  element("bodies").addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
  // A control that was clicked lets go, or Space would press it again instead of playing.
  addEventListener("click", ({ detail }) => {
    const focused = document.activeElement;
    if (detail > 0 && focused instanceof HTMLElement && focused.matches("button, [type=checkbox], summary"))
      focused.blur();
  });
}

/** @param {KeyboardEvent} event */
function isForTheBrowser(event) {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  const isOn = (/** @type {string} */ selector) => target instanceof Element && target.matches(selector);
  return (
    ((ctrlKey || metaKey || altKey) && !event.getModifierState("AltGraph")) ||
    isOn(TEXT_BOXES) ||
    (key === " " && isOn("button:not(#bodies *), [type=checkbox], summary")) ||
    (key.startsWith("Arrow") && isOn("#particle-size")) ||
    (key === "Escape" && element("keys").matches(":popover-open"))
  );
}
