// The ways in and out: the clipboard, uploads, downloads, saving, recovery and quitting.

import { inquire, notify } from "./dialogs.js";
import { byId, isTyping, make } from "./dom.js";
import { ask, change, command, quit, request, settled } from "./link.js";
import { brief, grouped } from "./numbers.js";
import { isDark } from "./plane/colours.js";
import { carry, pasteTarget } from "./plane/pointer.js";
import { fitFrom } from "./plane/stage.js";
import { about, choose, server, status } from "./state.js";

/** The label and the extension of each kind of download. */
const DOWNLOADS = {
  rle: ["RLE", "rle"],
  mc: ["Macrocell, for huge patterns", "mc"],
  cells: ["Plaintext", "cells"],
  life105: ["Life 1.05", "lif"],
  life106: ["Life 1.06", "lif"],
  mcell: ["MCell", "mcl"],
  json: ["JSON", "json"],
  png: ["PNG picture", "png"],
  svg: ["SVG picture", "svg"],
  gif: ["Animated GIF", "gif"],
};

/** @param {Blob} file */
async function bytesOf(file) {
  if (file.size > server.largestUpload) {
    const most = grouped(Math.floor(server.largestUpload / 1024));
    throw new Error(`That is too large: an upload may have at most ${most} KiB. Compress it, or start sparselife edit on the file.`);
  }
  return new Uint8Array(await file.arrayBuffer());
}

/**
 * Floats a pattern under the pointer.
 * @param {Blob | {library: string}} source
 */
export async function paste(source) {
  const at = pasteTarget();
  const isBlob = source instanceof Blob;
  const from = isBlob ? { upload: source instanceof File ? source.name : "the paste" } : source;
  carry(await change({ paste: { from, ...at } }, isBlob ? await bytesOf(source) : undefined));
  choose({ isWelcomed: true });
}

export async function pasteFromClipboard() {
  const text = await navigator.clipboard.readText().catch(() => {
    throw new Error("The browser keeps the clipboard from this page. Paste with the keyboard instead.");
  });
  return paste(new Blob([text]));
}

/** Puts the selection on the clipboard, or else everything. */
export async function copy() {
  const answer = ask("export", "copy");
  // The clipboard must be asked for at once, while the key press still counts.
  const text = answer.then(({ bytes }) => new Blob([bytes], { type: "text/plain" }));
  const [{ result }] = await Promise.all([answer, navigator.clipboard.write([new ClipboardItem({ "text/plain": text })])]);
  [`Copied ${status.selection || status.floating ? "the selection" : "everything"} as RLE.`, ...result.notes].forEach(notify);
}

/** Nothing is cleared unless the clipboard has it. */
export async function cut() {
  await Promise.all([command("stop"), copy()]);
  await command("clear");
}

/** A selection that is being moved is saved where it is seen. */
async function placeSelection() {
  await settled();
  if ((await request("facts")).result.isLifted) await command("place");
}

/**
 * A design that has been played since its last edit must not be saved as its outcome by mistake.
 * @returns {Promise<boolean>} Whether to go on.
 */
async function chooseGeneration() {
  if (status.playing || status.target) await command("stop");
  const { result } = await request("facts");
  const [design, now] = [BigInt(result.editedAt), BigInt(result.generation)];
  if (design === now) return true;
  const answers = [design, now].map((generation) => `Generation ${brief(generation)}`);
  const text = `The pattern was opened or last edited at generation ${brief(design)}, and has run since.`;
  const answer = await inquire("Save which generation?", [text], [...answers, "Cancel"]);
  if (answer === answers[0]) await command({ "go-to": design });
  return answers.includes(answer);
}

/** @returns {Promise<boolean>} Whether it was saved. */
export async function save() {
  await placeSelection();
  if (!(await chooseGeneration())) return false;
  if (!server.file) return download();
  let { result } = await request({ save: { forced: false } });
  if (result.question) {
    const answer = await inquire(`Save to ${server.file}?`, [result.question], ["Cancel", "Save anyway", "Download instead"]);
    if (answer !== "Save anyway") return answer === "Download instead" && download();
    ({ result } = await request({ save: { forced: true } }));
  }
  [`Saved ${server.file}.`, ...result.notes].forEach(notify);
  return true;
}

/** @returns {Promise<boolean>} Whether the whole pattern was downloaded, with nothing lost. */
export async function download() {
  await placeSelection();
  const options = Object.entries(DOWNLOADS).map(([value, [label]]) => make("option", { value }, label));
  const format = make("select", {}, ...options);
  const part = make("input", { type: "checkbox", disabled: !status.selection });
  const fields = [make("label", {}, "Format", format), make("label", { className: "check" }, part, "Only the selection")];
  if ((await inquire("Download", fields, ["Download", "Cancel"])) !== "Download") return false;
  const kind = /** @type {keyof DOWNLOADS} */ (format.value);
  if (kind === "gif") notify("Making the GIF… Esc cancels it.");
  const query = { download: { kind, selection: part.checked, theme: isDark() ? "dark" : "light" } };
  const { result, bytes } = await ask("export", query);
  const stem = (server.file ?? (about.name || "pattern")).replace(/(\.\w{1,5})?(\.gz)?$/, "");
  const href = URL.createObjectURL(new Blob([bytes]));
  make("a", { href, download: `${stem}.${DOWNLOADS[kind][1]}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  result.notes.forEach(notify);
  return result.isWhole;
}

/**
 * Offers to save any edits first.
 * @param {string} verb
 * @returns {Promise<boolean>} Whether to go on.
 */
async function mayLeave(verb) {
  await placeSelection();
  if (!(await request("facts")).result.modified) return true;
  const [keep, drop] = [server.file ? "Save" : "Download", `${verb} without saving`];
  const answer = await inquire("There are unsaved edits", ["Do you want to keep them first?"], [keep, drop, "Cancel"]);
  if (answer !== keep || !(await save())) return answer === drop;
  // The page cannot tell whether a download has reached the disk.
  const isSafe = !(await request("facts")).result.modified;
  return isSafe || (await inquire(`${verb} now?`, ["See first that the download has arrived."], [verb, "Cancel"])) === verb;
}

/**
 * Replaces the document. A rule file changes only its rule.
 * @param {File | {library: string} | "empty"} source
 */
export async function open(source) {
  const isFile = source instanceof File;
  const body = isFile ? await bytesOf(source) : undefined;
  const isRule = isFile && /\.rule$/i.test(source.name);
  if (!isRule && !(await mayLeave("Open"))) return;
  fitFrom(await change({ open: isFile ? { upload: source.name } : source }, body));
  choose({ isWelcomed: source !== "empty", tool: source === "empty" ? "draw" : "pan" });
}

export async function leave() {
  if (!(await mayLeave("Quit"))) return;
  quit();
  const farewell = make("section", { id: "welcome", className: "card" }, make("h1", {}, "sparselife has quit"), make("p", {}, "You can close this tab."));
  byId("welcome").replaceWith(farewell);
  document.body.inert = true;
}

/** @param {number} made In seconds since 1970. */
export async function offerRecovery(made) {
  const text = `Edits that were made at ${new Date(1000 * made).toLocaleString()} were never saved. Restoring them changes no file until you save.`;
  const answer = await inquire("Restore unsaved edits?", [text], ["Restore", "Discard", "Not now"]);
  if (answer === "Restore" && (await mayLeave("Restore"))) fitFrom(await change({ recover: true }));
  if (answer === "Discard") await request({ recover: false });
}

export function listenForFiles() {
  const [upload, stage] = [byId("upload", HTMLInputElement), byId("stage")];
  upload.onchange = () => {
    const [file] = upload.files ?? [];
    upload.value = "";
    return file && open(file);
  };
  document.ondragover = (event) => {
    event.preventDefault();
    stage.classList.add("is-target");
  };
  document.ondragleave = () => stage.classList.remove("is-target");
  document.ondrop = (event) => {
    event.preventDefault();
    stage.classList.remove("is-target");
    const [file] = event.dataTransfer?.files ?? [];
    return file ? open(file) : paste(new Blob([event.dataTransfer?.getData("text") ?? ""]));
  };
  document.onpaste = (event) => {
    if (isTyping(event) || !event.clipboardData) return;
    event.preventDefault();
    return paste(event.clipboardData.files[0] ?? new Blob([event.clipboardData.getData("text")]));
  };
}
