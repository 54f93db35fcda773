// Names the object under the pointer.

import { byId, make, update } from "../dom.js";
import { ask } from "../link.js";
import { contains, parseRegion } from "../numbers.js";
import { choices, onRefresh, refresh, status } from "../state.js";
import { camera } from "./camera.js";
import { pointer } from "./pointer.js";
import { scene } from "./scene.js";

/** The pointer must rest for this many milliseconds, and be within this many pixels of the object. */
const [REST, REACH] = [90, 5];
/** Zoomed out further than this level, objects are too small to point at. */
const FARTHEST_LEVEL = 2;

const tip = byId("tip");
/** The cell and the frame that were last asked about. */
let asked = "";
let pointedIn = -1;
/** @type {number | undefined} */
let timer;

/** @param {{name: string | null, apgcode: string, period: number, speed: string | null, direction: string | null}} object */
function describe({ name, apgcode, period, speed, direction }) {
  const kind = speed ? "Spaceship" : period > 1 ? "Oscillator" : "Still life";
  const facts = [kind, period > 1 && `period ${period}`, speed, direction && `heading ${direction}`];
  const code = apgcode.length > 40 ? `${apgcode.slice(0, 39)}…` : apgcode;
  const title = make("p", {}, make("b", {}, name ?? code), make("span", { className: "quiet" }, name ? ` ${code}` : ""));
  tip.replaceChildren(title, make("p", {}, facts.filter(Boolean).join(", ")));
}

/** @param {import("../numbers.js").Cell} cell */
async function identify(cell) {
  const [question, { number }] = [asked, status];
  const slack = Math.max(1, Math.round(REACH / camera.cellWidth()));
  // Some rules have no names for their objects, and pointing is no reason for an error.
  const object = await ask("pointer", { object: { ...cell, slack } }).then(({ result }) => result, () => null);
  if (question !== asked) return;
  if (object) describe(object);
  [scene.pointed, pointedIn] = [object && { ...object, region: parseRegion(object.region) }, number];
  refresh();
}

export function startHover() {
  onRefresh(() => {
    const isLooking = !pointer.isPressed && !status.playing && !status.floating && camera.level() <= FARTHEST_LEVEL;
    const cell = isLooking && (choices.tool === "pan" || choices.tool === "select") ? pointer.cell : null;
    const isStillOnIt = cell && scene.pointed && pointedIn === status.number && contains(scene.pointed.region, cell);
    const question = cell ? `${cell.x} ${cell.y} ${status.number}` : "";
    if (question !== asked && !isStillOnIt) {
      asked = question;
      clearTimeout(timer);
      if (cell) timer = setTimeout(identify, REST, cell);
      if (scene.pointed) refresh();
      scene.pointed = null;
    }
    update(tip, { hidden: !scene.pointed });
    if (!scene.pointed || !pointer.point) return;
    const { x, y } = pointer.point;
    // Clear of the object, unless its top is out of sight.
    const above = Math.min(y, camera.matrix().transformPoint(camera.offsetOf(scene.pointed.region)).y) - tip.offsetHeight - 12;
    tip.style.left = `${Math.max(0, Math.min(x + 18, camera.size.x - tip.offsetWidth - 6))}px`;
    tip.style.top = `${above < 0 ? y + 24 : above}px`;
  });
}
