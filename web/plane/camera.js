// Which part of the plane is on the screen. The middle is kept in big integers, and everything else
// as an offset from it, so that positions are exact however far out they lie.
//
// Screen positions are in CSS pixels from the canvas's corner. Under a hexagonal rule, each row lies
// half a cell to the left of the one above. A triangle is two columns wide, and overlaps those beside it.

import { byId } from "../dom.js";
import { grouped, log2 } from "../numbers.js";
import { about, choices, isTriangular, pointsUp, refresh } from "../state.js";

/** @typedef {import("../numbers.js").Cell} Cell */
/** @typedef {import("../numbers.js").Region} Region */
/** @typedef {{x: number, y: number}} Point */

/** The middle is counted in 2^-16 of a cell. */
const FRACTION = 16n;
const [FARTHEST, CLOSEST, CLOSEST_FIT] = [-65000, 6.5, 4.5];
/** A glide covers all but 1/e of its way in this many milliseconds. */
const GLIDE = 45;
/** The squares beyond each edge that are fetched, for a pan to uncover. */
const MARGIN = 24;
/** Triangles take shape in columns of this many pixels. */
const NARROWEST_TRIANGLE = 3;

const canvas = byId("plane");
const centre = { x: 0n, y: 0n };
/** A cell is 2 to this power pixels wide. */
let zoom = 4;
/** What is left of a glide. */
const rest = { x: 0, y: 0, zoom: 0, anchor: /** @type {Point | undefined} */ (undefined), at: 0 };
const size = { x: 1, y: 1 };

const rowHeight = () => (about.hexagonal ? Math.sqrt(3) / 2 : isTriangular() ? Math.sqrt(3) : 1);
const slant = () => (about.hexagonal ? 0.5 : 0);
/** Zoomed out, a pixel's square of cells has a side of 2 to this power, and is from 1 to 2 pixels wide. */
const level = () => Math.max(0, Math.ceil(-zoom - 1e-6));
const squareWidth = () => 2 ** (zoom + level());

/**
 * @param {number} right
 * @param {number} down
 * @returns {Cell} That many pixels, in the units of the middle.
 */
function span(right, down) {
  const rows = down / rowHeight();
  const units = (/** @type {number} */ pixels) => BigInt(Math.round((pixels / squareWidth()) * 2 ** Number(FRACTION))) << BigInt(level());
  return { x: units(right + slant() * rows), y: units(rows) };
}

/** @type {(right: number, down: number) => void} */
function shift(right, down) {
  const { x, y } = span(right, down);
  centre.x += x;
  centre.y += y;
  refresh();
}

/**
 * The nearest zoom, in a direction, at which all cells have the same number of the screen's pixels.
 * @param {number} wanted
 * @param {(number: number) => number} round
 */
function crisp(wanted, round) {
  const nudged = (/** @type {number} */ number) => round(Math.round(number * 1e6) / 1e6);
  if (wanted < 0) return nudged(wanted);
  return Math.log2(Math.max(1, nudged(2 ** wanted * devicePixelRatio)) / devicePixelRatio);
}

/** @param {Region} region */
function zoomToHold({ width, height }) {
  const across = about.hexagonal ? width + height / 2n : width;
  return Math.min(Math.log2(size.x) - log2(across), Math.log2(size.y / rowHeight()) - log2(height));
}

/** @param {Region} region */
function centreOn({ x, y, width, height }) {
  centre.x = (2n * x + width) << (FRACTION - 1n);
  centre.y = (2n * y + height) << (FRACTION - 1n);
}

export const camera = {
  size,
  level,
  /** The width of a cell in pixels, which is 0 when zoomed far out. */
  cellWidth: () => 2 ** zoom,
  showsTriangles: () => isTriangular() && 2 ** zoom >= NARROWEST_TRIANGLE - 1e-6,

  measure() {
    Object.assign(size, { x: canvas.clientWidth || 1, y: canvas.clientHeight || 1 });
  },

  /**
   * How far a cell's corner is from the middle, in squares of the present level.
   * @param {Cell} cell
   * @returns {Point}
   */
  offsetOf({ x, y }) {
    /** @type {(at: bigint, middle: bigint) => number} */
    const squares = (at, middle) => Number(((at << FRACTION) - middle) >> BigInt(level())) / 2 ** Number(FRACTION);
    return { x: squares(x, centre.x), y: squares(y, centre.y) };
  },

  /** From such offsets to the screen. */
  matrix() {
    const width = squareWidth();
    return new DOMMatrix([width, 0, -slant() * width, rowHeight() * width, size.x / 2, size.y / 2]);
  },

  /**
   * @param {Point} point
   * @returns {Cell}
   */
  cellAt(point) {
    const { x, y } = span(point.x - size.x / 2, point.y - size.y / 2);
    const cell = { x: (centre.x + x) >> FRACTION, y: (centre.y + y) >> FRACTION };
    if (!camera.showsTriangles()) return cell;
    const [across, down] = [centre.x + x, centre.y + y].map((at) => Number(BigInt.asUintN(Number(FRACTION), at)) / 2 ** Number(FRACTION));
    const isInside = Math.abs(across - 0.5) <= (pointsUp(cell) ? down : 1 - down);
    return isInside ? cell : { x: cell.x + (across < 0.5 ? -1n : 1n), y: cell.y };
  },

  middle: () => ({ x: centre.x >> FRACTION, y: centre.y >> FRACTION }),

  /** The squares to fetch: a `Window` of src/editor/drawing.rs. */
  window() {
    const rows = size.y / rowHeight() / squareWidth();
    const [width, height] = [size.x / squareWidth() + slant() * rows, rows].map((side) => Math.ceil(side) + 2 * MARGIN);
    /** @type {(middle: bigint, side: number) => bigint} */
    const first = (middle, side) => (middle >> (FRACTION + BigInt(level()))) - BigInt(side >> 1);
    return { x: first(centre.x, width), y: first(centre.y, height), level: level(), width, height };
  },

  /** @returns {Region} The cells of that window. */
  inSight() {
    const { x, y, width, height } = camera.window();
    const cells = (/** @type {bigint | number} */ squares) => BigInt(squares) << BigInt(level());
    return { x: cells(x), y: cells(y), width: cells(width), height: cells(height) };
  },

  /** @type {(right: number, down: number) => void} */
  pan(right, down) {
    choices.follows = false;
    shift(right, down);
  },

  /**
   * Zooms at once, and keeps what is under the anchor in place.
   * @param {number} doublings
   * @param {Point} [anchor]
   */
  zoomNow(doublings, anchor) {
    const [right, down] = anchor && !choices.follows ? [anchor.x - size.x / 2, anchor.y - size.y / 2] : [0, 0];
    shift(right, down);
    zoom = Math.max(FARTHEST, Math.min(CLOSEST, zoom + doublings));
    shift(-right, -down);
  },

  /**
   * Glides by about that much, to a zoom that is crisp.
   * @param {number} doublings
   * @param {Point} [anchor]
   */
  zoomBy(doublings, anchor) {
    const wanted = Math.max(FARTHEST, Math.min(CLOSEST, zoom + rest.zoom + doublings));
    Object.assign(rest, { zoom: crisp(wanted, doublings < 0 ? Math.floor : Math.ceil) - zoom, anchor });
    refresh();
  },

  /** @type {(right: number, down: number) => void} */
  glide(right, down) {
    choices.follows = false;
    Object.assign(rest, { x: rest.x + right, y: rest.y + down });
    refresh();
  },

  /** Takes any glide a frame further. */
  advance() {
    const now = performance.now();
    const isNearlyThere = Math.abs(rest.zoom) < 0.01 && Math.hypot(rest.x, rest.y) < 1;
    const isInstant = isNearlyThere || matchMedia("(prefers-reduced-motion)").matches;
    const share = isInstant ? 1 : 1 - Math.exp(-Math.min(now - rest.at, 34) / GLIDE);
    if (rest.zoom) camera.zoomNow(share * rest.zoom, rest.anchor);
    if (rest.x || rest.y) shift(share * rest.x, share * rest.y);
    Object.assign(rest, { x: rest.x * (1 - share), y: rest.y * (1 - share), zoom: rest.zoom * (1 - share), at: now });
  },

  /**
   * Shows all of a region, on at most that share of the screen.
   * @param {Region} region
   * @param {number} share
   */
  show(region, share) {
    camera.measure();
    centreOn(region);
    zoom = crisp(Math.min(share < 1 ? CLOSEST_FIT : CLOSEST, zoomToHold(region) + Math.log2(share)), Math.floor);
    Object.assign(rest, { x: 0, y: 0, zoom: 0 });
    refresh();
  },

  /**
   * Keeps a region in the middle, and zooms out when it outgrows the screen.
   * @param {Region} region
   */
  follow(region) {
    centreOn(region);
    if (zoomToHold(region) < zoom) zoom = crisp(zoomToHold(region) - 0.1, Math.floor);
  },

  /** @param {Cell} cell */
  jumpTo(cell) {
    choices.follows = false;
    centreOn({ ...cell, width: 1n, height: 1n });
    refresh();
  },

  /** `8:1` for cells of eight pixels, and `1:8` for pixels of eight cells. */
  describe() {
    const rounded = (/** @type {number} */ number) => grouped(number < 10 ? Number(number.toFixed(1)) : Math.round(number));
    return zoom >= 0 ? `${rounded(2 ** zoom)}:1` : `1:${zoom > -13 ? rounded(2 ** -zoom) : `2^${Math.round(-zoom)}`}`;
  },

  store: () => ({ x: String(centre.x), y: String(centre.y), zoom }),

  /** @param {{x: string, y: string, zoom: number}} stored */
  restore(stored) {
    [centre.x, centre.y, zoom] = [BigInt(stored.x), BigInt(stored.y), stored.zoom];
  },
};
