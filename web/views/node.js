// One node, in a panel over the map.

import { addressOf, here } from "../state/address.js";
import { facts, h, joined } from "../parts/dom.js";
import { bytes, count, date, plural } from "../parts/format.js";
import { gpuBar, statesInWords } from "../parts/gpu_states.js";
import { GPU_FIELDS, badge, gpusOf } from "../parts/job_table.js";
import { jobLink, link, partitionLinks, userLink } from "../parts/links.js";
import { answer, none } from "../parts/parts.js";
import { ask } from "../state/queries.js";
import { askReservations } from "./reservations.js";
import { table } from "../parts/tables.js";

const MOST_JOBS = 20;
const JOB_FIELDS = `id,raw_id,state,phase,user,nodes,expected_end_time,${GPU_FIELDS}`;

/** In the words of `sinfo`. @param {ClusterNode} node */
export function stateOf({ state, flags, outage, partition_state }) {
  const words = [state, ...flags].map((word) => (word === "DRAIN" && outage?.startsWith("drain") ? outage : word.replaceAll("_", " ")));
  return [...words, ...(partition_state ? [`partition ${partition_state}`] : [])].join(", ").toLowerCase();
}

/** @param {ClusterNode} node */
export const gpusInWords = (node) => node.gpu_models.map(({ model, gpus }) => `${model}: ${statesInWords(gpus)}`).join("; ");

/** @param {ReservationsReply} reply @param {string} node */
function reservationsOf({ reservations }, node) {
  const own = reservations.filter(({ nodes }) => nodes.includes(node));
  return joined(own.slice(0, 5).map(({ name, start_time }) => `${name} from ${date(start_time)}`), "; ");
}

/** @param {ClusterNode} node */
function details(node) {
  return [
    node.gpus.total > 0 && gpuBar(node.gpus),
    facts({
      State: stateOf(node),
      Reason: node.reason && h("bdi", node.reason),
      Since: date(node.reason_time),
      "Set by": node.reason_user && h("bdi", node.reason_user),
      GPUs: gpusInWords(node),
      "Idle CPUs": `${count(node.cpus.idle)} of ${count(node.cpus.total)}`,
      "Idle memory": `${bytes(node.memory.idle_bytes)} of ${bytes(node.memory.total_bytes)}`,
      Partitions: partitionLinks(node.partitions),
      Features: node.features.join(", "),
      Reservations: answer(askReservations(), "reservations", (reply) => reservationsOf(reply, node.name)),
    }),
    node.outages.length > 0 && [h("h4", "Outages"), h("div.outages", table([
      { title: "From", cell: ({ start_time }) => date(start_time) },
      { title: "Until", cell: ({ end_time }) => date(end_time) ?? "now" },
      { title: "Why", cell: ({ state, reason }) => [state, h("small", h("bdi", reason))] },
    ], node.outages.toReversed(), ({ start_time, state }) => `${start_time} ${state}`))],
  ];
}

/** @param {JobsReply} reply @param {string} node */
function jobsOn({ jobs, total_size }, node) {
  if (!total_size) return none("No job that you may see is on it.");
  return [
    table([
      { title: "Job", cell: (job) => [jobLink(job.id), job.state !== "RUNNING" && [" ", badge(job)]] },
      { title: "User", cell: ({ user }) => userLink(user) },
      { title: "GPUs", cell: (job) => [gpusOf(job), job.nodes.length > 1 && h("small", `on ${plural(job.nodes.length, "node")}`)] },
      { title: "Ends by", cell: ({ expected_end_time }) => date(expected_end_time) },
    ], jobs, ({ raw_id }) => raw_id),
    total_size > jobs.length && none(link(addressOf("jobs", "", { node }), `All ${plural(total_size, "job")}`)),
  ];
}

/** @param {Address} address */
export function nodePanel({ name, query }) {
  const jobs = ask("jobs", { node: name, phase: "running,suspended", fields: JOB_FIELDS, page_size: `${MOST_JOBS}`, skip: "0" });
  /** @type {import("../state/queries.js").ApiQuery<NodeReply>} */
  const node = ask(`nodes/${encodeURIComponent(name)}`, { partition: query.partition });
  return h("div.panel", [
    h("div.heading", [h("h3", `Node ${name}`, { id: "node-title" }), h("a.button", "Close", { href: addressOf("nodes", "", query) })]),
    answer(node, "nodes", (reply) => details(reply.node)),
    !node.error && [
      h("h4", "Jobs"),
      answer(jobs, "jobs", (reply) => jobsOn(reply, name)),
      h("p.actions", [
        link(addressOf("history", "", { node: name }), "Jobs that finished on it"),
        link(addressOf("events", "", { nodes: name }), "Its events"),
      ]),
    ],
  ], { id: "node", role: "dialog", "aria-labelledby": "node-title", tabindex: "-1" });
}

/** The panel covers part of the page, so Tab goes round within it. @param {HTMLElement} panel @param {KeyboardEvent} event */
function tabWithin(panel, event) {
  const controls = [...panel.querySelectorAll(/** @type {"a"} */ ("a, button"))];
  const at = controls.findIndex((control) => control === document.activeElement);
  event.preventDefault();
  controls.at(event.shiftKey ? Math.max(at, 0) - 1 : (at + 1) % controls.length)?.focus();
}

export function startNode() {
  document.addEventListener("keydown", (event) => {
    const panel = document.getElementById("node");
    if (panel && event.key === "Escape") location.hash = addressOf("nodes", "", here().query);
    if (panel && event.key === "Tab" && !document.activeElement?.closest("#sign-in")) tabWithin(panel, event);
  });
}
