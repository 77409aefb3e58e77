// When GPUs come free, if each job runs to its time limit.

import { addressOf } from "../state/address.js";
import { h, joined } from "./dom.js";
import { count, date, duration, plural, secondsUntil } from "./format.js";
import { jobLink, link } from "./links.js";
import { answer, meter, none, section } from "./parts.js";
import { ask } from "../state/queries.js";
import { table } from "./tables.js";

/** @param {string} time */
const within = (time) => (secondsUntil(time) < 60 ? "any moment" : `within ${duration(secondsUntil(time))}`);

/** @param {FreedReply} reply @param {Query} filter */
function steps({ steps, allocated_gpus, freed_gpus, unavailable_gpus, unlimited_gpus, unknown_gpus }, filter) {
  if (!allocated_gpus) return none("No job holds such a GPU here.");
  return [
    steps.length > 0 && table([
      { title: "Free", cell: ({ time = "" }) => [within(time), h("small", date(time))] },
      { title: "Jobs", cell: ({ jobs, job_ids }) => [joined(job_ids.map((id) => jobLink(id))), jobs > job_ids.length && h("small", `${plural(jobs, "job")} in all`)] },
      { title: "GPUs", isNumber: true, cell: ({ gpus }) => count(gpus) },
      { title: "Of the allocated", isWide: true, cell: ({ gpus_by_then }) => meter(gpus_by_then / allocated_gpus, `${count(gpus_by_then)} of ${count(allocated_gpus)}`) },
      { title: "Freed by then", isNumber: true, cell: ({ gpus_by_then }) => h("strong.free", `+${count(gpus_by_then)}`) },
      { title: "Most free on a node", isNumber: true, cell: ({ most_on_a_node }) => count(most_on_a_node) },
    ], steps, ({ time = "" }) => time),
    h("p", [`Of ${plural(allocated_gpus, "allocated GPU")}, `, joined([
      `${count(freed_gpus)} come free by their time limits`,
      unavailable_gpus > 0 && link(addressOf("nodes", "", { ...filter, available: "false", gpu_state: "allocated" }),
        `${count(unavailable_gpus)} are on nodes that take no other job`),
      unlimited_gpus > 0 && `${count(unlimited_gpus)} have no time limit`,
      unknown_gpus > 0 && `${count(unknown_gpus)} are held by no known job`,
    ]), "."]),
    none("Jobs often end before their time limit, and waiting jobs get the GPUs first."),
  ];
}

/** @param {{partition?: string, gpu_model?: string}} filter @param {Content} [form] */
export const timeline = (filter, form) => section("timeline",
  joined(["When", filter.gpu_model, "GPUs come free", filter.partition && `in ${filter.partition}`], " "),
  [form, answer(ask("freed-gpus", filter), "jobs", (reply) => steps(reply, filter))]);
