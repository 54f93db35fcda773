// The buttons and the status line, kept in step with the document.

import { ACTIONS, PACES, PAUSE, isRunning, keyName, paceIndex, setPace } from "./actions.js";
import { byId, icon, make, update } from "./dom.js";
import { isSlow } from "./link.js";
import { brief, grouped } from "./numbers.js";
import { camera } from "./plane/camera.js";
import { cssColour } from "./plane/colours.js";
import { pointer } from "./plane/pointer.js";
import { about, choices, choose, onRefresh, server, status } from "./state.js";

const HISTORY_STATES = ["live", "once live", "marked live", "marked dead", "live at start", "wall"];

/** The paces that the slider stops at: each of the slow ones, and then fewer and fewer. */
const STOPS = [...PACES.keys()].filter((at) => PACES[at].step_log2 % (PACES[at].step_log2 > 20 ? 10 : PACES[at].step_log2 > 10 ? 2 : 1) === 0);

const buttons = [...document.querySelectorAll("button")].flatMap((button) =>
  button.dataset.action ? [{ button, action: ACTIONS[button.dataset.action] }] : [],
);
const [speed, pen] = [byId("speed", HTMLInputElement), byId("pen-state", HTMLSelectElement)];

export function startBars() {
  for (const { button, action } of buttons) {
    const [key, is] = [keyName(action), (/** @type {string} */ kinds) => button.matches(kinds)];
    button.title = (action.hint ?? action.label) + (key && ` (${key})`);
    if (action.icon && !is(".row, .fact")) button.append(icon(action.icon));
    if (is(".row, .text, .tab, .tile")) button.append(action.label);
    else if (!is(".fact")) button.ariaLabel = action.label;
    if (is(".row")) button.append(make("kbd", {}, key));
    button.onclick = (event) => {
      if (is("#menu *")) byId("menu").hidePopover();
      // After a click, Space and Enter still step and play. Whoever came by Tab keeps their place.
      if (event.detail > 0) byId("plane").focus();
      return action.run();
    };
  }
  speed.max = String(STOPS.length - 1);
  speed.oninput = () => setPace(STOPS[speed.valueAsNumber]);
  pen.onchange = () => choose({ pen: Number(pen.value), tool: "draw" });
  onRefresh(showControls);
  onRefresh(showStatus);
}

function showControls() {
  for (const { button, action } of buttons) {
    update(button, { disabled: Boolean(action.isEnabled && !action.isEnabled()) });
    if (action.isOn && !button.matches(".fact")) update(button, { ariaPressed: String(action.isOn()) });
    if (action === ACTIONS.place) update(button, { hidden: !status.floating });
    if (action === ACTIONS.play) {
      const [path, outline] = [button.querySelector("path"), isRunning() ? PAUSE : (action.icon ?? "")];
      if (path?.getAttribute("d") !== outline) path?.setAttribute("d", outline);
    }
  }
  const { per_second, step_log2 } = status.pace;
  const pace = step_log2 === 0 ? `${per_second} gen/s` : `step ${step_log2 < 13 ? 2 ** step_log2 : `2^${step_log2}`}`;
  update(speed, { value: String(STOPS.findLastIndex((stop) => stop <= paceIndex())), ariaValueText: pace });
  update(byId("speed-name"), { textContent: pace });

  const states = about.colours.length;
  if (choices.pen >= states) choices.pen = 1;
  if (pen.dataset.rule !== about.rule) {
    pen.dataset.rule = about.rule;
    const name = (/** @type {number} */ at) => `${at + 1} ${(about.marks && HISTORY_STATES[at]) || ""}`;
    pen.replaceChildren(...about.colours.slice(1).map((_, at) => make("option", { value: String(at + 1) }, name(at))));
  }
  update(byId("pen"), { hidden: states === 2 });
  update(pen, { value: String(choices.pen) });
  byId("swatch").style.background = cssColour(choices.pen);

  const { floating, selection } = status;
  const part = floating?.outline ?? selection;
  const phase = floating?.phase ? `, phase ${floating.phase > 0 ? "+" : ""}${floating.phase}` : "";
  update(byId("context"), { hidden: !part || pointer.isSelecting });
  update(byId("for-selection"), { hidden: floating !== null });
  if (part) {
    const text = `${brief(part.width, 9)} × ${brief(part.height, 9)} at (${brief(part.x, 9)}, ${brief(part.y, 9)})${phase}`;
    update(byId("context-name"), { textContent: text, title: `${part.width} × ${part.height} at (${part.x}, ${part.y})` });
  }
}

function showStatus() {
  const name = server.file ?? (about.name || "Untitled");
  update(byId("title"), { textContent: name });
  update(byId("modified"), { hidden: !status.modified });
  update(document, { title: `${status.modified ? "● " : ""}${name} – sparselife` });
  const isEmpty = status.number >= 0 && !status.bounds && !status.floating && !status.canUndo;
  if (!document.body.inert) update(byId("welcome"), { hidden: !isEmpty || choices.isWelcomed });

  /** @type {(id: string, text: string, title?: string) => void} */
  const fact = (id, textContent, title = "") => update(byId(id), { textContent, title });
  fact("generation", brief(status.generation, 40), grouped(status.generation));
  fact("population", brief(status.population), grouped(status.population));
  const { x, y } = pointer.cell ?? camera.middle();
  fact("cursor", `x ${brief(x)}\u2002y ${brief(y)}`, `x = ${x}, y = ${y}`);
  fact("zoom", camera.describe());
  fact("rule-name", about.rule, status.engine ? `${about.rule}, on the ${status.engine} engine` : about.rule);
  const isHeading = status.target !== null && !status.playing;
  update(byId("busy"), { hidden: !isHeading && !isSlow() });
  fact("busy-name", `${isHeading ? `Going to ${brief(BigInt(status.target ?? 0))}` : "Working"}… Esc stops it`);
}
