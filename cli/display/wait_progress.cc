#include "display/wait_progress.h"

#include <fmt/core.h>

#include "base/text.h"
#include "display/words.h"

namespace slurmlens::cli {

void WaitProgress::Update(const std::string& id, const v1::Job* job) {
  Counts& counts = by_id_[id];
  for (const auto& [phase, count] : std::exchange(counts, {})) total_[phase] -= count;
  if (job == nullptr) {
    counts["UNKNOWN"] = 1;
  } else if (job->has_array_tasks() && !job->member_counts().empty()) {
    counts.insert(job->member_counts().begin(), job->member_counts().end());
  } else {
    counts[job->phase()] = 1;
  }
  for (const auto& [phase, count] : counts) total_[phase] += count;
}

std::string WaitProgress::Describe(Tick now) const {
  Counts total = total_;
  int64_t all = 0;
  int64_t failed = 0;
  for (const auto& [phase, count] : total) {
    all += count;
    if (IsFailure(phase)) failed += count;
  }
  std::string text = fmt::format("{} of {} ended", total["SUCCEEDED"] + failed, all);
  if (failed > 0) text += fmt::format(" ({} failed)", failed);
  for (const char* phase : kUnfinishedPhases) {
    if (total[phase] > 0) text += fmt::format(", {} {}", total[phase], ToLower(phase));
  }
  return text + "; " + FormatSeconds(static_cast<uint64_t>(Seconds(now - started_)));
}

}  // namespace slurmlens::cli
