// The pattern's rule, grid, name and comments.

import { byId, update } from "../dom.js";
import { change, command } from "../link.js";
import { fitFrom } from "../plane/stage.js";
import { about } from "../state.js";

const [rule, size, name, author] = ["rule", "grid-size", "name", "author"].map((id) => byId(id, HTMLInputElement));
const [grid, comments] = [byId("grid", HTMLSelectElement), byId("comments", HTMLTextAreaElement)];
/** What the fields were last filled from. They are left alone until it changes, since one may be typing. */
let shown = { ...about };

export function showProperties() {
  if (shown.rule !== about.rule) {
    const [, body, letter, sides] = /^([^:]*)(?::(.)(.*))?$/s.exec(about.rule) ?? [];
    [rule.value, grid.value, size.value] = [body, letter ?? "", sides ?? ""];
  }
  if (shown.name !== about.name) name.value = about.name;
  if (shown.author !== about.author) author.value = about.author;
  if (shown.comments !== about.comments) comments.value = about.comments;
  shown = { ...about };
  update(size, { disabled: !grid.value });
}

grid.onchange = () => {
  // A sphere is square, and a Klein bottle marks the pair of edges that is twisted.
  const [width, height = width] = size.value.match(/\d+/g) ?? ["100"];
  size.value = { "": "", S: width, K: `${width}*,${height}` }[grid.value] ?? `${width},${height}`;
  showProperties();
};

byId("rule-form").onsubmit = async (event) => {
  event.preventDefault();
  const suffix = grid.value && !rule.value.includes(":") ? `:${grid.value}${size.value.replace(/\s*[x×]\s*/, ",")}` : "";
  const isNewGrid = suffix && !about.rule.endsWith(suffix);
  const number = await change({ rule: rule.value + suffix });
  if (isNewGrid) fitFrom(number);
  byId("plane").focus();
};

byId("notes-form").onsubmit = (event) => event.preventDefault();
byId("notes-form").onchange = () => command({ describe: { name: name.value, author: author.value, comments: comments.value } });
