// What each check starts from: a folder of its own, a server and a page.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { drawn, launch, loaded, newPage, ROOT, serve, THREE } from "./driver.js";

const { SIMKILN, PYTHON, SCREENSHOTS } = process.env;
/** Software WebGL pays for each pixel. */
const VIEWPORT = { width: 1000, height: 600 };

const browser = await launch();
after(() => browser.close());

/** A check in a copy of the samples. It fails on any error or stray request that it leaves listed. */
export function check(name, body) {
  test(name, { timeout: 180_000 }, async (context) => {
    const folder = mkdtempSync(join(tmpdir(), "simkiln-viewer-"));
    context.after(() => rmSync(folder, { recursive: true }));
    cpSync(join(ROOT, "samples"), folder, { recursive: true });
    const opened = [];
    const start = async (...options) => {
      const server = await serve(SIMKILN, folder, options);
      const session = { server, ...(await newPage(browser, server.address, VIEWPORT)) };
      context.after(() => session.page.close().finally(server.stop));
      opened.push(session);
      return session;
    };
    await body({
      folder,
      start,
      write: (file, text) => writeFileSync(join(folder, file), text),
      bake: (...options) => execFileSync(SIMKILN, ["bake", "--quiet", ...options], { cwd: folder }),
      /** Evaluates Python in which `states` is an NPZ file. */
      numpy: (file, expression) => {
        const code = `import numpy; states = numpy.load("${file}"); print((${expression}).tolist())`;
        return JSON.parse(execFileSync(PYTHON, ["-c", code], { cwd: folder }));
      },
      /** Views something, and waits for its first clip. */
      open: async (...options) => {
        const session = await start(...options, "--three", THREE);
        await session.page.goto(session.server.address);
        await loaded(session.page);
        return session;
      },
    });
    for (const { page, errors, strays } of opened) {
      if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${name.replace(/\W+/g, "_")}.png`) });
      assert.deepEqual({ errors, strays }, { errors: [], strays: [] });
    }
  });
}

/** The picture alone, without what floats over it. */
export async function picture(page) {
  await drawn(page);
  return page.evaluate(() => {
    viewer.stage.draw(viewer.rig.camera);
    const gl = viewer.stage.renderer.getContext();
    const pixels = new Uint8Array(4 * gl.drawingBufferWidth * gl.drawingBufferHeight);
    gl.readPixels(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    const words = new Uint32Array(pixels.buffer);
    const count = (color) => words.reduce((sum, word) => sum + (word === color), 0);
    return {
      hash: words.reduce((hash, word) => (Math.imul(hash, 31) + word) | 0, 0),
      yellow: count(0xff00ffff),
      green: count(0xff00ff00),
    };
  });
}

/** Picks a body from the list, and waits for the glide to end. */
export async function pickListed(page, name) {
  await page.locator("#bodies").getByTitle(name, { exact: true }).click();
  await page.waitForFunction((wanted) => viewer.selection.wanted?.name === wanted && !viewer.isStale, name);
}

/** Checks a row of the panel: its exact values, and the rounded ones that it shows. */
export async function assertRow(page, name, expected, tolerance = 1e-5 * (1 + Math.hypot(...expected))) {
  await drawn(page);
  const cells = page.locator(`#readings tr:has(th[title="${name}"]) td`);
  const found = await cells.evaluateAll((all) => all.map((cell) => [Number(cell.title), Number(cell.textContent)]));
  [...expected, Math.hypot(...expected)].forEach((value, at) => {
    const [exact, shown] = found[at];
    assert.ok(Math.abs(exact - value) <= tolerance, `${name} is ${found.map(([text]) => text)}, not ${expected}`);
    assert.ok(Math.abs(shown - exact) <= 6e-4 * Math.max(1, Math.abs(exact)), `${exact} shows as ${shown}`);
  });
}

/** Where the camera is, and what it looks at, to a micrometre. */
export async function cameraView(page) {
  await drawn(page);
  return page.evaluate(() =>
    [...viewer.rig.view.position, ...viewer.rig.view.target].map((part) => Math.round(part * 1e6) + 0),
  );
}

/** Clicks the picture at a point that is given in the scene's axes, in metres. */
export async function clickAt(page, point) {
  await drawn(page);
  const position = await page.evaluate((coordinates) => {
    const { camera, canvas } = viewer.rig;
    const { x, y } = viewer.clip.units.toWorld(camera.position.clone().fromArray(coordinates)).project(camera);
    return { x: ((1 + x) * canvas.clientWidth) / 2, y: ((1 - y) * canvas.clientHeight) / 2 };
  }, point);
  await page.locator("#picture").click({ position });
}
