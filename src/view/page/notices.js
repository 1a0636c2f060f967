// Progress and diagnostics, over the picture.

import { element, make } from "./dom.js";

const messages = element("messages", HTMLDetailsElement);
const bar = element("progress", HTMLProgressElement);
let shown = "";

/** @param {import("./server.js").Status} status */
export function showProgress({ is_baking, progress }) {
  element("baking").hidden = !is_baking;
  element("baking-text").textContent = progress === null ? "Baking" : `Baking ${Math.floor(100 * progress)}%`;
  bar.hidden = false;
  if (progress === null) bar.removeAttribute("value");
  else bar.value = progress;
}

export function showServerGone() {
  element("baking").hidden = false;
  element("baking-text").textContent = "simkiln has stopped. Start it again, and this page goes on.";
  bar.hidden = true;
}

/** @param {import("./server.js").Message} message */
function asPrinted({ severity, text }) {
  const [title] = text.split("\n");
  return make("pre", { className: severity }, make("strong", {}, title), text.slice(title.length));
}

/**
 * Errors open by themselves, and warnings wait to be opened.
 * @param {import("./server.js").Message[]} list
 * @param {boolean} hasClip
 */
export function showMessages(list, hasClip) {
  const key = JSON.stringify([list, hasClip]);
  if (key === shown) return;
  shown = key;
  const counts = ["error", "warning", "note"].flatMap((severity) => {
    const count = list.filter((message) => message.severity === severity).length;
    return count ? [`${count} ${severity}${count > 1 ? "s" : ""}`] : [];
  });
  const hasError = list.some((message) => message.severity === "error");
  const behind = hasError && hasClip ? " · showing the last good result" : "";
  element("message-summary").textContent = counts.join(", ") + behind;
  element("message-list").replaceChildren(...list.map(asPrinted));
  messages.classList.toggle("error", hasError);
  messages.open = hasError;
  messages.hidden = list.length === 0;
}
