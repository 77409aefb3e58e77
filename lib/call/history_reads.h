#pragma once

// How a call reads the history's database.

#include "call/context.h"
#include "store/database.h"
#include "store/run_scan.h"
#include "store/runs.h"

namespace slurmlens {

// For a method whose answer would otherwise pass for "nothing has happened".
inline absl::Status CheckKeepsHistory(const History& history, std::string_view what) {
  if (history.limits.max_age > Duration::zero()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("this daemon keeps no {}, as it has --history 0", what));
}

inline absl::Status CheckHasRuns(const History& history) {
  if (!history.queue) return Unavailable("the history has yet to take in a reading of the queue");
  return CheckKeepsHistory(history, "runs");
}

// A call that has read for so long lets others have its worker, and goes on later.
inline constexpr Duration kMaxReadTime = std::chrono::milliseconds(20);

// Runs `work`, which must take only milliseconds, unless there is no database yet. Fails with
// UNAVAILABLE.
absl::Status ReadHistory(const Context& context, const store::Database::Work& work);

// Limits `selection` to what the caller may see, for as long as `context` lives.
void LimitToVisible(const Context& context, store::RunSelection& selection);

// Whether one of the last 100,000 runs and ends, or so, that the caller may see is of `users`, has
// `text` and passes `test`.
bool AnyRecentRun(const Context& context, store::UserSelection users, const std::string& text,
                  const std::function<bool(const Job&)>& test);

}  // namespace slurmlens
