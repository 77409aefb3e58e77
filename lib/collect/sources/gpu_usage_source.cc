#include "collect/sources/gpu_usage_source.h"

#include "exporters/reply.h"

namespace slurmlens::collect {
namespace {

absl::StatusOr<GpuMeasurements> ReadMeasurements(const GpuUsageSettings& settings,
                                                 CommandRunner& runner) {
  if (settings.prometheus.url.host.empty())
    return runner.Read({.recording = std::string(kGpuUsageRecording)}, exporters::ParseReply);
  ASSIGN_OR_RETURN(const std::string answer, AskForGpuUsage(settings, runner));
  absl::StatusOr<GpuMeasurements> measurements = exporters::ParseReply(answer);
  RETURN_IF_ERROR(Annotate("Prometheus", measurements.status()));
  return measurements;
}

}  // namespace

absl::StatusOr<std::string> AskForGpuUsage(const GpuUsageSettings& settings,
                                           const CommandRunner& runner) {
  const std::string query = settings.query.empty()
                                ? exporters::QueryFor(*settings.exporter, settings.window)
                                : exporters::QueryFor(settings.query, settings.window);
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
