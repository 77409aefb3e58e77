// The seven states of a GPU, as bars, cells and words.

import { h } from "./dom.js";
import { count } from "./format.js";

/** @type {Record<GpuState, string>} */
const MEANINGS = {
  idle: "Free, and claimed by nothing",
  allocated: "Held by a job",
  planned: "Free, but promised to a waiting job",
  stranded: "Free, but the node has no free CPU, or less memory than a job gets by default",
  reserved: "Free, but the node is in a reservation",
  powered_down: "On a node that power saving has turned off",
  unavailable: "On a node or in a partition that takes no job",
};
const STATES = /** @type {GpuState[]} */ (Object.keys(MEANINGS));

/** @param {GpuState} state */
const nameOf = (state) => state.replace("_", " ");

/** "4 idle, 4 allocated" @param {GpuCounts} gpus */
export const inWords = (gpus) =>
  STATES.filter((state) => gpus[state]).map((state) => `${count(gpus[state])} ${nameOf(state)}`).join(", ");

/** @param {GpuCounts} gpus */
export function bar(gpus) {
  const parts = STATES.filter((state) => gpus[state]).map((state) => h(`i.${state}`, "", { style: `flex-grow: ${gpus[state]}` }));
  return h("div.bar", parts, { role: "img", "aria-label": inWords(gpus), title: inWords(gpus) });
}

/** One for each GPU. @param {GpuCounts} gpus */
export const cells = (gpus) => STATES.map((state) => Array.from({ length: Math.min(gpus[state], 64) }, () => h(`i.cell.${state}`)));

/** Each state with its meaning, and with its count if there are counts. @param {GpuCounts} [gpus] */
export const legend = (gpus) => h("ul.legend", STATES.map((state) => h("li", [
  h("span", [h(`i.cell.${state}`), gpus && h("strong", `${count(gpus[state])} `), nameOf(state)]),
  h("small", MEANINGS[state]),
])));
