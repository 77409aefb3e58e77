#include "collect/history/queue_watch.h"

#include <ctime>

#include "store/database.h"

namespace slurmlens::collect {
namespace {

// Well over ten, as a refresh's duration has its waits for Slurm and for a CPU too.
constexpr int kRefreshesForOneLook = 24;
// So a small cluster has each reading looked at.
constexpr Duration kLeastAllowance = std::chrono::milliseconds(2);

Duration CpuTimeOfThread() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

Duration AllowanceFor(const Snapshot& snapshot) {
  const Duration refresh =
      snapshot.health(SourceId::kNodes).duration + snapshot.health(SourceId::kJobs).duration;
  return std::max(refresh / kRefreshesForOneLook, kLeastAllowance);
}

}  // namespace

std::shared_ptr<const StartHistory> QueueWatch::Look(const usage::Analysis& data,
                                                     const History& history,
                                                     const usage::PrivacyPolicy& policy) {
  if (read_at_ == history.read_at || !history.queue || data.snapshot.jobs != history.queue ||
      !history::WatchedQueue::CanWatch(data, policy))
    return nullptr;
  read_at_ = history.read_at;
  const Duration allowance = AllowanceFor(data.snapshot);
  debt_ = std::max(debt_ - allowance, Duration::zero());
  if (debt_ > Duration::zero()) return nullptr;
  const auto load = [&](store::Connection& connection) {
    forecasts_.emplace(store::ReadOpenForecasts(connection));
  };
  if (!forecasts_ && !history.database->Read(load).ok()) return nullptr;

  const Duration began = CpuTimeOfThread();
  const history::WatchedQueue queue(data, history.now);
  std::optional<Duration> until;  // From after the first job, which pays for the tables.
  const std::vector<history::AssessedJob> assessed =
      queue.AssessInTurn(check_.JobsThatFit(), turn_, [&] {
        if (!until) until = CpuTimeOfThread() + allowance / 2;
        return CpuTimeOfThread() < *until;
      });
  auto starts = std::make_shared<StartHistory>(*history.starts);
  bool has_changed = check_.Update(queue, assessed, starts->misjudgements);
  if (history.limits.max_age > Duration::zero()) {
    has_changed |=
        forecasts_->Update(queue, assessed, history.kept_since,
                           VisibilityOf(data.snapshot, policy, /*admin=*/false), *starts);
  }
  debt_ = CpuTimeOfThread() - began;
  return has_changed ? starts : nullptr;
}

void QueueWatch::Save(store::Connection& connection, const StartHistory& starts) {
  const Duration began = CpuTimeOfThread();
  forecasts_->Save(connection);
  store::SaveMisjudgements(connection, starts.misjudgements);
  debt_ += CpuTimeOfThread() - began;
}

}  // namespace slurmlens::collect
