#pragma once

#include <functional>
#include <optional>
#include <thread>

#include "base/shared_value.h"
#include "collect/history/failing_node_watch.h"
#include "collect/history/queue_watch.h"
#include "collect/history/storage.h"
#include "collect/process/command.h"
#include "history/notices.h"
#include "history/updates.h"

namespace slurmlens::collect {

// The one writer of the history. It has a thread, so that a disk that hangs holds up no snapshot.
// Thread-safe.
class Recorder {
 public:
  using Update = std::function<void(store::Connection&, History&)>;

  // It does nothing before the first FollowQueue. `on_events` is called once new ones are saved,
  // and `refresh_limits` when it needs those read again.
  explicit Recorder(
      HistorySettings settings, std::function<void()> on_events = [] {},
      std::function<void()> refresh_limits = [] {});
  ~Recorder();

  // Lets a running change end, and closes the database. Nothing more is recorded.
  void Close();

  std::shared_ptr<const History> Current() const { return current_.Get(); }
  const HistorySettings& settings() const { return settings_; }

  // Records the snapshot's queue, and gives it the history. It waits for that, but not for long:
  // the history may then be of an earlier queue.
  void FollowQueue(const CommandRunner& runner, Snapshot& snapshot);
  // Has the events found that follow from `data`, and its waiting jobs watched. Never blocks.
  void Notice(std::shared_ptr<const usage::Analysis> data);

  // These two block, and do nothing until a queue has been recorded.
  absl::Status Apply(const Update& update);
  // Of some users' records in the queue.
  void AddPoll(std::shared_ptr<const JobTable> jobs, Moment began);

 private:
  struct QueueTask {
    history::QueueReading reading;       // Without jobs, there is only a database to open.
    std::optional<std::string> cluster;  // Nothing until it is known.
  };

  void Work();
  void Record(const QueueTask& task) ABSL_EXCLUSIVE_LOCKS_REQUIRED(writing_);
  void AddNotices(const usage::Analysis& data) ABSL_EXCLUSIVE_LOCKS_REQUIRED(writing_);
  void WatchQueue(const usage::Analysis& data) ABSL_EXCLUSIVE_LOCKS_REQUIRED(writing_);
  absl::Status Write(const Update& update) ABSL_EXCLUSIVE_LOCKS_REQUIRED(writing_);
  void Publish(History history) ABSL_EXCLUSIVE_LOCKS_REQUIRED(writing_);

  const HistorySettings settings_;
  const std::function<void()> on_events_;
  const std::function<void()> refresh_limits_;
  SharedValue<History> current_;

  Mutex writing_;
  Storage storage_ ABSL_GUARDED_BY(writing_){settings_};
  history::Notices notices_ ABSL_GUARDED_BY(writing_);
  QueueWatch queue_watch_ ABSL_GUARDED_BY(writing_);
  bool is_closed_ ABSL_GUARDED_BY(writing_) = false;
  bool has_accounting_ ABSL_GUARDED_BY(writing_) = false;
  Tick queue_recorded_at_ ABSL_GUARDED_BY(writing_);
  Tick poll_recorded_at_ ABSL_GUARDED_BY(writing_);
  FailingNodeWatch failing_nodes_ ABSL_GUARDED_BY(writing_);

  Mutex mutex_;
  CondVar changed_;
  // A task that is still waiting gives way to the next.
  std::optional<QueueTask> queue_task_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<const usage::Analysis> noticed_ ABSL_GUARDED_BY(mutex_);
  uint64_t tasks_given_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t tasks_done_ ABSL_GUARDED_BY(mutex_) = 0;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};

// Whether accounting will tell the daemon of every job, as far as is known.
bool HasAccountingOfJobs(const Snapshot& snapshot, const usage::PrivacyPolicy& policy);

}  // namespace slurmlens::collect
