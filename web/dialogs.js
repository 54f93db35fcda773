// Notices at the top of the plane, and questions that wait for an answer.

import { byId, icon, make } from "./dom.js";

const NOTICE_MILLISECONDS = 7000;
const MOST_NOTICES = 4;
export const CROSS = "M6 6l12 12M18 6L6 18";

/**
 * @param {string} text
 * @param {boolean} isError
 */
function show(text, isError) {
  const sentence = text.replace(/^[a-z]+(?= )/, (word) => word[0].toUpperCase() + word.slice(1));
  const notices = byId("notices");
  const close = make("button", { title: "Dismiss (Esc)", ariaLabel: "Dismiss", onclick: () => notice.remove() }, icon(CROSS));
  const same = [...notices.children].find((old) => old.textContent === sentence);
  /** @type {HTMLElement} */
  const notice = same instanceof HTMLElement ? same : make("div", {}, make("p", {}, sentence), close);
  Object.assign(notice, { className: `notice card ${isError ? "error" : ""}`, role: isError ? "alert" : "status" });
  notices.append(notice);
  if (notices.children.length > MOST_NOTICES) notices.firstChild?.remove();
  return notice;
}

/**
 * Shows some news for a while.
 * @param {string} text
 */
export function notify(text) {
  const notice = show(text, false);
  setTimeout(() => notice.remove(), NOTICE_MILLISECONDS + 30 * text.length);
}

/**
 * Shows an error until it is dismissed.
 * @param {unknown} error
 */
export const report = (error) => show(error instanceof Error ? error.message : String(error), true);

/** Says whether there were any. */
export function dismissNotices() {
  const notices = byId("notices");
  const hadErrors = notices.querySelector(".error") !== null;
  notices.replaceChildren();
  return hadErrors;
}

/**
 * @param {string} title
 * @param {(Node | string)[]} content
 * @param {string[]} answers The buttons. Enter gives the first.
 * @returns {Promise<string>} The answer, which is empty after Esc.
 */
export function inquire(title, content, answers) {
  const buttons = answers.map((value, at) =>
    make("button", { value, title: at ? value : `${value} (Enter)`, className: at ? "text" : "text primary", formNoValidate: at > 0 }, value),
  );
  const parts = content.map((part) => (typeof part === "string" ? make("p", {}, part) : part));
  const form = make("form", { method: "dialog" }, make("h1", {}, title), ...parts, make("footer", {}, ...buttons));
  const dialog = make("dialog", { className: "card", ariaLabel: title }, form);
  document.body.append(dialog);
  dialog.showModal();
  form.querySelector("input")?.select();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue);
    };
  });
}

/**
 * Asks for a line of text in each of some fields.
 * @param {string} title
 * @param {Record<string, string>} fields The label and first value of each.
 * @param {string} verb
 * @param {(Node | string)[]} [content]
 */
export async function fillIn(title, fields, verb, content = []) {
  const inputs = Object.values(fields).map((value) => make("input", { value, required: true, autocomplete: "off" }));
  const labels = Object.keys(fields).map((label, at) => make("label", {}, label, inputs[at]));
  const answer = await inquire(title, [...labels, ...content], [verb, "Cancel"]);
  return answer === verb ? inputs.map((input) => input.value) : null;
}
