// Drawing, selecting, the clipboard, the library and the inspector, checked by the cells that result.

import assert from "node:assert/strict";
import { test } from "node:test";

import { read, suite } from "./harness.js";

const start = suite();
const GLIDER = [[1, 0], [2, 1], [0, 2], [1, 2], [2, 2]];
const moved = (cells, dx, dy) => cells.map(([x, y]) => [x + dx, y + dy]);
const clipboard = (tab) => tab.page.evaluate(() => navigator.clipboard.readText());

test("a stroke has no gaps, erases if it starts on a live cell, and is undone whole", async (t) => {
  const { tab } = await start(t, []);
  await tab.page.click("[data-action=startDrawing]");
  await tab.drag([0, 0], [3, 0], [3, 2]);
  const stroke = [[0, 0], [1, 0], [2, 0], [3, 0], [3, 1], [3, 2]];
  assert.deepEqual(await tab.cells(), stroke);
  await tab.drag([1, 0], [2, 0]);
  assert.deepEqual(await tab.cells(), [[0, 0], [3, 0], [3, 1], [3, 2]]);
  await tab.press("ControlOrMeta+z", "ControlOrMeta+z");
  assert.deepEqual(await tab.cells(), []);
  await tab.press("ControlOrMeta+Shift+z");
  assert.deepEqual(await tab.cells(), stroke);
});

test("drawing works while it plays", async (t) => {
  const { tab } = await start(t, ["--rule", "B/S012345678", "--play"]);
  await tab.drag([0, 0], [2, 0]);
  await tab.press("Enter");
  const { cells, generation } = await tab.pattern();
  assert.deepEqual(cells, [[0, 0], [1, 0], [2, 0]]);
  assert.ok(generation > 0);
});

test("a selection is dragged, nudged, turned, cropped, filled and cleared", async (t) => {
  const { tab } = await start(t, ["bo$2bo$3o8$2o$2o!"]);
  const block = [[0, 10], [1, 10], [0, 11], [1, 11]];
  await tab.press("s");
  await tab.drag([0, 0], [2, 2]);
  await tab.drag([1, 1], [4, 1], [6, 2]);
  assert.deepEqual(await tab.cells(), [...moved(GLIDER, 5, 1), ...block]);
  await tab.press("ArrowUp", "ArrowLeft", "Enter", "x");
  assert.deepEqual(await tab.cells(), [[5, 0], [4, 1], [4, 2], [5, 2], [6, 2], ...block]);
  await tab.press(">", "Shift+Delete");
  assert.deepEqual(await tab.cells(), [[4, 0], [5, 0], [4, 1], [6, 1], [4, 2]]);
  await tab.press("%");
  await tab.answer("Fill", "100");
  assert.equal((await tab.cells()).length, 9);
  await tab.press("Delete");
  assert.deepEqual(await tab.cells(), []);
});

test("a forum post floats, is phased and placed, and a cut is ready to post", async (t) => {
  const { tab } = await start(t, []);
  await tab.page.click("[data-action=startDrawing]");
  await tab.point([1, 1]);
  await tab.paste("Look at this:\n[code]\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n[/code]\n");
  assert.equal(await tab.text("#population"), "0");
  await tab.point([5, 1]);
  await tab.press(".", ".", ".", ".", "ArrowDown", "Enter");
  assert.deepEqual(await tab.cells(), moved(GLIDER, 5, 2));
  await tab.press("ControlOrMeta+x");
  await tab.expect("#population", /^0$/);
  assert.equal(await clipboard(tab), "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n");
});

test("History's marks are kept, drawn and saved in place", async (t) => {
  const { tab, file } = await start(t, ["marked.rle"], { files: { "marked.rle": "x = 3, y = 1, rule = LifeHistory\nCBE!\n" } });
  await tab.press("4");
  await tab.drag([4, 0]);
  await tab.press("ControlOrMeta+s");
  await tab.expect(".notice", "Saved marked.rle");
  assert.deepEqual(read(file("marked.rle")).cells, [[0, 0, 3], [1, 0, 2], [2, 0, 5], [4, 0, 4]]);
});

test("the rule, the grid, the name and the comments are edited, and undone", async (t) => {
  const { tab } = await start(t, ["3o!"]);
  const { page } = tab;
  await tab.press("Shift+P");
  await page.fill("#rule", "HighLife");
  await page.selectOption("#grid", "T");
  await page.fill("#grid-size", "30 x 20");
  await tab.press("Enter");
  await page.fill("#name", "Row");
  await page.fill("#comments", "one\ntwo");
  await tab.press("Escape");
  const rle = String(await tab.download("rle"));
  for (const line of ["#N Row", "#C one\n#C two", "rule = B36/S23:T30,20"]) assert.ok(rle.includes(line), rle);
  await page.focus("#plane");
  await tab.press("z", "z", "z");
  assert.deepEqual([await tab.text("#rule-name"), await page.inputValue("#name")], ["B3/S23", ""]);
});

test("the library is searched, shows thumbnails, and opens or pastes", async (t) => {
  const { tab } = await start(t, []);
  await tab.page.click("[data-action=classics]");
  await tab.page.fill("#search", "weekender");
  await tab.expect("#entries li:first-child", "David Eppstein");
  await tab.page.waitForFunction(() => document.querySelector("#entries canvas").width < 100);
  await tab.page.keyboard.press("Enter");
  await tab.expect("#population", /^36$/);
  await tab.page.fill("#search", "block");
  await tab.page.locator("#entries li:first-child .entry", { hasText: "Still life" }).click();
  await tab.page.waitForSelector("[data-action=place]:visible");
  await tab.point([-6, -3]);
  await tab.drag([-6, -3]);
  assert.equal((await tab.cells()).length, 40);
});

test("objects are named, analysed, found and rewound", async (t) => {
  const { tab } = await start(t, ["bo8b3o$2bo7bo$3o8bo12$b2o$2o$bo!"]);
  await tab.point([1, 1]);
  await tab.expect("#tip", /glider.*period 4, c\/4 diagonal, heading SE/s);
  assert.notDeepEqual(await tab.colourAt([7, 7]), await tab.colourAt([7, 12]));
  await tab.press("w");
  await tab.expect("#findings", /1 active region.*5 cells.*\(0, 14\)/s);
  await tab.press("s");
  await tab.drag([-1, 13], [3, 17]);
  await tab.press("i");
  await tab.expect("#findings", /stabilizes.*1103.*116.*yes, for every later generation/s);
  await tab.drag([0, 0], [2, 2]);
  await tab.press("c");
  await tab.expect("#findings", /2 copies.*\(0, 0\).*\(10, 0\)/s);
  await tab.press("u");
  await tab.answer("Rewind", "40");
  await tab.press("Escape");
  assert.deepEqual((await tab.cells()).slice(0, 5), moved(GLIDER, -10, -10));
});

test("an analysis that would not end is cancelled, and editing goes on meanwhile", async (t) => {
  const { tab } = await start(t, ["soup:1", "--rule", "B34/S34:T999,999", "--threads", "1"]);
  await tab.press("i");
  await tab.expect("#working", "Working");
  await tab.press(" ");
  assert.equal(await tab.text("#generation"), "1");
  await tab.page.click("#cancel");
  await tab.page.waitForSelector("#working", { state: "hidden" });
});
