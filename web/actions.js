// Everything that a button or a key does, with its label, icon and keys.

import { CROSS, dismissNotices, fillIn, inquire } from "./dialogs.js";
import { byId, make } from "./dom.js";
import { copy, cut, download, leave, open, pasteFromClipboard, save } from "./files.js";
import { command, isSlow, tell } from "./link.js";
import { between, grouped, parseInteger, regionText } from "./numbers.js";
import * as inspector from "./panel/inspector.js";
import { showPage } from "./panel/panel.js";
import { camera } from "./plane/camera.js";
import { pointer, stopCarrying } from "./plane/pointer.js";
import { fit } from "./plane/stage.js";
import { about, choices, choose, status } from "./state.js";

/**
 * @typedef {object} Action
 * @property {string} label
 * @property {string[]} [keys] As `KeyboardEvent.key` has them, after `Mod+` for Ctrl or ⌘. The first is shown.
 * @property {string} [icon]
 * @property {string} [hint] A tooltip that says more than the label.
 * @property {(event?: KeyboardEvent) => unknown} run
 * @property {() => unknown} [isEnabled]
 * @property {() => boolean} [isOn]
 */

/** One to 60 steps a second, and from there on steps of up to 2^100 generations. */
export const PACES = [
  ...[1, 2, 4, 8, 15, 30].map((per_second) => ({ per_second, step_log2: 0 })),
  ...Array.from({ length: 101 }, (_, step_log2) => ({ per_second: 60, step_log2 })),
];

export const PAUSE = "M8 5v14M16 5v14";

export function paceIndex() {
  const { per_second, step_log2 } = status.pace;
  return PACES.findLastIndex((pace) => pace.per_second <= per_second && pace.step_log2 <= step_log2);
}

/** @param {number} index */
export function setPace(index) {
  // The next key may come before the next frame.
  status.pace = PACES[Math.max(0, Math.min(PACES.length - 1, index))];
  return command({ pace: status.pace });
}

export const isRunning = () => status.playing || status.target !== null || isSlow();
const hasPart = () => status.selection ?? status.floating;
const seed = () => String(Math.random()).slice(2);

/**
 * @param {import("./state.js").Tool} tool
 * @param {string} label
 * @param {string[]} keys
 * @param {string} icon
 * @returns {Action}
 */
const tool = (tool, label, keys, icon) => ({ label, keys, icon, run: () => choose({ tool }), isOn: () => choices.tool === tool });

/**
 * @param {import("./state.js").Page} page
 * @param {string} label
 * @param {string} key
 * @returns {Action}
 */
const tab = (page, label, key) => ({ label, keys: [key], run: () => showPage(page), isOn: () => choices.isPanelOpen && choices.page === page });

/**
 * @param {unknown} order
 * @param {string} label
 * @param {string[]} keys
 * @param {string} icon
 * @returns {Action}
 */
const onPart = (order, label, keys, icon) => ({ label, keys, icon, run: () => command(order), isEnabled: hasPart });

/**
 * Nudges what is floating or selected, or else pans.
 * @param {string} side
 * @param {number} right
 * @param {number} down
 * @returns {Action}
 */
const arrow = (side, right, down) => ({
  label: `Nudge or pan ${side.toLowerCase()}`,
  keys: [`Arrow${side}`],
  run(event) {
    const far = event?.shiftKey ? 10 : 1;
    if (!status.floating && !(status.selection && choices.tool === "select")) return camera.glide(60 * far * right, 60 * far * down);
    stopCarrying();
    return command({ move: [BigInt(far * right), BigInt(far * down)] });
  },
});

async function goToGeneration() {
  const now = make("p", { className: "exact" }, grouped(status.generation));
  const [typed] = (await fillIn("Go to a generation", { "Generation, such as 5000, 1e9, 2^40, +100 or -1": "" }, "Go", ["The generation was", now])) ?? [];
  const [, sign, count] = /^\s*([-+]?)(.*)/.exec(typed ?? "") ?? [];
  return typed && command({ [sign === "+" ? "step" : sign === "-" ? "back" : "go-to"]: count });
}

async function goToPosition() {
  const now = pointer.cell ?? camera.middle();
  const typed = await fillIn("Go to a position", { "x, to the right": String(now.x), "y, downwards": String(now.y) }, "Go");
  if (typed) camera.jumpTo({ x: parseInteger(typed[0]), y: parseInteger(typed[1]) });
}

async function fill() {
  const [typed] = (await fillIn("Fill at random", { "Live cells, in percent": "50" }, "Fill")) ?? [];
  return typed && command({ fill: { density: Number(typed.replace("%", "").replace(",", ".")) / 100 || 0, seed: seed() } });
}

async function soup() {
  const square = between({ x: -48n, y: -48n }, { x: 47n, y: 47n });
  const region = about.grid?.width && about.grid.height && about.grid.width * about.grid.height < 1n << 20n ? about.grid : square;
  camera.show(region, 0.5);
  choose({ isWelcomed: true, tool: "pan" });
  await Promise.all([{ select: regionText(region) }, { fill: { density: 0.4, seed: seed() } }, "deselect", "play"].map(command));
}

/** One thing at a time: what is most in the way goes first. */
function escape() {
  tell({ cancel: "export" });
  if (isSlow()) return command("stop");
  if (dismissNotices() || inspector.cancel()) return;
  if (isRunning() && !status.floating) return command("stop");
  return hasPart() ? command("deselect") : inspector.forgetCopies();
}

function help() {
  /** @type {(label: string, keys: string) => HTMLElement} */
  const row = (label, keys) => make("div", {}, label, make("kbd", {}, keys));
  const bound = Object.values(ACTIONS).filter(({ keys }) => keys && !keys[0].startsWith("Arrow"));
  const rows = [
    row("Zoom", "Wheel or pinch"),
    row("Pan with any tool", "Right drag"),
    row("Pan, or nudge a selection", "Arrows"),
    row("Draw in a state", "1 to 9"),
    ...bound.map((action) => row(action.label, keyName(action))),
  ];
  return inquire("Keys", [make("div", { className: "keys" }, ...rows)], ["Close"]);
}

/** @param {Action} action */
export function keyName({ keys }) {
  const named = (keys?.[0] ?? "").replace(/(^|\+)[a-z]$/, (letter) => letter.toUpperCase()).replace(/^ $/, "Space").replace("Escape", "Esc");
  return named.replace("Mod+", /Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl+");
}

const PENCIL = "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4";
const DIE = "M4 4h16v16H4zM9 9h.01M15 9h.01M12 12h.01M9 15h.01M15 15h.01";

/**
 * Of two actions with one key, the first runs.
 * @type {Record<string, Action>}
 */
export const ACTIONS = {
  place: { label: "Place", keys: ["Enter"], run: (key) => command(isSlow() ? "stop" : key ? "place-or-play" : "place") },
  play: { label: "Play or pause", keys: ["Enter"], icon: "M8 5l11 7-11 7z", run: () => command(isRunning() ? "stop" : "play") },
  step: { label: "Next generation", keys: [" "], icon: "M6 6l9 6-9 6zM18 6v12", run: () => command(status.playing ? "stop" : { step: 1n }) },
  stride: { label: "Next step at this speed", keys: ["n"], run: () => command({ step: 1n << BigInt(status.pace.step_log2) }) },
  back: { label: "Previous generation", keys: ["b"], icon: "M18 6l-9 6 9 6zM6 6v12", run: () => command({ back: 1n }) },
  reset: { label: "Reset to the start", keys: ["r"], icon: "M4 5v14M13 7l-6 5 6 5zM20 7l-6 5 6 5z", run: () => command("reset") },
  faster: { label: "Faster", keys: ["+", "="], run: () => setPace(paceIndex() + 1) },
  slower: { label: "Slower", keys: ["-", "_"], run: () => setPace(paceIndex() - 1) },
  goToGeneration: { label: "Go to a generation…", keys: ["g"], run: goToGeneration },
  startHere: { label: "Make this generation 0", hint: "Count from here, so that Reset comes back to this", run: () => command("start-here"), isEnabled: () => status.generation > 0n },

  zoomIn: { label: "Zoom in", keys: ["]"], run: () => camera.zoomBy(1) },
  zoomOut: { label: "Zoom out", keys: ["["], run: () => camera.zoomBy(-1) },
  fit: { label: "Fit the pattern", keys: ["f"], icon: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5M10 10h4v4h-4z", run: fit },
  follow: { label: "Follow the pattern", keys: ["t"], icon: "M12 5a7 7 0 100 14 7 7 0 000-14M12 2v5M12 17v5M2 12h5M17 12h5M12 12h.01", run: () => choose({ follows: !choices.follows }), isOn: () => choices.follows },
  activity: { label: "Colour by activity", keys: ["a"], icon: "M3 12h4l3-7 4 14 3-7h4", run: () => choose({ activity: !choices.activity }), isOn: () => choices.activity },
  goToPosition: { label: "Go to a position…", keys: ["j"], run: goToPosition },
  left: arrow("Left", -1, 0),
  right: arrow("Right", 1, 0),
  up: arrow("Up", 0, -1),
  down: arrow("Down", 0, 1),

  pan: tool("pan", "Pan", ["m"], "M12 3v18M3 12h18M9 6l3-3 3 3M9 18l3 3 3-3M6 9l-3 3 3 3M18 9l3 3-3 3"),
  draw: tool("draw", "Draw", ["d", "F2"], PENCIL),
  erase: tool("erase", "Erase", ["e"], "M9 20l-5-5L14 5l7 7-8 8zM9 10l7 7M13 20h8"),
  select: tool("select", "Select", ["s", "F4"], "M4 7V4h3M10 4h4M17 4h3v3M20 10v4M20 17v3h-3M14 20h-4M7 20H4v-3M4 14v-4"),
  undo: { label: "Undo", keys: ["Mod+z", "z"], icon: "M9 5L4 10l5 5M4 10h11a5 5 0 010 10h-3", run: () => command("undo"), isEnabled: () => status.canUndo },
  redo: { label: "Redo", keys: ["Mod+Shift+z", "Mod+y"], icon: "M15 5l5 5-5 5M20 10H9a5 5 0 000 10h3", run: () => command("redo"), isEnabled: () => status.canRedo },
  selectAll: { label: "Select all", keys: ["Mod+a"], run: () => (choose({ tool: "select" }), command("select-all")) },
  escape: { label: "Stop or deselect", keys: ["Escape"], icon: CROSS, run: escape },
  cut: { label: "Cut", keys: ["Mod+x"], icon: "M7 4l9 12M17 4L8 16M6.5 15a3 3 0 100 6 3 3 0 000-6M17.5 15a3 3 0 100 6 3 3 0 000-6", run: cut, isEnabled: hasPart },
  copy: { label: "Copy as RLE", keys: ["Mod+c"], icon: "M9 9h11v11H9zM5 15H4V4h11v1", run: copy },
  paste: { label: "Paste", keys: ["Mod+v"], run: pasteFromClipboard },
  clear: onPart("clear", "Clear the selection", ["Delete", "Backspace"], "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13"),
  crop: onPart("crop", "Crop to the selection", ["Shift+Delete", "Shift+Backspace"], "M7 2v15h15M2 7h15v15"),
  fill: { label: "Fill at random…", keys: ["%"], icon: DIE, run: fill, isEnabled: () => status.selection },
  turnLeft: onPart({ turn: "ccw" }, "Turn anticlockwise", ["<"], "M4 4v5h5M4 9a8.5 8.5 0 11.5 7"),
  turnRight: onPart({ turn: "cw" }, "Turn clockwise", [">"], "M20 4v5h-5M20 9a8.5 8.5 0 10-.5 7"),
  flipX: onPart({ turn: "flip-x" }, "Flip left for right", ["x"], "M12 3v18M8 7l-5 10h5zM16 7l5 10h-5z"),
  flipY: onPart({ turn: "flip-y" }, "Flip top for bottom", ["y"], "M3 12h18M7 8l10-5v5zM7 16l10 5v-5z"),
  earlier: onPart({ phase: -1 }, "Earlier phase", [","], "M12 6l-6 6 6 6M18 12h.01"),
  later: onPart({ phase: 1 }, "Later phase", ["."], "M12 6l6 6-6 6M6 12h.01"),

  analyse: { label: "Analyse", keys: ["i"], hint: "Prove what the selection, or everything, does in the end", run: inspector.analyse },
  active: { label: "Active regions", keys: ["w"], hint: "List the places that have not settled into objects", run: inspector.listActive },
  copies: { label: "Find copies", keys: ["c"], hint: "Highlight every copy of the selection, in any orientation and phase", run: inspector.findCopies, isEnabled: hasPart },
  rewind: { label: "Rewind ships…", keys: ["u"], hint: "Move the selected ships back along their lanes", run: inspector.rewind, isEnabled: () => status.selection },
  panel: { label: "Side panel", keys: ["\\"], icon: "M3 5h18v14H3zM15 5v14", run: () => (choices.isPanelOpen ? choose({ isPanelOpen: false }) : showPage(choices.page)), isOn: () => choices.isPanelOpen },
  library: tab("library", "Library", "l"),
  inspector: tab("inspector", "Inspector", "Shift+i"),
  plot: tab("plot", "Plot", "p"),
  properties: tab("properties", "Pattern", "Shift+p"),

  new: { label: "New empty plane", run: () => open("empty") },
  open: { label: "Open…", keys: ["Mod+o"], run: () => byId("upload").click() },
  save: { label: "Save", keys: ["Mod+s"], run: save },
  download: { label: "Download…", keys: ["Mod+Shift+s"], run: download },
  help: { label: "Keys", keys: ["?"], icon: "M12 3a9 9 0 100 18 9 9 0 000-18M9.5 9.5a2.5 2.5 0 114 2c-1 .7-1.5 1.2-1.5 2.2M12 17h.01", run: help },
  quit: { label: "Quit", run: leave },

  startDrawing: { label: "Draw", icon: PENCIL, hint: "Draw cells with the pointer", run: () => choose({ isWelcomed: true, tool: "draw" }) },
  soup: { label: "Random soup", icon: DIE, hint: "Play a square of random cells", run: soup },
  classics: { label: "A classic", icon: "M5 4h11a3 3 0 013 3v13H8a3 3 0 01-3-3zM5 17a3 3 0 013-3h11", hint: "Pick a pattern from the library", run: () => showPage("library") },
};
