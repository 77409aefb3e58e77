#pragma once

// Estimates a wait from one partition's last starts. docs/start-times.md has the method.
//
// The starts whose plan was within a factor of three of the job's each say how long it would wait:
// their own wait, scaled by the ratio of the two plans. `latest` is a high quantile of those waits.
// `likely` is the median of their densest part, because waits often fall into two groups, at once
// and much later, and the median of all would lie between them.

#include <array>
#include <span>
#include <vector>

#include <absl/functional/function_ref.h>

#include "model/starts/forecast.h"

namespace slurmlens {

// How often something was right.
struct Hits {
  void Add(bool is_right) {
    ++tried;
    right += is_right ? 1 : 0;
  }
  double ratio() const { return static_cast<double>(right) / tried; }

  uint32_t tried = 0;
  uint32_t right = 0;
};

// A wait under a minute counts as a minute in each factor.
struct StartScore {
  void Add(const PastStart& start);

  Hits likely, plan, slurm;  // Within a factor of two of the real wait.
  Hits latest;               // Not below it.
};

class StartTable {
 public:
  static constexpr size_t kMaxStarts = 2000;

  StartTable() = default;
  // `starts` is in the order in which they started. It keeps the last kMaxStarts.
  explicit StartTable(std::vector<PastStart> starts);

  const std::vector<PastStart>& starts() const { return starts_; }
  const StartScore& score() const { return score_; }

  // No start that `is_shown` refuses has any effect on the result. It takes microseconds.
  WaitEstimate Estimate(const PlannedWait& plan,
                        absl::FunctionRef<bool(const PastStart&)> is_shown) const;

 private:
  std::vector<PastStart> starts_;
  StartScore score_;
};

}  // namespace slurmlens
