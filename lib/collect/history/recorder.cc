#include "collect/history/recorder.h"

#include "collect/refresh/collector.h"
#include "system/exceptions.h"

namespace slurmlens::collect {
namespace {

constexpr Duration kMaxWait = std::chrono::seconds(2);

std::optional<uint32_t> WholeSeconds(const Snapshot& snapshot, const usage::PrivacyPolicy& policy) {
  const SourceHealth& health = snapshot.health(SourceId::kJobs);
  const CommandHealth& squeue = health.commands[0];
  const ControllerConfig* config = snapshot.layout.config.get();
  // From 24.05 a cache file has no finished jobs.
  if (squeue.from_cache || squeue.skipped.count > 0) return 0;
  if (config == nullptr || !squeue.status.ok()) return std::nullopt;
  if (!usage::VisibilityOf(snapshot, policy, /*admin=*/true).has_all_jobs)
    return snapshot.health(SourceId::kAssociations).runs > 0 ? std::optional(0U) : std::nullopt;
  // The controller may have answered only as the command ended.
  const uint32_t late =
      ToUnixTime(squeue.collected->wall + health.duration) - ToUnixTime(squeue.collected->wall) + 1;
  return config->min_job_age - std::min(late, config->min_job_age);
}

history::QueueReading ReadingOf(const HistorySettings& settings, const CommandRunner& runner,
                                const Snapshot& snapshot) {
  const SourceHealth& health = snapshot.health(SourceId::kJobs);
  const CommandHealth& squeue = health.commands[0];
  if (!snapshot.jobs || !squeue.collected) return {};
  const UnixTime began = ToUnixTime(squeue.collected->wall);
  const ControllerConfig* config = snapshot.layout.config.get();
  const bool has_accounting = HasAccountingOfJobs(snapshot, settings.policy);
  return {.jobs = snapshot.jobs,
          .began = began,
          .is_public = squeue.is_public,
          .has_accounting = has_accounting,
          .gathers_use = has_accounting && (config == nullptr || config->gathers_use == true),
          .tick = squeue.collected->tick,
          .cluster_time = runner.TimeOf(*snapshot.jobs, began),
          .whole_seconds = WholeSeconds(snapshot, settings.policy),
          .period = health.period,
          .is_recording = settings.is_recording};
}

std::optional<std::string> ClusterOf(const Snapshot& snapshot) {
  if (snapshot.layout.config) return snapshot.layout.config->cluster_name;
  const SourceHealth& layout = snapshot.health(SourceId::kLayout);
  const bool has_none = !layout.commands.empty() && absl::IsNotFound(layout.commands[0].status);
  return has_none ? std::optional("") : std::nullopt;
}

}  // namespace

Recorder::Recorder(HistorySettings settings, std::function<void()> on_events,
                   std::function<void()> refresh_limits)
    : settings_(std::move(settings)),
      on_events_(std::move(on_events)),
      refresh_limits_(std::move(refresh_limits)) {}

Recorder::~Recorder() {
  Close();
  if (thread_.joinable()) thread_.join();
}

void Recorder::Close() {
  MutexLock lock(mutex_);
  stopping_ = true;
  changed_.NotifyAll();
  lock.Unlock();
  const MutexLock writing(writing_);
  is_closed_ = true;
  storage_.Close();
}

void Recorder::FollowQueue(const CommandRunner& runner, Snapshot& snapshot) {
  QueueTask task{ReadingOf(settings_, runner, snapshot), ClusterOf(snapshot)};
  const MutexLock lock(mutex_);
  if (!thread_.joinable()) thread_ = std::thread(&Recorder::Work, this);
  const bool is_behind = tasks_done_ < tasks_given_++;
  queue_task_ = std::move(task);
  changed_.NotifyAll();
  const Tick deadline = std::chrono::steady_clock::now() + kMaxWait;
  while (!stopping_ && !is_behind && tasks_done_ < tasks_given_ &&
         std::chrono::steady_clock::now() < deadline)
    changed_.Wait(mutex_, deadline);
  snapshot.history = Current();
}

void Recorder::Notice(std::shared_ptr<const usage::Analysis> data) {
  const MutexLock lock(mutex_);
  noticed_.swap(data);
  changed_.NotifyAll();
}

void Recorder::Work() {
  LowerThreadPriority();
  MutexLock lock(mutex_);
  while (!stopping_) {
    if (!queue_task_ && !noticed_) {
      changed_.Wait(mutex_);
      continue;
    }
    std::optional<QueueTask> task = std::exchange(queue_task_, std::nullopt);
    std::shared_ptr<const usage::Analysis> data = std::move(noticed_);
    const uint64_t given = tasks_given_;
    lock.Unlock();
    CatchExceptions("a change of the history", [&] {
      const MutexLock writing(writing_);
      if (is_closed_) return;
      if (data) AddNotices(*data);
      if (data) WatchQueue(*std::exchange(data, nullptr));
      if (task) Record(*task);
    }).IgnoreError();
    task.reset();
    lock.Lock();
    tasks_done_ = given;
    changed_.NotifyAll();
  }
}

void Recorder::Record(const QueueTask& task) {
  history::QueueReading reading = task.reading;
  reading.is_overtaken = reading.tick && poll_recorded_at_ >= *reading.tick;
  // A second time for a database that turns out to be damaged.
  for (int attempt = 0; attempt < 2; ++attempt) {
    History history = *Current();
    if (storage_.Prepare(task.cluster, history)) {
      notices_ = {};
      queue_watch_ = {};
    }
    Publish(std::move(history));
    if (!reading.jobs || !Current()->database) return;
    const absl::Status written = Write([&](store::Connection& connection, History& next) {
      history::AddQueue(connection, next, reading);
      history::ReleaseEvents(connection, next, next.now, reading.has_accounting);
    });
    if (!absl::IsDataLoss(written)) break;
  }
  has_accounting_ = reading.has_accounting;
  queue_recorded_at_ = std::chrono::steady_clock::now();
  if (History history = *Current(); history.queue && failing_nodes_.Update(history))
    Publish(std::move(history));
}

void Recorder::AddNotices(const usage::Analysis& data) {
  if (!Current()->queue || !notices_.IsNew(data)) return;
  const auto add = [&](store::Connection& connection, History& next) ABSL_EXCLUSIVE_LOCKS_REQUIRED(
                       writing_) { notices_.Add(connection, next, data); };
  if (!Write(add).ok()) notices_ = {};
}

void Recorder::WatchQueue(const usage::Analysis& data) {
  const auto starts = queue_watch_.Look(data, *Current(), settings_.policy);
  const auto save = [&](store::Connection& connection, History& next)
                        ABSL_EXCLUSIVE_LOCKS_REQUIRED(writing_) {
                          queue_watch_.Save(connection, *starts);
                          next.starts = starts;
                        };
  if (starts && !Write(save).ok()) queue_watch_ = {};
  if (queue_watch_.wants_limits()) refresh_limits_();
}

absl::Status Recorder::Apply(const Update& update) {
  const MutexLock lock(writing_);
  return Current()->queue ? Write(update) : absl::OkStatus();
}

void Recorder::AddPoll(std::shared_ptr<const JobTable> jobs, Moment began) {
  const MutexLock lock(writing_);
  // The controller may have answered the queue's reading after this one.
  if (!Current()->queue || began.tick < queue_recorded_at_) return;
  const history::QueueReading reading{
      .jobs = std::move(jobs), .began = ToUnixTime(began.wall), .has_accounting = has_accounting_};
  Write([&](store::Connection& connection, History& next) {
    history::AddPoll(connection, next, reading);
  }).IgnoreError();
  poll_recorded_at_ = std::chrono::steady_clock::now();
}

absl::Status Recorder::Write(const Update& update) {
  if (is_closed_) return absl::CancelledError("the daemon is stopping");
  const std::shared_ptr<const History> last = Current();
  History next = *last;
  const int64_t last_event = last->database->last_event();
  absl::Status written =
      last->database->Write([&](store::Connection& connection) { update(connection, next); });
  // A change that wrote nothing does not show that the disk has room again.
  if (!written.ok() || next.queue != last->queue) storage_.NoteWrite(written);
  if (!written.ok()) next = *last;
  Publish(std::move(next));
  if (last->database->last_event() != last_event) on_events_();
  return written;
}

void Recorder::Publish(History history) {
  history.problem = storage_.problem();
  if (history.problem != Current()->problem)
    history.problem.empty() ? LogInfo("the history is being saved again")
                            : LogWarning(history.problem);
  current_.Set(std::move(history));
}

bool HasAccountingOfJobs(const Snapshot& snapshot, const usage::PrivacyPolicy& policy) {
  const ControllerConfig* config = snapshot.layout.config.get();
  if (snapshot.health(SourceId::kHistory).absent || snapshot.health(SourceId::kLayout).absent)
    return false;
  return config == nullptr ||
         (config->has_accounting && config->accounts_for_jobs &&
          (snapshot.health(SourceId::kAssociations).runs == 0 ||
           usage::VisibilityOf(snapshot, policy, /*admin=*/true).has_all_accounting));
}

}  // namespace slurmlens::collect
