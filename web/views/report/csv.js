// A report as a file for a spreadsheet. It has the columns of `slurmlens report --csv`.

import { h } from "../../parts/dom.js";
import { OUTCOMES, USES } from "../../parts/gpu_hours.js";

/** Quotes alone do not stop a spreadsheet from running a formula, or from reading 007 or 3-4 as a value. @param {string} name */
function asText(name) {
  const text = name.replace(/\p{Cc}/gu, "?");
  const isValue = /^\s*[=+\-@']|^(true|false)$/i.test(text) || (/^[\d.,:/+\-eE%$ ]+$/.test(text) && /\d/.test(text));
  return isValue || /[",;]/.test(text) ? `"${isValue ? "'" : ""}${text.replaceAll('"', '""')}"` : text;
}

/** Without a total, which a spreadsheet would add to the rows. @param {ReportReply} reply @param {string} by */
const csvOf = ({ rows }, by) => [
  [by, "jobs", "runs", "gpu_hours", ...OUTCOMES, ...USES, "median_wait_seconds", "p90_wait_seconds"],
  ...rows.map((row) => [
    by === "day" ? row.name : asText(row.name), row.jobs, row.runs,
    ...[row.gpu_hours, ...OUTCOMES.map((key) => row.by_outcome[key]), ...USES.map((key) => row.by_use[key])].map((hours) => hours.toFixed(4)),
    row.median_wait_seconds, row.p90_wait_seconds,
  ]),
].map((cells) => `${cells.join()}\n`).join("");

/** @param {ReportReply} reply @param {string} by */
export function download(reply, by) {
  const href = URL.createObjectURL(new Blob([csvOf(reply, by)], { type: "text/csv" }));
  h("a", "", { href, download: `gpu-hours-by-${by}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
