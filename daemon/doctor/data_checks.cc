// What the sources gave.

#include <unistd.h>

#include "api/methods/answers.h"
#include "base/text.h"
#include "doctor/checks.h"

namespace slurmlens::doctor {
namespace {

// These succeed without running if they have nothing to ask, or may not ask it yet. Each has its
// recording's name.
constexpr std::pair<std::string_view, std::string_view> kCommandsRunIfNeeded[] = {
    {"sacct", "sacct.txt"},
    {"sacctmgr show event", "sacctmgr-events.txt"},
    {"scontrol show job", "scontrol-jobs.txt"},
    {"scontrol show topology", "scontrol-topology-1.txt"},
    {"sinfo --nodes", "sinfo-hidden.txt"}};

bool WasRun(const CommandHealth& command, std::span<const CommandRun> runs) {
  for (const auto& [name, recording] : kCommandsRunIfNeeded) {
    if (name == command.name)
      return std::ranges::count(runs, recording, &CommandRun::recording) > 0;
  }
  return true;
}

void CheckSource(const SourceHealth& source, std::span<const CommandRun> runs,
                 std::span<const std::string> explained) {
  if (source.absent) return ReportUnknown(source.name, "absent: " + MessageOf(source.status));
  std::vector<std::string_view> worked;
  std::vector<const CommandHealth*> failed;
  for (const CommandHealth& command : source.commands) {
    if (command.status.ok() && WasRun(command, runs)) worked.push_back(command.name);
    if (command.failed()) failed.push_back(&command);
  }
  if (source.up() && worked.empty())
    return ReportUnknown(
        source.name, fmt::format("{} was not run, as there is nothing that it could be asked now",
                                 source.commands[0].name));
  if (source.up()) {
    ReportGood(source.name, fmt::format("{} in {:.2f} s",
                                        source.from_cache ? "the cache files" : Join(worked, ", "),
                                        Seconds(source.duration)));
    if (source.from_cache) {
      ReportGood(source.name,
                 source.is_public
                     ? "every account can read the file, so it is served to all"
                     : "not every account can read the file, so PrivateData holds for it");
    }
    for (const CommandHealth* command : failed)
      ReportWarning(source.name, fmt::format("it goes on without {}: {}", command->name,
                                             MessageOf(command->status)));
    return;
  }
  const bool is_explained = std::ranges::any_of(failed, [&](const CommandHealth* command) {
    return Contains(explained, MessageOf(command->status));
  });
  ReportFailure(source.name,
                is_explained ? "it is down, for the cause above" : MessageOf(source.status));
}

// What Slurm hides from this account.
std::vector<std::string_view> WordsThatHide(const usage::Visibility& visibility) {
  std::vector<std::string_view> words;
  if (!visibility.has_all_jobs) words.emplace_back("other users' jobs (PrivateData=jobs)");
  if (!visibility.has_all_accounting)
    words.emplace_back("their finished jobs (slurmdbd's PrivateData=jobs)");
  if (!visibility.has_all_associations)
    words.emplace_back("their limits (slurmdbd's PrivateData=users or accounts)");
  if (!visibility.has_all_reservations)
    words.emplace_back("their reservations (PrivateData=reservations)");
  if (!visibility.has_all_usage) words.emplace_back("their fair share (PrivateData=usage)");
  return words;
}

bool IsSlurmdbdKnown(const Snapshot& snapshot, const usage::PrivacyPolicy& policy) {
  const auto& reported = snapshot.accounting.config;
  return !snapshot.layout.config->has_accounting || policy.slurmdbd_private_data ||
         (reported && !reported->private_data_unreported);
}

}  // namespace

void CheckSources(const Context& context, std::span<const CommandRun> runs,
                  std::span<const std::string> explained) {
  for (const SourceHealth& source : context.snapshot().sources) {
    if (source.enabled) CheckSource(source, runs, explained);
  }
  const auto status = api::GetStatus(context, {});
  if (!status.ok()) return;
  if (status->snapshot().stale()) ReportWarning("answers", "the data is stale");
  for (const v1::Warning& warning : status->snapshot().warnings()) {
    // Other findings cover these.
    if (!Contains(std::array{"source_down", "jobs_unknown", "partial_jobs"}, warning.code()))
      ReportWarning("answers", warning.message());
  }
}

void CheckRights(const Context& context, const usage::PrivacyPolicy& policy) {
  if (!context.snapshot().layout.config)
    return ReportUnknown("rights", "PrivateData could not be read");
  std::vector<std::string_view> in_force;
  for (const auto& [word, member] : kPrivateDataWords) {
    if (context.visibility.in_force.*member) in_force.push_back(word);
  }
  if (const auto hidden = WordsThatHide(context.visibility); !hidden.empty()) {
    const std::string account = DescribeAccount(geteuid());
    ReportWarning("rights",
                  fmt::format("{} is not known to be an operator, so Slurm hides from it {}",
                              account, Join(hidden, ", ")),
                  fmt::format("sacctmgr add user {} account=ACCOUNT adminlevel=operator",
                              Cut(account, ' ').first));
  } else if (!IsSlurmdbdKnown(context.snapshot(), policy)) {
    ReportUnknown(
        "rights",
        "the controller hides nothing from this account, but slurmdbd's PrivateData is not known");
  } else {
    ReportGood(
        "rights",
        fmt::format(
            "Slurm hides nothing from this account; PrivateData hides {} from ordinary callers",
            in_force.empty() ? "nothing" : Join(in_force, ", ")));
  }
  const usage::Visibility of_others = VisibilityOf(context.snapshot(), policy, /*admin=*/false);
  for (const usage::Access access : {of_others.jobs, of_others.accounted_jobs}) {
    if (access != usage::Access::kAwaitsSlurmdbd && access != usage::Access::kUnstated) continue;
    if (context.snapshot().health(SourceId::kAssociations).absent) continue;
    return ReportWarning("rights", fmt::format("ordinary callers see none of others' {}jobs: {}",
                                               access == of_others.jobs ? "" : "finished ",
                                               MessageOf(context.Check(access, "jobs"))));
  }
}

void CheckGpus(const Context& context) {
  const usage::Cluster* cluster = context.data->cluster.get();
  if (cluster == nullptr) return ReportUnknown("GPUs", "the nodes could not be read");
  const uint64_t gpus = cluster->total().gpus.total();
  const std::string counts =
      fmt::format("{} on {}", Plural(gpus, "GPU"), Plural(cluster->nodes().size(), "node"));
  const std::vector<std::string>& names = cluster->rules().gpu_gres.names();
  if (gpus == 0)
    return ReportWarning("GPUs", counts,
                         fmt::format("If the accelerators' GRES is not {}, name it in gpu-gres.",
                                     Join(names, " or ")));
  const auto& config = context.snapshot().layout.config;
  if (!config || !config->accounted_tres)
    return ReportUnknown("GPUs", counts + "; AccountingStorageTRES could not be read");
  std::vector<std::string> untracked;
  for (const std::string& name : names) {
    if (const std::string tres = "gres/" + ToLower(name); !Contains(*config->accounted_tres, tres))
      untracked.push_back(tres);
  }
  if (untracked.empty())
    return ReportGood("GPUs", counts + ", and Slurm tracks which jobs hold them");
  ReportWarning(
      "GPUs",
      counts + ", but Slurm does not track them, so jobs' GPUs are known only from their requests",
      fmt::format("Add {} to AccountingStorageTRES in slurm.conf. That needs slurmdbd.",
                  Join(untracked, ",")));
}

// A site may do without any of these, so none is a warning.
void CheckJobUse(const Context& context) {
  const ControllerConfig* config = context.snapshot().layout.config.get();
  if (config == nullptr) return ReportUnknown("use", "the settings could not be read");
  std::vector<std::string_view> needed;
  if (!config->accounts_for_jobs) needed.emplace_back("a slurmdbd that keeps jobs");
  if (config->gathers_use != true)
    needed.emplace_back("JobAcctGatherType=jobacct_gather/cgroup in slurm.conf");
  if (config->gather_seconds == 0) needed.emplace_back("JobAcctGatherFrequency=task=30");
  ReportGood("use", needed.empty() ? "Slurm gathers what jobs use of their CPUs and memory"
                                   : "jobs' use of CPUs and memory is not shown; that needs " +
                                         Join(needed, ", and "));
  if (!context.snapshot().health(SourceId::kGpuUsage).enabled)
    ReportGood("use", "jobs' use of GPUs is not shown; that needs gpu-usage-url");
  const usage::GpuUse* use = context.data->measured_use();
  if (use != nullptr && !use->unmatched_hosts.empty() && !use->has_unmeasured_node) {
    ReportGood("use",
               fmt::format("each GPU node is measured, and so are {} that are none, such as {}",
                           Plural(use->unmatched_hosts.size(), "host"), use->unmatched_hosts[0]));
  }
}

}  // namespace slurmlens::doctor
