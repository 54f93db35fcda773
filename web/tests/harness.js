// Starts `sparselife edit` and a browser on it. $SPARSELIFE is the binary, and $CHROMIUM the browser.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";

import { chromium } from "playwright-core";

export const BINARY = resolve(process.env.SPARSELIFE ?? join(import.meta.dirname, "../../target/debug/sparselife"));

export function launch() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A folder for one test's files and recovery copies. */
export function scratch(test, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "sparselife-"));
  test.after(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

export async function serve(test, folder, args) {
  const env = { ...process.env, XDG_STATE_HOME: join(folder, "state") };
  const server = spawn(BINARY, ["edit", "--no-browser", ...args], { cwd: folder, env, stdio: ["ignore", "pipe", "ignore"] });
  const ended = once(server, "exit");
  test.after(() => (server.kill("SIGKILL"), ended));
  const failed = ended.then(([status]) => [`it ended with status ${status}`]);
  const [address] = await Promise.race([once(createInterface(server.stdout), "line"), failed]);
  return { server, address, ended };
}

/** The cells of a pattern's text, as the command line reads them. */
export function read(text, ...flags) {
  const args = ["convert", "-", "-", "--format", "json", "--keep-states", "--quiet", ...flags];
  return JSON.parse(execFileSync(BINARY, args, { input: text, encoding: "utf8" }));
}

/** What a user does in one tab. */
export class Tab {
  static async open(test, browser, address, options = {}) {
    const permissions = ["clipboard-read", "clipboard-write"];
    const context = await browser.newContext({ viewport: { width: 1200, height: 760 }, reducedMotion: "reduce", permissions, ...options });
    test.after(() => context.close());
    const tab = Object.assign(new Tab(), { page: await context.newPage(), faults: [] });
    tab.page.setDefaultTimeout(60_000);
    tab.page.on("pageerror", (error) => tab.faults.push(error.message));
    tab.page.on("request", (request) => /^(blob:|data:)/.test(request.url()) || request.url().startsWith(address) || tab.faults.push(request.url()));
    await tab.page.goto(address);
    await tab.started();
    return tab;
  }

  async started() {
    await this.page.waitForSelector("#plane.is-pointed");
    await this.settle();
  }

  /** Waits until every change has been answered and shown. */
  settle() {
    return this.page.evaluate(async () => {
      const [link, { status }] = await Promise.all([import("./link.js"), import("./state.js")]);
      const frame = () => new Promise(requestAnimationFrame);
      // A stroke's next piece, or a view, is sent only after the last has been answered.
      for (let round = 0; round < 3; round++) {
        await frame();
        await link.settled();
        const number = await link.command({ pace: status.pace });
        while (status.number < number || (status.target && !status.playing)) await frame();
      }
      await frame();
    });
  }

  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.settle();
    }
  }

  /** Where the middle of a cell is in the window. */
  pointOf([x, y]) {
    return this.page.evaluate(async ([x, y]) => {
      const { camera } = await import("./plane/camera.js");
      const offset = camera.offsetOf({ x: BigInt(x), y: BigInt(y) });
      const point = camera.matrix().transformPoint({ x: offset.x + 0.5, y: offset.y + 0.5 });
      const { left, top } = document.getElementById("plane").getBoundingClientRect();
      return [left + point.x, top + point.y];
    }, [String(x), String(y)]);
  }

  async point(cell) {
    await this.page.mouse.move(...(await this.pointOf(cell)));
  }

  /** Presses on the first cell, and lets go on the last. */
  async drag(first, ...others) {
    await this.point(first);
    await this.page.mouse.down();
    for (const cell of others) await this.point(cell);
    await this.page.mouse.up();
    await this.settle();
  }

  async paste(text) {
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await this.page.keyboard.press("ControlOrMeta+v");
    await this.page.waitForSelector("[data-action=place]:visible, .notice.error");
    await this.settle();
  }

  /** Fills in the fields of the dialog, and presses one of its buttons. */
  async answer(button, ...values) {
    for (const [at, value] of values.entries()) await this.page.locator("dialog input").nth(at).fill(value);
    await this.page.locator("dialog").getByRole("button", { name: button, exact: true }).click();
    await this.settle();
  }

  async download(format) {
    await this.page.keyboard.press("ControlOrMeta+Shift+s");
    await this.page.selectOption("dialog select", format);
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.answer("Download")]);
    return readFileSync(await download.path());
  }

  /** What the server holds. */
  async pattern() {
    const text = await this.page.evaluate(async () => {
      const { ask } = await import("./link.js");
      const { bytes } = await ask("export", { download: { kind: "json", selection: false, theme: "dark" } });
      return new TextDecoder().decode(bytes);
    });
    return JSON.parse(text);
  }

  async cells() {
    return (await this.pattern()).cells;
  }

  /** The red, green and blue that the screen has in the middle of a cell. */
  async colourAt(cell) {
    const [x, y] = await this.pointOf(cell);
    return this.page.evaluate(([x, y]) => {
      const canvas = document.getElementById("plane");
      const { left, top } = canvas.getBoundingClientRect();
      const [column, row] = [x - left, y - top].map((at) => Math.floor(at * devicePixelRatio));
      return [...canvas.getContext("2d").getImageData(column, row, 1, 1).data.slice(0, 3)];
    }, [x, y]);
  }

  text(selector) {
    return this.page.locator(selector).innerText();
  }

  /** Waits for an element to hold some text. */
  async expect(selector, hasText) {
    await this.page.locator(selector, { hasText }).first().waitFor();
  }
}

/** One browser for a file of tests, and a way to start each with a server, a folder and a tab. */
export function suite() {
  const browser = launch();
  after(async () => (await browser).close());
  return async (test, args, { files, folder = scratch(test, files), ...options } = {}) => {
    const served = await serve(test, folder, args);
    const another = async () => Tab.open(test, await browser, served.address, options);
    const tab = await another();
    test.after(() => assert.deepEqual(tab.faults, []));
    return { ...served, folder, tab, another, file: (name) => readFileSync(join(folder, name), "utf8") };
  };
}
