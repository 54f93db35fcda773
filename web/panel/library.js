// The library: search, thumbnails, and opening or pasting an entry.

import { byId, icon, make, sharpContext } from "../dom.js";
import { open, paste } from "../files.js";
import { ask } from "../link.js";
import { counted } from "../numbers.js";
import { cellPalette, cssColour, scheme } from "../plane/colours.js";
import { Layer } from "../plane/layer.js";
import { status } from "../state.js";

/** @typedef {{name: string, title: string, discoverer: string | null, description: string}} Entry */

const search = byId("search", HTMLInputElement);
const list = byId("entries");
/** The words that the list is for. */
let listed = /** @type {string | null} */ (null);
/** The thumbnails that are in sight and blank. The server reads one file at a time. */
const wanted = /** @type {Set<HTMLCanvasElement>} */ (new Set());
let isFetching = false;

const watcher = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) {
    if (target instanceof HTMLCanvasElement) wanted[isIntersecting ? "add" : "delete"](target);
  }
  if (!isFetching) fetchThumbnails();
});

async function fetchThumbnails() {
  isFetching = true;
  for (const canvas of wanted) {
    // A file that cannot be read says why when it is opened.
    await ask("library", { thumbnail: canvas.dataset.name }).then((answer) => paintThumbnail(canvas, answer), () => {});
    wanted.delete(canvas);
    watcher.unobserve(canvas);
  }
  isFetching = false;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {import("../link.js").Answer} answer
 */
function paintThumbnail(canvas, { result, bytes }) {
  const [layer, context] = [new Layer(), sharpContext(canvas)];
  layer.read(result.layer, bytes, cellPalette(result.colours));
  context.fillStyle = cssColour(0, result.colours);
  context.fillRect(0, 0, canvas.width, canvas.height);
  const room = (0.86 * canvas.width) / Math.max(6, layer.width, layer.height);
  const scale = room < 1 ? room : Math.floor(room);
  const [left, top] = [layer.width, layer.height].map((side) => Math.round((canvas.width - scale * side) / 2));
  context.setTransform(scale, 0, 0, scale, left, top);
  context.imageSmoothingEnabled = scale < 1;
  layer.drawSquares(context);
}

/** @param {Entry} entry */
function row({ name, title, discoverer, description }) {
  const thumbnail = make("canvas", {});
  thumbnail.dataset.name = name;
  watcher.observe(thumbnail);
  /** @type {(use: (source: {library: string}) => Promise<void>) => Promise<void>} */
  const take = (use) => (byId("plane").focus(), use({ library: name }));
  const words = make("div", {}, make("b", {}, title), ...[description, discoverer ?? ""].map((line) => make("small", {}, line)));
  const onclick = () => take(status.bounds ? paste : open);
  const entry = make("button", { className: "entry", title: `Paste ${title}, or open it on an empty plane`, onclick }, thumbnail, words);
  const label = `Open ${title} by itself`;
  const alone = make("button", { title: label, ariaLabel: label, onclick: () => take(open) }, icon("M3 6h6l2 3h10v10H3z"));
  return make("li", {}, entry, alone);
}

export async function showLibrary() {
  if (listed === search.value || status.number < 0) return;
  const words = (listed = search.value);
  const { result } = await ask("library", { search: words });
  if (listed !== words) return;
  watcher.disconnect();
  wanted.clear();
  list.replaceChildren(...result.entries.map(row));
  list.scrollTop = 0;
  const more = result.count > result.entries.length ? `, of which ${result.entries.length} are listed` : "";
  byId("found").textContent = result.count ? counted(result.count, "pattern") + more : "Nothing has that name. Try fewer words.";
}

search.oninput = showLibrary;
search.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.stopPropagation();
  event.preventDefault();
  list.querySelector("button")?.click();
});
scheme.addEventListener("change", () => (listed = null));
