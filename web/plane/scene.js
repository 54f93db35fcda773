// Paints the plane: the cells, the grid, and the outlines over them.

import { about, choices, pointsUp, status } from "../state.js";
import { camera } from "./camera.js";
import { cssColour, themed } from "./colours.js";
import { Layer, addHexagon, addTriangle } from "./layer.js";

/** @typedef {import("../numbers.js").Cell} Cell */
/** @typedef {import("../numbers.js").Region} Region */
/** @typedef {import("./camera.js").Point} Point */
/** @typedef {CanvasRenderingContext2D} Context */

/** The grid fades in between these widths of a cell, and hexagons take shape at the first. */
const [GRID_STARTS, GRID_IS_FULL] = [6, 16];
/** Offsets are cut off here, since a canvas loses its precision far outside the screen. */
const FAR = 1e4;

/** What there is to paint, beside the status. */
export const scene = {
  cells: new Layer(),
  floating: new Layer(),
  /** The changes of the last few steps, the latest first. */
  activity: [new Layer(), new Layer(), new Layer()],
  /** Cells that were drawn, until the frame whose number is `shownBy` has come. */
  strokes: /** @type {{cells: Cell[], state: number, shownBy: number}[]} */ ([]),
  /** A selection that the server has yet to hear of. */
  selection: /** @type {Region | null} */ (null),
  /** Where the floating cells are being dragged to, ahead of the server. */
  carriedTo: /** @type {Cell | null} */ (null),
  /** The cell that the pencil is over. */
  pencil: /** @type {Cell | null} */ (null),
  pointed: /** @type {{region: Region, dx: number, dy: number} | null} */ (null),
  found: /** @type {Region[]} */ ([]),
};

/** The transform from the camera's offsets to the canvas's own pixels. */
let toCanvas = new DOMMatrix();

/** @param {Context} context */
export function paint(context) {
  toCanvas = new DOMMatrix().scale(devicePixelRatio).multiply(camera.matrix());
  context.resetTransform();
  context.globalAlpha = 1;
  context.fillStyle = cssColour(0);
  context.fillRect(0, 0, context.canvas.width, context.canvas.height);

  paintLayer(context, scene.cells, choices.activity ? 0.35 : 1);
  if (choices.activity) scene.activity.toReversed().forEach((layer, at) => paintLayer(context, layer, [0.25, 0.5, 1][at]));
  for (const { cells, state } of scene.strokes) fill(context, cellsPath(cells), cssColour(state), 1);
  paintGrid(context);
  paintEdge(context);
  paintSelection(context);
  if (scene.found.length) outline(context, scene.found, themed("found"), 0.18, 3);
  if (scene.pointed) paintPointed(context, scene.pointed);
  if (scene.pencil) fill(context, cellsPath([scene.pencil]), themed("accent"), 0.45);
}

/**
 * @param {Context} context
 * @param {Layer} layer
 * @param {number} opacity
 */
function paintLayer(context, layer, opacity, dx = 0n, dy = 0n) {
  const { x, y } = camera.offsetOf({ x: layer.corner.x + dx, y: layer.corner.y + dy });
  const matrix = toCanvas.translate(x, y).scale(2 ** (layer.level - camera.level()));
  if (!layer.width || !Number.isFinite(matrix.a + matrix.e + matrix.f)) return;
  context.setTransform(matrix.a, 0, matrix.c, matrix.d, Math.round(matrix.e), Math.round(matrix.f));
  // Shrinking without smoothing would lose lone cells.
  context.imageSmoothingEnabled = matrix.a < 0.99;
  context.globalAlpha = opacity;
  const [isSmall, firstPointsUp] = [layer.width * layer.height < 3e5 && !layer.level, pointsUp(layer.corner)];
  if (isSmall && hasHexagons()) layer.drawShapes(context, (path, x, y) => addHexagon(path, x, y, 0.94));
  else if (isSmall && camera.showsTriangles()) layer.drawShapes(context, (path, x, y) => addTriangle(path, x, y, firstPointsUp !== ((x + y) % 2 === 1)));
  else layer.drawSquares(context);
  context.resetTransform();
}

const hasHexagons = () => about.hexagonal && camera.cellWidth() >= GRID_STARTS;

/**
 * @param {Context} context
 * @param {Path2D} path In the camera's offsets.
 * @param {string} colour
 * @param {number} opacity
 * @param {number} [width] In CSS pixels. With none, the path is filled.
 */
function fill(context, path, colour, opacity, width) {
  const onCanvas = new Path2D();
  onCanvas.addPath(path, toCanvas);
  Object.assign(context, { fillStyle: colour, strokeStyle: colour, globalAlpha: opacity, lineWidth: (width ?? 1) * devicePixelRatio });
  if (width) context.stroke(onCanvas);
  else context.fill(onCanvas, "evenodd");
}

/** @param {Cell[]} cells */
function cellsPath(cells) {
  const path = new Path2D();
  for (const cell of cells) {
    const { x, y } = camera.offsetOf(cell);
    if (hasHexagons()) addHexagon(path, x, y, 0.94);
    else if (camera.showsTriangles()) addTriangle(path, x, y, pointsUp(cell));
    else path.rect(x, y, 1, 1);
  }
  return path;
}

/** @param {Context} context */
function paintGrid(context) {
  const strength = Math.min(1, (camera.cellWidth() - GRID_STARTS + 2) / (GRID_IS_FULL - GRID_STARTS));
  if (camera.cellWidth() < GRID_STARTS) return;
  const seen = camera.inSight();
  const [first, columns, rows] = [camera.offsetOf(seen), Number(seen.width), Number(seen.height)];
  if (about.hexagonal) {
    // One row of half hexagons, stamped once for each row.
    const row = new Path2D();
    for (let column = 0; column < columns; column++) addHexagon(row, first.x + column, first.y, 1, 3);
    if (camera.cellWidth() < 1.5 * GRID_STARTS) return;
    for (let down = 0; down < rows; down++) {
      context.setTransform(1, 0, 0, 1, down * toCanvas.c, down * toCanvas.d);
      fill(context, row, themed("quiet"), 0.25 * strength, 1 / devicePixelRatio);
    }
    return context.resetTransform();
  }
  if (camera.showsTriangles()) {
    // The lines between rows, and the slanted ones from each corner on the first of them.
    const lines = new Path2D();
    /** @type {(x: number, y: number, right: number, down: number) => void} */
    const addLine = (x, y, right, down) => (lines.moveTo(first.x + x, first.y + y), lines.lineTo(first.x + x + right, first.y + y + down));
    for (let row = 0; row < rows; row++) addLine(0, row, columns, 0);
    for (let x = (pointsUp(seen) ? 0.5 : -0.5) - rows - (rows % 2); x < columns + rows; x += 2) {
      for (const right of [rows, -rows]) addLine(x, 0, right, rows);
    }
    return fill(context, lines, themed("quiet"), 0.25 * strength, 1 / devicePixelRatio);
  }
  // The same rounding as the cells', so that the lines fall between them.
  const { x: left, y: top } = toCanvas.transformPoint(first);
  /** @type {(line: bigint) => void} */
  const setStrength = (line) => void (context.globalAlpha = strength * (line % 10n === 0n ? 0.3 : 0.14));
  context.fillStyle = themed("quiet");
  for (let column = 0; column < columns; column++) {
    setStrength(seen.x + BigInt(column));
    context.fillRect(Math.round(left + column * toCanvas.a), 0, 1, context.canvas.height);
  }
  for (let row = 0; row < rows; row++) {
    setStrength(seen.y + BigInt(row));
    context.fillRect(0, Math.round(top + row * toCanvas.d), context.canvas.width, 1);
  }
}

/**
 * @param {Region} region
 * @returns {[number, number, number, number]} Its left, top, width and height, in the camera's offsets.
 */
function box({ x, y, width, height }) {
  const [from, to] = [camera.offsetOf({ x, y }), camera.offsetOf({ x: x + width, y: y + height })];
  const [left, top, right, bottom] = [from.x, from.y, to.x, to.y].map((at) => Math.max(-FAR, Math.min(FAR, at)));
  return [left, top, right - left, bottom - top];
}

/**
 * Shades what lies outside a bounded grid.
 * @param {Context} context
 */
function paintEdge(context) {
  if (!about.grid) return;
  let [left, top, width, height] = box(about.grid);
  if (!about.grid.width) [left, width] = [-FAR, 2 * FAR];
  if (!about.grid.height) [top, height] = [-FAR, 2 * FAR];
  const path = new Path2D();
  path.rect(left, top, width, height);
  fill(context, path, themed("quiet"), 0.9, 1.5);
  path.rect(-FAR, -FAR, 2 * FAR, 2 * FAR);
  fill(context, path, themed("quiet"), 0.2);
}

/**
 * @param {Context} context
 * @param {Region[]} regions
 * @param {string} colour
 * @param {number} tint The opacity of the inside.
 * @param {number} margin In pixels, so that the smallest can be seen too.
 */
function outline(context, regions, colour, tint, margin) {
  const [path, gap] = [new Path2D(), (margin * devicePixelRatio) / toCanvas.a];
  /** Of many that fall on one spot, one is drawn. */
  const spots = new Set();
  for (const [left, top, width, height] of regions.map(box)) {
    const spot = `${Math.round(left / (gap || 1))} ${Math.round(top / (gap || 1))}`;
    const isInSight = Math.max(left, top, -left - width, -top - height) < FAR;
    if (isInSight && !spots.has(spot)) path.rect(left - gap, top - gap, width + 2 * gap, height + 2 * gap);
    spots.add(spot);
  }
  if (tint) fill(context, path, colour, tint);
  fill(context, path, colour, 1, 1.5);
}

/** @param {Context} context */
function paintSelection(context) {
  const { floating } = status;
  const selection = scene.selection ?? status.selection;
  if (selection && !floating) outline(context, [selection], themed("accent"), 0.12, 0);
  if (!floating) return;
  if (floating.cut) {
    const hole = new Path2D();
    hole.rect(...box(floating.cut));
    fill(context, hole, cssColour(0), 0.8);
  }
  const at = { ...floating.outline, ...scene.carriedTo };
  paintLayer(context, scene.floating, 0.9, at.x - floating.outline.x, at.y - floating.outline.y);
  context.setLineDash([5 * devicePixelRatio, 4 * devicePixelRatio]);
  outline(context, [at], themed("accent"), 0.1, 0);
  context.setLineDash([]);
}

/**
 * An object under the pointer, and a ship's lane: all that its rectangle sweeps, brighter ahead.
 * @param {Context} context
 * @param {NonNullable<typeof scene.pointed>} pointed
 */
function paintPointed(context, { region, dx, dy }) {
  outline(context, [region], themed("heat"), 0, 3);
  if (!dx && !dy) return;
  const [left, top, width, height] = box(region);
  const [x, y, length] = [left + width / 2, top + height / 2, Math.hypot(dx, dy)];
  const [alongX, alongY] = [dx / length, dy / length];
  const half = (Math.abs(alongY) * width + Math.abs(alongX) * height) / 2;
  for (const [reach, opacity] of [[FAR, 1], [-FAR, 0.4]]) {
    const [lane, line] = [new Path2D(), new Path2D()];
    for (const [along, across] of [[0, half], [reach, half], [reach, -half], [0, -half]]) {
      lane.lineTo(x + along * alongX - across * alongY, y + along * alongY + across * alongX);
    }
    line.moveTo(x, y);
    line.lineTo(x + reach * alongX, y + reach * alongY);
    fill(context, lane, themed("heat"), 0.13 * opacity);
    fill(context, line, themed("heat"), 0.7 * opacity, 1);
  }
}
