#include "collect/job_lookups.h"

#include "collect/collector.h"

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
  return bytes;
}

}  // namespace

RateLimitedLookups::RateLimitedLookups(const Clock& clock, CommandRunner& runner,
                                       std::function<LookupSettings()> settings,
                                       std::function<void()> on_found, size_t cache_bytes)
    : clock_(clock),
      runner_(runner),
      settings_(std::move(settings)),
      on_found_(std::move(on_found)),
      cache_bytes_(cache_bytes) {
  for (size_t i = 0; i < threads_.size(); ++i) threads_[i] = std::thread([this, i] { Work(i); });
}

RateLimitedLookups::~RateLimitedLookups() {
  {
    const MutexLock lock(mutex_);
    stopping_ = true;
  }
  asked_.NotifyAll();
  for (std::thread& thread : threads_) thread.join();
}

std::shared_ptr<const LookupResult> RateLimitedLookups::Find(const LookupKey& key) {
  const MutexLock lock(mutex_);
  const auto found = results_.find(key);
  return found == results_.end() ? nullptr : found->second;
}

absl::Status RateLimitedLookups::Ask(uint64_t client, const LookupKey& key) {
  const MutexLock lock(mutex_);
  asked_.NotifyAll();
  return queues_[key.kind == LookupKey::Kind::kAccounting ? 1 : 0].Ask(client, key,
                                                                       clock_.Now().tick);
}

std::vector<LookupKey> RateLimitedLookups::WaitForBatch(size_t queue) {
  std::vector<LookupKey> batch;
  while (batch.empty()) {
    while (!stopping_ && !queues_[queue].HasOpen(clock_.Now().tick)) asked_.Wait(mutex_);
    const Tick start = rate_limit_.Reserve(clock_.Now().tick);
    while (!stopping_ && clock_.Now().tick < start) asked_.Wait(mutex_, start);
    if (stopping_) break;
    batch = queues_[queue].NextBatch(clock_.Now().tick);
  }
  return batch;
}

void RateLimitedLookups::Work(size_t queue) {
  LowerThreadPriority();
  MutexLock lock(mutex_);
  for (;;) {
    std::vector<LookupKey> batch = WaitForBatch(queue);
    if (batch.empty()) return;
    const Moment started = clock_.Now();
    lock.Unlock();
    auto result = std::make_shared<LookupResult>(RunLookup(runner_, batch, settings_()));
    result->observed = started;
    lock.Lock();
    rate_limit_.Charge(clock_.Now().tick - started.tick);
    // A caller who asked while the command ran, and needs a later one, asks again.
    queues_[queue].Close(batch);
    Cache(std::move(batch), result);
    lock.Unlock();
    on_found_();
    lock.Lock();
  }
}

void RateLimitedLookups::Cache(std::vector<LookupKey> batch,
                               const std::shared_ptr<const LookupResult>& result) {
  for (const LookupKey& key : batch) results_[key] = result;
  const size_t bytes = BytesOf(*result, batch.size());
  cache_.push_back({std::move(batch), result, bytes});
  // One answer can need a result of each kind, however large they are.
  for (cached_bytes_ += bytes; cache_.size() > 4; cache_.pop_front()) {
    const std::shared_ptr<const LookupResult> oldest = cache_.front().result.lock();
    if (oldest && cached_bytes_ <= cache_bytes_ &&
        result->observed.tick - oldest->observed.tick < kCacheLifetime)
      break;
    for (const LookupKey& key : cache_.front().batch) {
      const auto found = results_.find(key);
      if (found != results_.end() && found->second == oldest) results_.erase(found);
    }
    cached_bytes_ -= cache_.front().bytes;
  }
}

}  // namespace slurmlens::collect
