#pragma once

#include "history/starts/fit_check.h"
#include "history/starts/forecast_keeper.h"

namespace slurmlens::collect {

// Keeps History::starts up to date. The fit's tables cost about a quarter of a refresh, so it
// leaves out as many readings of the queue as keeps its own cost under a tenth. Not thread-safe.
class QueueWatch {
 public:
  // Looks at the queue of `data`, if that is new and due. Returns the starts to save, or null.
  std::shared_ptr<const StartHistory> Look(const usage::Analysis& data, const History& history,
                                           const usage::PrivacyPolicy& policy);
  // Runs within Database::Write. If that fails, this object must be replaced.
  void Save(store::Connection& connection, const StartHistory& starts);

  bool wants_limits() const { return check_.wants_limits(); }

 private:
  std::optional<Tick> read_at_;  // Of the last reading that it was given.
  Duration debt_{};              // The CPU time that later readings must make up for.
  uint64_t turn_ = 0;
  std::optional<history::ForecastKeeper> forecasts_;
  history::FitCheck check_;
};

}  // namespace slurmlens::collect
