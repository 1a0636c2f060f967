// With no local three.js. The CDN is a mock: each request to it is answered here.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { loaded, THREE } from "./driver.js";
import { check } from "./fixture.js";

const { version } = JSON.parse(readFileSync(join(THREE, "package.json")));
const CDN = `https://cdn.jsdelivr.net/npm/three@${version}/`;
const COMMAND = `npm install --prefix . three@${version}`;

/** `edit` gives what the mock sends in place of a file's text, or nothing for no answer. */
async function openWithCdn(start, edit) {
  const session = await start("rocket.yaml");
  await session.page.route(
    (url) => url.hostname !== "127.0.0.1",
    (route) => {
      const file = route.request().url().replace(CDN, "");
      const body = edit(readFileSync(join(THREE, file), "utf8"), file);
      const headers = { "Access-Control-Allow-Origin": "*", "Content-Type": "text/javascript" };
      return body ? route.fulfill({ body, headers }) : route.abort();
    },
  );
  await session.page.goto(session.server.address);
  return session;
}

check("the CDN's files load, and each has a hash", async ({ start }) => {
  const { page, strays } = await openWithCdn(start, (text) => text);
  await loaded(page);
  const { integrity } = JSON.parse(await page.textContent("script[type=importmap]"));
  assert.deepEqual(strays.splice(0).sort(), Object.keys(integrity).sort());
});

check("a file that the CDN has changed is refused", async ({ start }) => {
  const alter = (text, file) => (file.endsWith("three.core.js") ? `${text}\nglobalThis.altered = true;` : text);
  const { page, errors, strays } = await openWithCdn(start, alter);
  await page.waitForSelector("#no-three");
  assert.equal(await page.evaluate(() => globalThis.altered), undefined);
  assert.match(errors.splice(0).join(), /integrity/);
  assert.ok(strays.splice(0).every((url) => url.startsWith(CDN)));
});

check("with no CDN, the page and the terminal give the command that mends it", async ({ start, folder }) => {
  const { page, server, errors, strays } = await openWithCdn(start, () => null);
  await page.waitForSelector("#no-three");
  assert.equal(await page.innerText("#no-three pre"), COMMAND);
  await server.says(COMMAND);
  await page.waitForLoadState("networkidle");
  assert.ok(errors.splice(0).every((text) => text.includes("ERR_FAILED")));
  assert.ok(strays.splice(0).every((url) => url.startsWith(CDN)));

  mkdirSync(join(folder, "node_modules"));
  symlinkSync(THREE, join(folder, "node_modules/three"));
  await page.reload();
  await loaded(page);
});
