// A rectangle of pixels from the server, with its place on the plane. It can be drawn under any
// later camera, so that a pan or a zoom shows at once.

import { contextOf, make } from "../dom.js";

/** @typedef {{x: string, y: string, level: number, width: number, height: number, start: number}} Head */

export class Layer {
  canvas = make("canvas", { width: 1, height: 1 });
  corner = { x: 0n, y: 0n };
  level = 0;
  width = 0;
  height = 0;
  values = new Uint8Array();
  pixels = new Uint32Array();

  /**
   * Reads a bit for each pixel, and then the value of each that is set.
   * @param {Head | undefined} head
   * @param {Uint8Array} bytes
   * @param {Uint32Array} palette
   */
  read(head, bytes, palette) {
    if (!head?.width || !head.height) return void (this.width = 0);
    const { level, width, height, start } = head;
    const corner = { x: BigInt(head.x) << BigInt(level), y: BigInt(head.y) << BigInt(level) };
    Object.assign(this, { corner, level, width, height });
    const count = width * height;
    if (this.values.length < count) [this.values, this.pixels] = [new Uint8Array(2 * count), new Uint32Array(2 * count)];
    const [values, pixels] = [this.values.fill(0, 0, count), this.pixels.fill(0, 0, count)];
    const end = start + Math.ceil(count / 8);
    for (let at = start, next = end; at < end; at++) {
      for (let bits = bytes[at]; bits; bits &= bits - 1) {
        const pixel = 8 * (at - start) + 31 - Math.clz32(bits & -bits);
        pixels[pixel] = palette[(values[pixel] = bytes[next++])];
      }
    }
    // The canvas grows in strides, since a new size costs more than a frame.
    if (this.canvas.width < width) this.canvas.width = width + 128;
    if (this.canvas.height < height) this.canvas.height = height + 128;
    const image = new ImageData(new Uint8ClampedArray(pixels.buffer, 0, 4 * count), width, height);
    contextOf(this.canvas).putImageData(image, 0, 0);
  }

  /**
   * The value at a cell: 0 if it is empty, or not in the layer.
   * @param {import("../numbers.js").Cell} cell
   */
  valueAt({ x, y }) {
    const [column, row] = [x - this.corner.x, y - this.corner.y].map((cells) => Number(cells >> BigInt(this.level)));
    return column >= 0 && column < this.width && row >= 0 && row < this.height ? this.values[row * this.width + column] : 0;
  }

  /**
   * Draws it with a unit for each pixel.
   * @param {CanvasRenderingContext2D} context
   */
  drawSquares(context) {
    if (this.width) context.drawImage(this.canvas, 0, 0, this.width, this.height, 0, 0, this.width, this.height);
  }

  /**
   * The same with hexagons or triangles.
   * @param {CanvasRenderingContext2D} context
   * @param {(path: Path2D, column: number, row: number) => Path2D} addShape
   */
  drawShapes(context, addShape) {
    /** @type {Map<number, Path2D>} */
    const paths = new Map();
    for (let at = 0; at < this.width * this.height; at++) {
      if (!this.values[at]) continue;
      const path = paths.get(this.pixels[at]) ?? new Path2D();
      paths.set(this.pixels[at], addShape(path, at % this.width, Math.floor(at / this.width)));
    }
    for (const [pixel, path] of paths) {
      context.fillStyle = `rgb(${new Uint8Array(Uint32Array.of(pixel).buffer, 0, 3)})`;
      context.fill(path);
    }
  }
}

/**
 * @param {Path2D} path
 * @param {number} column
 * @param {number} row
 * @param {boolean} pointsUp
 */
export function addTriangle(path, column, row, pointsUp) {
  const [base, tip] = pointsUp ? [row + 1, row] : [row, row + 1];
  path.moveTo(column - 0.5, base);
  path.lineTo(column + 1.5, base);
  path.lineTo(column + 0.5, tip);
  path.lineTo(column - 0.5, base);
  return path;
}

/** The corners of a hexagon from its middle, in thirds of a slanted cell. */
const CORNERS = [[-1, -2], [1, -1], [2, 1], [1, 2], [-1, 1], [-2, -1], [-1, -2]];

/**
 * @param {Path2D} path
 * @param {number} column
 * @param {number} row
 * @param {number} size 1 to meet its neighbours.
 */
export function addHexagon(path, column, row, size, sides = 6) {
  for (let at = 0; at <= sides; at++) {
    const [right, down] = CORNERS[at];
    path[at ? "lineTo" : "moveTo"](column + 0.5 + (size * right) / 3, row + 0.5 + (size * down) / 3);
  }
  return path;
}
