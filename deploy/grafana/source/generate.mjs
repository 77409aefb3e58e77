// Writes the dashboards into the current directory:
//   cd deploy/grafana/dashboards && node ../source/generate.mjs
import { writeFileSync } from "node:fs";

import { dashboard, graph, menu, stat, table } from "./panels.mjs";

/**
 * A recorded series of the chosen cluster.
 * @param {string} name
 * @param {string[]} matchers
 */
const of = (name, ...matchers) => `slurmlens:${name}{${['slurm_cluster="$slurm_cluster"', ...matchers].join(", ")}}`;

/**
 * An expression for each daemon of the chosen cluster.
 * @param {string} expr
 */
const perDaemon = (expr) => `(${expr}) and on (job, instance) ${of("daemon")}`;

const [partition, model, account, node] = ["partition", "gpu_model", "account", "node"].map((name) => `${name}=~"$${name}"`);
const [allocated, idle, unavailable, running, pending] = ["allocated", "idle", "unavailable", "running", "pending"].map(
  (state) => `state="${state}"`,
);
const eligible = 'reason_class="eligible"';
const stacked = true;
/** @param {string} source */
const needs = (source) => `Needs slurmlensd --sources ${source}.`;

const anHour = "Jobs an hour, over the last 15 minutes.";
/** @param {string[]} matchers */
const finished = (...matchers) => `3600 * ${of("jobs_finished:rate15m", ...matchers)}`;
/** @type {(quantile: number, labels: string) => string} */
const wait = (quantile, labels) =>
  `histogram_quantile(${quantile}, sum by (${labels}, le) (${of("job_wait_seconds_bucket:rate1h", partition)})) >= 0`;
const ofLastHour = "From eligible to started, of the jobs that finished in the last hour.";

const overview = dashboard("cluster overview", [], [
  [
    stat("GPUs", `sum(${of("gpus")})`),
    stat("Allocated", `sum(${of("gpus", allocated)}) / sum(${of("gpus")})`, "percentunit"),
    stat("Idle", `sum(${of("gpus", idle)})`),
    stat("Unavailable", `sum(${of("gpus", unavailable)})`),
    stat("Wanted by eligible jobs", `sum(${of("pending_gpus", eligible)})`),
    stat("Age of the data", `max(${of("source_age_seconds", 'source=~"nodes|jobs"')})`, "s"),
  ],
  [
    graph("GPUs by state", `sum by (state) (${of("gpus")})`, "{{state}}", { stacked }),
    graph("GPUs that jobs wait for, by reason", `sum by (reason_class) (${of("pending_gpus")})`, "{{reason_class}}", { stacked }),
  ],
  [
    graph("Finished jobs, by outcome", `sum by (state) (${finished()})`, "{{state}}", { stacked, description: anHour }),
    table("Idle GPUs by model", `sum by (gpu_model) (${of("gpus", idle)})`, "GPUs"),
    graph("Licences", of("licenses"), "{{license}} {{state}}", { description: needs("licenses") }),
  ],
  [
    graph("The controller's queues", of("controller_queue_size"), "{{queue}}", { description: needs("scheduler") }),
    graph("Scheduling cycle", of("scheduler_last_cycle_seconds"), "{{scheduler}}", { unit: "s", description: needs("scheduler") }),
    graph("Most frequent RPCs", `topk(8, ${of("controller_rpcs:rate5m")})`, "{{type}}", { unit: "reqps", description: needs("scheduler") }),
  ],
]);

// Partitions share nodes, so no query sums over them: the panels by state repeat for each.
/** @type {(title: string, name: string, unit?: string, ...matchers: string[]) => import("./types").Panel} */
const eachPartition = (title, name, unit, ...matchers) => ({
  ...graph(`${title} of $partition`, `sum by (state) (${of(name, partition, ...matchers)})`, "{{state}}", { unit, stacked }),
  repeat: "partition",
  repeatDirection: "h",
  maxPerRow: 4,
});

/** @type {(name: string, labels: string, ...matchers: string[]) => string} */
const allocatedShare = (name, labels, ...matchers) =>
  `sum by (${labels}) (${of(name, allocated, ...matchers)}) / (sum by (${labels}) (${of(name, ...matchers)}) > 0)`;

const partitions = dashboard("partitions and GPU models", [menu("partition", of("partition_nodes")), menu("gpu_model", of("gpus"))], [
  [
    graph("GPUs allocated, by model, in the whole cluster", allocatedShare("gpus", "gpu_model", model), "{{gpu_model}}", { unit: "percentunit" }),
    graph("GPUs allocated, by partition", allocatedShare("partition_gpus", "partition", partition, model), "{{partition}}", { unit: "percentunit" }),
  ],
  [
    graph("Idle GPUs", of("partition_gpus", idle, partition, model), "{{partition}} {{gpu_model}}"),
    graph("GPUs wanted by eligible jobs", of("partition_wanted_gpus", partition, model), "{{partition}} {{gpu_model}}", {
      description: "A job that names no model counts under each model of its partition.",
    }),
  ],
  [
    graph("Failed jobs", `sum by (partition) (${finished(partition, 'state!~"completed|cancelled"')})`, "{{partition}}", { description: anHour }),
    graph("Median wait, by GPUs", wait(0.5, "partition, gpus"), "{{partition}}, {{gpus}} GPUs", { unit: "s", description: ofLastHour }),
    graph("Wait, 90th percentile", wait(0.9, "partition"), "{{partition}}", { unit: "s", description: ofLastHour }),
  ],
  [eachPartition("GPUs", "partition_gpus", "short", model)],
  [eachPartition("CPUs", "partition_cpus")],
  [eachPartition("Memory", "partition_memory_bytes", "bytes")],
  [eachPartition("Nodes", "partition_nodes")],
]);

const users = dashboard("users, accounts and queue", [menu("account", of("account_gpus"))], [
  [
    graph("GPUs held, by account", `sum by (account) (${of("account_gpus", running, account)})`, "{{account}}", { stacked }),
    graph("GPUs asked for, by account", `sum by (account) (${of("account_gpus", pending, account)})`, "{{account}}", { stacked }),
  ],
  [
    table("GPUs held, by user, in all accounts", `sum by (user) (${of("user_gpus", running)})`, "GPUs"),
    table("GPUs asked for, by user, in all accounts", `sum by (user) (${of("user_gpus", pending)})`, "GPUs"),
    table("Fair-share factor", of("fairshare_factor", account), "Factor", { ascending: true, description: needs("fairshare") }),
  ],
  [
    graph("Running jobs", of("partition_jobs", running), "{{partition}}"),
    graph("Waiting jobs", of("partition_jobs", pending), "{{partition}}"),
    graph("Longest wait of an eligible job", `time() - ${of("partition_oldest_eligible_job_timestamp_seconds")}`, "{{partition}}", { unit: "s" }),
  ],
  [table("GPU-hours in the time range", `sum_over_time(${of("account_gpu_hours", account)}[$__range])`, "GPU-hours")],
  [stat("Share of the time range that those hours cover", `sum_over_time(${of("observed_hours")}[$__range]) * 3600 / $__range_s`, "percentunit")],
]);

// A node's series begins at 1, which increase() would miss. One that has fallen was restarted.
const failures = `slurmlens_node_job_failures_total{${node}}`;
const failuresInRange = `${failures} - (${failures} offset $__range <= ${failures} or 0 * ${failures})`;

const nodes = dashboard("nodes", [menu("node", of("node_gpus:nonzero"))], [
  [
    graph("Nodes down or drained, by reason", of("down_nodes"), "{{reason_class}}", { stacked }),
    table("Down or drained", `time() - ${of("node_down_since_timestamp_seconds", node)}`, "For", { unit: "s" }),
  ],
  [
    graph("GPUs of the chosen nodes", `sum by (state) (${of("node_gpus:nonzero", node)})`, "{{state}}", { stacked }),
    table("GPUs by node", of("node_gpus:nonzero", node), "GPUs"),
  ],
  [
    table("Failed jobs by node", `max by (node, state) (${perDaemon(failuresInRange)}) > 0`, "Jobs", {
      description: "In the time range, or since the daemon started. A job counts on each of its nodes.",
    }),
  ],
  [
    table("Nodes in reservations", of("reservation_nodes"), "Nodes"),
    table("Start of reservations", `1000 * ${of("reservation_start_timestamp_seconds")}`, "Start", { unit: "dateTimeAsIso", ascending: true }),
  ],
]);

const bySource = "{{instance}} {{source}}";
const daemon = dashboard("the daemon's health", [], [
  [
    stat("Daemons up", `sum(${of("daemon_up")})`),
    stat("Daemons down", `sum(1 - ${of("daemon_up")})`),
    stat("Failing sources", `sum(${perDaemon("1 - slurmlens_source_up")})`),
    stat("Unreadable records", `sum(${perDaemon("slurmlens_source_skipped_records")})`),
  ],
  [
    graph("Age of the data", perDaemon("time() - slurmlens_source_last_success_timestamp_seconds"), bySource, { unit: "s" }),
    graph("Time to read a source", perDaemon("slurmlens_source_duration_seconds"), bySource, { unit: "s" }),
    graph("Failed readings", perDaemon("rate(slurmlens_source_failures_total[$__rate_interval])"), bySource, { unit: "ops" }),
  ],
  [
    graph("Requests", `sum by (instance, code) (${perDaemon("rate(slurmlens_requests_total[$__rate_interval])")})`, "{{instance}} {{code}}", { unit: "reqps" }),
    graph(
      "Time to answer, 99th percentile",
      `histogram_quantile(0.99, sum by (method, le) (${perDaemon("rate(slurmlens_request_duration_seconds_bucket[$__rate_interval])")})) >= 0`,
      "{{method}}",
      { unit: "s" },
    ),
    graph("Connections", perDaemon("slurmlens_connections"), "{{instance}} {{transport}}"),
  ],
  [
    graph("CPU", perDaemon("rate(process_cpu_seconds_total[$__rate_interval])"), "{{instance}}", { unit: "percentunit" }),
    graph("Memory", perDaemon("process_resident_memory_bytes"), "{{instance}}", { unit: "bytes" }),
    table("Versions", perDaemon("slurmlens_build_info"), "Up"),
  ],
]);

for (const [name, board] of Object.entries({ overview, partitions, users, nodes, daemon })) {
  writeFileSync(`${name}.json`, `${JSON.stringify({ uid: `slurmlens-${name}`, ...board }, null, 2)}\n`);
}
