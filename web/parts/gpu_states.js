// The seven states of a GPU.

import { addressOf } from "../state/address.js";
import { bar, inWords, legend } from "./bars.js";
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
export const GPU_STATES = /** @type {GpuState[]} */ (Object.keys(MEANINGS));

/** @param {GpuCounts} [gpus] @param {string} [partition] @returns {Part[]} */
const partsOf = (gpus, partition) => GPU_STATES.map((key) => ({
  key, label: key.replace("_", " "), value: gpus?.[key] ?? 0, text: gpus ? count(gpus[key]) : "", meaning: MEANINGS[key],
  href: addressOf("nodes", "", { partition, gpu_state: key }),
}));

/** @param {GpuCounts} gpus */
export const statesInWords = (gpus) => inWords(partsOf(gpus));

/** @param {GpuCounts} gpus */
export const gpuBar = (gpus) => bar(partsOf(gpus), gpus.total);

/** Each state with its meaning. A count leads to the nodes with such GPUs. @param {GpuCounts} [gpus] @param {string} [partition] */
export const gpuLegend = (gpus, partition) => legend(partsOf(gpus, partition));

/** One for each GPU. @param {GpuCounts} gpus */
export const cells = (gpus) => GPU_STATES.map((state) => Array.from({ length: Math.min(gpus[state], 64) }, () => h(`i.cell.${state}`)));
