#include "options/warnings.h"

#include "collect/process/installation.h"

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

void AddWarnings(Options& options) {
  const collect::GpuUsageSettings& gpu_usage = options.sources.gpu_usage;
  if (!gpu_usage.query.empty() && !gpu_usage.is_on())
    options.warnings.emplace_back("gpu-usage-query does nothing without gpu-usage-url");
  if (!options.replay.empty()) return;
  WarnOfTimes(options);
  WarnOfInstallation(options);
}

}  // namespace slurmlens
