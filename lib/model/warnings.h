#pragma once

#include <algorithm>
#include <cstdlib>
#include <string>
#include <string_view>

namespace slurmlens {

// The reference of warnings is generated from this table, so its text is Markdown.
struct WarningKind {
  std::string_view code;
  std::string_view meaning;
  std::string_view remedy;
};

inline constexpr WarningKind kWarningKinds[] = {
    {"source_down",
     "A source's last refresh failed, or the layout is still unread. The reply uses the last good "
     "data.",
     "As for [`SlurmlensSourceFailing`](alerts.md#slurmlenssourcefailing). Just after a start, "
     "wait."},
    {"period_stretched",
     "`sinfo` or `squeue` stays slow, so the daemon runs it less often than `--interval` to spare "
     "the controller. Data can be older than usual without being `stale`.",
     "Look at the controller's load in `sdiag`. One quick run ends it."},
    {"future_data",
     "A cache file or an answer of Prometheus is dated over 30 s ahead. Its age is unknown, so it "
     "is `stale`.",
     "Set the clock of the machine that made it."},
    {"rules_stale",
     "A fit or a list of limits rests on [rules that may have "
     "changed](capacity.md#how-fresh-the-rules-are). The message names the commands.",
     "Ask again. If it lasts, see the sources `layout` and `associations`."},
    {"skipped_records", "Records that could not be read are left out.",
     "The journal quotes the first. Report it with Slurm's version."},
    {"jobs_unknown",
     "The queue is not current, so `job_ids` and `pending_gpus` are old or missing.",
     "See the source `jobs` in `slurmlens status`."},
    {"merged_nodes", "A cache file merges nodes, so idle figures are lower bounds.",
     "[Write `sinfo-N.json` too](cache-files.md#what-the-files-lack)."},
    {"task_list_cut", "Slurm cut an array's task list, so pending figures are lower bounds.",
     "Give `SLURM_BITSTR_LEN` to the [wrapper](configuration.md#wrappers), or to what writes the "
     "cache files."},
    {"unaccounted_gpus",
     "For two refreshes, nodes have had more GPUs allocated than jobs hold, so figures per user "
     "and account are too low.",
     "Add `gres/gpu` to `AccountingStorageTRES`."},
    {"uncounted_gres",
     "No node has a GPU, but some have a GRES that looks like one, such as `dcu`.",
     "Name it in [`gpu-gres`](counting.md#what-is-a-gpu)."},
    {"mixed_reasons",
     "An array's waiting tasks are [listed together](counting.md#reason-classes) although some are "
     "held, so `pending_eligible` is a lower bound.",
     "Nothing: it ends when those tasks are released."},
    {"times_unknown", "`squeue` printed dates in place of numbers, so jobs have no times.",
     "Make its [wrapper](configuration.md#wrappers) pass on `SLURM_TIME_FORMAT`."},
    {"runaway_job", "Accounting has no end for a job that the controller no longer knows.",
     "Check slurmdbd's queue in `sdiag`. If that is empty, `sacctmgr show runawayjobs` ends the "
     "job."},
    {"job_elsewhere", "Another cluster of the federation started the job.", "Ask that cluster."},
    {"tasks_unknown",
     "An array's tasks that left the queue may not all be counted. If it ends with no known "
     "failure, its phase is `UNKNOWN`.",
     "Check that `sudo -u slurmlens sacct -j ID` works. It needs accounting."},
    {"detail_unknown",
     "A job's steps, its share of each node or its priority's factors could not be read.",
     "Ask again. If it lasts, try `scontrol show job`, `sacct` and `sprio` as the daemon's "
     "account."},
    {"reply_cut",
     "Steps, the members, roles and nodes of later jobs, or a fit's later offers did not fit.",
     "Ask for fewer jobs, one member or one partition."},
    {"access_unknown",
     "Some [access rules](capacity.md#who-may-use-a-partition) could not be checked, so `user` "
     "hides too little.",
     "The message says which. Check the source `associations`, `id -G USER` and `getent group "
     "GROUP`."},
    {"reservations_unknown",
     "Reservations could not all be read, so their list may lack some, and one may begin within a "
     "fit's time limit.",
     "See the source `layout`. Under `PrivateData=reservations`, make the account an operator."},
    {"shares_private",
     "The list has only the caller's own fair shares, as `PrivateData` hides those of accounts.",
     "Ask an admin for the rest."},
    {"limits_unknown",
     "The list lacks some [limits](capacity.md#limits) of QOS or associations, which are unread or "
     "private. The message says which.",
     "Check the source `associations`, and `sudo -u slurmlens sacctmgr show qos`. Under "
     "`PrivateData=users` or `accounts`, make the account an operator."},
    {"unknown_name", "A filter names a user, account, QOS or node that does not exist.",
     "Check the spelling."},
    {"not_in_queue", "A job that `ids` names has left the queue, or never was in it.",
     "Ask `GetJob`, or the history."},
    {"not_looked_up",
     "The snapshot lacks a job that `ids` names, and its lookup failed or did not end in 5 s. The "
     "job may exist. Or a user's jobs could not be read as fresh as `max_age_seconds` asks.",
     "Ask again."},
    {"partial_history",
     "Jobs that only accounting knows are hidden from the daemon or the caller, or have yet to "
     "reach slurmdbd. So `covered_since` is later than it could be. Or a report begins before it.",
     "The message says which, and the cure."},
    {"history_not_saved",
     "The [database](operations.md#when-the-database-fails) cannot be used or written, or was "
     "damaged and has begun anew. The present is served as ever.",
     "The message has the cause. After mending it, restart the daemon, unless the disk was full."},
    {"runs_unknown", "The history lacks some of a job's earlier runs, or why they ended.",
     "Ask again after a refresh. Only accounting knows, and only runs within `--history` are "
     "kept."},
    {"no_gpu_samples",
     "Prometheus has no series of GPUs' use, or none of a host that is a node here.",
     "Check `gpu-usage-exporter`, and the series' [host label](unused-gpus.md#hosts)."},
    {"unmatched_hosts",
     "Some hosts in Prometheus's series match no GPU node, while some GPU nodes match no host.",
     "`ListUnusedGpus` lists them. Check their [host label](unused-gpus.md#hosts)."},
    {"gpus_unknown",
     "Accounting does not track GPUs, so a report lacks the runs that only it knows.",
     "Add `gres/gpu` to `AccountingStorageTRES`."},
    {"gpu_mismatch",
     "On the nodes that it names, a GPU that Slurm calls free is busy, so [no job there is "
     "judged](unused-gpus.md#a-wrong-mapping).",
     "Look for a process that outlived its job. Else compare `gres.conf` with the order of "
     "`nvidia-smi -L`, or use `AutoDetect`."},
    {"prometheus_warning",
     "Prometheus sent a warning with the GPUs' measurements, such as of a partial answer.",
     "The message has its words."},
    {"own_jobs_only",
     "Jobs are [private](security.md#who-sees-what), or not yet known to be public, so the caller "
     "sees only their own.",
     "Nothing, or add the caller to `admins`."},
    {"partial_jobs", "Slurm has `PrivateData=jobs`, and may show the daemon only its own jobs.",
     "[Make its account an operator](security.md#the-daemons-account)."},
};

struct WarningCode {
  // Compiles only for a code that the table has.
  consteval WarningCode(const char* code) : text(code) {  // NOLINT(google-explicit-constructor)
    if (std::ranges::count(kWarningKinds, text, &WarningKind::code) != 1) std::abort();
  }

  std::string_view text;
};

// Something that makes an answer less than exact.
struct Warning {
  WarningCode code;
  std::string message;
};

}  // namespace slurmlens
