#include "collect/lookups/job_lookups.h"

#include "collect/refresh/collector.h"

namespace slurmlens::collect {
namespace {

// Where a batch would fetch a large queue, so many jobs are looked up one by one.
constexpr size_t kMaxSingles = 6;
constexpr size_t kMaxSinglesPerClient = 3;
// A caller waits for a lookup, so the next must come before its timeout.
constexpr size_t kMaxLookupCost = 8;
// A call asks for its jobs one by one. Any that missed a large lookup would wait seconds for the
// next.
constexpr Duration kTimeToGather = std::chrono::milliseconds(50);

}  // namespace

RateLimitedLookups::RateLimitedLookups(const Clock& clock, CommandRunner& runner,
                                       std::function<LookupSettings()> settings,
                                       std::function<void()> on_found, size_t cache_bytes)
    : clock_(clock),
      runner_(runner),
      settings_(std::move(settings)),
      on_found_(std::move(on_found)),
      budget_(clock),
      cache_(cache_bytes) {
  for (size_t i = 0; i < threads_.size(); ++i) threads_[i] = std::thread([this, i] { Work(i); });
}

RateLimitedLookups::~RateLimitedLookups() {
  {
    const MutexLock lock(mutex_);
    stopping_ = true;
  }
  asked_.NotifyAll();
  budget_.Stop();
  for (std::thread& thread : threads_) thread.join();
}

absl::Status RateLimitedLookups::Ask(uint64_t client, const LookupKey& key, LookupSize size,
                                     Tick since) {
  const MutexLock lock(mutex_);
  if (const auto result = cache_.Find(key); result && result->observed.tick >= since)
    return absl::OkStatus();
  const size_t lane = key.kind == LookupKey::Kind::kAccounting ? 1 : 0;
  Lane& small = lanes_[lane];
  Lane& large = lanes_[lane + kSmallLanes];
  // People who watch their own queues must not use up the budget of lookups and polls.
  bool is_large = size.alone > kRecordsPerCommand || key.kind == LookupKey::Kind::kUserQueue;
  if (key.kind == LookupKey::Kind::kQueue) {
    const bool batch_is_large = size.in_batch > kRecordsPerCommand;
    small.max_batch = batch_is_large ? 1 : LookupQueue::kMaxBatch;
    is_large |=
        batch_is_large && !small.queue.Has(client, key) &&
        (large.queue.Has(client, key) || large.queue.CountOf(client) >= kMaxSingles ||
         small.queue.size() >= kMaxSingles || small.queue.CountOf(client) >= kMaxSinglesPerClient);
  }
  LookupQueue& queue = (is_large ? large : small).queue;
  if (!queue.Has(client, key) && queue.CountOf(client) == 0) asked_.NotifyAll();
  return queue.Ask(client, key, clock_.Now().tick);
}

std::vector<LookupKey> RateLimitedLookups::WaitForBatch(size_t lane) {
  for (;;) {
    MutexLock lock(mutex_);
    Lane& own = lanes_[lane];
    while (!stopping_ && own.debt == 0 && !own.queue.HasOpen(clock_.Now().tick))
      asked_.Wait(mutex_);
    const size_t debt = std::exchange(own.debt, 0);
    const bool gathers = lane >= kSmallLanes && !own.queue.HasOnly(LookupKey::Kind::kUserQueue);
    lock.Unlock();
    if (!(lane < kSmallLanes ? budget_.Take() : budget_.TakeSpare(std::max<size_t>(debt, 1))))
      return {};
    if (debt > 0) continue;
    if (gathers) std::this_thread::sleep_for(kTimeToGather);
    lock.Lock();
    if (stopping_) return {};
    std::vector<LookupKey> batch = own.queue.NextBatch(clock_.Now().tick, own.max_batch);
    if (!batch.empty()) return batch;
  }
}

void RateLimitedLookups::Work(size_t lane) {
  LowerThreadPriority();
  for (std::vector<LookupKey> batch; !(batch = WaitForBatch(lane)).empty();) {
    const LookupSettings settings = settings_();
    const bool is_of_queue = batch[0].kind == LookupKey::Kind::kQueue;
    const bool does_for_poll =
        is_of_queue && (batch.size() > 1 || settings.queue_records <= kRecordsPerCommand);
    std::vector<LookupKey> keys = batch;
    const JobPoller::Round poll = does_for_poll ? poller_.Join(settings, keys) : JobPoller::Round();
    const Moment started = clock_.Now();
    auto result = std::make_shared<LookupResult>(RunLookup(runner_, keys, settings));
    result->observed = started;
    poller_.Finish(poll, result);
    const Duration took = clock_.Now().tick - started.tick;
    const size_t records =
        std::max({result->jobs ? result->jobs->table().jobs.size() : 0,
                  result->priorities.rows.size(), result->fair_shares.rows.size(),
                  is_of_queue && keys.size() > 1 ? settings.queue_records : 0});
    // A small command that is slow shows that Slurm is busy, and holds every lookup back.
    const bool is_large = lane >= kSmallLanes || records > kRecordsPerCommand;
    if (!is_large) budget_.Charge(took);
    MutexLock lock(mutex_);
    if (is_large) {
      size_t& debt = lanes_[lane % kSmallLanes + kSmallLanes].debt;
      debt = std::min(debt + CostOf(took, records), kMaxLookupCost) - 1;
      asked_.NotifyAll();
    }
    // A caller who asked while the command ran, and needs a later one, asks again.
    lanes_[lane].queue.Close(batch);
    cache_.Add(std::move(batch), result);
    lock.Unlock();
    on_found_();
  }
}

}  // namespace slurmlens::collect
