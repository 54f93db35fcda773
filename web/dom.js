// Finding and making elements. Text always goes in as text, never as markup.

/**
 * The element of index.html that has this id.
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [kind]
 * @returns {T}
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`the page has no ${id}`);
  return /** @type {T} */ (found);
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<NoInfer<HTMLElementTagNameMap[K]>>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} outline The `d` of a path in a square of 24 units. */
export function icon(outline) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", outline);
  svg.append(path);
  return svg;
}

/**
 * Sets properties that differ, and no others: this runs for every frame, and a change costs a layout.
 * @template {object} T
 * @param {T} element
 * @param {Partial<T>} properties
 */
export function update(element, properties) {
  for (const key of /** @type {(keyof T)[]} */ (Object.keys(properties))) {
    if (element[key] !== properties[key]) element[key] = /** @type {T[keyof T]} */ (properties[key]);
  }
}

/**
 * Gives a canvas as many pixels as it covers on the screen.
 * @param {HTMLCanvasElement} canvas
 */
export function sharpContext(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  update(canvas, { width, height });
  return contextOf(canvas);
}

/** @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/**
 * Whether a key or a paste belongs to a field or a dialog, and not to the plane.
 * @param {Event} event
 */
export const isTyping = ({ target }) =>
  target instanceof Element && target.closest("dialog, textarea, select, input:not([type=range], [type=checkbox])") !== null;
