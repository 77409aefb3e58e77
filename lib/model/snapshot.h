#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/units.h"
#include "model/accounting.h"
#include "model/job.h"
#include "model/layout.h"
#include "model/node.h"
#include "model/statistics.h"

namespace slurmlens {

enum class SourceId : uint8_t {
  kNodes,
  kJobs,
  kLayout,
  kAssociations,
  kCache,
  kScheduler,
  kFairShare,
  kLicenses
};
inline constexpr std::array<std::string_view, 8> kSourceNames = {
    "nodes", "jobs", "layout", "associations", "cache", "scheduler", "fairshare", "licenses"};

enum class Freshness : uint8_t { kNever, kFresh, kStale, kWithdrawn };

struct SourceHealth {
  bool enabled = false;     // Configured to run.
  bool absent = false;      // This site or machine has no such source.
  bool from_cache = false;  // Its data came from a cache file.
  Freshness freshness = Freshness::kNever;
  std::string error;               // Of the last attempt; empty if that succeeded.
  bool error_quotes_data = false;  // `error` may hold some of what Slurm printed.
  std::optional<WallTime> last_attempt;
  // When the data was true at the latest: the start of the command, or a file's time.
  std::optional<Moment> collected;
  Duration duration{};
  Duration period{};
  uint64_t runs = 0;
  uint64_t failures = 0;
  Skipped skipped;

  bool up() const { return runs > 0 && error.empty(); }
  bool served() const { return freshness == Freshness::kFresh || freshness == Freshness::kStale; }
};

// All that is known of the cluster at one instant. Data is the last that was good, or null; its
// source's health says whether it may still be served.
struct Snapshot {
  std::shared_ptr<const NodeTable> nodes;
  std::shared_ptr<const JobTable> jobs;
  Layout layout;
  Accounting accounting;
  std::shared_ptr<const SchedulerStatistics> scheduler;
  std::shared_ptr<const FairShares> fair_shares;
  std::shared_ptr<const Licenses> licenses;
  std::array<SourceHealth, kSourceNames.size()> sources;

  const SourceHealth& health(SourceId id) const { return sources[static_cast<size_t>(id)]; }
  SourceHealth& health(SourceId id) { return sources[static_cast<size_t>(id)]; }
};

inline std::string_view NameOf(SourceId id) { return kSourceNames[static_cast<size_t>(id)]; }

}  // namespace slurmlens
