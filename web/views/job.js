// One job: why it waits, what it holds and uses, and how it ended.

import { addressOf } from "../state/address.js";
import { facts, h, joined, onPress } from "../parts/dom.js";
import { bytes, count, date, duration, plural } from "../parts/format.js";
import { glossary } from "../parts/glossary.js";
import { gpuUse } from "./gpu_use.js";
import { COLUMNS, badge, gpusOf, jobTable } from "../parts/job_table.js";
import { limitTable } from "./limits.js";
import { jobLink, link, nodeLink, nodeLinks, partitionLinks, sentence, userLink } from "../parts/links.js";
import { answer, command, loading, meter, none, section, viewTitle } from "../parts/parts.js";
import { ask } from "../state/queries.js";
import { Page, table } from "../parts/tables.js";

const UNFINISHED = ["PENDING", "RUNNING", "SUSPENDED"];

/** How often the reader has asked again for the job, and for its detail. */
let [searches, lookups] = [0, 0];

/** @param {Job} job */
function why({ phase, explanation, mentions, advice, advice_is_command, advice_description, blocker }) {
  if (!explanation && !advice) return undefined;
  return section("why", phase === "PENDING" ? "Why it waits" : "Why", [
    explanation && h(blocker?.permanent ? "p.verdict.never" : "p.verdict", sentence(explanation, mentions)),
    blocker?.limit && limitTable([blocker.limit]),
    advice && h("div.advice", advice_is_command ? [h("p", advice_description), command(advice)] : h("p", advice)),
  ]);
}

/** @param {Job} job */
function summary(job) {
  const { run_seconds, time_limit_seconds } = job;
  const each = (job.array_tasks ?? 1) > 1 ? " for each task" : "";
  const whole = job.id.match(/^(\d+)[_+]/)?.[1];
  const timeUsed = `${duration(run_seconds)} of ${duration(time_limit_seconds)}`;
  return facts({
    User: userLink(job.user),
    Account: job.account && link(addressOf("jobs", "", { account: job.account }), job.account),
    QOS: job.qos,
    Partition: partitionLinks(job.partitions),
    Reservation: job.reservation,
    "Part of": whole && jobLink(whole),
    [job.array_tasks === undefined ? "Components" : "Tasks"]:
      Object.entries(job.member_counts).map(([phase, n]) => `${count(n)} ${phase.toLowerCase()}`).sort().join(", "),
    "Failed tasks": job.failed_task_ids,
    GPUs: gpusOf(job),
    CPUs: count(job.cpus) + each,
    Memory: bytes(job.memory_bytes) + each,
    Nodes: job.nodes.length ? nodeLinks(job.nodes, 8) : job.node_count !== undefined && count(job.node_count) + each,
    "Planned on": nodeLinks(job.scheduled_nodes, 8),
    "Jobs ahead": job.jobs_ahead !== undefined && count(job.jobs_ahead),
    Dependency: job.dependency,
    Submitted: date(job.submit_time),
    "Expected to start": date(job.expected_start_time),
    Started: date(job.start_time),
    "Ends by": date(job.expected_end_time),
    Ended: date(job.end_time),
    "Run time": job.phase !== "PENDING" && run_seconds !== undefined &&
      (time_limit_seconds ? [timeUsed, meter(run_seconds / time_limit_seconds, timeUsed)] : duration(run_seconds)),
    "Time limit": job.phase === "PENDING" && time_limit_seconds !== undefined && duration(time_limit_seconds),
    Preemptible: job.preemptible !== undefined && (job.preemptible ? "yes" : "no"),
    Outcome: job.exit_text ?? (job.phase === "SUCCEEDED" && "exit code 0"),
    "Cancelled by": job.cancelled_by && userLink(job.cancelled_by),
    Restarts: !!job.restart_count && count(job.restart_count),
    Comment: job.comment && h("bdi", job.comment),
    "Admin's comment": job.admin_comment && h("bdi", job.admin_comment),
    Command: job.command && h("bdi", job.command),
    Directory: job.work_dir && h("bdi", job.work_dir),
    Output: job.stdout_path && h("bdi", job.stdout_path),
    Errors: job.stderr_path !== job.stdout_path && job.stderr_path && h("bdi", job.stderr_path),
  });
}

/** @param {Job} job */
function members({ members, array_tasks }) {
  const page = new Page(25, "members_page");
  const { id, state, gpus, use, time, place } = COLUMNS;
  // The daemon gives them in one order.
  const columns = [id, state, gpus, use, time, place].map((column) => (column === use ? use : { ...column, order: undefined }));
  return members.length > 0 && section("members", array_tasks === undefined ? "Components" : "Tasks", [
    jobTable(columns, { jobs: page.slice(members), total_size: members.length }, page),
    members.length >= 1000 && none("Only the first 1,000 rows are listed."),
  ]);
}

/** @param {Job} job */
function placesAndSteps({ roles, steps }) {
  const replicas = roles.flatMap(({ name, replicas }) => replicas.flatMap((replica) => (replica.node ? { ...replica, node: replica.node, role: name } : [])));
  const [replicaPage, stepPage] = [new Page(25, "nodes_page"), new Page(25, "steps_page")];
  return [
    replicas.length > 0 && table([
      { title: "Node", cell: ({ node }) => nodeLink(node) },
      { title: "Job", cell: ({ job_id }) => jobLink(job_id) },
      { title: "Role", cell: ({ role, id }) => h("bdi", `${role} ${id}`) },
      { title: "CPUs", isNumber: true, cell: ({ cpus }) => count(cpus) },
      { title: "Memory", isNumber: true, cell: ({ memory_bytes }) => bytes(memory_bytes) },
      { title: "GPUs", isNumber: true, cell: ({ gpus }) => count(gpus) },
      { title: "GPU indices", cell: ({ gpu_indices }) => joined(gpu_indices.map(String)) },
    ], replicaPage.slice(replicas), ({ job_id, node }) => `${job_id} ${node}`),
    replicaPage.links(replicas.length, "row"),
    steps.length > 0 && h("div.steps", table([
      { title: "Step", cell: ({ id }) => id },
      { title: "Name", cell: ({ name }) => h("bdi", name) },
      { title: "State", cell: ({ state }) => state },
      { title: "Nodes", cell: ({ nodes }) => nodeLinks(nodes) },
      { title: "Started", cell: ({ start_time }) => date(start_time) },
      { title: "Exit", cell: ({ exit_text }) => exit_text },
    ], stepPage.slice(steps), ({ id }) => id)),
    stepPage.links(steps.length, "step"),
  ];
}

/** @param {Job} job @param {import("../state/queries.js").ApiQuery<JobReply>} detail */
function places(job, detail) {
  if (!job.nodes.length) return undefined;
  const isAsking = !detail.reply && !detail.error;
  const isCurrent = detail.reply?.job.state === job.state && detail.reply.job.nodes.join() === job.nodes.join();
  return section("places", `On ${plural(job.nodes.length, "node")}`, [
    placesAndSteps(detail.reply && isCurrent ? detail.reply.job : job),
    isAsking && loading(detail.began, "Asking Slurm for its steps and its share of each node"),
    detail.error && h("p.error", `No steps: ${detail.error.message}`),
    h("p.muted", [
      detail.reply && (isCurrent ? `Slurm was asked at ${date(new Date(detail.began).toISOString())}. ` : "The job has changed since Slurm was asked. "),
      h("button", "Ask Slurm again", { type: "button", "data-action": "look-up", "aria-disabled": isAsking && "true" }),
    ]),
  ]);
}

/** @type {View} */
export function job({ name, query: { at } }) {
  const route = `jobs/${encodeURIComponent(name)}`;
  // A refresh must cause no lookup. So it asks only about a job that the snapshot will have, and never for detail.
  /** @type {import("../state/queries.js").ApiQuery<JobReply>} */
  const apiQuery = ask(route, { at }, {
    key: `${searches}`,
    source: "jobs",
    isSettled: ({ reply, error }) => (reply ? !UNFINISHED.includes(reply.job.phase) : error?.status !== 0),
  });
  const found = apiQuery.reply?.job;
  const title = viewTitle([`Job ${name} `, found && [h("bdi", found.name), " ", badge(found)]]);
  if (!found) {
    return [title, h("section", apiQuery.error
      ? [answer(apiQuery, "jobs", () => ""), h("p", h("button", "Ask again", { type: "button", "data-action": "find-job" }))]
      : [loading(apiQuery.began, "Asking Slurm for the job"), h("p", link(addressOf("jobs"), "Stop, and go to the list"))], { id: "job" })];
  }
  return [
    title,
    why(found),
    section("job", "The job", summary(found)),
    found.gpu_usage && gpuUse(found.gpu_usage),
    members(found),
    places(found, ask(route, { detail: "true", at }, { key: `${lookups}`, isSettled: () => true })),
    glossary("eligible", "QOS", "preemption", "array", "unused"),
  ];
}

/** @param {() => void} draw */
export function startJob(draw) {
  onPress("look-up", (button) => {
    if (button.ariaDisabled !== "true") ++lookups;
    draw();
  });
  onPress("find-job", () => {
    ++searches;
    draw();
  });
}
