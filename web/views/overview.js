// What is free, who has the rest, and when more comes free.

import { addressOf } from "../state/address.js";
import { h } from "../parts/dom.js";
import { count, plural } from "../parts/format.js";
import { glossary } from "../parts/glossary.js";
import { filters } from "../parts/forms.js";
import { gpuBar, gpuLegend } from "../parts/gpu_states.js";
import { demand, health } from "./health.js";
import { modelChoice } from "../parts/models.js";
import { countLink, link, partitionLink, userLink, waitingJobs } from "../parts/links.js";
import { askPartitions, closedNotice, isClosed } from "../parts/partitions.js";
import { answer, figure, meter, none, section, viewTitle } from "../parts/parts.js";
import { ask } from "../state/queries.js";
import { reservations } from "./reservations.js";
import { Page, table } from "../parts/tables.js";
import { timeline } from "../parts/timeline.js";

/** @param {{idle: number, total: number}} counts */
const idleOf = ({ idle, total }) => [h(idle ? "strong.free" : "span", count(idle)), h("span.muted", ` / ${count(total)}`)];

/** Rounded down, so that 100% means all. 0.29 times 100 is a little under 29. @param {number} ratio */
const wholePercent = (ratio) => `${Math.floor(100 * ratio + 1e-9)}%`;

/** @param {GpusReply} reply @param {string} [partition] */
function summary({ gpus, usable_gpus, utilization_ratio }, partition) {
  if (!gpus.total) return none("There are no GPUs here.");
  return [
    h("div.figures", [
      figure(h("span.free", count(gpus.idle)), `of ${plural(gpus.total, "GPU")} idle`),
      utilization_ratio !== undefined && figure(wholePercent(utilization_ratio), `in use: ${count(gpus.allocated)} of ${count(usable_gpus)} usable`),
    ]),
    gpuBar(gpus),
    gpuLegend(gpus, partition),
  ];
}

/** @param {GpusReply} reply @param {string} [partition] */
function models({ models }, partition) {
  if (!models.length) return none("There are no GPUs here.");
  return table([
    { title: "Model", cell: ({ model }) => link(addressOf("nodes", "", { partition, gpu_model: model }), model) },
    { title: "States", isWide: true, cell: ({ gpus }) => gpuBar(gpus) },
    { title: "Idle", isNumber: true, cell: ({ gpus }) => idleOf(gpus) },
    { title: "Most idle on a node", isNumber: true, cell: ({ max_idle_on_node }) => count(max_idle_on_node) },
  ], models.toSorted((a, b) => b.gpus.total - a.gpus.total), ({ model }) => model);
}

/** @param {Partition} partition */
function partitionTitle(partition) {
  const notes = [isClosed(partition) && partition.state, partition.is_default && "default", partition.hidden && "hidden"];
  return [partitionLink(partition.name), notes.map((note) => note && [" ", h("span.tag", note)])];
}

/** @param {PartitionsReply} reply @param {string} [chosen] */
function partitions({ partitions }, chosen) {
  const shown = partitions.filter(({ name }) => !chosen || name === chosen).sort((a, b) => b.gpus.total - a.gpus.total);
  const page = new Page(25, "partitions_page");
  return [
    table([
      { title: "Partition", cell: partitionTitle },
      {
        title: "GPUs by model",
        isWide: true,
        cell: ({ gpu_models }) => (gpu_models.length
          ? gpu_models.map(({ model, gpus }) => h("div.model", [h("span", model), gpuBar(gpus), h("span.number", idleOf(gpus))]))
          : h("span.muted", "no GPUs")),
      },
      { title: "Pending GPUs", isNumber: true, cell: ({ name, pending_gpus }) => countLink(pending_gpus, waitingJobs({ partition: name })) },
      { title: "Idle CPUs", isNumber: true, cell: ({ cpus }) => idleOf(cpus) },
    ], page.slice(shown), ({ name }) => name),
    page.links(shown.length, "partition"),
  ];
}

/** Who holds the allocated GPUs that the listed users' jobs do not. @param {UsersReply} reply @param {string} [partition] */
function nameOfRest({ snapshot, shards }, partition) {
  if (snapshot.warnings.some(({ code }) => code === "own_jobs_only" || code === "partial_jobs")) return "Jobs that are hidden from you";
  if (partition) return `Jobs of other partitions on its nodes${shards ? ", and shared GPUs" : ""}`;
  return shards ? "GPUs that jobs share" : "No job that Slurm lists";
}

/** Its rows add up to the allocated GPUs. @param {UsersReply} reply @param {Page} page @param {number} [allocated] @param {string} [partition] */
function users(reply, page, allocated = 0, partition) {
  const held = (/** @type {JobGpus} */ { running, suspended }) => running + suspended;
  /** @type {{key: string, title: Content, held: number, user?: string, gpus?: JobGpus}[]} */
  const rows = reply.users.map(({ name, gpus }) => ({ key: `user ${name}`, title: userLink(name), held: held(gpus), user: name, gpus }));
  const more = reply.total_size - rows.length;
  const all = link(addressOf("", "", { partition, users_page: `${page.number + 1}` }), `${plural(more, "more user")}`);
  if (more > 0) rows.push({ key: "more", title: all, held: held(reply.gpus) - rows.reduce((sum, row) => sum + row.held, 0) });
  if (allocated > held(reply.gpus)) rows.push({ key: "rest", title: nameOfRest(reply, partition), held: allocated - held(reply.gpus) });
  if (!rows.length) return none("No job is running or waiting here.");
  const total = Math.max(allocated, held(reply.gpus), 1);
  return table([
    { title: "User", cell: ({ title }) => title },
    { title: "Share", isWide: true, cell: (row) => meter(row.held / total, `${count(row.held)} of ${plural(total, "allocated GPU")}`) },
    { title: "GPUs held", isNumber: true, cell: (row) => h("strong", count(row.held)) },
    { title: "Pending", isNumber: true, cell: ({ user, gpus }) => gpus && countLink(gpus.pending, waitingJobs({ user, partition })) },
    { title: "Eligible", isNumber: true, cell: ({ gpus }) => gpus && count(gpus.pending_eligible) },
  ], rows, ({ key }) => key);
}

/** @type {View} */
export function overview({ query: { partition, gpu_model } }) {
  /** @type {import("../state/queries.js").ApiQuery<GpusReply>} */
  const gpus = ask("gpus", { partition });
  // Each further page makes the list longer, so that it goes on adding up.
  const page = new Page(15, "users_page");
  return [
    viewTitle(partition ? `Partition ${partition}` : "Overview"),
    closedNotice(),
    section("summary", "GPUs", answer(gpus, "GPUs", (reply) => summary(reply, partition))),
    health(partition),
    demand(partition),
    section("partitions", "By partition", answer(askPartitions(), "partitions", (reply) => partitions(reply, partition)), true),
    h("div.half.column", [
      section("models", "By model", answer(gpus, "GPUs", (reply) => models(reply, partition))),
      section("users", "Who holds them", answer(ask("users", { partition, page_size: `${page.size * page.number ** 2}` }), "users' figures",
        (reply) => users(reply, page, gpus.reply?.gpus.allocated, partition))),
    ]),
    timeline({ partition, gpu_model }, filters("timeline-form", "When GPUs come free", modelChoice(partition))),
    reservations(),
    glossary("usable", "pending", "eligible"),
  ];
}
