#include "api/messages/freshness.h"

#include "base/utf8.h"

namespace slurmlens::api {
namespace {

constexpr Duration kStretchWorthAWarning = std::chrono::seconds(2);

void WarnOfNodes(const Context& context, bool has_jobs_too, v1::Snapshot& out) {
  const Snapshot& snapshot = context.snapshot();
  const Visibility& visibility = context.visibility;
  WarnOfSource(context, SourceId::kNodes, IsOpen(visibility.nodes), out);
  if (snapshot.nodes) {
    for (const Warning& warning : snapshot.nodes->warnings)
      AddWarning(warning.code, warning.message, out);
  }
  if (const usage::Cluster* cluster = context.data->cluster.get();
      cluster != nullptr && IsOpen(visibility.nodes) && !cluster->UncountedGres().empty()) {
    AddWarning("uncounted_gres",
               fmt::format("no node has a GPU, but some have the GRES {0}; to count it, start the "
                           "daemon with --gpu-gres {0}",
                           Printable(cluster->UncountedGres())),
               out);
  }
  if (snapshot.health(SourceId::kLayout).runs == 0) {
    AddWarning("source_down", "the layout has not been read yet", out);
  } else if (!snapshot.health(SourceId::kLayout).absent) {
    WarnOfSource(context, SourceId::kLayout, visibility.shows_everything(), out);
  }
  if (!has_jobs_too && (snapshot.health(SourceId::kJobs).freshness != Freshness::kFresh ||
                        visibility.jobs == Access::kAwaitsController)) {
    AddWarning("jobs_unknown",
               "job ids and pending GPUs are old or missing: the queue is not current", out);
  }
}

void WarnOfJobs(const Context& context, v1::Snapshot& out) {
  const Visibility& visibility = context.visibility;
  WarnOfSource(context, SourceId::kJobs, IsOpen(visibility.jobs), out);
  if (const auto& jobs = context.snapshot().jobs) {
    for (const Warning& warning : jobs->warnings) AddWarning(warning.code, warning.message, out);
  }
  if (context.SeesOwnJobsOnly()) {
    AddWarning(
        "own_jobs_only",
        visibility.jobs == Access::kPrivate
            ? "jobs are private on this cluster, so only your own are shown"
            : "only your own jobs are shown: " + MessageOf(context.Check(visibility.jobs, "jobs")),
        out);
  }
  if (const auto& queue = context.data->queue;
      queue && visibility.jobs != Access::kAwaitsController && queue->totals.cut_task_lists > 0) {
    AddWarning(
        "task_list_cut",
        fmt::format("Slurm cut the task list of {} short, so pending figures are lower bounds",
                    Plural(queue->totals.cut_task_lists, "array")),
        out);
  }
}

constexpr Duration kLimitsFreshFor = std::chrono::minutes(1);
constexpr Duration kLimitsTimeout = std::chrono::seconds(2);

Duration FreshFor(const Snapshot& snapshot, Pace pace) {
  const Duration interval = snapshot.health(SourceId::kNodes).configured_period;
  return pace == Pace::kLimits ? kLimitsFreshFor : std::max(kLimitsFreshFor, 3 * interval);
}

}  // namespace

void WarnOfSource(const Context& context, SourceId id, bool may_quote, v1::Snapshot& out) {
  const SourceHealth& health = context.snapshot().health(id);
  if (health.runs > 0 && !health.up()) {
    AddWarning("source_down",
               fmt::format("cannot read {}: {}", health.name, ErrorText(context, health.status)),
               out);
  }
  if ((id == SourceId::kNodes || id == SourceId::kJobs) &&
      health.period > health.configured_period + kStretchWorthAWarning) {
    AddWarning("period_stretched",
               fmt::format("Slurm is slow, so {} are read every {:.0f} s, not every {:g} s",
                           health.name, Seconds(health.period), Seconds(health.configured_period)),
               out);
  }
  if (std::ranges::any_of(health.commands, &CommandHealth::is_from_future)) {
    AddWarning(
        "future_data",
        fmt::format("the data of {} is dated in the future, so its age is unknown", health.name),
        out);
  }
  if (health.skipped.count > 0) {
    AddWarning(
        "skipped_records",
        fmt::format("{} of {} skipped{}{}", Plural(health.skipped.count, "unreadable record"),
                    health.name, may_quote ? "; the first: " : "",
                    may_quote ? health.skipped.first_error : ""),
        out);
  }
}

void DescribeSnapshot(const Context& context, Needs needs, v1::Snapshot& out) {
  if (needs == Needs::kLayout) {
    const SourceHealth& layout = context.snapshot().health(SourceId::kLayout);
    std::optional<WallTime> oldest;
    for (const CommandHealth& command : layout.commands) {
      if (command.pace == Pace::kRules && command.collected)
        oldest = std::min(oldest.value_or(WallTime::max()), command.collected->wall);
    }
    if (oldest) SetTime(*oldest, *out.mutable_collected_at());
    out.set_stale(layout.freshness != Freshness::kFresh);
    return WarnOfSource(context, SourceId::kLayout, context.visibility.shows_everything(), out);
  }
  std::optional<WallTime> oldest;
  for (const SourceId id : {SourceId::kNodes, SourceId::kJobs}) {
    const SourceHealth& health = context.snapshot().health(id);
    if (needs == (id == SourceId::kNodes ? Needs::kJobs : Needs::kNodes) || !health.collected)
      continue;
    oldest = std::min(oldest.value_or(WallTime::max()), health.collected->wall);
    if (health.freshness != Freshness::kFresh) out.set_stale(true);
  }
  if (oldest) SetTime(*oldest, *out.mutable_collected_at());
  if (needs != Needs::kJobs) WarnOfNodes(context, needs == Needs::kBoth, out);
  if (needs != Needs::kNodes) WarnOfJobs(context, out);
  if (!context.visibility.has_all_jobs) {
    AddWarning("partial_jobs",
               "Slurm shows the daemon's account only its own jobs (PrivateData=jobs), so figures "
               "from jobs are incomplete; make that account an operator",
               out);
  } else if (const uint64_t gap = context.data->lasting_gap();
             gap > 0 && context.visibility.shows_job_totals() && IsOpen(context.visibility.nodes)) {
    AddWarning("unaccounted_gpus",
               fmt::format("no job accounts for {}, so figures per user and account are too low; "
                           "add gres/gpu to AccountingStorageTRES",
                           Plural(gap, "allocated GPU")),
               out);
  }
}

void WarnOfDatabase(const Context& context, v1::Snapshot& out) {
  const std::string& problem = context.history().problem;
  if (!problem.empty()) AddWarning("history_not_saved", problem, out);
}

void AddWarning(WarningCode code, std::string_view message, v1::Snapshot& out) {
  const auto same = [&](const v1::Warning& other) { return other.message() == message; };
  if (std::ranges::any_of(out.warnings(), same)) return;
  v1::Warning& warning = *out.add_warnings();
  warning.set_code(std::string(code.text));
  warning.set_message(std::string(message));
}

void SetTime(WallTime time, google::protobuf::Timestamp& out) {
  const auto millis =
      std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch()).count();
  out.set_seconds(millis / 1000);
  out.set_nanos(static_cast<int32_t>(millis % 1000 * 1000000));
}

Outcome<> RequireFreshRules(const Context& context, v1::Snapshot& snapshot) {
  const bool is_being_read = context.UseLimits();
  std::vector<std::string_view> old;
  bool may_be_renewed = false;
  for (const CommandHealth* command : RulesInUse(context.snapshot())) {
    if (context.IsBefore(command->collected->tick + FreshFor(context.snapshot(), command->pace)))
      continue;
    old.push_back(command->name);
    may_be_renewed |= is_being_read && command->pace == Pace::kLimits && !command->failed();
  }
  if (old.empty()) return absl::OkStatus();
  if (may_be_renewed) RETURN_IF_ERROR(context.WaitFor(kLimitsTimeout));
  snapshot.set_stale(true);
  AddWarning("rules_stale",
             "a rule may have changed, as these have not answered lately: " + Join(old, ", "),
             snapshot);
  return absl::OkStatus();
}

std::optional<WallTime> RulesReadAt(const Context& context) {
  std::optional<WallTime> oldest;
  for (const CommandHealth* command : RulesInUse(context.snapshot()))
    oldest = std::min(oldest.value_or(WallTime::max()), command->collected->wall);
  return oldest;
}

}  // namespace slurmlens::api
