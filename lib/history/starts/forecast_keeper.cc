#include "history/starts/forecast_keeper.h"

#include "usage/access/shown_starts.h"

namespace slurmlens::history {
namespace {

constexpr size_t kMaxOpen = 10000;
constexpr size_t kMaxOpenOfUser = 1000;
constexpr size_t kMaxOpenedAtOnce = 500;

// A job that is held or changed would teach nothing about the plan that it had.
bool WaitsAsBefore(const Job& job, const store::OpenForecast& forecast) {
  return IsFreeToStart(job) && job.gpus == forecast.plan.gpus &&
         job.time_limit_seconds.value_or(0) == forecast.plan.time_limit &&
         Contains(job.partitions, forecast.partition);
}

store::OpenForecast MakeForecast(const WatchedQueue& queue, const Job& job,
                                 const fit::PlannedStart& start, const usage::Visibility& of_users,
                                 const StartHistory& starts) {
  const bool is_public = queue.data().snapshot.health(SourceId::kJobs).is_public;
  store::OpenForecast forecast{{.seen = queue.now(),
                                .plan = PlannedWaitOf(job, SecondsUntil(start.time, queue.now())),
                                .uid = job.uid,
                                .is_public = is_public},
                               start.partition->name()};
  forecast.estimate =
      starts.In(forecast.partition).Estimate(forecast.plan, usage::ShownStarts{of_users, job.uid});
  if (job.start_time) forecast.slurm_wait = SecondsUntil(*job.start_time, queue.now());
  return forecast;
}

}  // namespace

bool ForecastKeeper::Update(const WatchedQueue& queue, std::span<const AssessedJob> assessed,
                            UnixTime kept_since, const usage::Visibility& of_users,
                            StartHistory& starts) {
  opened_.clear();
  dropped_.clear();
  started_.clear();
  kept_since_.clear();
  AddStarts(CloseForecasts(queue), kept_since, starts);
  OpenForecasts(queue, assessed, of_users, starts);
  return !opened_.empty() || !dropped_.empty() || !started_.empty() || !kept_since_.empty();
}

ForecastKeeper::NewStarts ForecastKeeper::CloseForecasts(const WatchedQueue& queue) {
  NewStarts added;
  std::erase_if(open_, [&](const store::OpenForecasts::value_type& entry) {
    const auto& [key, forecast] = entry;
    const Job* job = queue.Find(key);
    if (job != nullptr && WaitsAsBefore(*job, forecast)) return false;
    if (job == nullptr || !HasBeenGivenNodes(*job)) {
      dropped_.push_back(key);
      return true;
    }
    const PastStart start{forecast, SecondsUntil(*job->start_time, forecast.seen)};
    added[forecast.partition].push_back(start);
    started_.emplace_back(key, start.started());
    return true;
  });
  return added;
}

void ForecastKeeper::AddStarts(NewStarts added, UnixTime kept_since, StartHistory& starts) {
  for (const auto& [partition, table] : starts.by_partition) {
    if (table->starts()[0].started() < kept_since) added.try_emplace(partition);
  }
  for (auto& [partition, all] : added) {
    const std::vector<PastStart>& earlier = starts.In(partition).starts();
    all.insert(all.begin(), earlier.begin(), earlier.end());
    const size_t count = all.size();
    std::ranges::stable_sort(all, {}, &PastStart::started);
    std::erase_if(all, [&](const PastStart& start) { return start.started() < kept_since; });
    const auto table = std::make_shared<const StartTable>(std::move(all));
    const std::vector<PastStart>& kept = table->starts();
    if (kept.size() < count)
      kept_since_.emplace_back(partition, kept.empty() ? kept_since : kept[0].started());
    starts.by_partition[partition] = table;
    if (kept.empty()) starts.by_partition.erase(partition);
  }
}

void ForecastKeeper::OpenForecasts(const WatchedQueue& queue, std::span<const AssessedJob> assessed,
                                   const usage::Visibility& of_users, const StartHistory& starts) {
  if (queue.waiting().empty()) return;
  absl::flat_hash_map<std::optional<uint32_t>, size_t> of_user;
  for (const auto& [key, forecast] : open_) ++of_user[forecast.uid];
  const auto open = [&](const Job& job, const std::optional<fit::PlannedStart>& start) {
    if (!start || open_.size() >= kMaxOpen || opened_.size() >= kMaxOpenedAtOnce) return;
    const WaitKey key = WaitKeyOf(job);
    if (open_.contains(key) || queue.Find(key) != &job || ++of_user[job.uid] > kMaxOpenOfUser)
      return;
    open_[key] = MakeForecast(queue, job, *start, of_users, starts);
    opened_.push_back(key);
  };
  for (const auto& [job, prospect] : assessed) open(*job, prospect.start);
  const std::shared_ptr<const fit::Plan> plan = fit::Plan::Of(queue.data(), queue.now());
  const auto& waiting = queue.waiting();
  for (auto job = waiting.rbegin(); job != waiting.rend(); ++job) open(**job, plan->StartOf(**job));
}

void ForecastKeeper::Save(store::Connection& connection) const {
  for (const WaitKey& key : dropped_) store::DropForecast(connection, key);
  for (const auto& [key, time] : started_) store::SaveStart(connection, key, time);
  for (const auto& [partition, time] : kept_since_) store::DropStarts(connection, partition, time);
  for (const WaitKey& key : opened_) store::SaveForecast(connection, key, open_.at(key));
}

}  // namespace slurmlens::history
