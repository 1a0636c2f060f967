// The picture.

import { Scene, Vector2, WebGLRenderer } from "three";
import { light } from "./lighting.js";

export class Stage {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true });
    this.renderer.shadowMap.enabled = true;
    this.renderer.autoClear = false;
    this.world = new Scene();
    /** Drawn over the world, for arrows that start inside their bodies. */
    this.front = new Scene();
  }

  /**
   * @param {import("./clip.js").Clip} clip
   * @param {import("./clip.js").Clip | null} old
   */
  replace(clip, old) {
    old?.root.removeFromParent();
    this.world.background = light(clip);
    this.world.add(clip.root);
  }

  /** @param {import("three").Camera} camera */
  draw(camera) {
    const { renderer } = this;
    const { clientWidth: width, clientHeight: height } = renderer.domElement;
    const ratio = Math.min(devicePixelRatio, 2);
    if (!renderer.getSize(new Vector2()).equals({ x: width, y: height }) || ratio !== renderer.getPixelRatio()) {
      renderer.setDrawingBufferSize(width, height, ratio);
    }
    renderer.render(this.world, camera);
    if (this.front.children.some((child) => child.visible)) {
      renderer.clearDepth();
      renderer.render(this.front, camera);
    }
  }
}
