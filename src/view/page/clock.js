// The time that is shown, and how it runs.

export class Clock {
  /** In seconds, so that it keeps its meaning when a save changes the frame rate. */
  time = 0;
  fps = 30;
  lastFrame = 0;
  speed = 1;
  loops = true;
  isPlaying = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  /** @type {number | null} When it last ran, in milliseconds. */
  ticked = null;

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
  }

  /** Fractional while it plays. */
  get frame() {
    const frame = Math.min(this.time * this.fps, this.lastFrame);
    return this.isPlaying ? frame : Math.round(frame);
  }

  /** @param {number} now In milliseconds. */
  tick(now) {
    if (!this.isPlaying) return;
    const duration = this.lastFrame / this.fps;
    this.time += (this.speed * Math.max(0, now - (this.ticked ?? now))) / 1000;
    this.ticked = now;
    if (this.time < duration) return;
    if (this.loops && duration > 0) this.time %= duration;
    else this.pauseAt(this.lastFrame);
  }

  /** @param {number} frame */
  pauseAt(frame) {
    this.time = Math.max(0, Math.min(Math.round(frame), this.lastFrame)) / this.fps;
    this.isPlaying = false;
    this.changed();
  }

  /** @param {number} frames */
  step(frames) {
    this.pauseAt(Math.round(this.frame) + frames);
  }

  toggle() {
    if (this.isPlaying) return this.step(0);
    if (this.frame === this.lastFrame) this.time = 0;
    [this.isPlaying, this.ticked] = [true, null];
    this.changed();
  }
}
