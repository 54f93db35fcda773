// The colours of the theme and of the rule's states, as pixels.

import { about } from "../state.js";

/** @typedef {[number, number, number]} Rgb */

/** The faintest brightness that the server sends, for one cell in a large square. */
const FAINTEST = 96;
/** A colour that differs from the background by less, over all three channels, is lost in it. */
const LEAST_CONTRAST = 110;

export const scheme = matchMedia("(prefers-color-scheme: dark)");
export const isDark = () => scheme.matches;

/** @type {Map<string, string>} */
const known = new Map();

/** @param {string} name A variable of style.css, without its dashes. */
export function themed(name) {
  const key = `${name} ${isDark()}`;
  if (!known.has(key)) known.set(key, getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim());
  return known.get(key) ?? "";
}

/** @param {string} name */
const themedRgb = (name) => /** @type {Rgb} */ ([1, 3, 5].map((at) => parseInt(themed(name).slice(at, at + 2), 16)));

/** @type {(from: Rgb, to: Rgb, share: number) => Rgb} */
const blend = (from, to, share) => /** @type {Rgb} */ (from.map((start, at) => Math.round(start + (to[at] - start) * share)));

/** @typedef {import("../state.js").Colours} Colours */

/** @param {Colours} colours */
const backgroundRgb = (colours) => colours[0] ?? themedRgb("plane");

/**
 * @param {number} state
 * @param {Colours} colours
 */
function stateRgb(state, colours) {
  const [own, background] = [colours[state], backgroundRgb(colours)];
  if (state === 0) return background;
  if (!own) return themedRgb("live");
  // Golly's colours are made for black. On white, History's envelope must not outshine the live cells,
  // and the palest colours are darkened.
  if (!isDark() && state === 2 && colours === about.colours && about.marks) return blend(background, themedRgb("faint"), 0.4);
  const contrast = own.reduce((sum, channel, at) => sum + Math.abs(channel - background[at]), 0);
  const isPale = !isDark() && 0.3 * own[0] + 0.6 * own[1] + 0.1 * own[2] > 150;
  if (colours[0] || (contrast >= LEAST_CONTRAST && !isPale)) return own;
  return blend(own, themedRgb("live"), isPale ? 0.25 : 0.15);
}

/** @param {number} state */
export const cssColour = (state, colours = about.colours) => `rgb(${stateRgb(state, colours)})`;

/**
 * The pixel for each value of a layer.
 * @param {(value: number) => Rgb} colourOf
 */
function palette(colourOf) {
  const bytes = Array.from({ length: 256 }, (_, value) => [...colourOf(value), 255]).flat();
  return new Uint32Array(new Uint8Array(bytes).buffer);
}

/** @param {Colours} colours */
export function cellPalette(colours) {
  if (colours.length > 2) return palette((state) => stateRgb(state, colours));
  const live = stateRgb(1, colours);
  const faint = colours[1] ? blend(backgroundRgb(colours), live, 0.45) : themedRgb("faint");
  return palette((shade) => blend(faint, live, Math.max(0, shade - FAINTEST) / (255 - FAINTEST)));
}

/** @param {string} name */
export function plainPalette(name) {
  const colour = themedRgb(name);
  return palette(() => colour);
}
