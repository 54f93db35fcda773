// The side panel, which shows one of its pages at a time.

import { byId, update } from "../dom.js";
import { choices, choose, onRefresh } from "../state.js";
import { showInspector } from "./inspector.js";
import { showLibrary } from "./library.js";
import { sample, showPlot } from "./plot.js";
import { showProperties } from "./properties.js";

const PAGES = { library: showLibrary, inspector: showInspector, plot: showPlot, properties: showProperties };

function showPanel() {
  update(byId("panel"), { hidden: !choices.isPanelOpen });
  for (const page of Object.keys(PAGES)) update(byId(page), { hidden: page !== choices.page });
  if (choices.isPanelOpen) PAGES[choices.page]();
}

/** @param {import("../state.js").Page} page */
export function showPage(page) {
  choose({ page, isPanelOpen: true });
  showPanel();
  if (page === "library") byId("search", HTMLInputElement).select();
}

export function startPanel() {
  onRefresh(sample);
  onRefresh(showPanel);
}
