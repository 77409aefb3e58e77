// A job's facts.

import { addressOf } from "../../state/address.js";
import { facts, h } from "../../parts/dom.js";
import { bytes, count, date, duration } from "../../parts/format.js";
import { gpusOf, outcomeOf } from "../../parts/job_table.js";
import { jobLink, link, nodeLinks, partitionLinks, userLink } from "../../parts/links.js";
import { meter } from "../../parts/parts.js";
import { startRange } from "../../parts/starts.js";

/** @param {Job} job */
export function summary(job) {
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
    GPUs: gpusOf(job),
    CPUs: count(job.cpus) + each,
    Memory: bytes(job.memory_bytes) + each,
    Nodes: job.nodes.length ? nodeLinks(job.nodes, 8) : job.node_count !== undefined && count(job.node_count) + each,
    "Planned on": nodeLinks(job.scheduled_nodes, 8),
    "Jobs ahead": job.jobs_ahead !== undefined && count(job.jobs_ahead),
    Dependency: job.dependency,
    Submitted: date(job.submit_time),
    "Should start": startRange(job.start_estimate),
    "Slurm expects it to start": date(job.expected_start_time),
    Started: date(job.start_time),
    "Ends by": date(job.expected_end_time),
    "Last task should end by": date(job.last_task_end_time),
    Ended: date(job.end_time),
    "Run time": job.phase !== "PENDING" && run_seconds !== undefined &&
      (time_limit_seconds ? [timeUsed, meter(run_seconds / time_limit_seconds, timeUsed)] : duration(run_seconds)),
    "Time limit": job.phase === "PENDING" && time_limit_seconds !== undefined && duration(time_limit_seconds),
    Preemptible: job.preemptible !== undefined && (job.preemptible ? "yes" : "no"),
    Outcome: outcomeOf(job) ?? (job.phase === "SUCCEEDED" && "exit code 0"),
    Restarts: !!job.restart_count && count(job.restart_count),
    Comment: job.comment && h("bdi", job.comment),
    "Admin's comment": job.admin_comment && h("bdi", job.admin_comment),
    Command: job.command && h("bdi", job.command),
    Directory: job.work_dir && h("bdi", job.work_dir),
    Output: job.stdout_path && h("bdi", job.stdout_path),
    Errors: job.stderr_path !== job.stdout_path && job.stderr_path && h("bdi", job.stderr_path),
  });
}
