// The queue, and the jobs that have finished.

import { addressOf } from "../state/address.js";
import { h } from "../parts/dom.js";
import { date } from "../parts/format.js";
import { choice, field, filters, searchField } from "../parts/forms.js";
import { glossary } from "../parts/glossary.js";
import { COLUMNS, fieldsOf, gpuFilter, jobFilters, jobTable, linkedFilters, orderChoice, unsortable } from "../parts/job_table.js";
import { jobLink, link } from "../parts/links.js";
import { answer, none, section, viewTitle } from "../parts/parts.js";
import { RECENT_PERIODS, timeOf } from "../parts/periods.js";
import { ask } from "../state/queries.js";
import { Page, table } from "../parts/tables.js";

const PAGE_SIZE = 50;
const { id, name, user, partition, state, gpus, use, time, ended, nodes, log, place } = COLUMNS;
const OF_QUEUE = [id, name, user, partition, state, gpus, use, time, place];
const OF_HISTORY = [id, name, user, partition, state, gpus, time, ended, nodes, log];

/** The lists lack a job that is very new or long gone, and its own view looks it up. @param {string} [q] */
const wayToJob = (q = "") => /^\d+([_+]\d+)?$/.test(q) && h("p", jobLink(q, `Open job ${q}`));

/** The job that a search misses may just have ended. @param {Query} query */
function justEnded({ q, user, account, partition, node, min_gpus }) {
  const filter = { q, user, account, partition, node, min_gpus };
  /** @type {import("../state/queries.js").ApiQuery<HistoryReply>} */
  const apiQuery = ask("history", { ...jobFilters(filter), fields: fieldsOf(OF_HISTORY), page_size: "10", skip: "0", quick_total: "true" }, { more: () => ({ since: timeOf("1d") }) });
  return section("ended", "Ended in the last day", [
    answer(apiQuery, "finished jobs", ({ jobs }) => (jobs.length ? table(unsortable(OF_HISTORY), jobs, ({ raw_id }) => raw_id) : none("None of those matches either."))),
    h("p", link(addressOf("history", "", filter), "Search the whole history")),
  ]);
}

/** @type {View} */
export function jobs({ query }) {
  const page = new Page(PAGE_SIZE);
  const phase = query.phase === "all" ? "" : query.phase ?? (query.state ? "" : "running,pending,suspended,unknown");
  /** @type {import("../state/queries.js").ApiQuery<JobsReply>} */
  const apiQuery = ask("jobs", { ...jobFilters(query), phase, state: query.state, fields: fieldsOf(OF_QUEUE), ...page.parameters });
  return [
    viewTitle(query.partition ? `Jobs in ${query.partition}` : "Jobs"),
    h("section", [
      filters("job-form", "Jobs", [
        searchField("Search", "Part of an id, name or user"),
        field("User", "user"),
        linkedFilters(),
        choice("State", "phase", [
          ["", "unfinished"], ["running", "running"], ["pending", "pending"], ["suspended", "suspended"], ["all", "just finished too"],
        ]),
        gpuFilter(),
        orderChoice("oldest first"),
      ]),
      wayToJob(query.q),
      answer(apiQuery, "jobs", (reply) => jobTable(OF_QUEUE, reply, page)),
    ], { id: "jobs" }),
    query.q && apiQuery.reply?.total_size === 0 && justEnded(query),
    glossary("pending", "eligible", "suspended", "array", "QOS"),
  ];
}

/** @param {HistoryReply} reply */
export const coverage = ({ covered_since }) => covered_since && none(`Jobs that ended before ${date(covered_since)} may be missing.`);

/** @type {View} */
export function finishedJobs({ query }) {
  const page = new Page(PAGE_SIZE);
  const { phase, state: slurmState, since, until } = query;
  const apiQuery = ask("history", { ...jobFilters(query), phase, state: slurmState, since, until, fields: fieldsOf(OF_HISTORY), quick_total: "true", ...page.parameters },
    { more: () => ({ since: timeOf(since) }) });
  return [
    viewTitle(query.partition ? `Finished jobs in ${query.partition}` : "Finished jobs"),
    h("section", [
      filters("history-form", "Finished jobs", [
        searchField("Search", "Part of an id, name or user"),
        field("User", "user"),
        linkedFilters(),
        choice("Outcome", "phase", [["", "any"], ["succeeded", "succeeded"], ["failed", "failed"], ["cancelled", "cancelled"]]),
        choice("Ended", "since", RECENT_PERIODS),
        gpuFilter(),
        orderChoice("last ended first"),
      ]),
      wayToJob(query.q),
      answer(apiQuery, "finished jobs", (reply) => [jobTable(OF_HISTORY, reply, page), coverage(reply)]),
    ], { id: "history" }),
  ];
}
