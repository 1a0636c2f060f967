// Samples of each kind play, take overlays, and show the values of their arrays.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { drawn, scrub } from "./driver.js";
import { assertRow, cameraView, check, clickAt, picture, pickListed } from "./fixture.js";

/** Each overlay changes the picture, with no new bake, and leaves no trace once it is off. */
async function toggleOverlays(page) {
  const [plain, take] = [await picture(page), await page.evaluate(() => viewer.clip.take)];
  await page.keyboard.press("f");
  await page.waitForFunction(() => viewer.overlays.tracks.length);
  await page.locator("#fit-arrows").check();
  assert.ok((await picture(page)).yellow > plain.yellow);
  await page.selectOption("#forces", "individual");
  const individual = await picture(page);
  assert.ok(individual.green > plain.green && individual.yellow === plain.yellow);
  assert.match(await page.innerText("#legend"), /gravity/);
  await page.selectOption("#forces", "off");
  for (const id of ["#trails", "#axes"]) {
    await page.check(id);
    assert.notEqual((await picture(page)).hash, plain.hash, id);
    await page.uncheck(id);
  }
  assert.deepEqual(await picture(page), plain);
  assert.equal(await page.evaluate(() => viewer.clip.take), take);
}

async function arrowLengths(page) {
  await drawn(page);
  return page.evaluate(() => {
    const length = (part, at) => Math.hypot(...part.instanceMatrix.array.subarray(16 * at + 4, 16 * at + 7));
    const [shafts, heads] = viewer.overlays.arrows.parts;
    return Array.from({ length: shafts.count }, (_, at) => (length(shafts, at) + length(heads, at)).toFixed(4));
  });
}

check("rigid bodies: a rocket", async ({ open, bake, numpy }) => {
  bake("rocket.yaml", "-o", "states.npz");
  const at = (key) => numpy("states.npz", `states["rigid/${key}"][40, list(states["rigid/names"]).index("rocket")]`);
  const { page } = await open("rocket.yaml");
  await scrub(page, 0);
  const first = await picture(page);
  await scrub(page, 40);
  assert.notEqual((await picture(page)).hash, first.hash);
  await toggleOverlays(page);

  const [home, position] = [await cameraView(page), at("position")];
  await clickAt(page, position);
  await page.waitForSelector("#panel");
  await assertRow(page, "position", position);
  await assertRow(page, "velocity", at("velocity"));
  await assertRow(page, "spin", at("angular_velocity"));
  const thrust = numpy("states.npz", 'states["forces/thrust/force"][40]');
  await assertRow(page, "thrust", thrust);
  await assertRow(page, "gravity", [0, 0, -981]);
  await assertRow(page, "acceleration", [thrust[0] / 100, thrust[1] / 100, thrust[2] / 100 - 9.81]);
  await page.click('#readings th[title="thrust"]');
  assert.equal(await page.innerText("#plot-title"), "thrust over time, in N");

  // The camera has gone to the rocket, follows it, and comes back.
  const miss = () => page.evaluate(() => viewer.rig.view.target.distanceTo(viewer.selection.place()));
  assert.ok((await miss()) < 1e-6 && (await page.inputValue("#camera")) === "");
  await scrub(page, 80);
  assert.ok((await miss()) < 1e-6);
  await scrub(page, 40);
  await page.keyboard.press("Escape");
  assert.deepEqual(await cameraView(page), home);
  assert.ok((await page.isHidden("#panel")) && (await page.inputValue("#camera")) === "camera");

  // Thrust and weight are both past the cap.
  await page.selectOption("#forces", "individual");
  await page.uncheck("#fit-arrows");
  assert.deepEqual(await arrowLengths(page), ["2.0000", "2.0000"]);
});

check("particles and a soft body: a fountain", async ({ open, bake, numpy }) => {
  const options = ["fountain.yaml", "--set", "simulation_time=1.5"];
  bake(...options, "-o", "states.npz");
  const { page } = await open(...options);
  await scrub(page, 40);
  await toggleOverlays(page);
  const plain = await picture(page);
  await page.keyboard.press("p");
  const hidden = await picture(page);
  await page.keyboard.press("p");
  await page.fill("#particle-size", "1");
  assert.equal(new Set([plain.hash, hidden.hash, (await picture(page)).hash]).size, 3);
  await page.fill("#particle-size", "0");

  await clickAt(page, numpy("states.npz", 'states["particles/water/position"][40, 401]'));
  await page.waitForSelector("#particle-choice");
  const picked = await page.inputValue("#particle");
  await assertRow(page, "position", numpy("states.npz", `states["particles/water/position"][40, ${picked}]`));
  await page.fill("#particle", "333");
  await page.press("#particle", "Enter");
  await page.waitForFunction(() => viewer.selection.track.particle === 333);
  await assertRow(page, "velocity", numpy("states.npz", 'states["particles/water/velocity"][40, 333]'));
  await assertRow(page, "acceleration", [0, 0, -9.81]);
  await scrub(page, 0);
  assert.equal(await page.innerText("#readings td >> nth=0"), "–");

  await pickListed(page, "hammock");
  await scrub(page, 40);
  await assertRow(page, "position", numpy("states.npz", 'states["soft/hammock/center"][40]'));
  await assertRow(page, "gravity", [0, 0, -9.81]);
});

check("centimetres and Y up: an IRO file", async ({ open, bake, numpy }) => {
  const options = ["iro.yaml", "--set", "carton/transform_operators~0/translate=[-50, 60, 0]"];
  bake(...options, "-o", "states.npz");
  const index = 'list(states["rigid/names"]).index("carton_5")';
  const { page } = await open(...options);
  await scrub(page, 4);
  await toggleOverlays(page);
  await pickListed(page, "carton_5");
  await assertRow(page, "position", numpy("states.npz", `100 * states["rigid/position"][4, ${index}]`));
  await assertRow(page, "velocity", numpy("states.npz", `100 * states["rigid/velocity"][4, ${index}]`));
  await assertRow(page, "gravity", [0, numpy("states.npz", `-981 * states["rigid/mass"][${index}]`), 0]);
  assert.match(await page.innerText("#panel"), /Y up · forces in kg·cm\/s²[^]*cm\/s²/);
});

check("keys move through time, marks and cameras", async ({ open, write }) => {
  write(
    "scene.yaml",
    `
simulation_time: 2
floor: {type: geometry, subtype: plane, physics: collision, size: 9}
ball:
  {type: geometry, subtype: sphere, physics: rigidbody, transform_operators: [translate: [0, 0, 3]],
   events: [{name: halfway, when: z < 2, actions: [change_color: red]}]}
near: {type: camera, look_at: ball, transform_operators: [translate: [0, -5, 2]]}
far: {type: camera, look_at: ball, transform_operators: [translate: [9, 0, 4]]}
`,
  );
  const { page } = await open("scene.yaml");
  await page.waitForFunction(() => viewer.clock.time > 0);
  const frames = [];
  for (const key of ["Home", "ArrowRight", "Shift+ArrowRight", "ArrowLeft", "]", "]", "[", "End", "ArrowRight"]) {
    await page.keyboard.press(key);
    await drawn(page);
    frames.push(Number(await page.inputValue("#scrub")));
  }
  // It falls 1 m in 0.452 s and 2.5 m in 0.714 s.
  assert.deepEqual(frames, [0, 1, 11, 10, 14, 22, 14, 60, 60]);
  const { width } = await page.locator("#scrub").boundingBox();
  for (const [time, text] of [
    [0.455, /ball: halfway/],
    [0.714, /floor meets ball/],
  ]) {
    await page.hover("#scrub", { position: { x: (width * time) / 2, y: 20 } });
    assert.match(await page.innerText("#mark-tip"), text);
  }

  for (const key of ["+", "+", "l", " "]) await page.keyboard.press(key);
  await page.waitForFunction(() => !viewer.clock.isPlaying && viewer.clock.frame === 60 && viewer.clock.speed === 4);
  for (const key of ["l", " "]) await page.keyboard.press(key);
  await page.evaluate(() => (viewer.clock.time = 1.999));
  await page.waitForFunction(() => viewer.clock.isPlaying && viewer.clock.time < 1.999);
  await page.keyboard.press("Home");

  const eye = async () => (await cameraView(page)).slice(0, 3);
  assert.deepEqual(await eye(), [0, 2e6, 5e6]);
  await page.keyboard.press("c");
  assert.deepEqual(await eye(), [9e6, 4e6, 0]);
  await page.dragAndDrop("#picture", "#picture", { targetPosition: { x: 200, y: 200 } });
  assert.notDeepEqual(await eye(), [9e6, 4e6, 0]);
  assert.equal(await page.inputValue("#camera"), "");
  await page.keyboard.press("r");
  assert.deepEqual(await eye(), [0, 2e6, 5e6]);

  // A click on the floor lets go of the ball.
  await pickListed(page, "ball");
  await page.keyboard.press("End");
  await clickAt(page, [-1.5, 0, 0]);
  await page.waitForSelector("#panel", { state: "hidden" });
  assert.deepEqual(await eye(), [0, 2e6, 5e6]);

  // With its clock in our hands, a glide is half done at 225 ms and over at 450.
  const xs = await page.evaluate(() => {
    const { rig } = viewer;
    rig.go({ through: "far", view: rig.view });
    const { start } = rig.glide;
    return [0, 225, 450].map((ms) => (rig.update(start + ms, null), Math.round(100 * rig.camera.position.x) + 0));
  });
  assert.deepEqual(xs, [0, 450, 900]);
});

check("a folder has its variants and their draws", async ({ open, bake, numpy, folder }) => {
  bake("rocket.yaml", "--variants", "4", "--shard", "1/2", "--format", "glb,npz", "-o", "out");
  const { page } = await open("out");
  await scrub(page, 30);
  await pickListed(page, "rocket");
  assert.ok((await page.inputValue("#variant")) === "1" && (await page.isDisabled("#variant-before")));
  await page.keyboard.press("PageDown");
  await page.waitForFunction(() => viewer.clip.description.variant === 3 && viewer.selection.track?.mass);
  const { draws } = JSON.parse(readFileSync(join(folder, "out/000003/report.json")));
  const shown = await page
    .locator("#draws div")
    .evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent)));
  assert.deepEqual(
    shown,
    Object.entries(draws).map(([path, value]) => [path, String(Number(value.toPrecision(4)))]),
  );
  await assertRow(page, "thrust", numpy("out/000003/states.npz", 'states["forces/thrust/force"][30]'));
});

check("a bare GLB gives motion, and the arrows that were baked into it", async ({ open, bake, numpy, write }) => {
  write(
    "scene.yaml",
    `
simulation_time: 1
overlays: {forces: individual, trails: true, axes: true}
sparks: {type: particles, number: 5, mass: 1, radius: 0.1, position: [i, 0, 0], velocity: [1, 0, 5]}
sheet: {type: softbody, kind: cloth, size: [1, 1, 0], cells: [2, 2], transform_operators: [translate: [0, 3, 3]]}
`,
  );
  bake("scene.yaml", "--format", "glb,npz", "-o", "out");
  const states = "out/000000/states.npz";
  const bakedShown = (page) => page.evaluate(() => viewer.clip.baked.filter((node) => node.visible).length);
  const { page } = await open("out/000000/scene.glb");
  await scrub(page, 10);
  assert.ok(
    (await page.isHidden("#variant-section")) && (await page.isChecked("#trails")) && (await page.isChecked("#axes")),
  );
  assert.equal(await bakedShown(page), 5);
  const inGltfAxes = ([x, y, z]) => [x, z, -y];
  const position = inGltfAxes(numpy(states, 'states["particles/sparks/position"][10, 3]'));
  await clickAt(page, position);
  await page.waitForSelector("#panel");
  await assertRow(page, "position", position);
  await assertRow(page, "velocity", inGltfAxes(numpy(states, 'states["particles/sparks/velocity"][10, 3]')), 1e-3);
  await assertRow(page, "acceleration", [0, -9.81, 0], 1e-2);
  await pickListed(page, "sheet");
  await assertRow(page, "position", inGltfAxes(numpy(states, 'states["soft/sheet/center"][10]')), 1e-3);

  // In its folder the same file has live overlays, and none is drawn twice.
  const { page: live } = await open("out");
  await scrub(live, 10);
  await live.waitForFunction(() => viewer.overlays.arrows.parts[0]?.count === 6);
  assert.equal(await bakedShown(live), 0);
  assert.deepEqual((await arrowLengths(live)).slice(1), Array(5).fill("0.9810"));
});
