// Holds the parts of the page together, and draws a picture whenever something has changed.

import { BodyList } from "./body_list.js";
import { CameraRig } from "./camera.js";
import { Clock } from "./clock.js";
import { element } from "./dom.js";
import { Overlays } from "./overlays.js";
import { Panel } from "./panel.js";
import { onClick, pick } from "./picking.js";
import { Selection } from "./selection.js";
import { Settings } from "./settings.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";
import { Transport } from "./transport.js";
import { Variants } from "./variants.js";

/** @import { Clip } from "./clip.js" */

export class Viewer {
  /** @type {Clip | null} */
  clip = null;
  /** Whether a picture has been asked for and not yet drawn. */
  isStale = false;

  invalidate = () => {
    if (this.isStale) return;
    this.isStale = true;
    requestAnimationFrame(() => {
      this.isStale = false;
      this.draw();
    });
  };

  constructor() {
    const canvas = element("picture", HTMLCanvasElement);
    this.stage = new Stage(canvas);
    this.rig = new CameraRig(canvas, this.invalidate);
    this.clock = new Clock(this.invalidate);
    this.transport = new Transport(this.clock);
    this.timeline = new Timeline(this.clock);
    this.settings = new Settings();
    this.overlays = new Overlays(this.stage, this.invalidate);
    this.variants = new Variants(this.clock);
    /** @type {Selection} */
    this.selection = new Selection(this);
    this.bodyList = new BodyList(this.selection);
    /** @type {Panel} */
    this.panel = new Panel(this);
    addEventListener("input", this.invalidate);
    canvas.addEventListener("webglcontextrestored", this.invalidate);
    new ResizeObserver(this.invalidate).observe(canvas);
    element("reset").addEventListener("click", () => {
      this.selection.drop();
      this.rig.reset();
    });
    onClick(canvas, (event) => {
      const hit = this.clip && pick(event, this.rig, this.clip, this.settings.read().particleSize);
      if (hit) this.selection.pick(hit.body.name, hit.point);
      else this.selection.drop();
    });
  }

  /**
   * Replaces the clip, and keeps the time, the camera and what is picked.
   * @param {Clip} clip
   */
  show(clip) {
    const old = this.clip;
    this.clip = clip;
    [this.clock.fps, this.clock.lastFrame] = [clip.fps, clip.lastFrame];
    clip.seek(this.clock.frame);
    this.stage.replace(clip, old);
    for (const part of [this.rig, this.overlays, this.settings]) part.setClip(clip);
    this.variants.show(clip.description);
    this.bodyList.show(clip.bodies);
    this.selection.renew();
    this.timeline.show(clip.description, this.selection.wanted?.name);
    this.draw();
    // Only now, so that the new clip has taken over the old one's compiled shaders.
    old?.dispose();
  }

  showSelection() {
    if (!this.clip) return;
    this.panel.show(this.selection.track, this.clip);
    this.timeline.show(this.clip.description, this.selection.wanted?.name);
    this.bodyList.markPicked()?.scrollIntoView({ block: "nearest" });
    this.invalidate();
  }

  /** @private */
  draw() {
    const { clip, clock, rig, selection } = this;
    if (!clip) return;
    const [now, choices] = [performance.now(), this.settings.read()];
    clock.tick(now);
    clip.seek(clock.frame);
    for (const body of clip.bodies) body.sizeParticles(choices.particleSize);
    rig.update(now, selection.place());
    this.overlays.draw(clip, choices, selection.track, rig.camera.position);
    this.stage.draw(rig.camera);
    selection.mark();
    this.transport.draw();
    if (selection.track) this.panel.draw(Math.round(clock.frame));
    if (clock.isPlaying || rig.glide) this.invalidate();
  }
}
