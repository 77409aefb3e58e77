// The cluster's health: nodes by status, why they are out, which kill jobs, and where GPUs are short.

import { addressOf } from "../state/address.js";
import { bar, legend } from "../parts/bars.js";
import { h, joined } from "../parts/dom.js";
import { UNKNOWN, count, date, hours, percent, plural, secondsUntil } from "../parts/format.js";
import { glossary } from "../parts/glossary.js";
import { countLink, link, nodeLink, partitionLink, waitingJobs } from "../parts/links.js";
import { askPartitions } from "../parts/partitions.js";
import { answer, figure, meter, none, section, viewTitle } from "../parts/parts.js";
import { ask } from "../state/queries.js";
import { Page, table } from "../parts/tables.js";

const OUTAGES = ["draining", "drained", "failing", "down"];
export const NODE_STATUSES = ["idle", "mixed", "allocated", "reserved", "powered_down", "unavailable", ...OUTAGES];
const MOST_AT_A_GLANCE = 5;

/** @param {ReasonsReply} reply @param {string} [partition] */
function statuses({ node_count, nodes_by_status, nodes_in_outage }, partition) {
  const parts = NODE_STATUSES.filter((key) => nodes_by_status[key]).map((key) => ({
    key, label: key.replace("_", " "), value: nodes_by_status[key], text: count(nodes_by_status[key]), href: addressOf("nodes", "", { partition, status: key }),
  }));
  const out = countLink(nodes_in_outage, addressOf("nodes", "", { partition, status: OUTAGES.join() }));
  return [
    h("div.figures", figure(h(nodes_in_outage ? "span.error" : "span.free", out), `of ${plural(node_count, "node")} down or drained`)),
    bar(parts, node_count),
    legend(parts),
  ];
}

/** @param {string} [partition] @returns {Record<string, Column<Api<"NodeReason">>>} */
const reasonColumns = (partition) => ({
  reason: { title: "Reason", isWide: true, cell: ({ reason, outages }) => [h("bdi", reason || "None given"), h("small", outages.join(", "))] },
  count: { title: "Nodes", isNumber: true, cell: ({ reason, outages, node_count }) => countLink(node_count, addressOf("nodes", "", { partition, reason, status: reason ? "" : outages.join() })) },
  gpus: { title: "GPUs", isNumber: true, cell: ({ gpus }) => count(gpus) },
  since: { title: "Since", cell: ({ since }) => date(since) ?? UNKNOWN },
  users: { title: "Set by", cell: ({ users }) => joined(users.map((name) => h("bdi", name))) },
  nodes: { title: "Node list", isWide: true, cell: ({ nodes }) => nodes },
});

/** @param {ReasonsReply} reply @param {string} [partition] */
function commonestReasons({ reasons, total_size }, partition) {
  const columns = reasonColumns(partition);
  return total_size > 0 && [
    table([columns.reason, columns.count, columns.gpus, columns.since], reasons, ({ reason }) => reason),
    h("p", link(addressOf("reasons", "", { partition }), total_size > reasons.length ? `All ${count(total_size)} reasons, with their nodes` : "Each reason, with its nodes")),
  ];
}

const coversWeek = (since = "") => secondsUntil(since) <= -7 * 86_400;

/** @param {Page} page */
function failingNodes(page) {
  /** @type {import("../state/queries.js").ApiQuery<FailingReply>} */
  const apiQuery = ask("failing-nodes", { fields: "name,message,lost_gpu_hours,since" });
  return answer(apiQuery, "failed jobs", ({ nodes, covered_since }) => (nodes.length ? [
    table([
      { title: "Node", cell: ({ name }) => nodeLink(name) },
      { title: "Evidence", isWide: true, cell: ({ name, message, since }) => [message, " ", link(addressOf("history", "", { node: name, phase: "failed", since }), "Its failed jobs")] },
      { title: "GPU-hours lost", isNumber: true, cell: ({ lost_gpu_hours }) => hours(lost_gpu_hours) },
    ], page.slice(nodes), ({ name }) => name),
    page.links(nodes.length, "node"),
  ] : none(`${coversWeek(covered_since) ? "In the last week" : `Since ${date(covered_since)}`}, no node has failed more runs than chance explains.`)));
}

/** @param {string} [partition] */
export const health = (partition) => section("health", "Nodes", answer(
  /** @type {import("../state/queries.js").ApiQuery<ReasonsReply>} */
  (ask("node-reasons", { partition, fields: "reason,outages,node_count,gpus,since", page_size: `${MOST_AT_A_GLANCE}`, skip: "0" })),
  "nodes", (reply) => [statuses(reply, partition), commonestReasons(reply, partition)]), true);

/** @param {PartitionsReply} reply @param {string} [chosen] */
function shortages({ partitions }, chosen) {
  const shown = partitions.filter(({ name }) => !chosen || name === chosen);
  if (shown.some(({ missing_gpus }) => missing_gpus === undefined)) return none("What the waiting jobs ask for is not known.");
  // One without usable GPUs has no ratio, and comes first.
  const ratio = (/** @type {Partition} */ { demand_ratio }) => demand_ratio ?? Number.MAX_VALUE;
  const [short, page] = [shown.filter(({ missing_gpus }) => missing_gpus).sort((a, b) => ratio(b) - ratio(a)), new Page(MOST_AT_A_GLANCE, "demand_page")];
  if (!short.length) return none("Eligible jobs ask for no more GPUs than are free.");
  const words = (/** @type {Partition} */ { demand_ratio, usable_gpus }) =>
    (demand_ratio === undefined ? "it has no usable GPU" : `${percent(demand_ratio)} of its ${count(usable_gpus)} usable`);
  return [
    table([
      { title: "Partition", cell: ({ name }) => partitionLink(name) },
      { title: "Eligible GPUs", isNumber: true, cell: ({ name, eligible_gpus }) => countLink(eligible_gpus, waitingJobs({ partition: name })) },
      { title: "Against what it has", isWide: true, cell: (one) => [words(one), meter(ratio(one), words(one), ratio(one) >= 1)] },
      { title: "Short by", isNumber: true, cell: ({ missing_gpus }) => h("strong", count(missing_gpus)) },
    ], page.slice(short), ({ name }) => name),
    page.links(short.length, "partition"),
  ];
}

/** @param {string} [partition] */
export const demand = (partition) => h("div.half.column", [
  section("demand", "Short of GPUs", answer(askPartitions(), "partitions", (reply) => shortages(reply, partition))),
  section("failing", partition ? "Nodes that kill jobs, in the cluster" : "Nodes that kill jobs", failingNodes(new Page(MOST_AT_A_GLANCE, "failing_page"))),
], { id: "troubles" });

/** As `sinfo -R`. @type {View} */
export function reasons({ query: { partition } }) {
  const page = new Page(50);
  /** @type {import("../state/queries.js").ApiQuery<ReasonsReply>} */
  const apiQuery = ask("node-reasons", { partition, ...page.parameters });
  return [
    viewTitle(partition ? `Why nodes of ${partition} are out` : "Why nodes are out"),
    h("section", answer(apiQuery, "nodes", (reply) => [
      statuses(reply, partition),
      reply.reasons.length > 0 && table(Object.values(reasonColumns(partition)), reply.reasons, ({ reason }) => reason),
      page.links(reply.total_size, "reason"),
    ]), { id: "reasons" }),
    glossary("mixed", "drained"),
  ];
}
