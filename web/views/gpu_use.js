// What held GPUs do: for one job, and the list of those that do nothing.

import { changed } from "../state/address.js";
import { facts, h, joined } from "../parts/dom.js";
import { ago, bytes, count, duration, percent, plural } from "../parts/format.js";
import { choice, field, filters } from "../parts/forms.js";
import { glossary } from "../parts/glossary.js";
import { COLUMNS, fieldsOf, jobTable, unsortable } from "../parts/job_table.js";
import { countLink, nodeLink, nodeLinks, userLink } from "../parts/links.js";
import { answer, figure, meter, none, section, viewTitle } from "../parts/parts.js";
import { ask } from "../state/queries.js";
import { measuresGpus, session } from "../state/session.js";
import { Page, table } from "../parts/tables.js";

const MOST_NODES = 8;

/** @param {GpuUsage} usage */
const unusedByNode = ({ unused_by_node }) => joined([
  ...unused_by_node.slice(0, MOST_NODES).map(({ node, gpu_indices }) => [nodeLink(node), ` GPU ${gpu_indices.join(", ")}`]),
  unused_by_node.length > MOST_NODES && plural(unused_by_node.length - MOST_NODES, "more node"),
], "; ");

/** @param {GpuUsage} usage */
const whyUnmeasured = ({ unmeasured_gpus, unmeasured_explanation }) =>
  unmeasured_explanation && joined([unmeasured_gpus > 0 && plural(unmeasured_gpus, "GPU"), unmeasured_explanation], ": ");

/** @param {GpuUsage} usage */
export function gpuUse(usage) {
  const { busy_ratio, memory_bytes, measured_gpus, unused_gpus } = usage;
  return section("use", `GPU use over ${duration(usage.window_seconds)}`, facts({
    Busy: busy_ratio !== undefined && [`${percent(busy_ratio)} on ${plural(measured_gpus, "GPU")}`, meter(busy_ratio, percent(busy_ratio))],
    "GPU memory": memory_bytes !== undefined && bytes(memory_bytes),
    Unused: unused_gpus > 0 && [h("strong.error", plural(unused_gpus, "GPU")), h("small", unusedByNode(usage))],
    Unmeasured: whyUnmeasured(usage),
    Stale: usage.stale && usage.measured_at && `measured ${ago(usage.measured_at)}`,
  }));
}

/** @param {UnusedReply} reply */
const totals = ({ unused_gpus, measured_gpus, unmeasured_gpus, unused_below, window_seconds, snapshot }) => [
  h("div.figures", [
    measured_gpus ? figure(countLink(unused_gpus, changed({ unmeasured: "" })), `of ${plural(measured_gpus, "measured GPU")} unused`) : figure("No", "held GPU is measured"),
    figure(countLink(unmeasured_gpus, changed({ unmeasured: "true" })), "unmeasured"),
  ]),
  none(`A held GPU is unused if it stayed below ${+(100 * unused_below).toFixed(2)}% for ${duration(window_seconds)}.`),
  snapshot.stale && snapshot.collected_at && h("p.verdict", `These figures are stale: they were read ${ago(snapshot.collected_at)}.`),
];

/** @param {UnusedReply} reply */
function byUser({ users }) {
  const page = new Page(10, "users_page");
  return users.length > 0 && section("unused-users", "By user", [
    table([
      { title: "User", cell: ({ name }) => userLink(name) },
      { title: "Unused share", isWide: true, cell: (user) => meter(user.unused_gpus / user.measured_gpus, percent(user.unused_gpus / user.measured_gpus), true) },
      { title: "Unused", isNumber: true, cell: ({ unused_gpus }) => h("strong", count(unused_gpus)) },
      { title: "Measured", isNumber: true, cell: ({ measured_gpus }) => count(measured_gpus) },
      { title: "Jobs", isNumber: true, cell: ({ name, jobs }) => countLink(jobs, changed({ user: name })) },
    ], page.slice(users), ({ name }) => name),
    page.links(users.length, "user"),
  ]);
}

const { id, name, user, partition, gpus, use, time } = COLUMNS;
const OF_EACH_JOB = [id, name, user, partition, gpus, use, time];
/** @type {Column<Job>} */
const where = { title: "Unused", fields: "gpu_usage,nodes", isWide: true, cell: ({ gpu_usage, nodes }) => (gpu_usage?.unused_by_node.length ? unusedByNode(gpu_usage) : nodeLinks(nodes)) };
/** @type {Column<Job>} */
const why = {
  title: "Unmeasured", fields: "gpu_usage", isWide: true,
  cell: ({ gpu_usage }) => gpu_usage && whyUnmeasured(gpu_usage),
};

/** @type {View} */
export function unused({ query: { user, account, partition, unmeasured } }) {
  const title = viewTitle(partition ? `Unused GPUs in ${partition}` : "Unused GPUs");
  if (session.status && !measuresGpus()) {
    return [title, h("section", none("This daemon does not measure what GPUs do. An admin can turn that on with gpu-usage-url."), { id: "unused" })];
  }
  const [page, columns] = [new Page(50), unsortable([...OF_EACH_JOB, unmeasured ? why : where])];
  /** @type {import("../state/queries.js").ApiQuery<UnusedReply>} */
  const apiQuery = ask("unused", { user, account, partition, unmeasured, fields: fieldsOf(columns), ...page.parameters });
  return [
    title,
    h("section", [
      filters("unused-form", "Unused GPUs", [field("User", "user"), field("Account", "account"), choice("List", "unmeasured", [["", "unused GPUs"], ["true", "unmeasured GPUs"]])]),
      answer(apiQuery, "jobs", totals),
    ], { id: "unused" }),
    apiQuery.reply && [
      !unmeasured && byUser(apiQuery.reply),
      section("unused-jobs", unmeasured ? "Jobs with unmeasured GPUs" : "By job", jobTable(columns, apiQuery.reply, page)),
    ],
    glossary("unused", "unmeasured"),
  ];
}
