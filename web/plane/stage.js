// The round of a frame: tell the server what is in sight, take in its pixels, paint, and say so.

import { report } from "../dialogs.js";
import { byId, sharpContext } from "../dom.js";
import { tell } from "../link.js";
import { about, choices, onRefresh, refresh, status, takeIn } from "../state.js";
import { camera } from "./camera.js";
import { cellPalette, plainPalette, scheme } from "./colours.js";
import { Layer } from "./layer.js";
import { paint, scene } from "./scene.js";

const canvas = byId("plane", HTMLCanvasElement);
let palettes = { cells: cellPalette(about.colours), floating: plainPalette("accent"), activity: plainPalette("heat") };
/** The view that the server has, as text. */
let sent = "";
let isStarted = false;
let owesAnswer = false;
/** The number of the frame whose pattern is to be fitted. */
let fitAt = Infinity;

function mixPalettes() {
  const cells = cellPalette(about.colours);
  palettes = { cells, floating: about.colours.length > 2 ? cells : plainPalette("accent"), activity: plainPalette("heat") };
}

export function resendView() {
  sent = "";
  refresh();
}

export function fit() {
  const { grid, bounds } = { ...about, ...status };
  const empty = grid?.width && grid.height ? grid : { x: -1n, y: -1n, width: 2n, height: 2n };
  camera.show(bounds ?? empty, 0.9);
}

/** @param {number} number Fits the pattern as soon as a frame of this number or a later one has come. */
export function fitFrom(number) {
  fitAt = number;
  refresh();
}

/**
 * @param {any} frame
 * @param {Uint8Array} bytes
 */
export function showFrame(frame, bytes) {
  const { generation, failure } = status;
  takeIn(frame);
  if (frame.about) mixPalettes();
  if (status.failure && status.failure !== failure) {
    report(`Stopped at generation ${status.generation}: ${status.failure}. The pattern is whole, and can be saved.`);
  }
  scene.cells.read(frame.layers.cells, bytes, palettes.cells);
  scene.floating.read(frame.layers.floating, bytes, palettes.floating);
  if (status.generation > generation) scene.activity.unshift(scene.activity.pop() ?? new Layer());
  else if (status.generation < generation || !choices.activity) scene.activity.forEach((layer) => (layer.width = 0));
  scene.activity[0].read(frame.layers.activity, bytes, palettes.activity);
  owesAnswer = true;
  refresh();
}

export function startStage() {
  isStarted = true;
  new ResizeObserver(refresh).observe(canvas);
  scheme.onchange = () => (mixPalettes(), resendView());
  canvas.classList.add("is-pointed");
  if (!document.querySelector("dialog")) canvas.focus();
  refresh();
}

onRefresh(() => {
  if (!isStarted) return;
  camera.measure();
  camera.advance();
  if (status.number >= fitAt) {
    fitAt = Infinity;
    fit();
  }
  if (choices.follows && status.bounds) camera.follow(status.bounds);
  const view = { window: camera.window(), follows: choices.follows, activity: choices.activity };
  // While it follows, the server moves the window itself.
  const text = String(Object.values({ ...view, window: 0, ...view.window, ...(view.follows && { x: 0, y: 0 }) }));
  if (text !== sent && tell({ view })) sent = text;
  // The server makes the next frame while this one is painted.
  if (owesAnswer) tell("drawn");
  owesAnswer = false;
  scene.strokes = scene.strokes.filter(({ shownBy }) => shownBy > status.number);
  paint(sharpContext(canvas));
});
