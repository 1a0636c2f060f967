// Keeps the page in step with the server.

import { loadClip } from "./clip.js";
import { element, make } from "./dom.js";
import { listenToKeys } from "./keys.js";
import { showMessages, showProgress, showServerGone } from "./notices.js";
import { nextStatus } from "./server.js";
import { Viewer } from "./viewer.js";

const RETRY_MS = 1000;

export async function start() {
  const viewer = new Viewer();
  listenToKeys(viewer);
  // For the browser's console, and for tests.
  Object.assign(globalThis, { viewer });
  /** @type {import("./server.js").Status | undefined} */
  let known;
  /** @type {import("./server.js").Message[]} */
  let unplayable = [];
  element("animation").addEventListener("input", () => viewer.clip && play(viewer, viewer.clip.take));
  for (;;) {
    await whenVisible();
    const showAsked = viewer.variants.awaitNews();
    const status = await nextStatus(known?.serial).catch(() => undefined);
    if (!status) {
      showServerGone();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    } else {
      element("name").textContent = status.name;
      document.title = `${status.name} · simkiln`;
      showProgress(status);
      showAsked(status.variant);
      if (status.take !== null && status.take !== (known?.take ?? viewer.clip?.take)) {
        unplayable = await play(viewer, status.take);
      }
      showMessages([...unplayable, ...status.messages], viewer.clip !== null);
    }
    known = status;
  }
}

/**
 * @param {Viewer} viewer
 * @param {number} take
 * @returns {Promise<import("./server.js").Message[]>} What kept it from playing.
 */
async function play(viewer, take) {
  try {
    const menu = element("animation", HTMLSelectElement);
    const clip = await loadClip(take, menu.selectedIndex);
    if (!clip) return [];
    menu.replaceChildren(...clip.animations.map((name) => make("option", {}, name)));
    [menu.selectedIndex, menu.hidden] = [clip.playing, clip.animations.length < 2];
    viewer.show(clip);
    return [];
  } catch (error) {
    const why = error instanceof Error ? error.message : error;
    const hint = "the viewer plays whole glTF files with no compression and no files beside them";
    return [{ severity: "error", text: `error: cannot play the glTF: ${why}\n  = hint: ${hint}` }];
  }
}

/** A browser allows one server six connections, which tabs in the background must not hold. */
async function whenVisible() {
  while (document.hidden) {
    await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}
