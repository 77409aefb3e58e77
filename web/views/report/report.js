// Where the GPU-hours of a period went: over time, by group, by outcome and by use.

import { changed, here } from "../../state/address.js";
import { get } from "../../state/api.js";
import { bar } from "../../parts/bars.js";
import { download } from "./csv.js";
import { dayChart } from "./days.js";
import { h, onPress } from "../../parts/dom.js";
import { count, date, duration, hours, plural } from "../../parts/format.js";
import { choice, field, filters, inFormWords } from "../../parts/forms.js";
import { glossary } from "../../parts/glossary.js";
import { byOutcome, byUse, partsOfHours, split, splits } from "../../parts/gpu_hours.js";
import { GPU_STATES } from "../../parts/gpu_states.js";
import { link, nodeLink } from "../../parts/links.js";
import { answer, figure, none, section, viewTitle } from "../../parts/parts.js";
import { dayOf, startOfDay } from "../../parts/periods.js";
import { ask } from "../../state/queries.js";
import { Page, table } from "../../parts/tables.js";

/** @typedef {import("../../state/queries.js").ApiQuery<ReportReply>} ReportQuery */

/** @type {[string, string][]} */
const GROUPS = [["", "account"], ["user", "user"], ["partition", "partition"], ["gpu_model", "GPU model"], ["node", "node"], ["day", "day"]];
/** The groups that a report can be narrowed to. */
const FILTERS = ["account", "user", "partition"];
const GROUPS_IN_CHART = 5;

/** Why the last download failed. */
let complaint = "";

/** `until` is the last day that counts. @param {Query} query */
const requestOf = ({ since, until, user, account, partition }) =>
  ({ since: startOfDay(since), until: startOfDay(until, 1), users: user, accounts: account, partitions: partition });

function periods() {
  const now = new Date();
  const day = (/** @type {number} */ months, /** @type {number} */ date) => dayOf(new Date(now.getFullYear(), now.getMonth() + months, date));
  return h("p.actions", [
    link(changed({ since: "", until: "" }), "The last 30 days"),
    link(changed({ since: day(0, now.getDate() - 6), until: "" }), "The last 7 days"),
    link(changed({ since: day(0, 1), until: "" }), "This month"),
    link(changed({ since: day(-1, 1), until: day(0, 0) }), "Last month"),
  ]);
}

/** @param {ReportReply} reply */
const totals = ({ total, capacity, since, until }) => [
  h("div.figures", [
    figure(hours(total.gpu_hours), `GPU-hours of ${plural(total.jobs, "job")}`),
    total.median_wait_seconds !== undefined && figure(duration(total.median_wait_seconds), "median wait"),
  ]),
  none(`From ${date(since)} to ${date(until)}`),
  total.runs > 0 && splits(total),
  capacity && capacity.total > 0 && split(`All ${hours(capacity.total)} of the cluster`, partsOfHours([...GPU_STATES, "unobserved"], capacity), capacity.total),
];

/** Each of the largest groups is a report of its own. @param {ReportReply} days @param {ReportReply} groups @param {string} by @param {Query} query */
function groupChart(days, groups, by, query) {
  const series = groups.rows.filter(({ name }) => name).slice(0, GROUPS_IN_CHART).map((row) => ({
    row, apiQuery: /** @type {ReportQuery} */ (ask("report", { ...requestOf({ ...query, [by]: row.name }), group_by: "day", fields: "name,gpu_hours" })),
  }));
  const missing = series.find(({ apiQuery }) => !apiQuery.reply);
  if (missing) return answer(missing.apiQuery, "GPU-hours", () => "");
  /** @param {ReportRow} day @returns {Part[]} */
  const partsOf = (day) => [
    ...series.map(({ row, apiQuery }, index) => {
      const value = (day === days.total ? row : apiQuery.reply?.rows.find(({ name }) => name === day.name))?.gpu_hours ?? 0;
      return { key: `group${index}`, label: row.name, value, text: hours(value) };
    }),
    ...(groups.total_size > series.length ? [{ key: "others", label: "the others", value: 0, text: "" }] : []),
  ];
  return h("div.by-group", dayChart(days, partsOf, `GPU-hours of each day, by ${by}`));
}

/** @param {ReportReply} reply @param {string} by @param {Page} page */
function groupTable({ rows, total_size }, by, page) {
  const most = Math.max(...rows.map(({ gpu_hours }) => gpu_hours));
  /** @param {ReportRow} row */
  function nameOf({ name }) {
    if (!name) return "none";
    if (by === "day") return link(changed({ since: name, until: name, group_by: "" }), name);
    return FILTERS.includes(by) ? link(changed({ [by]: name }), h("bdi", name)) : by === "node" ? nodeLink(name) : name;
  }
  return [
    table([
      { title: "Name", cell: nameOf },
      { title: "GPU-hours", isNumber: true, cell: ({ gpu_hours }) => h("strong", hours(gpu_hours)) },
      { title: "By outcome", isWide: true, cell: (row) => bar(byOutcome(row), most) },
      { title: "By use", isWide: true, cell: (row) => bar(byUse(row), most) },
      { title: "Jobs", isNumber: true, cell: ({ jobs }) => count(jobs) },
      { title: "Median wait", isNumber: true, cell: ({ median_wait_seconds }) => duration(median_wait_seconds) },
    ], rows, ({ name }) => name),
    page.links(total_size, "row"),
  ];
}

/** @param {string} by @param {string} label */
const downloadButton = (by, label) => h("button", `Download CSV by ${label}`, { type: "button", "data-action": "download", "data-by": by, "data-key": by });

/** @type {View} */
export function report({ query }) {
  const [by, label] = [query.group_by ?? "account", GROUPS.find(([value]) => value === (query.group_by ?? ""))?.[1] ?? `${query.group_by}`];
  const page = new Page(25);
  /** @type {ReportQuery} */
  const days = ask("report", { ...requestOf(query), group_by: "day" });
  /** @param {Query} paging @returns {ReportQuery} */
  const askGroups = (paging) => ask("report", { ...requestOf(query), group_by: by, ...paging });
  const groups = askGroups(page.parameters);
  /** @param {string} id @param {string} title @param {(reply: ReportReply) => Content} chart @param {boolean} [isHalf] */
  const overTime = (id, title, chart, isHalf) => days.reply?.rows.length ? section(id, title, chart(days.reply), isHalf) : undefined;
  return [
    viewTitle(query.partition ? `GPU-hours in ${query.partition}` : "GPU-hours"),
    h("section", [
      filters("report-form", "The report", [
        field("From", "since", { type: "date" }), field("Through", "until", { type: "date" }),
        choice("Group by", "group_by", GROUPS), field("Account", "account"), field("User", "user"),
      ]),
      periods(),
      answer(days, "GPU-hours", totals),
    ], { id: "totals" }),
    overTime("by-outcome", "Each day, by outcome", (reply) => dayChart(reply, byOutcome, "GPU-hours of each day, by outcome"), true),
    overTime("by-use", "Each day, by use", (reply) => dayChart(reply, byUse, "GPU-hours of each day, by use"), true),
    FILTERS.includes(by) && overTime("by-group", `Each day, by ${label}`, (reply) =>
      answer(askGroups({ ...page.parameters, skip: "0" }), "GPU-hours", (largest) => groupChart(reply, largest, by, query))),
    !days.error && section("groups", `By ${label}`, answer(groups, "GPU-hours", (reply) => (reply.total_size ? [
      groupTable(reply, by, page),
      h("p.actions", [downloadButton(by, label), by !== "day" && downloadButton("day", "day")]),
      complaint && h("p.error", complaint, { role: "alert" }),
    ] : none("No job held a GPU.")))),
    glossary("busy", "unmeasured", "unobserved"),
  ];
}

/** @param {() => void} draw */
export function startReport(draw) {
  onPress("download", async ({ dataset: { by = "" } }) => {
    complaint = "";
    await get("report", { ...requestOf(here().query), group_by: by })
      .then((reply) => download(reply, by), (error) => (complaint = `Not downloaded: ${inFormWords(error.message)}`));
    draw();
  });
}
