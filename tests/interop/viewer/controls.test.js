// The keys, the narrow layouts, and what the page tells of outcomes, twins and shards.

import assert from "node:assert/strict";
import { drawn, scrub } from "./driver.js";
import { check, picture, pickListed } from "./fixture.js";

const SCENE = `simulation_time: 1
gravity: 0
outcomes: {broke: {break: brick}, gone: {body: ball, when: x > 50}}
twins: {slow: {ball/initial_velocity: [0.1, 0, 0]}}
ball:
  {type: geometry, subtype: sphere, radius: 0.25, physics: rigidbody, initial_velocity: [4, 0, 0],
   transform_operators: [translate: [-2.75, 0, 0]]}
brick: {type: geometry, subtype: cube, physics: rigidbody, fracture: {pieces: 3, strength: 100}}
`;

check("outcomes, twins, shards and quick keys", async ({ open, write }) => {
  write("scene.yaml", SCENE);
  const { page } = await open("scene.yaml");
  const outcomes = () => page.locator("#outcomes button").allTextContents();
  assert.deepEqual(await outcomes(), ["brokeat 0.50 s", "gonenever"]);
  assert.match(await page.locator("#bodies").getByTitle("brick/2").textContent(), /shard$/);
  await scrub(page, 0);
  await page.click("#outcomes button");
  await drawn(page);
  assert.ok([15, 16].includes(Number(await page.inputValue("#scrub"))));
  await page.locator("#bodies").getByTitle("ball").press("Enter");
  await page.waitForSelector("#panel");
  await page.keyboard.press(" ");
  assert.ok(await page.evaluate(() => viewer.clock.isPlaying && viewer.selection.wanted.name === "ball"));

  await page.fill("#variant", "3");
  await page.press("#variant", "Enter");
  await page.keyboard.press(" ");
  assert.ok(await page.evaluate(() => !viewer.clock.isPlaying));
  for (let press = 0; press < 6; press++) await page.keyboard.press("PageDown");
  await page.waitForFunction(() => viewer.clip.description.variant === 9);
  assert.ok((await page.inputValue("#variant")) === "9" && (await page.isHidden("#variant-shown")));

  await page.selectOption("#twin", "slow");
  await page.waitForFunction(() => viewer.clip.description.twin === 0);
  assert.deepEqual(await outcomes(), ["brokenever", "gonenever"]);
  write("scene.yaml", "fps: [");
  await page.waitForSelector("#messages.error");
  await page.keyboard.press("PageDown");
  assert.equal(await page.innerText("#variant-shown"), "The picture is still of variant 9.");
});

check("a jump to a contact that begins on a frame shows that contact", async ({ open, write }) => {
  write("scene.yaml", SCENE);
  const { page } = await open("scene.yaml");
  await scrub(page, 0);
  await page.evaluate(() =>
    viewer.timeline.show({ events: [], outcomes: [], contacts: [{ time: 0.5, between: ["ball", "brick"] }] }),
  );
  await page.keyboard.press("]");
  await drawn(page);
  assert.equal(await page.inputValue("#scrub"), "16");
});

check("a narrow window shows the picked body and the timeline", async ({ open }) => {
  const { page } = await open("rocket.yaml");
  await scrub(page, 40);
  await pickListed(page, "rocket");
  await page.selectOption("#forces", "individual");
  await page.uncheck("#fit-arrows");
  await page.waitForSelector("#legend-cap");
  for (const width of [640, 360]) {
    await page.setViewportSize({ width, height: 640 });
    await page.evaluate(() => viewer.selection.pick("rocket"));
    await drawn(page);
    const [tag, panel, bar] = await Promise.all(
      ["#tag", "#panel", "#scrub"].map((id) => page.locator(id).boundingBox()),
    );
    assert.ok(tag.y + 60 < panel.y && Math.abs(tag.x - panel.x - panel.width / 2) < 20, `at ${width}`);
    assert.ok(bar.width > 200 && bar.x + bar.width <= width, `at ${width}`);
  }
  assert.ok(await page.isHidden("#bodies"));
  await page.check("#list");
  assert.ok(await page.isVisible("#bodies"));
});

check("each animation of a glTF can be played", async ({ open }) => {
  const { page } = await open("assets/walker.glb");
  await scrub(page, 8);
  const first = await picture(page);
  await page.selectOption("#animation", { index: 1 });
  await page.waitForFunction(() => viewer.clip.playing === 1);
  assert.notEqual((await picture(page)).hash, first.hash);
});
