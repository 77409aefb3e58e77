// When GPUs come free, if each job runs to its time limit.

import { addressOf } from "../state/address.js";
import { h } from "./dom.js";
import { count, date, duration, plural, secondsUntil } from "./format.js";
import { GPU_FIELDS, gpusOf } from "./job_table.js";
import { jobLink, link, nodeLinks } from "./links.js";
import { answer, meter, none, section } from "./parts.js";
import { ask } from "../state/queries.js";
import { table } from "./tables.js";

const MOST_JOBS = 12;
const FIELDS = `id,raw_id,nodes,expected_end_time,${GPU_FIELDS}`;

/** @param {JobsReply} reply @param {Query} filter */
function ends({ jobs, total_size }, filter) {
  let freed = 0;
  const rows = jobs.flatMap((job) => (job.expected_end_time
    ? { job, seconds: Math.max(0, secondsUntil(job.expected_end_time)), freed: (freed += job.gpus ?? 0) }
    : []));
  if (!rows.length) return none(total_size ? "No running job with GPUs has a time limit." : "No job with GPUs is running here.");
  const last = Math.max(60, ...rows.map(({ seconds }) => seconds));
  const within = (/** @type {number} */ seconds) => (seconds < 60 ? "any moment" : `within ${duration(seconds)}`);
  return [
    table([
      { title: "Job", cell: ({ job }) => jobLink(job.id) },
      { title: "GPUs", cell: ({ job }) => gpusOf(job) },
      { title: "Nodes", cell: ({ job }) => nodeLinks(job.nodes, 1) },
      { title: `From now to ${duration(last)}`, isWide: true, cell: ({ seconds }) => meter(seconds / last, within(seconds)) },
      { title: "Free", cell: ({ job, seconds }) => [within(seconds), h("small", date(job.expected_end_time))] },
      { title: "Freed by then", isNumber: true, cell: (row) => h("strong.free", `+${count(row.freed)}`) },
    ], rows, ({ job }) => job.raw_id),
    none([
      "Jobs often end before their time limit, waiting jobs get the GPUs first, and a draining node gives none. ",
      link(addressOf("jobs", "", filter), `${total_size > rows.length ? "All" : "The"} ${plural(total_size, "running job")} with GPUs`),
    ]),
  ];
}

/** @param {string} [partition] */
export function timeline(partition) {
  const filter = { partition, phase: "running", min_gpus: "1", order: "end_time" };
  return section("timeline", "When GPUs come free",
    answer(ask("jobs", { ...filter, fields: FIELDS, page_size: `${MOST_JOBS}`, skip: "0" }), "jobs", (reply) => ends(reply, filter)));
}
