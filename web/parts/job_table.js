// Lists of jobs: their columns, their filters and their pages.

import { h } from "./dom.js";
import { UNKNOWN, count, date, duration, percent, plural } from "./format.js";
import { choice, linkedField, numberField } from "./forms.js";
import { listedJobLink, nodeLinks, partitionLinks, sentence, userLink } from "./links.js";
import { none } from "./parts.js";
import { table } from "./tables.js";

const LONGEST_TASK_LIST = 14;

/** @param {{phase: string, state?: string}} job */
export const badge = ({ phase, state = phase }) => h(`span.tag.${phase}`, state);

export const GPU_FIELDS = "gpus,shards,gpu_models,array_tasks,total_gpus";

/** It needs GPU_FIELDS. @param {Job} job @returns {Content} */
export function gpusOf({ gpus, shards, gpu_models, array_tasks = 1, total_gpus }) {
  if (!gpus) return shards ? plural(shards, "shard") : count(gpus);
  const each = [count(gpus), h("span.muted", gpu_models.length > 0 && ` ${gpu_models.join(", ")}`)];
  return array_tasks > 1 ? [each, " each", h("small", `${count(total_gpus)} in all`)] : each;
}

/** Why it did not succeed. Slurm signals a job that is cancelled, so its signal says nothing. @param {Job} job @returns {Content} */
export function outcomeOf({ state, cancelled_by, end_cause, exit_text }) {
  if (state !== "CANCELLED") return end_cause ?? exit_text;
  return cancelled_by ? ["cancelled by ", userLink(cancelled_by)] : `cancelled ${end_cause ?? ""}`.trim();
}

/** A long list is cut after a whole item. @param {string} tasks */
const shortTasks = (tasks) => (tasks.length > LONGEST_TASK_LIST ? `${tasks.slice(0, tasks.lastIndexOf(",", LONGEST_TASK_LIST) + 1)}…` : tasks);

/** The waiting tasks of an array are one row. @param {Job} job */
const idOf = (job) => (job.array_task_ids
  ? [listedJobLink(job, `${job.id}_[${shortTasks(job.array_task_ids)}]`), h("small", plural(job.array_tasks ?? 1, "task"))]
  : listedJobLink(job));

/** @param {GpuUsage} [usage] */
const useOf = (usage) => (usage?.busy_ratio === undefined ? usage && h("span.muted", "unmeasured")
  : [percent(usage.busy_ratio), usage.unused_gpus > 0 && h("small.error", `${count(usage.unused_gpus)} unused`)]);

/** @satisfies {Record<string, Column<Job>>} */
export const COLUMNS = {
  id: { title: "Job", fields: "array_task_ids,array_tasks,submit_time,end_time", order: "-id", cell: idOf },
  name: { title: "Name", fields: "name", order: "name", cell: ({ name }) => h("bdi", name) },
  user: { title: "User", fields: "user", order: "user", cell: ({ user }) => userLink(user) },
  partition: { title: "Partition", fields: "partitions", order: "partition", cell: ({ partitions }) => partitionLinks(partitions) },
  state: { title: "State", fields: "phase,state,exit_text,end_cause,cancelled_by", order: "state", cell: (job) => [badge(job), outcomeOf(job) && h("small", outcomeOf(job))] },
  gpus: { title: "GPUs", fields: GPU_FIELDS, order: "-gpus", cell: gpusOf },
  use: { title: "GPU use", fields: "gpu_usage", cell: ({ gpu_usage }) => useOf(gpu_usage) },
  time: { title: "Run time", fields: "phase,run_seconds", order: "-run_time", cell: (job) => (job.phase === "PENDING" ? "" : h("span.whole", duration(job.run_seconds))) },
  submitted: { title: "Submitted", fields: "submit_time", order: "-submit_time", cell: ({ submit_time }) => date(submit_time) ?? UNKNOWN },
  ended: { title: "Ended", fields: "end_time", order: "end_time", cell: ({ end_time }) => date(end_time) ?? UNKNOWN },
  log: { title: "Log", fields: "stderr_path,start_time", cell: ({ stderr_path, start_time }) => start_time && stderr_path && h("small.path", h("bdi", stderr_path)) },
  nodes: { title: "Nodes", fields: "nodes", cell: ({ nodes }) => nodeLinks(nodes) },
  place: {
    title: "Where, or why it waits",
    fields: "phase,explanation,reason,mentions,nodes",
    isWide: true,
    cell: (job) => (job.phase === "PENDING" ? h("span.muted", sentence(job.explanation ?? job.reason, job.mentions)) : nodeLinks(job.nodes)),
  },
};

/** For a list that the daemon gives in one order. @param {Column<Job>[]} columns */
export const unsortable = (columns) => columns.map((column) => (column.order ? { ...column, order: undefined } : column));

/** What to ask of the API for a table. @param {Column<Job>[]} columns */
export const fieldsOf = (columns) => ["id,raw_id", ...columns.map(({ fields }) => fields)].join();

/**
 * @param {(Column<Job> | false)[]} columns
 * @param {{jobs: Job[], total_size: number, total_is_partial?: boolean}} list One page of it.
 * @param {import("./tables.js").Page} page
 */
export function jobTable(columns, { jobs, total_size, total_is_partial }, page) {
  if (!total_size) return none("No job matches.");
  const isMeasured = jobs.some(({ gpu_usage }) => gpu_usage);
  return [
    jobs.length > 0 && table(columns.filter((column) => column !== COLUMNS.use || isMeasured), jobs, ({ id, raw_id }) => `${id} ${raw_id}`),
    page.links(total_size, "job", total_is_partial),
  ];
}

export const gpuFilter = () => numberField("GPUs, at least", "min_gpus");

/** The same orders as the columns' titles give, which a narrow screen lacks. @param {string} byDefault */
export const orderChoice = (byDefault) => choice("Order", "order", [
  ["", byDefault], ["-id", "newest first"], ["-gpus", "most GPUs"], ["-priority", "highest priority"], ["-run_time", "longest run"],
  ["end_time", "first to end"], ["name", "by name"], ["user", "by user"], ["partition", "by partition"], ["state", "by state"],
]);

/** The address's filters as the API takes them. A misspelt user or account gets a warning. @param {Query} query */
export const jobFilters = ({ q, user, account, partition, node, min_gpus, order }) =>
  ({ q, users: user, accounts: account, partition, node, min_gpus, order });

export const linkedFilters = () => [linkedField("Account", "account"), linkedField("Node", "node")];
