#pragma once

#include <cstdint>
#include <string_view>

namespace slurmlens::metrics {

enum FamilyType : uint8_t { kGauge, kCounter, kHistogram };

struct Family {
  std::string_view name;
  FamilyType type;
  std::string_view labels;  // With spaces between them, in the order of a series' values.
  std::string_view help;
};

// Every family but those of --legacy-metrics. `./dev docs` writes the reference from this table.
inline constexpr Family kFamilies[] = {
    // Nodes and their resources.
    {"slurmlens_gpus", kGauge, "gpu_model state",
     "GPUs in the cluster. Each is in exactly one state."},
    {"slurmlens_nodes", kGauge, "kind state",
     "Nodes in the cluster, with GPUs (gpu) or without (cpu), by state."},
    {"slurmlens_node_gpus", kGauge, "node gpu_model state", "GPUs of a node by state."},
    {"slurmlens_partition_gpus", kGauge, "partition gpu_model state",
     "GPUs by state. A node counts in each of its partitions, so do not sum over them."},
    {"slurmlens_partition_cpus", kGauge, "partition state", "CPUs by state."},
    {"slurmlens_partition_memory_bytes", kGauge, "partition state", "Memory by state."},
    {"slurmlens_partition_nodes", kGauge, "partition state",
     "Nodes by state: idle, mixed, allocated, reserved, powered_down or unavailable."},
    {"slurmlens_partition_state", kGauge, "partition state",
     "Always 1, with the partition's state as a label: up, down, drain or inactive."},
    {"slurmlens_partition_whole_idle_nodes", kGauge, "partition gpu_model",
     "Nodes on which every GPU is idle. They may run jobs without GPUs."},
    {"slurmlens_partition_whole_node_idle_gpus", kGauge, "partition gpu_model",
     "GPUs of the nodes on which every GPU is idle."},
    {"slurmlens_partition_max_idle_gpus_on_node", kGauge, "partition gpu_model",
     "The most idle GPUs on any one node."},
    {"slurmlens_down_nodes", kGauge, "reason_class",
     "Nodes that are down, drained, draining or failing."},
    {"slurmlens_node_down_since_timestamp_seconds", kGauge, "node state reason_class",
     "When the reason of a node that is down, drained, draining or failing was set."},
    {"slurmlens_reservation_active", kGauge, "reservation maintenance",
     "Whether a reservation has begun."},
    {"slurmlens_reservation_nodes", kGauge, "reservation maintenance", "Nodes in a reservation."},
    {"slurmlens_reservation_start_timestamp_seconds", kGauge, "reservation maintenance",
     "When a reservation begins."},
    {"slurmlens_reservation_end_timestamp_seconds", kGauge, "reservation maintenance",
     "When a reservation ends."},
    // Jobs.
    {"slurmlens_partition_jobs", kGauge, "partition state",
     "Jobs by state: running, suspended or pending. Each array task is one."},
    {"slurmlens_pending_gpus", kGauge, "gpu_model reason_class",
     "GPUs that waiting jobs ask for. Each job counts once."},
    {"slurmlens_partition_pending_gpus", kGauge, "partition gpu_model reason_class",
     "GPUs that waiting jobs ask for. A job counts in each partition that it waits in."},
    {"slurmlens_partition_oldest_eligible_job_timestamp_seconds", kGauge, "partition",
     "Since when the oldest eligible job has waited. Absent if none waits."},
    {"slurmlens_partition_waiting_job_fits", kGauge, "partition gpu_model",
     "Whether an eligible waiting job has room now on idle GPUs of the model."},
    {"slurmlens_user_gpus", kGauge, "user state", "GPUs that a user's jobs hold or ask for."},
    {"slurmlens_account_gpus", kGauge, "account partition gpu_model state",
     "GPUs that an account's jobs hold or ask for. The partition is as named, such as a,b."},
    {"slurmlens_unaccounted_gpus", kGauge, "",
     "Allocated GPUs that no job has accounted for in two refreshes."},
    {"slurmlens_jobs_finished_total", kCounter, "partition state",
     "Jobs that have finished, by Slurm's state in lower case. Each array task is one."},
    {"slurmlens_node_job_failures_total", kCounter, "node state",
     "Runs that have failed, also if the job was requeued. A run counts on the node that failed "
     "where that is known, else on each of its nodes."},
    {"slurmlens_preemptions_total", kCounter, "partition",
     "Runs that were preempted, whether the job was requeued or ended."},
    {"slurmlens_ended_gpu_seconds_total", kCounter, "partition outcome",
     "GPU time of the runs that have ended, by the outcomes of the report. A run counts when it "
     "ends."},
    {"slurmlens_ended_gpu_use_seconds_total", kCounter, "partition use",
     "The same time by what each GPU did: busy, low, unused or unmeasured."},
    {"slurmlens_failing_nodes", kGauge, "",
     "Nodes on which runs fail more than the same users' runs do elsewhere."},
    {"slurmlens_failing_node_failed_runs", kGauge, "node",
     "For the 100 of those with the strongest evidence: the failed runs that it rests on."},
    {"slurmlens_job_wait_seconds", kHistogram, "partition gpus",
     "How long finished jobs waited, from eligible to started, by GPUs: 0, 1, 2-4, 5-8 or 9+."},
    {"slurmlens_start_estimates_scored", kGauge, "partition estimate",
     "How many of a partition's last 2,000 starts had this estimate: likely, plan or slurm."},
    {"slurmlens_start_estimates_right_ratio", kGauge, "partition estimate",
     "How often it was within a factor of two of the real wait."},
    {"slurmlens_start_bound_held_ratio", kGauge, "partition",
     "How often those jobs started by their latest_time. It should be near 0.9."},
    {"slurmlens_fit_misjudged_jobs_total", kCounter, "answer reason",
     "Jobs that stayed waiting although the answer was fits, or started although it was never, by "
     "Slurm's reason."},
    // The use of GPUs, and limits on them.
    {"slurmlens_measured_gpus", kGauge, "",
     "Allocated GPUs whose use over the whole window is known."},
    {"slurmlens_unmeasured_gpus", kGauge, "",
     "Allocated GPUs that count neither as used nor as unused."},
    {"slurmlens_mismatched_gpu_nodes", kGauge, "",
     "Nodes where a GPU that Slurm calls free is busy."},
    {"slurmlens_partition_unused_gpus", kGauge, "partition gpu_model",
     "GPUs that a partition's jobs hold and do not use. These do add up over partitions."},
    {"slurmlens_user_unused_gpus", kGauge, "user", "GPUs that a user's jobs hold and do not use."},
    {"slurmlens_account_unused_gpus", kGauge, "account",
     "GPUs that an account's jobs hold and do not use."},
    {"slurmlens_job_gpu_info", kGauge, "node gpu job_id user account partition",
     "Always 1, for each GPU that a job holds whole."},
    {"slurmlens_account_gpu_limit", kGauge, "account",
     "GPUs that the jobs of an account and of those below it may hold together (GrpTRES)."},
    {"slurmlens_user_gpu_limit", kGauge, "user qos",
     "GPUs that a user may hold in a QOS, or by their own associations if qos is empty."},
    {"slurmlens_account_gpu_limit_used", kGauge, "account",
     "GPUs that count against an account's limit. Absent if none do."},
    {"slurmlens_user_gpu_limit_used", kGauge, "user qos",
     "GPUs that count against a user's limit. Absent if none do."},
    // The optional sources.
    {"slurmlens_controller_threads", kGauge, "", "Threads of slurmctld that are serving RPCs."},
    {"slurmlens_controller_queue_size", kGauge, "queue",
     "Messages that wait to go to nodes (agent) or to slurmdbd (dbd)."},
    {"slurmlens_controller_jobs_total", kCounter, "event",
     "Jobs since the controller last reset its statistics. An error exit counts as completed."},
    {"slurmlens_controller_rpcs_total", kCounter, "type", "RPCs that slurmctld has served."},
    {"slurmlens_controller_rpc_seconds_total", kCounter, "type", "The time that RPCs took."},
    {"slurmlens_controller_user_rpcs_total", kCounter, "user",
     "RPCs that slurmctld has served for a user."},
    {"slurmlens_controller_user_rpc_seconds_total", kCounter, "user",
     "The time that a user's RPCs took."},
    {"slurmlens_scheduler_cycles_total", kCounter, "scheduler", "Cycles of main or backfill."},
    {"slurmlens_scheduler_last_cycle_seconds", kGauge, "scheduler",
     "How long the last cycle took."},
    {"slurmlens_scheduler_mean_cycle_seconds", kGauge, "scheduler",
     "How long cycles took on average."},
    {"slurmlens_scheduler_max_cycle_seconds", kGauge, "scheduler",
     "How long the longest cycle took."},
    {"slurmlens_scheduler_queue_length", kGauge, "scheduler",
     "Jobs that the last cycle had before it."},
    {"slurmlens_scheduler_mean_depth", kGauge, "scheduler",
     "Jobs that a cycle looked at on average."},
    {"slurmlens_scheduler_backfilled_jobs_total", kCounter, "",
     "Jobs that backfill has started since slurmctld did."},
    {"slurmlens_account_shares_ratio", kGauge, "account", "An account's normalised shares."},
    {"slurmlens_account_usage_ratio", kGauge, "account", "An account's effective usage."},
    {"slurmlens_fairshare_factor", kGauge, "account user",
     "The fair-share factor of a user in an account, or of the account if user is empty."},
    {"slurmlens_licenses_configured", kGauge, "license", "Licences that Slurm has."},
    {"slurmlens_licenses", kGauge, "license state",
     "Licences that are used, free or reserved. A reserved one is also used or free."},
    // The daemon itself.
    {"slurmlens_source_up", kGauge, "source",
     "Whether the last attempt to read the source succeeded."},
    {"slurmlens_source_stale", kGauge, "source",
     "Whether the source's data is missing or three periods old."},
    {"slurmlens_source_last_success_timestamp_seconds", kGauge, "source",
     "When the source's data was read."},
    {"slurmlens_source_duration_seconds", kGauge, "source", "How long the last attempt took."},
    {"slurmlens_source_runs_total", kCounter, "source", "Attempts to read the source."},
    {"slurmlens_source_failures_total", kCounter, "source", "Attempts that failed."},
    {"slurmlens_source_skipped_records", kGauge, "source",
     "Unreadable records in the source's latest data."},
    {"slurmlens_slurmctld_unreachable", kGauge, "",
     "Whether Slurm's commands fail because slurmctld is stopped or does not answer."},
    {"slurmlens_build_info", kGauge, "version slurm_version slurm_cluster",
     "Always 1, with the versions and the cluster's name as labels."},
    {"slurmlens_requests_total", kCounter, "method transport code", "Calls answered."},
    {"slurmlens_request_duration_seconds", kHistogram, "method",
     "How long it took to have a reply ready."},
    {"slurmlens_connections", kGauge, "transport", "Open connections."},
    {"slurmlens_connections_refused_total", kCounter, "transport",
     "Connections that were over a limit."},
    {"slurmlens_config_last_reload_successful", kGauge, "", "0 if the last reload was refused."},
    {"slurmlens_log_dropped_lines_total", kCounter, "",
     "Lines lost because the log was not read, or could not be written."},
    {"process_cpu_seconds_total", kCounter, "", "CPU time of the daemon, without its commands."},
    {"process_resident_memory_bytes", kGauge, "", "Memory that the daemon holds."},
    {"process_open_fds", kGauge, "", "Open file descriptors."},
    {"process_max_fds", kGauge, "", "The limit on open file descriptors."},
    {"process_start_time_seconds", kGauge, "", "When the daemon started."},
};

// A family of the table, given by its name. Any other name does not compile.
struct KnownFamily {
  consteval KnownFamily(const char* name) {  // NOLINT(google-explicit-constructor)
    while (row->name != name) ++row;
  }
  const Family* row = kFamilies;
};

}  // namespace slurmlens::metrics
