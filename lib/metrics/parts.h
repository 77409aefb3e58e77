#pragma once

// The families that the sections of render.h take from files of their own.

#include "metrics/exposition.h"
#include "metrics/render.h"

namespace slurmlens::metrics {

// Series beyond these limits are summed under one label, so that totals stay right.
inline constexpr size_t kMaxUsers = 5000;
inline constexpr size_t kMaxAccountRows = 10000;
inline constexpr std::string_view kOtherLabel = "(other)";

// `data` must have a cluster and the whole queue.
void AddLimitUse(usage::DataView data, const View& view, int64_t now, Exposition& out);

void AddStatistics(const Snapshot& snapshot, const View& view, Exposition& out);

// The names of vpenso/prometheus-slurm-exporter. docs/migration.md maps them.
void AddLegacyNodes(const usage::Cluster& cluster, const View& view, Exposition& out);
void AddLegacyQueue(usage::DataView data, const View& view, Exposition& out);
void AddLegacyStatistics(const Snapshot& snapshot, const View& view, Exposition& out);

// Null unless they are whole, and open in this view.
const FairShares* FairSharesIn(const Snapshot& snapshot, const View& view);

}  // namespace slurmlens::metrics
