#include "doctor/doctor.h"

#include <sysexits.h>
#include <unistd.h>

#include "base/version.h"
#include "collect/lookups/groups.h"
#include "collect/lookups/job_lookups.h"
#include "collect/refresh/collector.h"
#include "doctor/checks.h"
#include "exit_deadline.h"
#include "options/options.h"
#include "options/secrets.h"

namespace slurmlens::doctor {
namespace {

using namespace std::chrono_literals;

// Slurm's commands give up on a stopped controller after 9 s, and then say so.
constexpr Duration kCommandsTime = 12s;
constexpr Duration kWholeTime = 14s;
constexpr const char* kServiceStateFolder = "/var/lib/slurmlens";

std::vector<collect::Source> SourcesToTry(collect::SourceSettings settings) {
  settings.write_cache.clear();
  settings.take_spare_lookup = [] { return true; };
  Duration& timeout = settings.gpu_usage.prometheus.timeout;
  timeout = std::min(timeout, kCommandsTime - 2s);
  return EnabledSources(settings);
}

// Returns why the daemon would not be ready.
absl::Status TrySources(const Options& options, Tick deadline) {
  const Clock clock;
  TimedRunner processes(options.commands, deadline);
  const bool asks_slurm = options.replay.empty();
  const auto usual = RunnerFor(options);
  collect::CommandRunner& runner = asks_slurm ? processes : *usual;
  collect::SnapshotStore store(clock, SourcesToTry(options.sources), options.timing,
                               options.counting);
  RunEachSourceOnce(clock, runner, store);

  RememberedOrders orders;
  collect::RateLimitedLookups lookups(
      clock, runner, [] { return collect::LookupSettings(); }, [] {});
  collect::Groups groups(clock, runner, [] {});
  CallState call_state;
  CallInputs inputs;
  const auto data = store.Current();
  const Context context{data,
                        {.admin = true},
                        VisibilityOf(data->snapshot, options.serving.policy, /*admin=*/true),
                        Transport::kHttp,
                        {orders, lookups, groups},
                        call_state,
                        inputs};
  const std::vector<CommandRun> runs = processes.runs();
  CheckSources(context, runs,
               asks_slurm ? CheckSlurm(data->snapshot, runs) : std::vector<std::string>());
  CheckRights(context, options.serving.policy);
  CheckGpus(context);
  CheckJobUse(context);
  CheckFit(context, options);
  const auto& config = data->snapshot.layout.config;
  CheckStateFolder(options, config ? config->cluster_name : "");
  return Readiness(context);
}

absl::StatusOr<Options> CheckConfiguration(const CommandLine& line) {
  // The service gets its folder from systemd.
  if (line.config_path == kServiceConfig && access(kServiceStateFolder, F_OK) == 0)
    setenv("STATE_DIRECTORY", kServiceStateFolder, /*overwrite=*/0);
  ASSIGN_OR_RETURN(Options options, line.Load());
  RETURN_IF_ERROR(CheckHasTokens(options));
  ReportGood("configuration",
             line.config_path.empty() ? "no file: only flags and defaults" : line.config_path);
  for (const std::string& warning : options.warnings) ReportWarning("configuration", warning);
  return options;
}

}  // namespace

int Examine(const CommandLine& line) {
  const Tick started = std::chrono::steady_clock::now();
  std::atomic<const char*> step = "the account and the configuration";
  ExitDeadline deadline;
  deadline.Start(kWholeTime, [&] {
    ReportFailure("time", fmt::format("the check of {} hangs", step.load()),
                  "Look for a file system, directory service or DNS server that does not answer.");
    _exit(EX_UNAVAILABLE);
  });
  ReportLine(fmt::format("slurmlensd {}", VersionWithCommit()));
  CheckAccount();
  const absl::StatusOr<Options> options = CheckConfiguration(line);
  if (!options.ok()) {
    ReportFailure("configuration", MessageOf(options.status()));
    ReportLine("The daemon would not start.");
    return EX_CONFIG;
  }
  // The sources' own lines would repeat the report.
  SetLogLevel(options->log_level == LogLevel::kDebug ? LogLevel::kDebug : LogLevel::kError);
  step = "the addresses and files";
  const bool can_listen = CheckAddresses(*options);
  CheckCertificates(*options);
  CheckCacheFolder(*options);
  step = "Slurm's commands";
  options->replay.empty() ? CheckPrograms(*options)
                          : ReportGood("commands", "none run: this replays " + options->replay);
  const absl::Status ready = TrySources(*options, started + kCommandsTime);
  ReportLine(!can_listen            ? "The daemon would not start."
             : !ready.ok()          ? "The daemon would not be ready."
             : HasReportedFailure() ? "The daemon would be ready, but without what FAILED above."
                                    : "The daemon would be ready.");
  return can_listen && ready.ok() ? EX_OK : EX_UNAVAILABLE;
}

}  // namespace slurmlens::doctor
