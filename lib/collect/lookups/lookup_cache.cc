#include "collect/lookups/lookup_cache.h"

namespace slurmlens::collect {
namespace {

constexpr Duration kCacheLifetime = std::chrono::minutes(2);

size_t BytesOf(const LookupResult& result, size_t keys) {
  size_t bytes = 1024 + keys * 96;
  if (result.jobs) {
    const JobTable& table = result.jobs->table();
    bytes += table.jobs.size() * sizeof(Job) + table.arena.bytes();
  }
  for (const Step& step : result.steps)
    bytes += sizeof(Step) + step.name.size() + step.nodes.size() * 32;
  for (const auto& job : result.placements.jobs)
    bytes += 64 + job.second.size() * 2 * sizeof(Placement);
  return bytes + result.priorities.rows.size() * sizeof(JobPriority) +
         result.fair_shares.rows.size() * sizeof(FairShare);
}

}  // namespace

std::shared_ptr<const LookupResult> LookupCache::Find(const LookupKey& key) {
  const MutexLock lock(mutex_);
  const auto found = results_.find(key);
  return found == results_.end() ? nullptr : found->second;
}

void LookupCache::Add(std::vector<LookupKey> batch,
                      const std::shared_ptr<const LookupResult>& result) {
  const size_t bytes = BytesOf(*result, batch.size());
  const MutexLock lock(mutex_);
  for (const LookupKey& key : batch) {
    // Commands run side by side, and one that began earlier may end later.
    std::shared_ptr<const LookupResult>& kept = results_[key];
    if (!kept || kept->observed.tick <= result->observed.tick) kept = result;
  }
  entries_.push_back({std::move(batch), result, bytes});
  // One answer can need a result of each kind, however large they are.
  for (bytes_ += bytes; entries_.size() > 5; entries_.pop_front()) {
    const std::shared_ptr<const LookupResult> oldest = entries_.front().result.lock();
    if (oldest && bytes_ <= max_bytes_ &&
        result->observed.tick - oldest->observed.tick < kCacheLifetime)
      break;
    for (const LookupKey& key : entries_.front().batch) {
      const auto found = results_.find(key);
      if (found != results_.end() && found->second == oldest) results_.erase(found);
    }
    bytes_ -= entries_.front().bytes;
  }
}

}  // namespace slurmlens::collect
