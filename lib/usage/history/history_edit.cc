#include "usage/history/history_edit.h"

#include <algorithm>

namespace slurmlens::usage {
namespace {

// A job's paths can have 12 KiB, so their size is bounded too: on average, and one change late.
size_t MaxJobs(const HistoryLimits& limits, const HistoryTable& table) {
  if (limits.max_age <= Duration::zero()) return 0;
  const size_t max_bytes =
      std::max<size_t>(std::min<size_t>(limits.max_jobs, UINT32_MAX) * 1024, 4 * kMiB);
  const size_t bytes = table.bytes();
  if (bytes <= max_bytes) return limits.max_jobs;
  return std::min(limits.max_jobs, max_bytes / (bytes / table.latest_first().size()));
}

}  // namespace

HistoryEdit::HistoryEdit(History& history, const HistoryLimits& limits)
    : history_(history), limits_(limits) {
  const int64_t age = std::chrono::ceil<std::chrono::seconds>(limits.max_age).count();
  oldest_ = std::max<int64_t>(std::min(history.now, history.steady_now) - age, 0);
  // The clock may have been set back.
  history.evicted_until = std::min(history.evicted_until, history.now + 1);
  history.kept_since = std::max(oldest_, history.evicted_until);
}

const HistoryRecord* HistoryEdit::Find(uint32_t raw_id) const {
  const auto added = added_.find(raw_id);
  return added != added_.end() ? &added->second : history_.table->WithRawId(raw_id);
}

void HistoryEdit::Count(const Job& finished) {
  if (!counts_) counts_ = *history_.counts;
  counts_->Add(finished);
}

void HistoryEdit::RenewRequeued() {
  const HistoryTable::Records records = history_.table->latest_first();
  for (auto old = records.rbegin(); old != records.rend() && (*old)->time() < oldest_; ++old) {
    HistoryRecord record = **old;
    record.observed = history_.now;
    if (!IsFinal(record.phase) && IsListed(*history_.queue, record))
      added_.try_emplace(record.raw_id, record);
  }
}

void HistoryEdit::Finish() {
  if (counts_) history_.counts = std::make_shared<FinishedCounts>(*std::move(counts_));
  RenewRequeued();
  const HistoryTable& table = *history_.table;
  HistoryTable::RecordSet removed;
  std::vector<const HistoryRecord*> added;
  for (const auto& [raw_id, record] : added_) {
    if (const HistoryRecord* replaced = table.WithRawId(raw_id)) removed.insert(replaced);
    added.push_back(&record);
  }
  std::ranges::sort(added, {}, [](const HistoryRecord* record) { return LatestFirst(*record); });

  // Drops the oldest of both lists for as long as it must.
  HistoryTable::Records old = table.latest_first();
  const size_t max_jobs = MaxJobs(limits_, table);
  for (size_t size = old.size() - removed.size() + added.size(); size > 0; --size) {
    while (!old.empty() && removed.contains(old.back())) old = old.first(old.size() - 1);
    const bool is_added =
        old.empty() || (!added.empty() && LatestFirst(*added.back()) > LatestFirst(*old.back()));
    const UnixTime time = (is_added ? added.back() : old.back())->time();
    if (size <= max_jobs && time >= oldest_) break;
    if (time >= oldest_) history_.evicted_until = std::max(history_.evicted_until, time + 1);
    is_added ? added.pop_back() : void(removed.insert(old.back()));
  }
  history_.kept_since = std::max(oldest_, history_.evicted_until);
  for (TimeRanges* ranges :
       {&history_.seen, &history_.lost, &history_.accounted, &history_.settled})
    ranges->Remove({0, history_.kept_since});
  if (added.empty() && removed.empty()) return;
  history_.table = std::make_shared<HistoryTable>(table.With(std::move(added), std::move(removed)));
}

bool IsListed(const JobTable& queue, const Job& job) {
  if (std::ranges::binary_search(queue.jobs, KeyOf(job), {}, KeyOf)) return true;
  const uint64_t last_of_number = uint64_t{job.id.number} << 32 | UINT32_MAX;
  for (auto remainder = std::ranges::lower_bound(queue.jobs, last_of_number, {}, OrderOf);
       remainder != queue.jobs.end() && OrderOf(*remainder) == last_of_number; ++remainder) {
    if (remainder->raw_id == job.raw_id ||
        (job.id.kind == JobId::Kind::kArrayTask && !IsFinal(remainder->phase) &&
         HasTask(*remainder, job.id.index)))
      return true;
  }
  return false;
}

}  // namespace slurmlens::usage
