#pragma once

// A snapshot as Prometheus text, in sections that change at different times. Data that is not
// being served has no series. families.h lists them all.

#include <string>

#include "usage/access/visibility.h"
#include "usage/analysis/data_view.h"

namespace slurmlens::metrics {

// What one class of scrapers gets.
struct View {
  usage::Visibility visibility;
  bool node_series = true;
  bool legacy = false;
  bool job_series = false;

  auto operator<=>(const View&) const = default;
};

std::string RenderCluster(usage::DataView data, const View& view);
std::string RenderQueue(usage::DataView data, const View& view);
std::string RenderFinished(usage::DataView data, const View& view);
std::string RenderStarts(usage::DataView data, const View& view);
std::string RenderLimits(usage::DataView data, const View& view);
// What Slurm's rules make of the queue.
std::string RenderScheduling(usage::DataView data, const View& view);
std::string RenderGpuUse(usage::DataView data, const View& view);
std::string RenderJobGpus(usage::DataView data, const View& view);
// The sources' health, and what the small ones read.
std::string RenderSources(usage::DataView data, const View& view);

}  // namespace slurmlens::metrics
