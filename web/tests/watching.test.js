// Playing, moving about, and what the screen shows.

import assert from "node:assert/strict";
import { test } from "node:test";

import { suite } from "./harness.js";

const start = suite();
const GLIDER = [[1, 0], [2, 1], [0, 2], [1, 2], [2, 2]];
const glider = (far) => GLIDER.map(([x, y]) => [x + far, y + far]);
const [LIVE, DEAD] = [[16, 24, 44], [255, 255, 255]];

test("steps, steps back, goes to a generation and resets", async (t) => {
  const { tab } = await start(t, ["bo$2bo$3o!"]);
  assert.deepEqual([await tab.colourAt([1, 0]), await tab.colourAt([0, 0])], [LIVE, DEAD]);
  await tab.press(" ", " ", " ", " ", " ", "b");
  assert.deepEqual(await tab.cells(), glider(1));
  assert.deepEqual([await tab.colourAt([1, 0]), await tab.colourAt([3, 3])], [DEAD, LIVE]);
  await tab.press("g");
  await tab.answer("Go", "4e3");
  assert.deepEqual(await tab.cells(), glider(1000));
  await tab.press("r");
  assert.deepEqual(await tab.cells(), GLIDER);
  await tab.press("z");
  assert.equal(await tab.text("#generation"), "4000");
});

test("plays until it is paused, and plots the population", async (t) => {
  const { tab } = await start(t, ["r-pentomino", "--step", "64"]);
  await tab.page.keyboard.press("Enter");
  await tab.expect("#population", /^116$/);
  await tab.page.waitForFunction(() => Number(document.getElementById("generation").textContent.replace(",", "")) > 1103);
  await tab.press("Enter", "p");
  const paused = await tab.pattern();
  assert.equal(paused.cells.length, 116);
  await tab.expect("#plot-note", "this tab has shown");
  assert.equal((await tab.pattern()).generation, paused.generation);
});

test("a step of 2^100 is followed, read and drawn on exactly", async (t) => {
  const { tab } = await start(t, ["bo$2bo$3o!", "--step", "2^100", "--follow"]);
  assert.equal(await tab.text("#speed-name"), "step 2^100");
  await tab.press("n");
  const far = 2n ** 98n;
  assert.equal((await tab.text("#generation")).replaceAll(",", ""), String(2n ** 100n));
  assert.deepEqual([await tab.colourAt([far + 1n, far]), await tab.colourAt([far, far])], [LIVE, DEAD]);
  await tab.press("t", "d");
  await tab.drag([far, far]);
  assert.equal(await tab.page.getAttribute("#cursor", "title"), `x = ${far}, y = ${far}`);
  await tab.press("ControlOrMeta+c");
  await tab.expect(".notice", "Copied");
  assert.equal(await tab.page.evaluate(() => navigator.clipboard.readText()), "x = 3, y = 3, rule = B3/S23\n2o$2bo$3o!\n");
});

test("the wheel zooms about the pointer; a drag, a trackpad, keys and a pinch move too", async (t) => {
  const { tab } = await start(t, ["gosper-gun", "--region", "0,0,100,50"], { hasTouch: true });
  const { page } = tab;
  const near = (a, b) => assert.ok(Math.hypot(a[0] - b[0], a[1] - b[1]) < 1.5, `${a} and ${b}`);
  const width = async () => (await tab.pointOf([1, 0]))[0] - (await tab.pointOf([0, 0]))[0];
  assert.equal(await width(), 12);
  const [x, y] = await tab.pointOf([30, 20]);
  await page.mouse.move(x, y);
  await page.mouse.wheel(0, -120);
  await tab.settle();
  assert.equal(await width(), 17);
  near(await tab.pointOf([30, 20]), [x, y]);
  await page.mouse.down();
  await page.mouse.move(x + 40, y + 30);
  await page.mouse.up();
  await page.mouse.wheel(10, 5);
  await tab.press("ArrowDown");
  near(await tab.pointOf([30, 20]), [x + 30, y - 35]);

  const device = await page.context().newCDPSession(page);
  const fingers = (type, ...gaps) => device.send("Input.dispatchTouchEvent", { type, touchPoints: gaps.map((gap, id) => ({ x: 600 + gap, y: 400, id })) });
  await fingers("touchStart", -200, 200);
  await fingers("touchMove", -50, 50);
  await fingers("touchEnd");
  await tab.expect("#zoom", /^4:1$/);
  await tab.press("j");
  await tab.answer("Go", "-1e6", "2^40");
  near(await tab.pointOf([-1e6, 2 ** 40]), [600, (await page.locator("#plane").boundingBox()).height / 2 + 43]);
});

test("states keep their colours when zoomed out", async (t) => {
  const { tab } = await start(t, [`x = 64, y = 64, rule = WireWorld\n${"64C$".repeat(64)}!`], { colorScheme: "dark" });
  const wire = await tab.colourAt([32, 32]);
  assert.deepEqual(wire, [255, 128, 0]);
  await tab.press(..."[[[[[[[");
  assert.match(await tab.text("#zoom"), /^1:(8|16|32)$/);
  assert.deepEqual(await tab.colourAt([32, 32]), wire);
});

test("a hexagonal rule's six neighbours are equally far, and a grid has an edge", async (t) => {
  const { tab } = await start(t, ["x = 2, y = 1, rule = B2/S34H:T12,12\n2o!"]);
  const [x, y] = await tab.pointOf([0, 0]);
  const gaps = [];
  for (const cell of [[-1, -1], [0, -1], [-1, 0], [1, 0], [0, 1], [1, 1]]) {
    const [right, down] = await tab.pointOf(cell);
    gaps.push(Math.round(Math.hypot(right - x, down - y)));
  }
  assert.equal(new Set(gaps).size, 1);
  assert.deepEqual([await tab.colourAt([0, 0]), await tab.colourAt([5, 3])], [LIVE, DEAD]);
  assert.notDeepEqual(await tab.colourAt([6, 3]), DEAD);
});

test("triangles are drawn, picked and dragged as triangles", async (t) => {
  const { tab } = await start(t, ["x = 1, y = 1, rule = B4/S456L\no!"]);
  const [[x, y], [right], [, down]] = await Promise.all([[0, 0], [1, 0], [0, 1]].map((cell) => tab.pointOf(cell)));
  assert.ok(Math.abs((down - y) / (right - x) - Math.sqrt(3)) < 0.01);
  assert.deepEqual([await tab.colourAt([0, 0]), await tab.colourAt([1, 0])], [LIVE, DEAD]);
  await tab.press("d");
  // High in the next column lies the wide top of the triangle (2, 0).
  await tab.page.mouse.click(x + 2.7 * (right - x), y - 0.4 * (down - y));
  await tab.settle();
  assert.deepEqual((await tab.pattern()).cells, [[0, 0], [2, 0]]);
  await tab.press("ControlOrMeta+a", "s");
  await tab.drag([0, 0], [1, 0], [2, 0], [3, 0], [3, 1]);
  assert.deepEqual((await tab.pattern()).cells, [[3, 1], [5, 1]]);
});

test("activity colours a blinker's rotor and not a block", async (t) => {
  const { tab } = await start(t, ["$3o5b2o$8b2o!"]);
  await tab.press("a", " ");
  const heat = [232, 80, 10];
  assert.deepEqual([await tab.colourAt([1, 0]), await tab.colourAt([0, 1])], [heat, heat]);
  assert.notDeepEqual(await tab.colourAt([8, 1]), heat);
});

test("every control has a name and a tooltip", async (t) => {
  const { tab } = await start(t, []);
  const lacking = await tab.page.$$eval("button, input:not([hidden]), select, textarea", (controls) =>
    controls.filter((it) => !it.closest("[title]") || !(it.ariaLabel || it.textContent.trim() || it.labels?.length)).map((it) => it.id || it.className),
  );
  assert.deepEqual(lacking, []);
});
