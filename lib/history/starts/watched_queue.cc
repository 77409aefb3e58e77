#include "history/starts/watched_queue.h"

namespace slurmlens::history {
namespace {

constexpr size_t kMaxAssessedInTurn = 64;

}  // namespace

bool WatchedQueue::CanWatch(const usage::Analysis& data, const usage::PrivacyPolicy& policy) {
  const Snapshot& snapshot = data.snapshot;
  const SourceHealth& nodes = snapshot.health(SourceId::kNodes);
  const auto has_tried = [&](SourceId id) {
    return snapshot.health(id).runs > 0 || snapshot.health(id).absent;
  };
  return data.cluster && data.queue && nodes.up() && nodes.freshness == Freshness::kFresh &&
         has_tried(SourceId::kLayout) && has_tried(SourceId::kAssociations) &&
         VisibilityOf(snapshot, policy, /*admin=*/true).has_all_jobs;
}

WatchedQueue::WatchedQueue(const usage::Analysis& data, UnixTime now) : data_(data), now_(now) {
  for (const Job& job : data.queue->index.table().jobs) {
    if (IsFreeToStart(job)) waiting_.push_back(&job);
  }
}

const Job* WatchedQueue::Find(const WaitKey& key) const {
  const std::span<const Job> records = data_.queue->index.Find(key.job);
  return records.size() == 1 && records[0].submit_time.value_or(0) == key.submit_time
             ? records.data()
             : nullptr;
}

bool WatchedQueue::HasReadRulesSince(Tick time) const {
  return std::ranges::all_of(RulesInUse(data_.snapshot), [&](const CommandHealth* command) {
    return command->collected->tick >= time;
  });
}

AssessedJob WatchedQueue::Assess(const Job& job) const {
  if (!fit::CanBeAssessed(job)) return {&job};
  const Snapshot& snapshot = data_.snapshot;
  fit::FitContext context(data_, now_, /*has_all_jobs=*/true,
                          {.user = std::string(job.user),
                           .config = snapshot.layout.config.get(),
                           .associations = snapshot.accounting.associations.get()},
                          fit::Disclosure::OfEverything(fit::Inventory::Of(data_)));
  context.job = &job;
  return {&job, fit::Assess(context)};
}

std::vector<AssessedJob> WatchedQueue::AssessInTurn(std::span<const WaitKey> first, uint64_t& turn,
                                                    absl::FunctionRef<bool()> has_time) const {
  std::vector<AssessedJob> assessed;
  const auto assess = [&](const Job* job) {
    if (job != nullptr && IsFreeToStart(*job) &&
        std::ranges::count(assessed, job, &AssessedJob::job) == 0)
      assessed.push_back(Assess(*job));
  };
  for (const WaitKey& key : first) assess(Find(key));
  const size_t next =
      std::ranges::upper_bound(waiting_, turn, {}, [](const Job* job) { return OrderOf(*job); }) -
      waiting_.begin();
  for (size_t i = 0; i < std::min(waiting_.size(), kMaxAssessedInTurn); ++i) {
    const Job* job = waiting_[(next + i) % waiting_.size()];
    assess(job);
    turn = OrderOf(*job);
    if (!has_time()) break;
  }
  return assessed;
}

}  // namespace slurmlens::history
