// What the page knows: the document as the server last told it, and this tab's own choices.

import { parseRegion } from "./numbers.js";

/** @typedef {import("./numbers.js").Region} Region */
/** @typedef {"pan" | "draw" | "erase" | "select"} Tool */
/** @typedef {"library" | "inspector" | "plot" | "properties"} Page */
/** @typedef {{per_second: number, step_log2: number}} Pace */
/** @typedef {([number, number, number] | null)[]} Colours The rule's colour for each state, if it has one. */

/** It changes with each frame. */
export const status = {
  number: -1,
  generation: 0n,
  population: 0n,
  bounds: /** @type {Region | null} */ (null),
  engine: /** @type {string | null} */ (null),
  selection: /** @type {Region | null} */ (null),
  floating: /** @type {{outline: Region, cut: Region | null, phase: number} | null} */ (null),
  canUndo: false,
  canRedo: false,
  modified: false,
  playing: false,
  pace: /** @type {Pace} */ ({ per_second: 30, step_log2: 0 }),
  target: /** @type {string | null} */ (null),
  failure: /** @type {string | null} */ (null),
};

/** It changes seldom. */
export const about = {
  rule: "",
  colours: /** @type {Colours} */ ([null, null]),
  hexagonal: false,
  /** Whether the cell (0, 0) points up, if the cells are triangles. */
  originPointsUp: /** @type {boolean | null} */ (null),
  marks: false,
  /** A side without end has a length of 0. */
  grid: /** @type {Region | null} */ (null),
  name: "",
  author: "",
  comments: "",
};

export const isTriangular = () => about.originPointsUp !== null;

/** @param {{x: bigint, y: bigint}} cell */
export const pointsUp = ({ x, y }) => about.originPointsUp !== ((x + y) % 2n !== 0n);

/** It is the same for as long as the server runs. */
export const server = { file: /** @type {string | null} */ (null), largestUpload: 0 };

/** It is kept over a reload. */
export const choices = {
  tool: /** @type {Tool} */ ("pan"),
  pen: 1,
  follows: false,
  activity: false,
  page: /** @type {Page} */ ("library"),
  isPanelOpen: false,
  isWelcomed: false,
};

/** @param {string | null} text */
const region = (text) => (text ? parseRegion(text) : null);

/** @param {{status: any, about: any}} frame */
export function takeIn({ status: now, about: news }) {
  Object.assign(status, now, {
    generation: BigInt(now.generation),
    population: BigInt(now.population),
    bounds: region(now.bounds),
    selection: region(now.selection),
    floating: now.floating && { ...now.floating, outline: region(now.floating.outline), cut: region(now.floating.cut) },
  });
  if (news) Object.assign(about, news, { grid: region(news.grid) });
}

/** @type {(() => void)[]} */
const painters = [];
let isDue = false;

/**
 * Calls `painter` before each repaint that was asked for. Nothing runs while nothing changes.
 * @param {() => void} painter
 */
export function onRefresh(painter) {
  painters.push(painter);
}

export function refresh() {
  if (isDue) return;
  isDue = true;
  requestAnimationFrame(() => {
    isDue = false;
    painters.forEach((painter) => painter());
  });
}

/** @param {Partial<typeof choices>} changes */
export function choose(changes) {
  Object.assign(choices, changes);
  refresh();
}
