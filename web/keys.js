// Gives each key to its action, unless it belongs to a field or to the browser.

import { ACTIONS } from "./actions.js";
import { byId, isTyping } from "./dom.js";
import { about, choose } from "./state.js";

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const { key, target } = event;
  // AltGr, which types brackets on many keyboards, may count as Ctrl and Alt.
  const isMod = (event.ctrlKey || event.metaKey) && !event.altKey;
  const name = (isMod ? "Mod+" : "") + (key.length === 1 ? key.toLowerCase() : key);
  if (isTyping(event) && name !== "Mod+s") {
    if (key === "Escape" && !document.querySelector("dialog")) byId("plane").focus();
    return;
  }
  const isTheBrowsers =
    name === "Mod+v" ||
    (name === "Mod+c" && String(getSelection())) ||
    (event.altKey && /^(\w|Arrow\w+)$/.test(key)) ||
    (key === "Escape" && byId("menu").matches(":popover-open")) ||
    (target instanceof HTMLButtonElement && (key === " " || key === "Enter")) ||
    (target instanceof HTMLInputElement && /^( |Arrow)/.test(key));
  if (isTheBrowsers) return;
  if (/^[1-9]$/.test(name) && Number(name) < about.colours.length) return choose({ pen: Number(name), tool: "draw" });
  const names = event.shiftKey ? [name.replace(/^(Mod\+)?/, "$1Shift+"), name] : [name];
  const action = names.map((name) => Object.values(ACTIONS).find(({ keys }) => keys?.includes(name))).find(Boolean);
  if (!action) return;
  event.preventDefault();
  if (isTyping(event)) byId("plane").focus();
  // A key may come before the frame that would enable it, so the server has the last word.
  return action.run(event);
}
