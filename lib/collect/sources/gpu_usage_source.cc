#include "collect/sources/gpu_usage_source.h"

#include "exporters/reply.h"

namespace slurmlens::collect {
namespace {

// DCGM now and then gives one sample far above 100, which a second query leaves out. If a site's
// own query has many such, it may give percents, and each of them would show that a GPU was used.
absl::StatusOr<GpuMeasurements> ParseOrAskAgain(std::string_view answer,
                                                const GpuUsageSettings& settings,
                                                const CommandRunner& runner) {
  absl::StatusOr<GpuMeasurements> all = exporters::ParseReply(answer);
  if (!exporters::HasImpossibleUse(all)) return all;
  absl::StatusOr<GpuMeasurements> possible = exporters::ParseReply(
      AskForGpuUsage(settings, runner, exporters::Samples::kPossible).value_or(""));
  const bool is_better = possible.ok() && (settings.query.empty() || !possible->has_impossible_use);
  return std::move(is_better ? possible : all);
}

absl::StatusOr<GpuMeasurements> ReadMeasurements(const GpuUsageSettings& settings,
                                                 CommandRunner& runner) {
  if (settings.prometheus.url.host.empty())
    return runner.Read({.recording = std::string(kGpuUsageRecording)}, exporters::ParseReply);
  ASSIGN_OR_RETURN(const std::string answer, AskForGpuUsage(settings, runner));
  absl::StatusOr<GpuMeasurements> measurements = ParseOrAskAgain(answer, settings, runner);
  RETURN_IF_ERROR(Annotate("Prometheus", measurements.status()));
  return measurements;
}

}  // namespace

absl::StatusOr<std::string> AskForGpuUsage(const GpuUsageSettings& settings,
                                           const CommandRunner& runner,
                                           exporters::Samples samples) {
  const std::string query = settings.query.empty()
                                ? exporters::QueryFor(*settings.exporter, settings.window, samples)
                                : exporters::QueryFor(settings.query, settings.window, samples);
  return AskPrometheus(settings.prometheus, query, [&] { return runner.CheckNotStopped(); });
}

SourceCommand GpuUsageCommand(const GpuUsageSettings& settings) {
  using Slot = SnapshotSlot<&Snapshot::gpu_measurements>;
  const auto read = [settings](CommandRunner& runner, const Snapshot&) {
    const WallTime asked = std::chrono::system_clock::now();
    absl::StatusOr<GpuMeasurements> measurements = ReadMeasurements(settings, runner);
    std::optional<WallTime> dated;
    if (measurements.ok()) {
      // An answer without series has no time, and a recording's is long past.
      if (measurements->time != WallTime::max() && !settings.prometheus.url.host.empty())
        dated = measurements->time;
      measurements->window = settings.window;
      // A clock that is ahead there would make a young job look old.
      measurements->time = std::min(measurements->time, asked);
    }
    Reading reading = Slot::ReadingOf(std::move(measurements));
    reading.dated = dated;
    return reading;
  };
  return {"query", read, Slot::Clear};
}

}  // namespace slurmlens::collect
