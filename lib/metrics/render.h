#pragma once

// A snapshot as Prometheus text, in sections that change at different times. Data that is not
// being served has no series. docs/metrics.md lists them all.

#include <string>

#include "usage/analysis.h"

namespace slurmlens::metrics {

// What one class of scrapers gets.
struct View {
  PrivateData hidden;
  bool has_jobs = true;  // The daemon sees all jobs, and knows who else may.
  bool node_series = true;

  bool shows_nodes() const { return !hidden.nodes; }
  bool shows_partitions() const { return !hidden.partitions; }
  auto operator<=>(const View&) const = default;
};

// Depends on the cluster alone.
std::string RenderCluster(const usage::Analysis& data, const View& view);
std::string RenderQueue(const usage::Analysis& data, const View& view);
std::string RenderSources(const usage::Analysis& data, const View& view);

}  // namespace slurmlens::metrics
