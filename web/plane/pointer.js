// What the mouse, a trackpad and fingers do on the plane.

import { notify } from "../dialogs.js";
import { byId } from "../dom.js";
import { command } from "../link.js";
import { between, contains, magnitude, regionText } from "../numbers.js";
import { about, choices, choose, isTriangular, onRefresh, refresh, status } from "../state.js";
import { camera } from "./camera.js";
import { scene } from "./scene.js";

/** @typedef {import("../numbers.js").Cell} Cell */
/** @typedef {import("./camera.js").Point} Point */
/** @typedef {{move: (to: Point) => unknown, end: (hasMoved: boolean) => unknown}} Drag */

/** A press that moves by no more pixels than this is a click. */
const CLICK = 3;
/** A pinch has ended after this many milliseconds without an event. */
const PINCH_ENDS = 150;

const canvas = byId("plane");

export const pointer = {
  /** Where it is over the plane, if it is. */
  point: /** @type {Point | null} */ (null),
  get cell() {
    return this.point && camera.cellAt(this.point);
  },
  isSelecting: false,
  isPressed: false,
};

/** @type {Map<number, Point>} */
const pressed = new Map();
/** @type {{drag: Drag, from: Point, hasMoved: boolean} | null} */
let held = null;
/** A new paste goes with the pointer from the frame of this number on, until it is nudged or placed. */
let carriedFrom = Infinity;
/** The number of the first frame that shows every move that has been sent. */
let lastMove = { shownBy: -1 };

export const pasteTarget = () => pointer.cell ?? camera.middle();
export const stopCarrying = () => void (carriedFrom = Infinity);
/** @param {number} number */
export const carry = (number) => void (carriedFrom = number);
const isCarrying = () => status.floating !== null && status.number >= carriedFrom;

/**
 * Moves what is floating, or the selection, and shows it there at once.
 * @param {bigint} dx
 * @param {bigint} dy
 */
async function moveBy(dx, dy) {
  const from = scene.carriedTo ?? status.floating?.outline ?? status.selection;
  if (!from || (!dx && !dy)) return;
  const mine = (lastMove = { shownBy: Infinity });
  scene.carriedTo = { x: from.x + dx, y: from.y + dy };
  refresh();
  let shownBy = -1;
  try {
    shownBy = await command({ move: [dx, dy] });
  } finally {
    mine.shownBy = shownBy;
  }
}

/** @param {Cell} cell Brings the middle of what is floating here. */
function carryTo(cell) {
  const at = status.floating && { ...status.floating.outline, ...scene.carriedTo };
  return at && moveBy(...keepingShape(cell.x - at.width / 2n - at.x, cell.y - at.height / 2n - at.y));
}

/**
 * The move, or one a column shorter if triangles would then point the other way.
 * @type {(dx: bigint, dy: bigint) => [bigint, bigint]}
 */
const keepingShape = (dx, dy) => [isTriangular() && (dx + dy) % 2n ? dx - (dx < 0n ? -1n : 1n) : dx, dy];

/**
 * @param {Point} from
 * @param {() => unknown} [onClick]
 * @returns {Drag}
 */
function panning(from, onClick) {
  return {
    move(to) {
      camera.pan(from.x - to.x, from.y - to.y);
      from = to;
    },
    end: (hasMoved) => hasMoved || onClick?.(),
  };
}

/**
 * @param {Cell} from
 * @param {boolean} placesAtEnd A selection is put down where it is dropped. A paste goes on floating.
 * @returns {Drag}
 */
function moving(from, placesAtEnd) {
  return {
    move(point) {
      const to = camera.cellAt(point);
      const [dx, dy] = keepingShape(to.x - from.x, to.y - from.y);
      from = { x: from.x + dx, y: from.y + dy };
      return moveBy(dx, dy);
    },
    end: (hasMoved) => (placesAtEnd ? hasMoved : !hasMoved) && command("place"),
  };
}

/**
 * @param {Cell} from
 * @returns {Drag}
 */
function selecting(from) {
  return {
    move(to) {
      [scene.selection, pointer.isSelecting] = [between(from, camera.cellAt(to)), true];
      refresh();
    },
    async end(hasMoved) {
      const region = scene.selection;
      pointer.isSelecting = false;
      try {
        await command(hasMoved && region ? { select: regionText(region) } : "deselect");
        status.selection = hasMoved ? region : null;
      } finally {
        if (scene.selection === region) scene.selection = null;
      }
    },
  };
}

/**
 * The cells of a line, without its first.
 * @param {Cell} from
 * @param {Cell} to
 */
function line(from, to) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const steps = Math.min(1e4, Math.max(Number(magnitude(dx)), Number(magnitude(dy))));
  /** @type {(way: bigint, step: number) => bigint} */
  const part = (way, step) => BigInt(Math.round((Number(way) * (step + 1)) / steps));
  return Array.from({ length: steps }, (_, step) => ({ x: from.x + part(dx, step), y: from.y + part(dy, step) }));
}

/**
 * A stroke is shown at once, and sent a piece at a time, each when the last has been answered.
 * One that starts on a cell of the pencil's own state erases, as in Golly.
 * @param {Cell} origin
 * @param {boolean} waits Whether the first cell waits for a move or a lift, since a second finger may follow.
 * @returns {Drag}
 */
function drawing(origin, waits) {
  const pending = scene.strokes.findLast(({ cells }) => cells.some(({ x, y }) => x === origin.x && y === origin.y));
  const seen = scene.cells.valueAt(origin);
  const under = pending?.state ?? (about.colours.length > 2 ? seen : Math.sign(seen));
  const state = choices.tool === "erase" || under === choices.pen ? 0 : choices.pen;
  /** @type {(typeof scene.strokes)[number] | null} */
  let unsent = null;
  let [last, continues, isSending] = [origin, false, false];

  async function send() {
    if (!unsent) return;
    const [piece, { x, y }] = [unsent, origin];
    const draw = { x, y, cells: piece.cells.map((cell) => [Number(cell.x - x), Number(cell.y - y)]), state, continues };
    [unsent, continues, isSending] = [null, true, true];
    let shownBy = -1;
    try {
      shownBy = await command({ draw });
    } finally {
      [piece.shownBy, isSending] = [shownBy, false];
    }
    await send();
  }

  /** @param {Cell[]} cells */
  function add(cells) {
    if (waits) [cells, waits] = [[origin, ...cells], false];
    if (!cells.length) return;
    if (!unsent) scene.strokes.push((unsent = { cells: [], state, shownBy: Infinity }));
    unsent.cells.push(...cells);
    choose({ isWelcomed: true });
    if (!isSending) send();
  }

  if (!waits) add([origin]);
  return {
    move: (to) => add(line(last, (last = camera.cellAt(to)))),
    end: () => (add([]), send()),
  };
}

/**
 * @param {PointerEvent} event
 * @param {Point} point
 * @returns {Drag}
 */
function dragFor(event, point) {
  const [cell, { floating, selection }, { tool }] = [camera.cellAt(point), status, choices];
  if (event.button !== 0) return panning(point);
  if (floating) {
    if (isCarrying() && event.pointerType === "mouse") return panning(point, () => command("place"));
    stopCarrying();
    const isOnIt = contains({ ...floating.outline, ...scene.carriedTo }, cell);
    return isOnIt ? moving(cell, false) : panning(point, () => command("place"));
  }
  // The plane must hold still under a pencil or a selection.
  if (tool !== "pan" || event.shiftKey) choose({ follows: false, tool: event.shiftKey ? "select" : tool });
  if (tool === "select" && selection && contains(selection, cell) && !event.shiftKey) return moving(cell, true);
  if (tool === "select" || event.shiftKey) return selecting(cell);
  if (tool === "pan") return panning(point);
  return camera.level() > 0 ? panning(point, () => notify("Zoom in until single cells show, to draw.")) : drawing(cell, event.pointerType === "touch");
}

/** @param {MouseEvent} event */
function pointOf(event) {
  const { left, top } = canvas.getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}

/** @type {number | undefined} */
let pinchTimer;

/**
 * Follows the fingers exactly, and settles on a crisp zoom afterwards.
 * @param {number} doublings
 * @param {Point} anchor
 */
function pinch(doublings, anchor) {
  camera.zoomNow(doublings, anchor);
  clearTimeout(pinchTimer);
  const settle = () => (pressed.size > 1 ? (pinchTimer = setTimeout(settle, PINCH_ENDS)) : camera.zoomBy(Math.sign(doublings) * 1e-9, anchor));
  pinchTimer = setTimeout(settle, PINCH_ENDS);
}

/** @param {PointerEvent} event */
function onMove(event) {
  const [to, from] = [pointOf(event), pressed.get(event.pointerId)];
  pointer.point = to;
  refresh();
  if (!from) return isCarrying() && carryTo(camera.cellAt(to));
  pressed.set(event.pointerId, to);
  const other = [...pressed.values()].find((point) => point !== to);
  if (other) {
    const gap = (/** @type {Point} */ point) => Math.max(1, Math.hypot(point.x - other.x, point.y - other.y));
    camera.pan((from.x - to.x) / 2, (from.y - to.y) / 2);
    return pinch(Math.log2(gap(to) / gap(from)), { x: (to.x + other.x) / 2, y: (to.y + other.y) / 2 });
  }
  if (!held) return;
  held.hasMoved ||= Math.hypot(to.x - held.from.x, to.y - held.from.y) > CLICK;
  return held.hasMoved && held.drag.move(to);
}

/** When a trackpad last scrolled: its fast swipes have the large steps of a wheel. */
let trackpadAt = -Infinity;

/** @param {WheelEvent} event */
function onWheel(event) {
  event.preventDefault();
  const { deltaMode, deltaX, deltaY, timeStamp } = event;
  // However far a wheel scrolls, each of its notches is 120 in this older measure.
  const notches = ("wheelDeltaY" in event ? Number(event.wheelDeltaY) : 1) / 120;
  const isFine = deltaMode === WheelEvent.DOM_DELTA_PIXEL && (deltaX !== 0 || Math.abs(deltaY) < 50);
  const isTrackpad = (isFine && (deltaX !== 0 || !Number.isInteger(notches))) || timeStamp - trackpadAt < 300;
  // Browsers send a pinch on a trackpad as a wheel with Ctrl.
  if (event.ctrlKey && isFine) return pinch(-deltaY / 60, pointOf(event));
  if (event.ctrlKey || !isTrackpad) return camera.zoomBy(-Math.sign(deltaY) / 2, pointOf(event));
  trackpadAt = timeStamp;
  camera.pan(deltaX, deltaY);
}

function showPointer() {
  if (status.number >= lastMove.shownBy || !(status.floating || status.selection)) scene.carriedTo = null;
  if (status.number >= carriedFrom && !status.floating) stopCarrying();
  const [{ cell }, { tool }, { floating, selection }] = [pointer, choices, status];
  const grip = floating?.outline ?? (tool === "select" ? selection : null);
  const isGripping = isCarrying() || (cell && grip && contains(grip, cell));
  const isDrawing = !floating && (tool === "draw" || tool === "erase") && camera.level() === 0;
  const isPanning = floating || (!isDrawing && tool !== "select");
  canvas.style.cursor = isGripping ? "move" : !isPanning ? "crosshair" : held?.hasMoved ? "grabbing" : "default";
  const pencil = isDrawing && !held ? cell : null;
  if (pencil?.x !== scene.pencil?.x || pencil?.y !== scene.pencil?.y) refresh();
  scene.pencil = pencil;
}

export function startPointer() {
  canvas.onpointerdown = (event) => {
    const from = (pointer.point = pointOf(event));
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, from);
    pointer.isPressed = true;
    // A second finger makes it a pinch.
    if (pressed.size > 1 && held?.hasMoved) held.drag.end(true);
    held = pressed.size > 1 ? null : { drag: dragFor(event, from), from, hasMoved: false };
    refresh();
  };
  canvas.onpointermove = onMove;
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    const ended = held;
    pressed.delete(event.pointerId);
    [held, pointer.isPressed] = [null, pressed.size > 0];
    refresh();
    // A touch that the system takes over is no tap.
    return (event.type === "pointerup" || ended?.hasMoved) && ended?.drag.end(ended.hasMoved);
  };
  canvas.onpointerleave = (event) => {
    // After a tap, the object under it is still named.
    if (event.pointerType !== "touch") pointer.point = null;
    refresh();
  };
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.addEventListener("wheel", onWheel, { passive: false });
  // The plane shows its focus to whoever came by Tab.
  canvas.onkeyup = (event) => void (event.key === "Tab" && canvas.classList.remove("is-pointed"));
  canvas.onblur = () => canvas.classList.add("is-pointed");
  onRefresh(showPointer);
}
