// The inspector: the questions that the server answers in the background, and their answers.

import { fillIn } from "../dialogs.js";
import { byId, make, update } from "../dom.js";
import { ask, command, tell } from "../link.js";
import { brief, counted, parseInteger, parseRegion, regionText } from "../numbers.js";
import { camera } from "../plane/camera.js";
import { scene } from "../plane/scene.js";
import { choose, onRefresh, refresh, status } from "../state.js";
import { showPage } from "./panel.js";

/** @typedef {import("../numbers.js").Region} Region */

const MOST_ROWS = 300;

/** Stands for the question in hand. */
let question = /** @type {object | null} */ (null);
/** The generation and population that the highlights are true of. */
let foundIn = "";

const subject = () => (status.floating ? "the floating cells" : status.selection ? "the selection" : "everything");
const moment = () => `${status.generation} ${status.population}`;

/**
 * @param {unknown} query
 * @param {(result: any) => [string, ...Node[]]} present The heading and the content of the answer.
 */
async function inspect(query, present) {
  const mine = (question = {});
  const scope = `Of ${query instanceof Object ? "the selection" : subject()}, at generation ${brief(status.generation)}`;
  forgetCopies();
  showPage("inspector");
  try {
    const { result } = await ask("inspector", query);
    if (question !== mine) return;
    const [heading, ...content] = present(result);
    byId("findings").replaceChildren(make("h2", {}, heading), make("p", { className: "quiet" }, scope), ...content);
  } catch (error) {
    if (question === mine) throw error;
  } finally {
    if (question === mine) question = null;
    refresh();
  }
}

/** Says whether there was a question to cancel. */
export function cancel() {
  if (!question) return false;
  question = null;
  refresh();
  tell({ cancel: "inspector" });
  return true;
}

export function forgetCopies() {
  scene.found = [];
  refresh();
}

/**
 * A list of places, each of which jumps there.
 * @param {Region[]} regions
 * @param {(at: number) => string} label
 */
function places(regions, label) {
  [scene.found, foundIn] = [regions, moment()];
  const rows = regions.slice(0, MOST_ROWS).map((region, at) => {
    const onclick = () => (choose({ follows: false }), camera.show(region, 0.4));
    const where = make("kbd", {}, `(${brief(region.x, 9)}, ${brief(region.y, 9)})`);
    return make("li", {}, make("button", { className: "row", title: "Jump there", onclick }, label(at), where));
  });
  return make("ul", {}, ...rows);
}

export const analyse = () =>
  inspect("analyze", (/** @type {[string, string][]} */ facts) => [
    "Analysis",
    make("dl", {}, ...facts.flatMap(([label, value]) => [make("dt", {}, label), make("dd", {}, value || "nothing")])),
  ]);

export const listActive = () =>
  inspect("active", (/** @type {{count: number, regions: {region: string, population: number}[]}} */ { count, regions }) => [
    counted(count, "active region") + (count > regions.length ? `; the largest ${regions.length}` : ""),
    places(regions.map(({ region }) => parseRegion(region)), (at) => counted(regions[at].population, "cell")),
  ]);

export const findCopies = () =>
  inspect({ copies: regionText(camera.inSight()) }, (/** @type {{count: string, regions: string[]}} */ { count, regions }) => [
    counted(BigInt(count), "copy", "copies") + (BigInt(count) > regions.length ? `; ${regions.length} in sight are highlighted` : ""),
    places(regions.map(parseRegion), (at) => `Copy ${at + 1}`),
  ]);

export async function rewind() {
  const [typed] = (await fillIn("Rewind the selected ships", { Generations: "4" }, "Rewind", ["Each moves back along its own lane."])) ?? [];
  const generations = typed && parseInteger(typed);
  if (!generations) return;
  if (!Number.isSafeInteger(Number(generations))) throw new Error("Rewind by fewer than 2^53 generations.");
  await command({ phase: -Number(generations) });
  await command("place");
}

export function showInspector() {
  update(byId("subject"), { textContent: `These look at ${subject()}.${subject() === "everything" ? " Select cells to ask about a part." : ""}` });
  update(byId("working"), { hidden: !question });
}

byId("cancel").onclick = cancel;
onRefresh(() => void (scene.found.length && foundIn !== moment() && forgetCopies()));
