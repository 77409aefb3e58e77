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
  bool legacy = false;
  bool knows_rules = true;  // It is known what PrivateData hides.
  bool privileged = true;   // PrivateData hides nothing from the daemon's own account.

  bool shows_nodes() const { return !hidden.nodes; }
  bool shows_partitions() const { return !hidden.partitions; }
  // Whether it may say how much a named user or account has used.
  bool shows_usage() const {
    return knows_rules && !hidden.jobs && !hidden.usage && !hidden.users && !hidden.accounts;
  }
  auto operator<=>(const View&) const = default;
};

// Depends on the cluster alone.
std::string RenderCluster(const usage::Analysis& data, const View& view);
std::string RenderQueue(const usage::Analysis& data, const View& view);
// The sources' health, and what the small ones read.
std::string RenderSources(const usage::Analysis& data, const View& view);

}  // namespace slurmlens::metrics
