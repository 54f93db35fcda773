// Rules with further states.

import assert from "node:assert/strict";
import { test } from "node:test";

import { read, suite } from "./harness.js";

const start = suite();

test("steps under Super, Investigator and MCell's Rules table, and saves what reads back", async (t) => {
  for (const [text, expected] of [
    ["x = 3, y = 1, rule = LifeSuper\n3I!", [[1, -1, 9], [0, 0, 10], [1, 0, 9], [2, 0, 10], [1, 1, 9]]],
    ["x = 2, y = 1, rule = LifeInvestigator\nAF!", [[1, 0, 7]]],
    ["#MCell 4.20\n#GAME Rules table\n#RULE 1,0,0,0,0,0,0,0,0,0,0,0,0,2\n#L A\n", [[0, 0, 2]]],
  ]) {
    const { tab } = await start(t, ["start", "--keep-states"], { files: { start: text } });
    await tab.press(" ");
    assert.deepEqual(await tab.cells(), expected);
    assert.deepEqual(read(await tab.download("rle")).cells, expected);
  }
});
