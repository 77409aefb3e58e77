// One user's limits, and their running, waiting and finished jobs.

import { addressOf } from "../state/address.js";
import { h } from "../parts/dom.js";
import { count, plural } from "../parts/format.js";
import { choice, filters, searchField } from "../parts/forms.js";
import { glossary } from "../parts/glossary.js";
import { COLUMNS, fieldsOf, gpuFilter, jobFilters, jobTable, orderChoice } from "../parts/job_table.js";
import { coverage } from "./jobs.js";
import { limitTable } from "./limits.js";
import { link } from "../parts/links.js";
import { answer, none, section, viewTitle } from "../parts/parts.js";
import { ask } from "../state/queries.js";
import { reservations } from "./reservations.js";
import { measuresGpus } from "../state/session.js";
import { Page } from "../parts/tables.js";

const { id, name, partition, state, gpus, use, time, submitted, ended, nodes, place } = COLUMNS;
const LISTS = [
  { key: "running", title: "Running", route: "jobs", phase: "running,suspended", columns: [id, name, partition, state, gpus, use, time, nodes] },
  { key: "pending", title: "Waiting", route: "jobs", phase: "pending", columns: [id, name, partition, gpus, submitted, { ...place, title: "Why it waits" }] },
  { key: "finished", title: "Finished", route: "history", phase: "", columns: [id, name, partition, state, gpus, time, ended] },
];

/** @param {LimitsReply} reply */
function limits({ limits }) {
  if (!limits.length) return none("No limit is known for this user.");
  const share = (/** @type {Limit} */ { used = 0, limit }) => (limit ? used / limit : 1);
  const counted = limits.filter(({ used }) => used !== undefined).sort((a, b) => share(b) - share(a));
  const others = limits.filter(({ used }) => used === undefined);
  return [
    counted.length > 0 && limitTable(counted),
    others.length > 0 && h("details", [
      h("summary", `${plural(others.length, "limit")} on each job, or whose use is not shown`),
      limitTable(others),
    ], { open: !counted.length && "" }),
  ];
}

/** @param {(typeof LISTS)[number]} list @param {Query} query */
function jobs({ key, title, route, phase, columns }, query) {
  const page = new Page(20, `${key}_page`);
  /** @type {import("../state/queries.js").ApiQuery<HistoryReply>} */
  const apiQuery = ask(route, { ...jobFilters(query), phase, fields: fieldsOf(columns), ...page.parameters });
  return section(key, [title, apiQuery.reply && h("span.muted", ` ${count(apiQuery.reply.total_size)}`)],
    answer(apiQuery, "jobs", (reply) => [jobTable(columns, reply, page), coverage(reply)]));
}

/** @type {View} */
export function user({ name, query }) {
  const shown = LISTS.filter(({ key }) => key === query.phase);
  return [
    viewTitle(["User ", h("bdi", name)]),
    h("p.actions", [
      link(addressOf("fit", "", { gpus: "1", user: name, partition: query.partition }), "Find GPUs for this user"),
      measuresGpus() && link(addressOf("unused", "", { user: name }), "Unused GPUs"),
    ]),
    section("limits", "Limits", answer(ask("limits", { user: name }), "limits", limits)),
    h("section", filters("user-form", "The user's jobs", [
      searchField("Search the jobs", "Part of an id or name"),
      choice("State", "phase", [["", "any"], ["running", "running"], ["pending", "waiting"], ["finished", "finished"]]),
      gpuFilter(),
      orderChoice("each list's own"),
    ]), { id: "user-filters" }),
    (shown.length ? shown : LISTS).map((list) => jobs(list, { ...query, user: name })),
    reservations(name),
    glossary("QOS", "eligible", "suspended", "array"),
  ];
}
