#include <unistd.h>

#include "collect/process/installation.h"
#include "collect/process/replay_runner.h"
#include "options/options.h"

namespace slurmlens {
namespace {

using namespace std::chrono_literals;

void WarnOfTimes(Options& options) {
  const collect::Timing& timing = options.timing;
  for (const auto& [key, period] : {std::pair("interval", timing.interval),
                                    std::pair("layout-interval", timing.layout_interval),
                                    std::pair("cache-period", timing.cache_period)}) {
    if (period >= 1s) continue;
    options.warnings.push_back(fmt::format(
        "{} is only {:g} s, so Slurm's commands run almost without a pause", key, Seconds(period)));
  }
  if (options.commands.timeout < 1s) {
    options.warnings.push_back(
        fmt::format("command-timeout is only {:g} s, so Slurm has little time to answer",
                    Seconds(options.commands.timeout)));
  }
}

void WarnOfInstallation(Options& options) {
  const std::string& slurm_bin = options.commands.slurm_bin;
  if (const auto sinfo = collect::FindProgram("sinfo", slurm_bin);
      !slurm_bin.empty() && !sinfo.ok())
    options.warnings.push_back("slurm-bin: " + MessageOf(sinfo.status()));
  if (const absl::Status readable = collect::CheckSlurmConf(); !readable.ok())
    options.warnings.push_back(MessageOf(readable));
}

}  // namespace

std::unique_ptr<collect::CommandRunner> RunnerFor(const Options& options) {
  if (!options.replay.empty()) return std::make_unique<collect::ReplayRunner>(options.replay);
  return std::make_unique<collect::ProcessRunner>(options.commands);
}

void AdjustToRunner(Options& options) {
  if (options.replay.empty()) {
    options.serving.policy.daemon_uid = geteuid();
    WarnOfTimes(options);
    WarnOfInstallation(options);
    return;
  }
  options.serving.policy.daemon_uid = 0;  // A recording is taken to hold all jobs.
  options.no_wait_polling = true;         // It does not change.
  options.sources.history.is_recording = true;
  // Its nodes and jobs are of one instant, so a gap between them is real.
  options.counting.refreshes_before_gap_warning = 1;
  const std::string gpu_usage = fmt::format("{}/{}", options.replay, collect::kGpuUsageRecording);
  options.sources.gpu_usage.is_recorded = access(gpu_usage.c_str(), F_OK) == 0;
}

std::string DescribeRunner(const Options& options) {
  if (!options.replay.empty()) return "replays " + options.replay;
  const auto sinfo = collect::FindProgram("sinfo", options.commands.slurm_bin);
  return sinfo.ok() ? "runs " + *sinfo : "";
}

}  // namespace slurmlens
