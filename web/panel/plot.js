// The population of the generations that have been shown, against their numbers.

import { byId, sharpContext, update } from "../dom.js";
import { brief, log2 } from "../numbers.js";
import { themed } from "../plane/colours.js";
import { refresh, status } from "../state.js";

/** With more samples than this, every other one goes. */
const MOST_SAMPLES = 1200;
const MARGINS = { left: 12, top: 26, right: 12, bottom: 40 };

const [chart, logarithmic] = [byId("chart", HTMLCanvasElement), byId("logarithmic", HTMLInputElement)];
/** @type {{generation: bigint, population: bigint}[]} */
let samples = [];
/** One frame in this many is kept, and the latest. */
let [stride, skipped] = [1, 0];

/** Going back forgets the future, which an edit may change. */
export function sample() {
  const { generation, population } = status;
  const last = samples.at(-1);
  if (status.number < 0 || (last?.generation === generation && last.population === population)) return;
  if (last && last.generation >= generation) samples = samples.filter((it) => it.generation < generation);
  else if (++skipped % stride !== 0) samples.pop();
  if (samples.length < 2) stride = 1;
  samples.push({ generation, population });
  if (samples.length > MOST_SAMPLES) [samples, stride] = [samples.filter((_, at) => at % 2 === 0), 2 * stride];
}

/**
 * The share of the way from `least` to `most` at which each number lies.
 * @param {bigint} least
 * @param {bigint} most
 * @returns {(number: bigint) => number}
 */
function scale(least, most) {
  if (least === most) return () => 0.5;
  const [low, high] = [log2(least + 1n), log2(most + 1n)];
  if (logarithmic.checked && high > low) return (number) => (log2(number + 1n) - low) / (high - low);
  return (number) => Number(((number - least) << 16n) / (most - least)) / 2 ** 16;
}

export function showPlot() {
  const context = sharpContext(chart);
  const { left, top } = MARGINS;
  const [right, bottom] = [chart.clientWidth - MARGINS.right, chart.clientHeight - MARGINS.bottom];
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  if (!samples.length) return;
  const populations = samples.map((it) => it.population);
  const [least, most] = [populations.reduce((a, b) => (a < b ? a : b)), populations.reduce((a, b) => (a > b ? a : b))];
  const [first, last] = [samples[0].generation, samples[samples.length - 1].generation];
  const [across, up] = [scale(first, last), scale(least, most)];

  context.fillStyle = themed("line");
  for (const share of [0, 0.25, 0.5, 0.75, 1]) context.fillRect(left, Math.round(top + share * (bottom - top)), right - left, 1);
  Object.assign(context, { font: "11px system-ui, sans-serif", fillStyle: themed("quiet") });
  context.fillText(`${brief(most, 12)} cells`, left, top - 7);
  context.fillText(`${brief(least, 12)} cells`, left, bottom + 14);
  context.fillText(`generation ${brief(first, 9)}`, left, bottom + 31);
  context.textAlign = "right";
  context.fillText(brief(last, 12), right, bottom + 31);

  const points = samples.map((it) => [left + across(it.generation) * (right - left), bottom - up(it.population) * (bottom - top)]);
  Object.assign(context, { strokeStyle: themed("accent"), fillStyle: themed("accent"), lineWidth: 1.5, lineJoin: "round" });
  points.forEach(([x, y]) => context.lineTo(x, y));
  context.stroke();
  const [x, y] = points[points.length - 1];
  context.beginPath();
  context.arc(x, y, 3, 0, 2 * Math.PI);
  context.fill();
  update(byId("plot-note"), { textContent: samples.length > 1 ? "Of the generations that this tab has shown." : "Play or step, and the plot follows." });
}

logarithmic.onchange = refresh;
