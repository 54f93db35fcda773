// Nothing is lost: saving, reloading, recovery, and bad input.

import assert from "node:assert/strict";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { read, suite } from "./harness.js";

const start = suite();
const ROW = "x = 3, y = 1, rule = B3/S23\n3o!\n";
const [CELLS, EDITED] = [[[0, 0], [1, 0], [2, 0]], [[0, 0], [1, 0], [2, 0], [4, 2]]];

async function startEdited(t, options = { files: { "row.rle": ROW } }) {
  const started = await start(t, ["row.rle"], options);
  await started.tab.press("d");
  await started.tab.drag([4, 2]);
  return started;
}

function copies(folder) {
  const state = join(folder, "state/sparselife");
  return existsSync(state) ? readdirSync(state).filter((name) => name.endsWith(".mc")) : [];
}

async function until(isSo) {
  for (let tries = 0; !isSo(); tries++) {
    assert.ok(tries < 1200, `never: ${isSo}`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

test("a new file is made by the first save", async (t) => {
  const { tab, folder, file } = await start(t, ["new.cells"]);
  await tab.page.click("[data-action=startDrawing]");
  await tab.drag([0, 0], [2, 0]);
  assert.ok(!existsSync(join(folder, "new.cells")));
  await tab.press("ControlOrMeta+s");
  await tab.page.waitForSelector("#modified", { state: "hidden" });
  assert.match(file("new.cells"), /^OOO$/m);
  await until(() => copies(folder).length === 0);
});

test("a save asks if the file has changed on disk", async (t) => {
  const { tab, folder, file } = await startEdited(t);
  writeFileSync(join(folder, "row.rle"), "o!\n");
  await tab.press("ControlOrMeta+s");
  await tab.expect("dialog", "has changed on disk");
  await tab.answer("Cancel");
  assert.equal(file("row.rle"), "o!\n");
  await tab.press("ControlOrMeta+s");
  await tab.answer("Save anyway");
  await tab.expect(".notice", "Saved");
  assert.deepEqual(read(file("row.rle")).cells, EDITED);
});

test("a save asks if the file holds other patterns too", async (t) => {
  const { tab } = await startEdited(t, { files: { "row.rle": ROW + ROW } });
  await tab.press("ControlOrMeta+s");
  await tab.expect("dialog", "holds more than the editor does");
});

test("a save asks if the format would lose marks", async (t) => {
  const { tab, folder } = await start(t, ["a.cells", "--rule", "LifeHistory"]);
  await tab.page.click("[data-action=startDrawing]");
  await tab.press("4");
  await tab.drag([0, 0]);
  await tab.press("ControlOrMeta+s");
  await tab.expect("dialog", "cannot hold the pattern's rule or cell states");
  assert.ok(!existsSync(join(folder, "a.cells")));
});

test("a design that was played can be saved as it was drawn", async (t) => {
  const { tab, file } = await startEdited(t);
  await tab.press(" ", " ", "ControlOrMeta+s");
  await tab.answer("Generation 0");
  await tab.expect(".notice", "Saved");
  assert.deepEqual(read(file("row.rle")).cells, EDITED);
});

test("an uploaded rule is recovered with the edits", async (t) => {
  const first = await startEdited(t);
  const buffer = Buffer.from("@RULE Mine\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2\n");
  await first.tab.page.setInputFiles("#upload", { name: "Mine.rule", mimeType: "text/plain", buffer });
  await first.tab.expect("#rule-name", "Mine");
  first.server.kill("SIGTERM");
  await first.ended;
  const { tab } = await start(t, ["row.rle"], { folder: first.folder });
  await tab.answer("Restore");
  await tab.expect("#rule-name", "Mine");
  await tab.press(" ");
  assert.deepEqual((await tab.cells()).at(-1), [4, 2, 2]);
});

test("a reload, a second tab and a dropped link find the same document", async (t) => {
  const { tab, another } = await startEdited(t);
  await tab.press("[");
  const place = await tab.pointOf([4, 2]);
  await tab.page.addInitScript(() => {
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (data) {
      window.socket = this;
      send.call(this, data);
    };
  });
  await tab.page.reload();
  await tab.started();
  assert.deepEqual([await tab.cells(), await tab.pointOf([4, 2])], [EDITED, place]);
  await tab.page.evaluate(() => window.socket.close());
  await (await another()).press("z");
  await tab.expect("#population", /^3$/);
  await tab.page.waitForSelector(".notice", { state: "detached" });
  assert.deepEqual(await tab.cells(), CELLS);
});

for (const signal of ["SIGKILL", "SIGTERM"]) {
  test(`after ${signal}, the next start offers the unsaved edits`, async (t) => {
    const first = await startEdited(t);
    const { folder } = first;
    if (signal === "SIGKILL") await until(() => copies(folder).length === 1);
    first.server.kill(signal);
    await first.ended;
    assert.equal(first.file("row.rle"), ROW);
    const { tab, file } = await start(t, ["row.rle"], { folder });
    await tab.answer("Restore");
    await tab.expect("#population", /^4$/);
    assert.deepEqual(await tab.cells(), EDITED);
    await tab.press("ControlOrMeta+s");
    await until(() => copies(folder).length === 0);
    assert.deepEqual(read(file("row.rle")).cells, EDITED);
  });
}

test("opening and quitting ask about unsaved edits", async (t) => {
  const { tab, ended, folder, file } = await startEdited(t);
  const upload = () => tab.page.setInputFiles("#upload", { name: "dot.rle.gz", mimeType: "application/gzip", buffer: gzipSync("o!") });
  await upload();
  await tab.answer("Cancel");
  assert.deepEqual(await tab.cells(), EDITED);
  await upload();
  await tab.answer("Open without saving");
  await tab.expect("#population", /^1$/);
  await tab.press("z");
  assert.deepEqual(await tab.cells(), EDITED);
  await tab.page.click("#menu-button");
  await tab.page.click("[data-action=quit]");
  await tab.page.getByRole("button", { name: "Quit without saving" }).click();
  assert.deepEqual(await ended, [0, null]);
  assert.deepEqual([file("row.rle"), readdirSync(join(folder, "state/sparselife"))], [ROW, []]);
});

test("a dropped file is opened, and every format is downloaded", async (t) => {
  const { tab } = await start(t, []);
  const dataTransfer = await tab.page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "row.rle"));
    return transfer;
  }, ROW);
  await tab.page.dispatchEvent("#plane", "drop", { dataTransfer });
  await tab.expect("#population", /^3$/);
  for (const format of ["rle", "mc", "cells", "life105", "life106", "mcell", "json"]) {
    const { cells } = read(await tab.download(format));
    assert.deepEqual(cells.map(([x, y]) => [x - cells[0][0], y - cells[0][1]]), CELLS, format);
  }
  for (const [format, mark] of [["png", "PNG"], ["gif", "GIF89a"], ["svg", "<svg"]]) {
    assert.ok((await tab.download(format)).subarray(0, 100).includes(mark), format);
  }
});

test("bad input gives an error, and leaves the document alone", async (t) => {
  const { tab } = await start(t, ["3o!", "--memory", "32M"]);
  const { page } = tab;
  const fails = async (reason) => {
    await tab.expect(".notice.error", reason);
    await page.focus("#plane");
    await tab.press("Escape");
    assert.deepEqual(await tab.cells(), CELLS);
  };
  await tab.paste("x = 3, y = 9\nbo$2bo$3");
  await fails("the paste:2");
  await tab.press("Shift+P");
  await page.fill("#rule", "B9/S");
  await page.keyboard.press("Enter");
  await fails("B9/S");
  await page.setInputFiles("#upload", { name: "huge.rle", mimeType: "text/plain", buffer: Buffer.alloc(9 << 20, "o") });
  await fails("too large");

  const answers = await page.evaluate(async () => {
    const socket = new WebSocket(new URL("socket", location.href.replace("http", "ws")));
    await new Promise((resolve) => (socket.onopen = resolve));
    const messages = ["", "[1", '{"request":"explode"}', '{"request":{"command":{"step":"-1"}}}', '{"request":{"open":{"library":"../../Cargo.toml"}}}', new Uint8Array(99).fill(255), new Uint8Array(10 << 20)];
    const errors = [];
    for (const message of messages) {
      socket.send(message);
      errors.push(await new Promise((resolve) => {
        socket.onmessage = async ({ data }) => (await data.text()).includes('"error"') && resolve("error");
        socket.onclose = () => resolve("closed");
      }));
    }
    return errors;
  });
  assert.deepEqual(answers.slice(0, -1), Array(6).fill("error"));
  assert.deepEqual(await tab.cells(), CELLS);
});

test("running out of memory stops with an error, and can be undone", async (t) => {
  const { tab } = await start(t, ["x = 3, y = 2, rule = B2/S\n2o$obo!", "--memory", "20M"]);
  await tab.press("g");
  await tab.answer("Go", "1e9");
  await tab.expect(".notice.error", "memory limit");
  await tab.press("z");
  assert.deepEqual(await tab.cells(), [[0, 0], [1, 0], [0, 1], [2, 1]]);
});

test("names and comments from a file stay text", async (t) => {
  const markup = "<img src=x onerror=alert(1)><b>bold</b>";
  const { tab } = await start(t, [`#N ${markup}\n#C </textarea>${markup}\n${ROW}`]);
  await tab.press("Shift+P");
  assert.deepEqual([await tab.page.textContent("#title"), await tab.page.inputValue("#comments")], [markup, `</textarea>${markup}`]);
  assert.equal(await tab.page.locator("img[src=x]").count(), 0);
});
