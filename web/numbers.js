// Integers of any size: rectangles of them, and how they are read and shown.

/** @typedef {{x: bigint, y: bigint}} Cell */
/** @typedef {{x: bigint, y: bigint, width: bigint, height: bigint}} Region */

/**
 * @param {string} text As the server writes it: `X,Y,W,H`.
 * @returns {Region}
 */
export function parseRegion(text) {
  const [x, y, width, height] = text.split(",").map(BigInt);
  return { x, y, width, height };
}

/** @param {Region} at */
export const regionText = (at) => `${at.x},${at.y},${at.width},${at.height}`;

/** @param {bigint} number */
export const magnitude = (number) => (number < 0n ? -number : number);

/**
 * The rectangle that has these two cells at opposite corners.
 * @param {Cell} a
 * @param {Cell} b
 * @returns {Region}
 */
export const between = (a, b) => ({
  x: a.x < b.x ? a.x : b.x,
  y: a.y < b.y ? a.y : b.y,
  width: magnitude(a.x - b.x) + 1n,
  height: magnitude(a.y - b.y) + 1n,
});

/**
 * @param {Region} at
 * @param {Cell} cell
 */
export const contains = (at, { x, y }) => x >= at.x && x < at.x + at.width && y >= at.y && y < at.y + at.height;

/**
 * The logarithm to base 2 of a number that may be too large for a float.
 * @param {bigint} number
 */
export function log2(number) {
  if (number < 1n << 512n) return Math.log2(Number(number));
  const spare = number.toString(16).length * 4 - 64;
  return spare + Math.log2(Number(number >> BigInt(spare)));
}

/**
 * `1103`, but `16,384`.
 * @param {bigint | number} number
 */
export const grouped = (number) => (number > -10000 && number < 10000 ? String(number) : number.toLocaleString("en"));

/**
 * All its digits if there is room, and otherwise `1.2677e30`.
 * @param {bigint} number
 */
export function brief(number, mostDigits = 24) {
  const digits = magnitude(number).toString();
  if (digits.length <= mostDigits) return grouped(number);
  return `${number < 0n ? "-" : ""}${digits[0]}.${digits.slice(1, Math.min(5, mostDigits - 2))}e${digits.length - 1}`;
}

/**
 * @param {bigint | number} count
 * @param {string} one
 */
export const counted = (count, one, many = `${one}s`) => `${brief(BigInt(count))} ${Number(count) === 1 ? one : many}`;

/**
 * Reads `-1200`, `1,000,000`, `3e9` or `2^40`.
 * @param {string} text
 */
export function parseInteger(text) {
  const [, sign, digits, operator, exponent] = /^([-+−]?)(\d+|\d{1,3}(?:[,_]\d{3})+)(?:([e^])(\d{1,4}))?$/i.exec(text.trim()) ?? [];
  if (!digits) throw new Error(`“${text}” is no whole number. Write it like -1200, 3e9 or 2^40.`);
  const base = BigInt(digits.replace(/[,_]/g, ""));
  const size = operator === "^" ? base ** BigInt(exponent) : base * 10n ** BigInt(exponent ?? 0);
  return sign && sign !== "+" ? -size : size;
}
