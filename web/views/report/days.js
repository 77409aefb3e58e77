// GPU-hours over time, as a column for each day.

import { columnChart, inWords, legend } from "../../parts/bars.js";
import { h } from "../../parts/dom.js";
import { hours } from "../../parts/format.js";
import { dayOf, daysFrom } from "../../parts/periods.js";

/** A day without a run has no row. Those before the history are unknown, and get no column. @param {ReportReply} reply */
function daysOf({ rows, since = "", until = "", covered_since = "" }) {
  const ends = [Math.max(Date.parse(since), Date.parse(covered_since)), Date.parse(until) - 1000].map((time) => dayOf(new Date(time)));
  const days = [...(ends[0] <= ends[1] ? ends : []), ...rows.map(({ name }) => name)].sort();
  return daysFrom(days[0], days[days.length - 1]);
}

/**
 * @param {ReportReply} reply By day, with at least one row.
 * @param {(row: ReportRow) => Part[]} partsOf For the total too, which gives the legend.
 * @param {string} label
 */
export function dayChart(reply, partsOf, label) {
  const rows = new Map(reply.rows.map((row) => [row.name, row]));
  const columns = daysOf(reply).map((name) => {
    const row = rows.get(name);
    const [total, parts] = [row?.gpu_hours ?? 0, row ? partsOf(row) : []];
    return { name, total, parts, title: [`${name}: ${hours(total)} GPU-hours`, inWords(parts)].join("\n") };
  });
  return h("div", [columnChart(columns, hours, label), legend(partsOf(reply.total).filter(({ key, value }) => value || key === "others"))]);
}
