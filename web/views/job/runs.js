// A job's runs, what it used against what it asked for, and what to ask for next time.

import { facts, h } from "../../parts/dom.js";
import { UNKNOWN, bytes, count, date, duration, percent, plural } from "../../parts/format.js";
import { nodeLinks } from "../../parts/links.js";
import { meter, none, section } from "../../parts/parts.js";
import { Page, table } from "../../parts/tables.js";

/** @param {Job} job */
export function runs({ runs }) {
  const page = new Page(25, "runs_page");
  return runs.length > 0 && section("runs", "Runs", [
    table([
      { title: "Run", cell: ({ number }) => count(number) },
      { title: "State", cell: ({ state, requeued, end_cause }) => [h("span.tag", state), requeued && " requeued", end_cause && h("small", end_cause)] },
      { title: "Started", cell: ({ start_time }) => date(start_time) },
      { title: "Ended", cell: ({ end_time }) => date(end_time) },
      { title: "Run time", cell: ({ run_seconds }) => duration(run_seconds) },
      { title: "GPUs", isNumber: true, cell: ({ gpus }) => count(gpus) },
      { title: "Nodes", cell: ({ nodes }) => nodeLinks(nodes) },
    ], page.slice(runs), ({ number, start_time }) => `${number} ${start_time}`),
    page.links(runs.length, "run"),
  ]);
}

/** @param {number | undefined} ratio @param {string} words */
const used = (ratio, words) => ratio !== undefined && [`${percent(ratio)} ${words}`, meter(ratio, percent(ratio))];

/** @param {Job} job @param {Api<"JobUsage">} usage */
const againstRequest = ({ cpus = 0, gpus = 0, memory_bytes, time_limit_seconds, end_time }, usage) => [
  facts({
    CPU: used(usage.cpu_ratio, `of ${plural(cpus, "CPU")}`),
    Memory: used(usage.memory_ratio, `of ${bytes(memory_bytes)}: ${bytes(usage.peak_memory_bytes)} at its peak`),
    Time: used(usage.time_ratio, `of ${duration(time_limit_seconds)}`),
    GPUs: used(usage.gpu_busy_ratio, `of ${plural(gpus, "GPU")}`),
    "GPU memory": usage.gpu_peak_memory_bytes !== undefined && `${bytes(usage.gpu_peak_memory_bytes)} at its peak`,
  }),
  usage.cpu_ratio === undefined && none(end_time ? "Its use of CPUs and memory is not known." : "Its use of CPUs and memory is known only once it has ended."),
];

/** @param {Api<"TaskSpread">} spread */
function spreadOfTasks(spread) {
  const rows = [
    { name: "Run time", values: spread.run_seconds, format: duration },
    { name: "CPU", values: spread.cpu_ratio, format: percent },
    { name: "Peak memory", values: spread.peak_memory_bytes, format: bytes },
    { name: "GPU use", values: spread.gpu_busy_ratio, format: percent },
    { name: "Peak GPU memory", values: spread.gpu_peak_memory_bytes, format: bytes },
  ].filter(({ values }) => values);
  /** @param {string} title @param {"min" | "median" | "max"} key @returns {Column<(typeof rows)[number]>} */
  const column = (title, key) => ({ title, isNumber: true, cell: ({ values, format }) => (values ? format(values[key]) : UNKNOWN) });
  return table([
    { title: "Of the finished tasks", cell: ({ name }) => name },
    column("Least", "min"), column("Median", "median"), column("Most", "max"),
    { title: "Tasks", isNumber: true, cell: ({ values }) => count(values?.tasks) },
  ], rows, ({ name }) => name);
}

/** @param {Job} job */
export const usage = (job) => (job.usage || job.spread) &&
  section("usage", "What it used, against what it asked for", [job.usage && againstRequest(job, job.usage), job.spread && spreadOfTasks(job.spread)]);

/** @param {Job} job */
export function findings({ findings }) {
  const flags = [...new Set(findings.flatMap(({ sbatch_flags }) => sbatch_flags))];
  return findings.length > 0 && section("findings", "Next time", [
    h("ul.notes", findings.map(({ message }) => h("li", message))),
    flags.length > 0 && h("p", ["Ask for ", flags.map((flag) => [h("code.flag", flag), " "])]),
  ]);
}
