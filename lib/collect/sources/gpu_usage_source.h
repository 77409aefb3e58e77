#pragma once

#include "collect/prometheus/client.h"
#include "collect/sources/source.h"
#include "exporters/query.h"

namespace slurmlens::collect {

// In a replay folder, this stands in for a Prometheus.
inline constexpr std::string_view kGpuUsageRecording = "gpu-usage.json";

struct GpuUsageSettings {
  bool is_on() const { return !prometheus.url.host.empty() || is_recorded; }
  bool operator==(const GpuUsageSettings&) const = default;

  PrometheusSettings prometheus;
  bool is_recorded = false;
  const exporters::Exporter* exporter = exporters::Exporters().data();
  std::string query;  // The site's own, in place of the exporter's.
  Duration window{};
};

// The answer of the settings' Prometheus. Its series have no labels but those of hosts and GPUs.
absl::StatusOr<std::string> AskForGpuUsage(const GpuUsageSettings& settings,
                                           const CommandRunner& runner,
                                           exporters::Samples samples = exporters::Samples::kAll);

// Reads every GPU's use, with one request, or two after an impossible sample.
SourceCommand GpuUsageCommand(const GpuUsageSettings& settings);

}  // namespace slurmlens::collect
