// Arrows, trails and axes, as the settings ask. They are drawn here and not taken from the file,
// so that switching them needs no bake.

import { Arrows, fittedScale, standardScale } from "./arrows.js";
import { Axes } from "./axes.js";
import { nameOf } from "./bodies.js";
import { element, make, swatch } from "./dom.js";
import { FORCE_COLORS } from "./tracks.js";
import { Trails } from "./trails.js";

/**
 * @import { Clip } from "./clip.js"
 * @import { ForceKind, Track } from "./tracks.js"
 */

/**
 * The kind of each arrow that is part of a file which is all that there is to go by.
 * @param {Clip} clip
 */
export function bakedArrows({ baked, description }) {
  return (description.scene ? [] : baked).flatMap((node) => {
    const kind = /#(resultant|gravity|friction|applied)\d*$/.exec(nameOf(node))?.[1];
    return kind ? [{ node, kind: /** @type {ForceKind} */ (kind) }] : [];
  });
}

export class Overlays {
  arrows = new Arrows();
  trails = new Trails();
  axes = new Axes();
  /** @type {Track[]} */
  tracks = [];
  /** @type {ReturnType<typeof bakedArrows>} */
  baked = [];
  /** @type {Clip | null} The clip whose tracks have been asked for. */
  asked = null;
  /** @type {import("./arrows.js").Scale | null} */
  fitted = null;
  legend = "";

  /**
   * @param {import("./stage.js").Stage} stage
   * @param {() => void} changed
   */
  constructor(stage, changed) {
    stage.world.add(this.trails, this.axes);
    stage.front.add(this.arrows);
    this.changed = changed;
  }

  /** @param {Clip} clip */
  setClip(clip) {
    [this.tracks, this.asked, this.fitted, this.baked] = [[], null, null, bakedArrows(clip)];
    for (const node of clip.baked) node.visible = false;
    this.axes.fit(clip);
  }

  /**
   * @param {Clip} clip
   * @param {import("./settings.js").Choices} choices
   * @param {Track | null} picked
   * @param {import("three").Vector3} eye
   */
  draw(clip, choices, picked, eye) {
    const hasArrows = choices.forces !== "off";
    this.arrows.visible = hasArrows && clip.description.scene !== null;
    this.trails.visible = choices.trails;
    this.axes.visible = choices.axes;
    for (const { node } of this.baked) node.visible = hasArrows;
    if (this.arrows.visible || this.trails.visible) this.ask(clip);
    // The picked particle may be one of the many that have no track of their own.
    const isOther = (/** @type {Track} */ track) => track.body !== picked?.body || track.particle !== picked.particle;
    const tracks = [...(picked ? [picked] : []), ...(picked && choices.pickedOnly ? [] : this.tracks.filter(isOther))];
    const isResultant = choices.forces === "resultant";
    if (this.trails.visible) this.trails.draw(tracks, clip);
    if (this.arrows.visible) {
      const fitted = tracks.length === 1 ? fittedScale(tracks, clip.reach.radius) : this.fitted;
      const scale = (choices.fitArrows && fitted) || standardScale(clip.units);
      this.arrows.draw(tracks, { isResultant, scale, eye, picked }, clip);
    }
    element("legend-cap").hidden = !(this.arrows.visible && this.arrows.isCapped);
    /** @type {{ kind: ForceKind }[]} */
    const live = isResultant ? [{ kind: "resultant" }] : tracks.flatMap((track) => track.forces);
    this.showLegend(new Set((this.arrows.visible ? live : hasArrows ? this.baked : []).map(({ kind }) => kind)));
  }

  /**
   * @private
   * @param {Clip} clip
   */
  async ask(clip) {
    if (this.asked === clip) return;
    this.asked = clip;
    const tracks = await clip.overlayTracks();
    if (this.asked !== clip) return;
    [this.tracks, this.fitted] = [tracks, fittedScale(tracks, clip.reach.radius)];
    this.changed();
  }

  /**
   * @private
   * @param {Set<string>} kinds
   */
  showLegend(kinds) {
    const rows = Object.entries(FORCE_COLORS).filter(([kind]) => kinds.has(kind));
    if (this.legend === String(rows)) return;
    this.legend = String(rows);
    element("legend").hidden = rows.length === 0;
    element("legend-kinds").replaceChildren(...rows.map(([kind, color]) => make("span", {}, swatch(color), kind)));
  }
}
