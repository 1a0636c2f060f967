// Choosing a variant or its twin, and the values that were drawn for it and what came of them.

import { element, make, swatch } from "./dom.js";
import { requestTwin, requestVariant } from "./server.js";

const MAX_DRAWS = 500;

/**
 * @param {unknown} value
 * @returns {string}
 */
function formatValue(value) {
  if (Array.isArray(value)) return `[${value.map(formatValue).join(", ")}]`;
  if (typeof value === "number") return String(Number.isInteger(value) ? value : Number(value.toPrecision(4)));
  if (value && typeof value === "object")
    return Object.entries(value)
      .map(([key, item]) => `${key}: ${formatValue(item)}`)
      .join(", ");
  // The full path of a file is in the tooltip.
  return typeof value === "string" ? value.replace(/^(\/|\w:\\).*[/\\]/, "…/") : String(value);
}

/** @param {[string, unknown]} draw */
function row([path, value]) {
  const isColor = path.endsWith("color") && Array.isArray(value) && value.length === 3;
  const shown = isColor
    ? [swatch(`color(srgb-linear ${value.join(" ")})`), value.map((part) => Number(part).toFixed(2)).join(" ")]
    : [formatValue(value)];
  const name = make("dt", { title: path }, path.replace(/\/transform_operators~\d+\//, "/…/"));
  return make("div", {}, name, make("dd", { title: JSON.stringify(value) }, ...shown));
}

export class Variants {
  field = element("variant", HTMLInputElement);
  asked = 0;
  /** @type {number[] | null} Those of a folder. A scene has any. */
  available = null;
  /** @type {number | null} The one in the picture. */
  shown = null;
  twin = element("twin", HTMLSelectElement);
  /** The page's requests go one at a time, so that the last one wins. */
  requests = Promise.resolve();
  /** How many have been made, and how many of them the server has taken. */
  counts = { made: 0, taken: 0 };

  /** @param {import("./clock.js").Clock} clock */
  constructor(clock) {
    this.clock = clock;
    this.twin.addEventListener("input", () => requestTwin(this.twin.selectedIndex));
    element("variant-before").addEventListener("click", () => this.step(-1));
    element("variant-after").addEventListener("click", () => this.step(1));
    this.field.addEventListener("change", () => {
      const index = this.field.valueAsNumber;
      if (Number.isSafeInteger(index) && index >= 0) this.order(index);
      else this.field.valueAsNumber = this.asked;
    });
  }

  /** @param {import("./server.js").Description} description */
  show({ variant, variants, draws, twins, twin, outcomes }) {
    [this.available, this.shown] = [variants, variant];
    this.showAsked(this.asked);
    element("twin-choice").hidden = twins.length === 0;
    this.twin.replaceChildren(...["(original)", ...twins].map((name) => make("option", {}, name)));
    this.twin.selectedIndex = (twin ?? -1) + 1;
    element("outcomes").replaceChildren(...outcomes.map((outcome) => this.outcomeRow(outcome)));
    element("variant-section").hidden = variant === null;
    const rows = Object.entries(draws);
    const more = rows.splice(MAX_DRAWS).length;
    if (more) rows.push([`and ${more} more`, ""]);
    element("draws").replaceChildren(...rows.map(row));
  }

  /** Gives a function that shows which variant the server is at, unless a request has since outdated that. */
  awaitNews() {
    const { taken } = this.counts;
    return (/** @type {number} */ index) => this.counts.made === taken && this.showAsked(index);
  }

  /**
   * @private
   * @param {number} index
   */
  showAsked(index) {
    // News of another kind must not wipe out what is being typed.
    if (index !== this.asked || !this.field.value) this.field.valueAsNumber = index;
    this.asked = index;
    element("variant-shown").hidden = this.shown === null || this.shown === index;
    element("variant-shown").textContent = `The picture is still of variant ${this.shown}.`;
    element("variant-before", HTMLButtonElement).disabled = this.neighbour(-1) === undefined;
    element("variant-after", HTMLButtonElement).disabled = this.neighbour(1) === undefined;
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const index = this.neighbour(direction);
    if (index !== undefined && !element("variant-section").hidden) this.order(index);
  }

  /**
   * @private
   * @param {1 | -1} direction
   */
  neighbour(direction) {
    const all = this.available ?? [this.asked + direction];
    return all.filter((index) => index >= 0 && direction * (index - this.asked) > 0).at(direction > 0 ? 0 : -1);
  }

  /**
   * @private
   * @param {number} index
   */
  order(index) {
    this.showAsked(index);
    this.counts.made++;
    // A server that has gone is reported by the next status.
    const request = () => requestVariant(index).catch(() => undefined);
    this.requests = this.requests.then(request).then(() => void this.counts.taken++);
  }

  /**
   * @private
   * @param {import("./server.js").Description["outcomes"][number]} outcome
   */
  outcomeRow({ name, time }) {
    const onclick = () => this.clock.pauseAt(Math.ceil((time ?? 0) * this.clock.fps - 1e-6));
    const when = make("span", { className: "kind" }, time === null ? "never" : `at ${time.toFixed(2)} s`);
    return make("button", { onclick, disabled: time === null }, make("span", { className: "name" }, name), when);
  }
}
