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
const byModel = "{{partition}} {{gpu_model}}";
/** @param {string} source */
const needs = (source) => `Needs slurmlensd --sources ${source}.`;

const anHour = "Jobs an hour, over the last 15 minutes.";
/** @param {string[]} matchers */
const finished = (...matchers) => `3600 * ${of("jobs_finished:rate15m", ...matchers)}`;
/** @type {(quantile: number, labels: string) => string} */
const wait = (quantile, labels) =>
  `histogram_quantile(${quantile}, sum by (${labels}, le) (${of("job_wait_seconds_bucket:rate1h", partition)})) >= 0`;
const ofLastHour = "From eligible to started, of the jobs that finished in the last hour.";

/**
 * The quantile over the whole time range.
 * @param {number} quantile
 */
const waitInRange = (quantile) =>
  `histogram_quantile(${quantile}, sum by (partition, gpus, le) (sum_over_time(${of("job_wait_seconds_bucket:rate1h", partition)}[$__range]))) >= 0`;
const ofRange = "From eligible to started, of the jobs that finished in the time range or in the hour before it.";

/** @type {(name: string, labels: string, ...matchers: string[]) => string} */
const utilization = (name, labels, ...matchers) =>
  `sum by (${labels}) (${of(name, allocated, ...matchers)}) / ` +
  `(sum by (${labels}) (${of(name, 'state!~"unavailable|reserved|powered_down"', ...matchers)}) > 0)`;
const asUtilization = { unit: "percentunit", description: "Allocated GPUs, out of all that are not unavailable, reserved or powered down." };

/** @type {(name: string, ...matchers: string[]) => string} */
const inRange = (name, ...matchers) => `sum_over_time(${of(name, ...matchers)}[$__range])`;

/**
 * What a counter of ended runs gained in a period. Each daemon sees the same runs, so the highest sum stands.
 * @type {(name: string, period: string, labels: string, ...matchers: string[]) => string}
 */
const gained = (name, period, labels, ...matchers) =>
  `max by (${labels}) (sum by (job, instance, ${labels}) (sum_over_time(${of(`${name}:new`, ...matchers)}[${period}])))`;
const ofEndedRuns = "Of the runs that ended in the time range, each in full. `slurmlens report` has the exact hours of a period.";
const ofHourBefore = "Of the runs that ended in the hour before, each in full.";

/** @type {(period: string, labels: string, ...matchers: string[]) => string} */
const lost = (period, labels, ...matchers) =>
  gained("ended_gpu_hours", period, labels, 'outcome=~"failed|timed_out|preempted|node_failed"', ...matchers);
const asLost = { description: `Held by runs that failed, timed out, were preempted or lost a node. ${ofEndedRuns}` };

const measured = "Needs slurmlensd --gpu-usage-url.";
/** @type {(labels: string, ...matchers: string[]) => string} */
const byUse = (labels, ...matchers) => gained("ended_gpu_use_hours", "$__range", labels, ...matchers);
const wasMeasured = 'use!="unmeasured"';
/**
 * Absent, not 0, where no run was measured.
 * @param {string} labels
 */
const wasted = (labels) => `${byUse(labels, 'use=~"unused|low"')} and ${byUse(labels, wasMeasured)} > 0`;
const asWasted = { description: `On GPUs that a run left unused or used little. They may also be lost hours. ${ofEndedRuns} ${measured}` };

const failing = "Nodes on which runs fail more than the same users' runs do elsewhere. `slurmlens nodes --failing` shows the evidence.";

const overview = dashboard("cluster overview", [], [
  [
    stat("GPUs", `sum(${of("gpus")})`),
    stat("Utilization", utilization("gpus", "slurm_cluster"), asUtilization),
    stat("Idle", `sum(${of("gpus", idle)})`),
    stat("Unavailable", `sum(${of("gpus", unavailable)})`),
    stat("Wanted by eligible jobs", `sum(${of("pending_gpus", eligible)})`),
    stat("Age of the data", `max(${of("source_age_seconds", 'source=~"nodes|jobs"')})`, { unit: "s" }),
  ],
  [
    stat("Lost GPU-hours", lost("$__range", "slurm_cluster"), asLost),
    stat("Wasted GPU-hours", wasted("slurm_cluster"), asWasted),
    stat("Preempted runs", gained("preemptions", "$__range", "slurm_cluster"), { description: "In the time range." }),
    stat("Failing nodes", of("failing_nodes"), { description: failing }),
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

const ofLastStarts = "Of each partition's last 2,000 jobs that were seen waiting.";
const wholeNodeGpus = of("partition_whole_node_idle_gpus", partition, model);

const partitions = dashboard("partitions and GPU models", [menu("partition", of("partition_nodes")), menu("gpu_model", of("gpus"))], [
  [
    graph("Utilization by model, in the whole cluster", utilization("gpus", "gpu_model", model), "{{gpu_model}}", asUtilization),
    graph("Utilization by partition", utilization("partition_gpus", "partition", partition, model), "{{partition}}", asUtilization),
  ],
  [
    graph("Idle GPUs", of("partition_gpus", idle, partition, model), byModel),
    graph("GPUs wanted by eligible jobs", of("partition_wanted_gpus", partition, model), byModel, {
      description: "A job that names no model counts under each model of its partition.",
    }),
  ],
  [
    graph("Idle GPUs on whole nodes", wholeNodeGpus, byModel, { description: "On nodes whose GPUs are all idle." }),
    graph("Idle GPUs in scraps", `sum without (state) (${of("partition_gpus", idle, partition, model)}) - ${wholeNodeGpus}`, byModel, {
      description: "On nodes where some other GPU is not idle. A job that needs a whole node cannot use them.",
    }),
  ],
  [
    table("Whole idle nodes", of("partition_whole_idle_nodes", partition, model), "Nodes"),
    table("Most idle GPUs on one node", of("partition_max_idle_gpus_on_node", partition, model), "GPUs"),
    graph("A waiting job has room", of("partition_waiting_job_fits", partition, model), byModel, {
      description: "1 while an eligible job would fit on idle GPUs, so that only the scheduler holds it back.",
    }),
  ],
  [
    graph("Failed jobs", `sum by (partition) (${finished(partition, 'state!~"completed|cancelled"')})`, "{{partition}}", { description: anHour }),
    graph("Median wait, by GPUs", wait(0.5, "partition, gpus"), "{{partition}}, {{gpus}} GPUs", { unit: "s", description: ofLastHour }),
    graph("Wait, 90th percentile", wait(0.9, "partition"), "{{partition}}", { unit: "s", description: ofLastHour }),
  ],
  [
    table("Lost GPU-hours in the time range", `${lost("$__range", "partition, outcome", partition)} > 0`, "GPU-hours", asLost),
    graph("Lost GPU-hours, by outcome", lost("1h", "partition, outcome", partition), "{{partition}} {{outcome}}", { stacked, description: ofHourBefore }),
    graph("Preemptions", gained("preemptions", "1h", "partition", partition), "{{partition}}", { description: "Runs preempted in the hour before." }),
  ],
  [
    table("Median wait in the time range", waitInRange(0.5), "Wait", { unit: "s", description: ofRange }),
    table("Wait in the time range, 90th percentile", waitInRange(0.9), "Wait", { unit: "s", description: ofRange }),
    table("State of partitions", of("partition_state", partition), "Partitions"),
  ],
  [
    graph("Start estimates within a factor of two", of("start_estimates_right_ratio", partition), "{{partition}} {{estimate}}", {
      unit: "percentunit",
      description: `The daemon's likely time, the plan from time limits, and Slurm's own. ${ofLastStarts}`,
    }),
    graph("Jobs that started by their latest time", of("start_bound_held_ratio", partition), "{{partition}}", {
      unit: "percentunit",
      description: `It should be near 90%. ${ofLastStarts}`,
    }),
  ],
  [
    table("Starts that were scored", of("start_estimates_scored", partition), "Starts"),
    table("Jobs that the fit misjudged", of("fit_misjudged_jobs"), "Jobs", {
      description: "In all partitions: jobs that stayed waiting although they fit, or started after a never, by Slurm's reason.",
    }),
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
  [table("GPU-hours in the time range", inRange("account_gpu_hours", account), "GPU-hours")],
  [stat("Share of the time range that those hours cover", `${inRange("observed_hours")} * 3600 / $__range_s`, { unit: "percentunit" })],
]);

const whileKnown = `${measured} Time in which the use of GPUs was not known adds no hours.`;

const unused = dashboard("unused GPUs", [], [
  [
    stat("Unused GPUs", `sum(${of("partition_unused_gpus")})`, { description: `Held by a job, and doing next to nothing. ${measured}` }),
    stat("Unused GPU-hours", `sum(${inRange("partition_unused_gpu_hours")})`, { description: whileKnown }),
    stat("Hours that they cover", inRange("gpu_usage_observed_hours"), { description: "The hours of the time range in which the use of GPUs was known." }),
    stat("Mismatched nodes", of("mismatched_gpu_nodes"), {
      description: "Nodes where a GPU is busy that Slurm calls free. No job on them is judged.",
    }),
  ],
  [
    table("Unused GPU-hours by user", `${inRange("user_unused_gpu_hours")} > 0`, "GPU-hours", { description: whileKnown }),
    table("Unused GPU-hours by account", `${inRange("account_unused_gpu_hours")} > 0`, "GPU-hours", { description: whileKnown }),
    table("Unused GPU-hours by partition", `${inRange("partition_unused_gpu_hours")} > 0`, "GPU-hours", { description: whileKnown }),
  ],
  [
    graph("Unused GPUs by user", `${of("user_unused_gpus")} > 0`, "{{user}}", { stacked }),
    graph("Unused GPUs by account", `${of("account_unused_gpus")} > 0`, "{{account}}", { stacked }),
    graph("Unused GPUs by partition", of("partition_unused_gpus"), byModel, { stacked }),
  ],
  [
    table("Wasted GPU-hours by partition", wasted("partition"), "GPU-hours", asWasted),
    table("GPU-hours of ended runs, by use", `${byUse("use")} > 0`, "GPU-hours", { description: `${ofEndedRuns} Unmeasured hours never count as wasted.` }),
  ],
  [
    graph("Share of held GPUs that is measured", `${of("measured_gpus")} / (${of("measured_gpus")} + ${of("unmeasured_gpus")} > 0)`, "measured", {
      unit: "percentunit",
      description: "A GPU that is not measured never counts as unused.",
    }),
  ],
]);

/** @param {"user" | "account"} holder */
const shareOfLimit = (holder) => `${of(`${holder}_gpu_limit_used`)} / (${of(`${holder}_gpu_limit`)} > 0)`;
const asShareOfLimit = { unit: "percentunit", description: "A job also waits below 100% if it would pass the limit." };

const limits = dashboard("limits on GPUs", [], [
  [
    table("Share of their limit that users hold", shareOfLimit("user"), "Held", asShareOfLimit),
    table("Share of their limit that accounts hold", shareOfLimit("account"), "Held", asShareOfLimit),
  ],
  [
    graph("Users at 75% of a limit or more", `${shareOfLimit("user")} >= 0.75`, "{{user}} {{qos}}", asShareOfLimit),
    graph("Accounts against their limit", shareOfLimit("account"), "{{account}}", asShareOfLimit),
  ],
  [
    graph("GPUs that wait at a limit", `sum by (partition) (${of("partition_pending_gpus", 'reason_class="limit"')})`, "{{partition}}", {
      description: "At any limit of a QOS, an association, a partition or an array.",
    }),
  ],
]);

const nodes = dashboard("nodes", [menu("node", of("node_gpus:nonzero"))], [
  [
    graph("Nodes down or drained, by reason", of("down_nodes"), "{{reason_class}}", { stacked }),
    graph("Nodes by kind and state", of("nodes"), "{{kind}} {{state}}", { stacked }),
    table("Down or drained", `time() - ${of("node_down_since_timestamp_seconds", node)}`, "For", { unit: "s" }),
  ],
  [
    graph("GPUs of the chosen nodes", `sum by (state) (${of("node_gpus:nonzero", node)})`, "{{state}}", { stacked }),
    table("GPUs by node", of("node_gpus:nonzero", node), "GPUs"),
  ],
  [
    table("Nodes that kill jobs", of("failing_node_failed_runs", node), "Failed runs", {
      description: `${failing} A node stays listed while it is drained.`,
    }),
    table("Failed runs by node", `max by (node, state) (${inRange("node_job_failures:new", node)})`, "Runs", {
      description: "In the time range. A run counts on the node that failed where that is known, else on each of its nodes.",
    }),
    graph("Nodes that fail the most jobs", `topk(10, ${of("node_job_failures:increase1h", node)})`, "{{node}}", {
      description: "In the hour before. Jobs that ran out of time or memory, missed a deadline or were preempted are left out.",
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
    graph("The controller is unreachable", perDaemon("slurmlens_slurmctld_unreachable"), "{{instance}}"),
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
    graph("Time since the start", perDaemon("time() - process_start_time_seconds"), "{{instance}}", { unit: "s" }),
    table("Versions", perDaemon("slurmlens_build_info"), "Up"),
  ],
], "slurmlens:daemon");

for (const [name, board] of Object.entries({ overview, partitions, users, unused, limits, nodes, daemon })) {
  writeFileSync(`${name}.json`, `${JSON.stringify({ uid: `slurmlens-${name}`, ...board }, null, 2)}\n`);
}
