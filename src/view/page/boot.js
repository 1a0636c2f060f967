// Starts the page, or says why it cannot. Nothing here needs three.js.

import { element } from "./dom.js";

const main = await import("./main.js").catch(() => null);
if (main) {
  try {
    await main.start();
  } catch (error) {
    element("no-start-reason").textContent = String(error);
    element("no-start").hidden = false;
  }
} else {
  element("no-three").hidden = false;
  await fetch("/three-missing", { method: "POST" });
}
