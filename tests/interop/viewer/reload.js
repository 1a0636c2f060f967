// Prints, for each of some saves of a scene, the milliseconds until the new picture is finished.
// Usage: node reload.js SIMKILN SCENE SAVES. It is the browser's half of benches/viewer.py.

import { readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { launch, loaded, newPage, scrub, serve, THREE } from "./driver.js";

const [simkiln, scene, saves] = process.argv.slice(2);
const text = readFileSync(scene, "utf8");
const browser = await launch();
const server = await serve(simkiln, dirname(scene), [scene, "--three", THREE]);
try {
  const { page } = await newPage(browser, server.address, { width: 1280, height: 720 });
  await page.goto(server.address);
  await loaded(page);
  await scrub(page, 30);
  await page.evaluate(() => {
    const show = viewer.show.bind(viewer);
    viewer.show = (clip) => {
      show(clip);
      const handedOver = Date.now();
      // Reading a pixel waits until the picture is really there.
      const gl = viewer.stage.renderer.getContext();
      gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
      globalThis.times = [handedOver, Date.now()];
    };
  });
  for (let seed = 1; seed <= Number(saves); seed++) {
    await page.evaluate(() => (globalThis.times = null));
    await sleep(500 + 3 * seed);
    const saved = Date.now();
    writeFileSync(scene, `${text}\nseed: ${seed}\n`);
    const times = await (await page.waitForFunction(() => globalThis.times, null, { polling: 250 })).jsonValue();
    console.log(times.map((time) => time - saved).join(" "));
  }
} finally {
  await Promise.all([browser.close(), server.stop()]);
}
