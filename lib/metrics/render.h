#pragma once

// A snapshot as Prometheus text, in sections that change at different times. Data that is not
// being served has no series. docs/metrics.md lists them all.

#include <string>

#include "usage/analysis.h"
#include "usage/visibility.h"

namespace slurmlens::metrics {

// What one class of scrapers gets.
struct View {
  usage::Visibility visibility;
  bool node_series = true;
  bool legacy = false;
  bool job_series = false;

  auto operator<=>(const View&) const = default;
};

// Depends on the cluster alone.
std::string RenderCluster(const usage::Analysis& data, const View& view);
std::string RenderQueue(const usage::Analysis& data, const View& view);
// Depends on the counts of finished jobs and on the cluster, and on whether jobs are served.
std::string RenderFinished(const usage::Analysis& data, const View& view);
// Depends on accounting and the layout alone.
std::string RenderLimits(const usage::Analysis& data, const View& view);
// What Slurm's rules make of the queue. Depends on all that Analysis::on_demand does.
std::string RenderScheduling(const usage::Analysis& data, const View& view);
// Depends on Analysis::gpu_use alone.
std::string RenderGpuUse(const usage::Analysis& data, const View& view);
// Depends on the jobs and their GPUs' indices alone.
std::string RenderJobGpus(const usage::Analysis& data, const View& view);
// The sources' health, and what the small ones read.
std::string RenderSources(const usage::Analysis& data, const View& view);

}  // namespace slurmlens::metrics
