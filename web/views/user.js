// One user's limits, and their running, waiting and finished jobs.

import { addressOf } from "../state/address.js";
import { h } from "../parts/dom.js";
import { count, date, hours, percent, plural } from "../parts/format.js";
import { choice, filters, searchField } from "../parts/forms.js";
import { glossary } from "../parts/glossary.js";
import { splits } from "../parts/gpu_hours.js";
import { COLUMNS, fieldsOf, gpuFilter, jobFilters, jobTable, orderChoice } from "../parts/job_table.js";
import { coverage } from "./jobs.js";
import { limitTable } from "./limits.js";
import { link } from "../parts/links.js";
import { answer, figure, meter, none, section, viewTitle } from "../parts/parts.js";
import { ask } from "../state/queries.js";
import { reservations } from "./reservations.js";
import { measuresGpus } from "../state/session.js";
import { Page, table } from "../parts/tables.js";

const { id, name, partition, state, gpus, use, time, submitted, ended, nodes, log, place } = COLUMNS;
const LISTS = [
  { key: "running", title: "Running", route: "jobs", phase: "running,suspended", columns: [id, name, partition, state, gpus, use, time, nodes] },
  { key: "pending", title: "Waiting", route: "jobs", phase: "pending", columns: [id, name, partition, gpus, submitted, { ...place, title: "Why it waits" }] },
  { key: "finished", title: "Finished", route: "history", phase: "", columns: [id, name, partition, state, gpus, time, ended, log] },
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

/** @param {ReportReply} reply @param {Query} filter */
function waste({ total, since }, filter) {
  if (!total.runs) return none(`No job of this user has held a GPU since ${date(since)}.`);
  return [
    h("div.figures", figure(hours(total.gpu_hours), `GPU-hours since ${date(since)}`)),
    splits(total),
    h("p.actions", [
      link(addressOf("report", "", filter), "By day"),
      link(addressOf("history", "", { ...filter, phase: "failed" }), "Failed jobs"),
    ]),
  ];
}

/** @param {number} [ratio] */
const partOfWhole = (ratio) => (ratio === undefined ? "–" : percent(ratio));

/** @param {SharesReply} reply */
const fairShares = ({ shares }) => (shares.length ? [
  table([
    { title: "Of", cell: ({ account, user, partition }) => (user ? [h("bdi", user), h("small", `in ${account}${partition ? `, partition ${partition}` : ""}`)] : `Account ${account}`) },
    { title: "Share", isNumber: true, cell: ({ shares_ratio }) => partOfWhole(shares_ratio) },
    { title: "Use", isNumber: true, cell: ({ usage_ratio }) => partOfWhole(usage_ratio) },
    { title: "Factor", isWide: true, cell: ({ factor }) => factor !== undefined && [factor.toFixed(2), meter(factor, `${factor.toFixed(2)} of 1`)] },
  ], shares.filter(({ depth }) => depth > 0), ({ account, user, partition }) => [account, user, partition].join(" ")),
  none("Use beyond the share lowers the factor, and with it the priority of the user's jobs."),
] : none("This user has no share."));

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
      link(addressOf("fit", "", { user: name, partition: query.partition }), "Find GPUs for this user"),
      link(addressOf("events", "", { user: name }), "Events"),
      measuresGpus() && link(addressOf("unused", "", { user: name }), "Unused GPUs"),
    ]),
    section("waste", "Where their GPU-hours went", answer(ask("report", { users: name, partitions: query.partition, fields: "name" }), "GPU-hours",
      (reply) => waste(reply, { user: name, partition: query.partition })), true),
    // It costs a lookup, so a refresh does not repeat it.
    section("shares", "Fair share", answer(ask("fairshare", { user: name }, { isSettled: () => true }), "shares", fairShares), true),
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
