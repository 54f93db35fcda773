// Times `sparselife edit` in Chromium at 1920×1080, and prints a Markdown table.
//
//   node benches/editor.mjs DIR     DIR holds gemini.mc.gz and caterpillar.mc.gz

import { readFileSync } from "node:fs";
import { resolve } from "node:path";

process.env.SPARSELIFE ??= resolve(import.meta.dirname, "../target/release/sparselife");
const { Tab, launch, scratch, serve } = await import("../web/tests/harness.js");

const SCREEN = { viewport: { width: 1920, height: 1080 }, reducedMotion: "no-preference" };
const SECONDS = 4;
const large = (name) => resolve(process.argv[2] ?? ".", `${name}.mc.gz`);
const browser = await launch();
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);

/** Runs `work` on a new server and tab, and ends both. */
async function using(args, work) {
  const endings = [];
  const owner = { after: (ending) => endings.unshift(ending) };
  try {
    await work(owner, () => serve(owner, scratch(owner), args));
  } finally {
    for (const ending of endings) await ending();
  }
}

const withTab = (args, work) =>
  using(args, async (owner, start) => {
    const { address, server } = await start();
    await work(await Tab.open(owner, browser, address, SCREEN), server);
  });

/** From the command to the first paint that has cells. The browser is running already. */
const opening = (name) =>
  using([large(name)], async (owner, start) => {
    const page = await browser.newPage(SCREEN);
    owner.after(() => page.close());
    const started = performance.now();
    await page.goto((await start()).address);
    await page.evaluate(async () => {
      const { scene } = await import("./plane/scene.js");
      while (!scene.cells.width) await new Promise(requestAnimationFrame);
      await new Promise(requestAnimationFrame);
    });
    row(`${name}: from the command to the screen`, `${Math.round(performance.now() - started)} ms`);
  });

/** Pans all the time, while it zooms from the whole pattern to single cells and back. Only new frames from the server count. */
const touring = (name) =>
  withTab([large(name)], async ({ page }) => {
    const rates = await page.evaluate(async (seconds) => {
      const [{ camera }, { scene }] = await Promise.all([import("./plane/camera.js"), import("./plane/scene.js")]);
      const frames = Array(seconds).fill(0);
      let corner = scene.cells.corner;
      // Each zoom is towards a pixel that has cells, so that the screen is never empty.
      const target = () => {
        const { values, width, height, level, corner } = scene.cells;
        const at = Math.max(0, values.subarray(0, width * height).findIndex((value, at) => value && at > (width * height) / 2));
        const cell = { x: corner.x + (BigInt(at % width) << BigInt(level)), y: corner.y + (BigInt(Math.floor(at / width)) << BigInt(level)) };
        return camera.matrix().transformPoint(camera.offsetOf(cell));
      };
      const [depth, started] = [2 - Math.log2(camera.cellWidth()), performance.now()];
      for (let time = 0, done = 0; time < seconds; time = (performance.now() - started) / 1000) {
        const wanted = depth * Math.sin((Math.PI * time) / seconds);
        const { x, y } = scene.cells.width ? target() : { x: camera.size.x / 2, y: camera.size.y / 2 };
        camera.pan(0.2 * (x - camera.size.x / 2) + 8 * Math.cos(9 * time), 0.2 * (y - camera.size.y / 2) + 8 * Math.sin(9 * time));
        camera.zoomNow(wanted - done);
        done = wanted;
        await new Promise(requestAnimationFrame);
        if (scene.cells.corner !== corner) frames[Math.floor(time)]++;
        corner = scene.cells.corner;
      }
      return frames;
    }, SECONDS);
    const mean = rates.reduce((sum, rate) => sum + rate) / SECONDS;
    row(`${name}: pan and zoom`, `${mean.toFixed(0)} frames a second, ${Math.min(...rates)} in the worst second`);
  });

const playing = () =>
  withTab(["soup:1/C1/1024x1024/0.5", "--step", "1", "--region", "0,0,1024,1000"], async ({ page }) => {
    await page.keyboard.press("Enter");
    const { rate, missed } = await page.evaluate(async (seconds) => {
      const { onRefresh, status } = await import("./state.js");
      const [painted, first] = [new Set(), status.generation];
      onRefresh(() => status.generation > first && painted.add(status.generation));
      await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
      const last = [...painted].at(-1);
      return { rate: painted.size / seconds, missed: Number(last - first) - painted.size };
    }, SECONDS);
    row("A 1024×1024 soup, playing", `${rate.toFixed(0)} generations a second, ${missed} not drawn`);
  });

/** From an event to the paint that shows it, and to the server's answer, while HashLife is in a step that will not end. */
const answering = () =>
  withTab([large("gemini"), "--step", "2^40", "--region", "0,0,200,100"], async ({ page }) => {
    await page.keyboard.press("d");
    await page.evaluate(async () => {
      const [{ onRefresh }, link] = await Promise.all([import("./state.js"), import("./link.js")]);
      window.delays = [];
      const time = (event) => {
        const painted = new Promise((resolve) => onRefresh(() => resolve(performance.now() - event.timeStamp)));
        const answered = link.settled().then(() => performance.now() - event.timeStamp);
        window.delays.push(Promise.all([painted, answered]));
      };
      for (const kind of ["keydown", "pointerdown"]) addEventListener(kind, time);
    });
    const events = { "A key that pans": () => page.keyboard.press("ArrowLeft"), "A stroke": () => page.mouse.click(900, 500), "The key that pauses": () => page.keyboard.press("Enter") };
    for (const [name, cause] of Object.entries(events)) {
      const delays = [];
      for (let round = 0; round < 9; round++) {
        await page.evaluate(() => import("./link.js").then((link) => link.command("play")));
        await page.waitForTimeout(400);
        await cause();
        delays.push(await page.evaluate(() => window.delays.at(-1)));
      }
      const [painted, answered] = [0, 1].map((at) => delays.map((it) => Math.round(it[at])).sort((a, b) => a - b));
      const figure = (sorted) => `${sorted[4]} ms (worst of nine, ${sorted[8]})`;
      row(`${name}, during a step of 2^40 on gemini`, name.includes("pans") ? `shown in ${figure(painted)}` : `${name.includes("pauses") ? "" : `shown in ${figure(painted)}, `}done in ${figure(answered)}`);
    }
  });

const idling = () =>
  withTab([large("gemini")], async ({ page }, server) => {
    const ticks = () => readFileSync(`/proc/${server.pid}/stat`, "utf8").split(" ").slice(13, 15).reduce((sum, it) => sum + Number(it), 0);
    const before = ticks();
    const paints = await page.evaluate(async (seconds) => {
      let count = 0;
      (await import("./state.js")).onRefresh(() => count++);
      await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
      return count;
    }, SECONDS);
    row(`Idle for ${SECONDS} s`, `${10 * (ticks() - before)} ms of the server's processor time, ${paints} paints`);
  });

row("Job", "Result");
row("---", "---");
try {
  for (const name of ["gemini", "caterpillar"]) await opening(name).then(() => touring(name));
  for (const measure of [playing, answering, idling]) await measure();
} finally {
  await browser.close();
}
