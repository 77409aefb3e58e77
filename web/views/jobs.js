// The queue, and the jobs that have finished.

import { h } from "../parts/dom.js";
import { date } from "../parts/format.js";
import { choice, field, filters, searchField } from "../parts/forms.js";
import { glossary } from "../parts/glossary.js";
import { COLUMNS, fieldsOf, gpuFilter, jobFilters, jobTable, linkedFilters, orderChoice } from "../parts/job_table.js";
import { jobLink } from "../parts/links.js";
import { answer, none, viewTitle } from "../parts/parts.js";
import { ask } from "../state/queries.js";
import { Page } from "../parts/tables.js";

const PAGE_SIZE = 50;
const { id, name, user, partition, state, gpus, use, time, ended, nodes, place } = COLUMNS;
const OF_QUEUE = [id, name, user, partition, state, gpus, use, time, place];
const OF_HISTORY = [id, name, user, partition, state, gpus, time, ended, nodes];

/** The lists lack a job that is very new or long gone, and its own view looks it up. @param {string} [q] */
const wayToJob = (q = "") => /^\d+([_+]\d+)?$/.test(q) && h("p", jobLink(q, `Open job ${q}`));

/** @type {View} */
export function jobs({ query }) {
  const page = new Page(PAGE_SIZE);
  const phase = query.phase === "all" ? "" : query.phase ?? (query.state ? "" : "running,pending,suspended,unknown");
  return [
    viewTitle(query.partition ? `Jobs in ${query.partition}` : "Jobs"),
    h("section", [
      filters("job-form", "Jobs", [
        searchField("Search", "Part of an id, name or user"),
        field("User", "user"),
        linkedFilters(query),
        choice("State", "phase", [
          ["", "unfinished"], ["running", "running"], ["pending", "pending"], ["suspended", "suspended"], ["all", "just finished too"],
        ]),
        gpuFilter(),
        orderChoice("oldest first"),
      ]),
      wayToJob(query.q),
      answer(ask("jobs", { ...jobFilters(query), phase, state: query.state, fields: fieldsOf(OF_QUEUE), ...page.parameters }), "jobs",
        (reply) => jobTable(OF_QUEUE, reply, page)),
    ], { id: "jobs" }),
    glossary("pending", "eligible", "suspended", "array", "QOS"),
  ];
}

/** "6h" or "2d" counts back from when the query is sent. @param {string} [since] */
function timeOf(since) {
  const [, amount, unit] = since?.match(/^(\d{1,4})([hd])$/) ?? [];
  return amount ? new Date(Date.now() - Number(amount) * (unit === "d" ? 24 : 1) * 3600_000).toISOString() : since;
}

/** @param {HistoryReply} reply */
export const coverage = ({ covered_since }) => covered_since && none(`Jobs that ended before ${date(covered_since)} may be missing.`);

/** @type {View} */
export function finishedJobs({ query }) {
  const page = new Page(PAGE_SIZE);
  const { phase, state: slurmState, since, until } = query;
  const apiQuery = ask("history", { ...jobFilters(query), phase, state: slurmState, since, until, fields: fieldsOf(OF_HISTORY), ...page.parameters },
    { more: () => ({ since: timeOf(since) }) });
  return [
    viewTitle(query.partition ? `Finished jobs in ${query.partition}` : "Finished jobs"),
    h("section", [
      filters("history-form", "Finished jobs", [
        searchField("Search", "Part of an id, name or user"),
        field("User", "user"),
        linkedFilters(query),
        choice("Outcome", "phase", [["", "any"], ["succeeded", "succeeded"], ["failed", "failed"], ["cancelled", "cancelled"]]),
        choice("Ended", "since", [["", "at any time"], ["1h", "in the last hour"], ["6h", "in the last 6 hours"], ["1d", "in the last day"], ["7d", "in the last week"]]),
        gpuFilter(),
        orderChoice("last ended first"),
      ]),
      wayToJob(query.q),
      answer(apiQuery, "finished jobs", (reply) => [jobTable(OF_HISTORY, reply, page), coverage(reply)]),
    ], { id: "history" }),
  ];
}
