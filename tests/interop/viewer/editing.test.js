// Saving, mistakes, and what must hold whatever a scene says.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { scrub, THREE } from "./driver.js";
import { assertRow, cameraView, check, picture, pickListed } from "./fixture.js";

check("a save reloads in place, and a mistake shows over the last good result", async ({ open, write, folder }) => {
  const text = readFileSync(join(folder, "drop.yaml"), "utf8");
  const { page, server } = await open("drop.yaml");
  await scrub(page, 6);
  await page.dragAndDrop("#picture", "#picture", { targetPosition: { x: 300, y: 280 } });
  const [view, before] = [await cameraView(page), await picture(page)];

  const edited = text.replace("count: 12", "count: 5").replace("simulation_time: 4", "simulation_time: 4\n  fps: 60");
  write("drop.yaml", edited);
  await page.waitForFunction(() => viewer.clip.bodies.length === 6);
  const good = await picture(page);
  assert.notEqual(good.hash, before.hash);
  assert.deepEqual(await cameraView(page), view);
  assert.match(await page.innerText("#time"), /^0\.20 s\s*12 \/ 240$/);

  write("drop.yaml", edited.replace("restitution", "restitutoin"));
  await page.waitForSelector("#messages.error pre");
  const message = await page.innerText("#messages pre");
  assert.match(message, /drop\.yaml:\d+:5[^]*restitutoin: 0\.5[^]*hint: .*`restitution`/);
  assert.match(await page.innerText("#message-summary"), /1 error · showing the last good result/);
  await server.says(message);
  assert.deepEqual(await picture(page), good);

  await pickListed(page, "shape_1");
  write("drop.yaml", edited.replace("fps: 60", "fps: 60\n  gravity: 1.62"));
  await page.waitForSelector("#messages", { state: "hidden" });
  await page.waitForFunction(() => viewer.selection.track);
  await assertRow(page, "acceleration", [0, 0, -1.62]);

  const draws = await page.innerText("#draws");
  await page.click("#variant-after");
  await page.waitForFunction(() => viewer.clip.description.variant === 1);
  assert.notEqual(await page.innerText("#draws"), draws);

  write("drop.yaml", text.replace("simulation_time: 4", "simulation_time: 900\n  steps_per_second: 50000"));
  await page.waitForFunction(() => /Baking \d+%/.test(document.querySelector("#baking").innerText));
  write("drop.yaml", text);
  await page.waitForFunction(() => viewer.clip.bodies.length === 13 && document.querySelector("#baking").hidden);
});

check("markup in a name shows as text", async ({ open, write }) => {
  const [name, file] = ["<script>", "<img src=x>.yaml"];
  const scene = `
simulation_time: 1
"${name}":
  type: geometry
  subtype: sphere
  physics: rigidbody
  label: {distribution_type: set, values: ["<b>bold</b>"]}
  events: [{name: "<i>", when: t > 0.5, actions: [change_color: red]}]
"<u>": {type: force, target: "${name}", force: [1, 0, 0]}
`;
  write(file, scene);
  const { page } = await open(file);
  await scrub(page, 3);
  await pickListed(page, name);
  await page.hover("#scrub");
  write(file, `${scene}"<em>": {type: <h3>}`);
  await page.waitForSelector("#messages.error pre");
  const texts = {
    name: file,
    bodies: name,
    "panel-name": name,
    readings: "<u>",
    draws: "<b>bold</b>",
    "mark-tip": "<i>",
    messages: "<h3>",
  };
  for (const [id, text] of Object.entries(texts)) assert.ok((await page.textContent(`#${id}`)).includes(text), id);
  assert.equal(await page.locator("body :is(script, b, i, u, em, h3, img[src=x])").count(), 0);
});

check("a scene that starts broken, a damaged GLB and a restart all recover", async ({ start, write, bake, folder }) => {
  write("scene.yaml", "ball: {type: geometri}");
  const { page, server, errors } = await start("scene.yaml", "--three", THREE);
  await page.goto(server.address);
  await page.waitForSelector("#messages.error pre");
  write("scene.yaml", "simulation_time: 0\nball: {type: geometry, subtype: sphere}");
  await page.waitForSelector('#bodies [title="ball"]');
  await pickListed(page, "ball");
  await assertRow(page, "position", [0, 0, 0]);

  bake("rocket.yaml", "-o", "whole.glb");
  const whole = readFileSync(join(folder, "whole.glb"));
  write("clip.glb", whole.subarray(0, 300));
  await server.stop();
  await page.getByText("simkiln has stopped").waitFor();
  await start("clip.glb", "--three", THREE, "--port", new URL(server.address).port);
  await page.getByText("cannot play the glTF").waitFor();
  write("clip.glb", whole);
  await page.waitForSelector('#bodies [title="rocket"]');
  await page.waitForSelector("#messages", { state: "hidden" });
  assert.deepEqual(
    errors.splice(0).filter((text) => !text.includes("net::ERR_")),
    [],
  );
});

check("the command opens a browser at its address, and Ctrl-C ends it well", async ({ folder }) => {
  mkdirSync(join(folder, "bin"));
  writeFileSync(join(folder, "bin/xdg-open"), `#!/bin/sh\necho "$1" > '${folder}/opened'\n`, { mode: 0o755 });
  execFileSync("mkfifo", [join(folder, "opened")]);
  const options = { cwd: folder, env: { PATH: join(folder, "bin") } };
  const child = spawn(process.env.SIMKILN, ["view", "rocket.yaml", "--port", "0", "--json"], options);
  const [[line], opened] = await Promise.all([
    once(createInterface(child.stdout), "line"),
    readFile(join(folder, "opened"), "utf8"),
  ]);
  child.kill("SIGINT");
  assert.deepEqual(await once(child, "exit"), [0, null]);
  assert.equal(opened.trim(), JSON.parse(line).address);
});

check("a compressed and quantized clip plays", async ({ open, write }) => {
  const sheet = "sheet: {type: softbody, kind: cloth, cells: 12, pinned: [0, 12], preset: cotton}";
  write("small.yaml", `simulation_time: 1\ngltf: {tolerance: 0.001, quantize: true, compress: true}\n${sheet}`);
  const { page } = await open("small.yaml");
  await scrub(page, 0);
  const level = await picture(page);
  await scrub(page, 12);
  assert.notEqual((await picture(page)).hash, level.hash);
});
