// The list of bodies.

import { element, make, swatch } from "./dom.js";

/** A longer list is slow to build at each save, and no one reads it without the filter. */
const MAX_ROWS = 1500;

export class BodyList {
  filter = element("body-filter", HTMLInputElement);
  /** @type {import("./bodies.js").Body[]} */
  bodies = [];
  /** @type {Map<string, HTMLElement>} */
  rows = new Map();

  /** @param {import("./selection.js").Selection} selection */
  constructor(selection) {
    this.selection = selection;
    this.filter.addEventListener("input", () => this.show(this.bodies));
  }

  /** @param {import("./bodies.js").Body[]} bodies */
  show(bodies) {
    this.bodies = bodies;
    const matching = bodies.filter(({ name }) => name.toLowerCase().includes(this.filter.value.toLowerCase()));
    const listed = matching.sort((a, b) => Number(b.moves) - Number(a.moves)).slice(0, MAX_ROWS);
    this.rows = new Map(listed.map((body) => [body.name, this.row(body)]));
    element("bodies").replaceChildren(...this.rows.values());
    element("body-count").textContent =
      `${listed.length < bodies.length ? `${listed.length} of ` : ""}${bodies.length}`;
    this.markPicked();
  }

  markPicked() {
    for (const [name, row] of this.rows) row.ariaPressed = String(name === this.selection.wanted?.name);
    return this.rows.get(this.selection.wanted?.name ?? "");
  }

  /**
   * @private
   * @param {import("./bodies.js").Body} body
   */
  row({ name, kind, number, color }) {
    const { selection } = this;
    const onclick = () => (selection.wanted?.name === name ? selection.drop() : selection.pick(name));
    const what =
      kind !== "particles" || !number ? kind : number > 1 ? `${number.toLocaleString("en")} particles` : "particle";
    const parts = [make("span", { className: "name" }, name), make("span", { className: "kind" }, what)];
    return make("button", { title: name, onclick }, swatch(color.getStyle()), ...parts);
  }
}
