// The WebSocket to the server. A message is a line of JSON and then any bytes that go with it.

import { notify, report } from "./dialogs.js";
import { refresh } from "./state.js";

/** @typedef {{result: any, bytes: Uint8Array<ArrayBuffer>}} Answer */

const RETRY_MILLISECONDS = 1000;
const LOST = "The link to sparselife is down, and will be tried again. If the command has ended, start it again: it will offer any unsaved edits.";

/** @type {WebSocket | undefined} */
let socket;
let nextId = 0;
let hasQuit = false;
/** @type {Map<number, {resolve: (answer: Answer) => void, reject: (error: Error) => void}>} */
const awaited = new Map();
/** @type {Map<Promise<unknown>, number>} Each change that has not been answered, and when it was sent. */
const changes = new Map();

/**
 * Connects, and again whenever the link drops.
 * @param {() => void} onOpen
 * @param {(frame: any, bytes: Uint8Array) => void} onFrame
 * @param {HTMLElement} [apology]
 */
export function connect(onOpen, onFrame, apology) {
  socket = new WebSocket(new URL("socket", location.href.replace("http", "ws")));
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    apology?.remove();
    apology = undefined;
    onOpen();
  };
  socket.onmessage = ({ data }) => {
    const all = new Uint8Array(data);
    const end = all.indexOf(10);
    const [message, bytes] = [JSON.parse(new TextDecoder().decode(all.subarray(0, end))), all.subarray(end + 1)];
    if (message.status) return onFrame(message, bytes);
    const { resolve, reject } = awaited.get(message.id) ?? { reject: report };
    awaited.delete(message.id);
    if (message.error) reject(new Error(message.error));
    else resolve?.({ result: message.result, bytes });
  };
  socket.onclose = () => {
    if (hasQuit) return;
    awaited.forEach(({ reject }) => reject(new Error(LOST)));
    awaited.clear();
    apology ??= report(new Error(LOST));
    setTimeout(() => connect(onOpen, onFrame, apology), RETRY_MILLISECONDS);
  };
}

/**
 * Sends a request that has no answer.
 * @param {unknown} request
 * @param {Uint8Array<ArrayBuffer>} [body]
 */
export function tell(request, body, id = -1) {
  if (socket?.readyState !== WebSocket.OPEN) return false;
  const line = JSON.stringify({ id, request }, (_, value) => (typeof value === "bigint" ? String(value) : value));
  socket.send(body ? new Blob([line, "\n", body]) : line);
  return true;
}

/**
 * @param {unknown} request
 * @param {Uint8Array<ArrayBuffer>} [body]
 * @returns {Promise<Answer>}
 */
export function request(request, body) {
  return new Promise((resolve, reject) => {
    const id = nextId++;
    if (tell(request, body, id)) awaited.set(id, { resolve, reject });
    else reject(new Error(LOST));
  });
}

/**
 * Sends a request that changes the document, and shows what the server has to say of it.
 * @param {unknown} change
 * @param {Uint8Array<ArrayBuffer>} [body]
 * @returns {Promise<number>} The number of the first frame that shows the change.
 */
export async function change(change, body) {
  const answer = request(change, body);
  changes.set(answer, performance.now());
  const slow = setTimeout(refresh, 400);
  try {
    const { result } = await answer;
    result.notes.forEach(notify);
    return result.number;
  } finally {
    clearTimeout(slow);
    changes.delete(answer);
    refresh();
  }
}

/** @param {unknown} command One of those in src/editor/command.rs. */
export const command = (command) => change({ command });

/** Waits for the changes that have been sent. */
export const settled = () => Promise.allSettled(changes.keys());

/** Whether a change has been waiting long enough to say so. */
export const isSlow = () => [...changes.values()].some((sent) => performance.now() - sent > 300);

/**
 * Asks a question in the background, about the document as the changes so far leave it.
 * @param {"pointer" | "inspector" | "library" | "export"} lane It ends the last question in this lane.
 * @param {unknown} query
 */
export async function ask(lane, query) {
  await settled();
  return request({ ask: { lane, query } });
}

export function quit() {
  hasQuit = tell("quit");
  if (!hasQuit) throw new Error(LOST);
}
