#include "collect/sources/source_table.h"

#include "collect/history/past_outages.h"
#include "collect/sources/cache_reader.h"
#include "collect/sources/cache_writer.h"
#include "collect/sources/gpu_index_source.h"
#include "collect/sources/hidden_nodes.h"
#include "collect/sources/source_commands.h"
#include "collect/sources/topology_source.h"
#include "slurm/commands/limit_columns.h"
#include "slurm/commands/sacctmgr.h"
#include "slurm/commands/scontrol.h"
#include "slurm/commands/sinfo.h"
#include "slurm/commands/squeue.h"
#include "slurm/commands/statistics.h"

namespace slurmlens::collect {
namespace {

Command SinfoCommand(int /*release*/) {
  return {"sinfo",
          {"--all", "--local", "--Node", "--Format=" + slurm::SinfoFormat(FreshSeparator())},
          "sinfo.txt"};
}

// A job is judged at the age of one window. A listing comes between half that age and then.
GpuIndexSettings IndexSettingsOf(const SourceSettings& settings) {
  const Duration half_window = settings.gpu_usage.window / 2;
  return {.min_age = settings.job_metrics ? Duration::zero() : half_window,
          .listing_period = std::min<Duration>(half_window, std::chrono::minutes(5)),
          .take_spare_lookup = settings.take_spare_lookup};
}

template <auto... kPath>
SourceCommand LicensesCommand() {
  return Parsed<kPath...>("scontrol show licenses",
                          {"scontrol", {"show", "licenses"}, "scontrol-licenses.txt"},
                          slurm::ParseLicenses);
}

// The configuration is kept: the last known PrivateData holds until another is read. So are the
// nodes' details, which only refine what `sinfo` says.
std::vector<SourceCommand> LayoutCommands(const SourceSettings& settings) {
  const GpuGres& gpu_gres = settings.gpu_gres;
  const auto config = Parsed<&Snapshot::layout, &Layout::config>(
      "scontrol show config", {"scontrol", {"--all", "show", "config"}, "scontrol-config.txt"},
      slurm::ParseConfig);
  const auto partitions = Parsed<&Snapshot::layout, &Layout::partitions>(
      "scontrol show partitions",
      {"scontrol", {"--all", "show", "partitions"}, "scontrol-partitions.txt"},
      slurm::ParsePartitions);
  const auto nodes = Parsed<&Snapshot::layout, &Layout::nodes>(
      "scontrol show nodes",
      {"scontrol", {"--all", "--details", "show", "nodes"}, "scontrol-nodes.txt"},
      [gpu_gres](std::string_view output) { return slurm::ParseNodeLayout(output, gpu_gres); });
  const auto reservations = Parsed<&Snapshot::layout, &Layout::reservations>(
      "scontrol show reservations",
      {"scontrol", {"--all", "show", "reservations"}, "scontrol-reservations.txt"},
      slurm::ParseReservations);
  const auto past_uses = Parsed<&Snapshot::accounting, &Accounting::past_uses>(
      "scontrol show assoc_mgr",
      {"scontrol",
       {"--oneliner", "show", "assoc_mgr", "flags=assoc,qos"},
       "scontrol-assoc-mgr.txt"},
      slurm::ParsePastUses);
  std::vector<SourceCommand> commands = {Paced(Pace::kRules, Kept(config)),
                                         Paced(Pace::kLimits, partitions),
                                         Kept(nodes),
                                         Paced(Pace::kRules, reservations),
                                         Optional(VersionCommand()),
                                         Paced(Pace::kLimits, Optional(past_uses)),
                                         Optional(HiddenNodesCommand(gpu_gres)),
                                         Optional(TopologiesCommand())};
  if (!settings.requested.contains(SourceId::kLicenses))
    commands.push_back(Optional(LicensesCommand<&Snapshot::layout, &Layout::licenses>()));
  return commands;
}

std::vector<SourceCommand> AssociationsCommands() {
  const auto config = Parsed<&Snapshot::accounting, &Accounting::config>(
      "sacctmgr show config",
      {"sacctmgr", {"--parsable2", "show", "config"}, "sacctmgr-config.txt"},
      slurm::ParseAccountingConfig);
  const auto associations = Parsed<&Snapshot::accounting, &Accounting::associations>(
      "sacctmgr show associations",
      {"sacctmgr",
       {"--parsable2", "show", "associations", slurm::kAssociationsFormat},
       "sacctmgr.txt"},
      slurm::ParseAssociations);
  const auto users = Parsed<&Snapshot::accounting, &Accounting::users>(
      "sacctmgr show users",
      {"sacctmgr",
       {"--parsable2", "show", "users", slurm::kAccountingUsersFormat},
       "sacctmgr-users.txt"},
      ParseUsersForOwnAccount);
  return {Paced(Pace::kRules, Kept(config)), Paced(Pace::kLimits, associations),
          Paced(Pace::kLimits, Optional(Kept(users))),
          Paced(Pace::kLimits, Optional(QosCommand()))};
}

std::vector<Source> SourceTable(const SourceSettings& settings) {
  const auto cache = std::make_shared<CacheWriter>(settings.write_cache);
  const GpuGres& gpu_gres = settings.gpu_gres;
  HistorySettings in_memory = settings.history;
  in_memory.state_dir.clear();
  const auto recorder =
      settings.recorder ? settings.recorder : std::make_shared<Recorder>(in_memory);
  const auto follow_queue = std::bind_front(&Recorder::FollowQueue, recorder);
  return {
      {.id = SourceId::kNodes,
       .name = "nodes",
       .period = &Timing::interval,
       .commands = {CachedNodesOr(settings.read_cache, gpu_gres,
                                  Streamed<slurm::SinfoReader, &Snapshot::nodes>(
                                      "sinfo", SourceId::kNodes, SinfoCommand, gpu_gres))}},

      {.id = SourceId::kJobs,
       .name = "jobs",
       .period = &Timing::interval,
       .commands = {CachedJobsOr(settings.read_cache, gpu_gres,
                                 Streamed<slurm::SqueueReader, &Snapshot::jobs>(
                                     "squeue", SourceId::kJobs, SqueueCommand, gpu_gres))},
       .after_run = follow_queue},

      {.id = SourceId::kLayout,
       .name = "layout",
       .period = &Timing::layout_interval,
       .commands = LayoutCommands(settings),
       .after_run = follow_queue},

      {.id = SourceId::kAssociations,
       .name = "associations",
       .period = &Timing::layout_interval,
       .needs_accounting = true,
       .commands = AssociationsCommands(),
       .after_run = follow_queue},

      {.id = SourceId::kHistory,
       .name = "history",
       .period = &Timing::interval,
       .needs_accounting = true,
       .gates_readiness = false,
       .follows_queue = true,
       .commands = {FillHistoryCommand(recorder, gpu_gres), PastOutagesCommand(recorder)}},

      {.id = SourceId::kCache,
       .name = "cache",
       .period = &Timing::cache_period,
       .commands = {Saved(cache, "sinfo -N --json",
                          {"sinfo", {"--all", "-N", "--json"}, "sinfo-N.json"}),
                    Saved(cache, "sinfo --json", {"sinfo", {"--all", "--json"}, "sinfo.json"})},
       .stop = [cache] { cache->Stop(); }},

      {.id = SourceId::kScheduler,
       .name = "scheduler",
       .period = &Timing::interval,
       .on_request = true,
       .commands = {Parsed<&Snapshot::scheduler>("sdiag", SdiagCommand(), slurm::ParseSdiag)}},

      {.id = SourceId::kFairShare,
       .name = "fairshare",
       .period = &Timing::layout_interval,
       .on_request = true,
       .needs_accounting = true,
       .commands = {Parsed<&Snapshot::fair_shares>("sshare", SshareCommand(), slurm::ParseSshare)}},

      {.id = SourceId::kLicenses,
       .name = "licenses",
       .period = &Timing::layout_interval,
       .on_request = true,
       .commands = {LicensesCommand<&Snapshot::licenses>()}},

      {.id = SourceId::kGpuUsage,
       .name = "gpu_usage",
       .period = &Timing::interval,
       .gates_readiness = false,
       .commands = {GpuUsageCommand(settings.gpu_usage)}},

      {.id = SourceId::kGpuIndices,
       .name = "gpu_indices",
       .period = &Timing::interval,
       .gates_readiness = false,
       .follows_queue = true,
       .commands = {GpuIndicesCommand(IndexSettingsOf(settings), gpu_gres)}},
  };
}

}  // namespace

std::vector<Source> EnabledSources(const SourceSettings& settings) {
  std::vector<Source> sources = SourceTable(settings);
  std::erase_if(sources, [&](const Source& source) {
    if (source.id == SourceId::kCache) return settings.write_cache.empty();
    if (source.id == SourceId::kGpuUsage) return !settings.gpu_usage.is_on();
    if (source.id == SourceId::kGpuIndices)
      return !settings.gpu_usage.is_on() && !settings.job_metrics;
    return source.on_request && !settings.requested.contains(source.id);
  });
  // A machine that reads cache files need not have Slurm's commands.
  for (Source& source : sources) {
    if (source.id != SourceId::kLayout || settings.read_cache.empty()) continue;
    for (SourceCommand& command : source.commands) command = AbsentIfNotInstalled(command);
  }
  return sources;
}

std::vector<Source> SourcesOnRequest() {
  std::vector<Source> sources = SourceTable({});
  std::erase_if(sources, [](const Source& source) { return !source.on_request; });
  return sources;
}

}  // namespace slurmlens::collect
