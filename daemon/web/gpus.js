// What is free, and who has the rest.

import { h, link, offer, table } from "./dom.js";
import { count, plural } from "./format.js";
import { Panel, chosenPartition, get } from "./panel.js";

const MOST_USERS = 100;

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
export const STATES = /** @type {GpuState[]} */ (Object.keys(MEANINGS));

/** @param {GpuState} state */
const nameOf = (state) => state.replace("_", " ");

/** "4 idle, 4 allocated" @param {GpuCounts} gpus */
export const inWords = (gpus) =>
  STATES.filter((state) => gpus[state]).map((state) => `${count(gpus[state])} ${nameOf(state)}`).join(", ");

/** @param {GpuCounts} gpus */
function bar(gpus) {
  const parts = STATES.filter((state) => gpus[state]).map((state) => h(`i.${state}`, "", { style: `flex-grow: ${gpus[state]}` }));
  return h("div.bar", parts, { role: "img", "aria-label": inWords(gpus), title: inWords(gpus) });
}

/** @param {{idle: number, total: number}} counts */
const idleOf = ({ idle, total }) => [h(idle ? "strong.free" : "span", count(idle)), h("span.muted", ` / ${count(total)}`)];

/** @param {GpusReply} reply */
function summary({ gpus }) {
  if (!gpus.total) return h("p.muted", "There are no GPUs here.");
  const usable = gpus.total - gpus.unavailable - gpus.reserved - gpus.powered_down;
  /** @param {string} value @param {string} label */
  const figure = (value, label) => h("p", [h("strong", value), " ", h("span.muted", label)]);
  return [
    h("div.figures", [
      figure(count(gpus.idle), `of ${plural(gpus.total, "GPU")} idle`),
      usable > 0 && figure(`${Math.floor((100 * gpus.allocated) / usable)}%`, `in use: ${count(gpus.allocated)} of ${count(usable)} usable`),
    ]),
    bar(gpus),
    h("ul.legend", STATES.map((state) =>
      h("li", [h(`i.cell.${state}`), h("strong", count(gpus[state])), ` ${nameOf(state)}`], { title: MEANINGS[state] }))),
  ];
}

/** @param {GpusReply} reply */
function models({ models }) {
  offer("fit-model", models.map(({ model }) => model));
  if (!models.length) return h("p.muted", "There are no GPUs here.");
  models.sort((a, b) => b.gpus.total - a.gpus.total);
  return table(["Model", "States", "#Idle", "#Most idle on a node"],
    models.map(({ model, gpus, max_idle_on_node }) => [model, bar(gpus), idleOf(gpus), count(max_idle_on_node)]));
}

/** A row for each GPU model. @param {Partition} partition @returns {Content[][]} */
function partitionRows({ name, state, hidden, is_default, gpu_models, cpus, pending_gpus }) {
  const notes = [state !== "UP" && state, is_default && "default", hidden && "hidden"];
  const title = [h("strong", name), notes.map((note) => note && [" ", h("span.tag", note)])];
  /** @type {Content[][]} */
  const rows = gpu_models.map(({ model, gpus }) => [model, bar(gpus), idleOf(gpus)]);
  if (!rows.length) rows.push([h("span.muted", "no GPUs"), "", ""]);
  return rows.map((row, i) => (i ? ["", ...row, "", ""] : [title, ...row, count(pending_gpus), idleOf(cpus)]));
}

/** @param {PartitionsReply} reply */
function partitions({ partitions }) {
  offer("partition", partitions.map(({ name }) => name));
  const shown = partitions.filter(({ name }) => [name, ""].includes(chosenPartition()));
  shown.sort((a, b) => b.gpus.total - a.gpus.total);
  return table(["Partition", "Model", "States", "#Idle", "#Pending", "#Idle CPUs"], shown.flatMap(partitionRows));
}

/** @param {UsersReply} reply */
function users({ users, total_size }) {
  if (!users.length) return h("p.muted", "Nobody has an unfinished job.");
  const most = Math.max(1, users[0].gpus.running);
  return [
    table(["User", "Share", "#Running GPUs", "#Suspended", "#Pending", "#Eligible"], users.map(({ name, gpus }) => [
      link("user", name),
      h("div.bar", gpus.running > 0 && h("i.allocated", "", { style: `width: ${(100 * gpus.running) / most}%` })),
      h("strong", count(gpus.running)), count(gpus.suspended), count(gpus.pending), count(gpus.pending_eligible),
    ])),
    total_size > users.length && h("p.muted", `The first ${users.length} of ${plural(total_size, "user")}.`),
  ];
}

export function startGpus() {
  new Panel(() => get("gpus", { partition: chosenPartition() }), { summary, models });
  new Panel(() => get("partitions"), { partitions });
  new Panel(() => get("users", { partition: chosenPartition(), page_size: `${MOST_USERS}` }), { users });
}
