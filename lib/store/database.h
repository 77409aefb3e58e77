#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/mutex.h"
#include "base/status.h"
#include "store/cursors.h"

namespace slurmlens::store {

class Connection;

// One SQLite database, in a file or in memory. Thread-safe.
//
// On disk, readers have connections of their own, and never wait for the writer. In memory there is
// one connection, which the writer gets first. So every read must be short.
class Database {
 public:
  using Work = std::function<void(Connection&)>;

  // An empty path is memory. Fails with DATA_LOSS for a damaged file, and otherwise leaves one that
  // it cannot use as it was.
  static absl::StatusOr<std::shared_ptr<Database>> Open(const std::string& path);
  // Looks at a file that a daemon may be using, and changes nothing. Returns its cluster's name.
  static absl::StatusOr<std::string> Inspect(const std::string& path);
  // Reads such a file, unless an earlier release wrote it last.
  static absl::Status Peek(const std::string& path, const Work& work);
  ~Database();

  // Each runs `work` in one transaction. A write has reached the disk when it returns, and one that
  // fails has changed nothing. Only one thread at a time may write.
  absl::Status Read(const Work& work);
  absl::Status Write(const Work& work);

  // Waits for running work. Later work fails, so the file can be moved.
  void Close();

  // OK until a read or a write has found the file damaged.
  absl::Status damage() const;
  // The position of the last event that has been written.
  int64_t last_event() const { return last_event_; }
  const Cursors& cursors() const { return cursors_; }
  // Empty until SetCluster has been written.
  const std::string& cluster_at_opening() const { return cluster_; }

 private:
  using ConnectionPtr = std::unique_ptr<Connection>;

  Database(std::string path, ConnectionPtr writer);
  absl::Status Run(bool writes, const Work& work);

  const std::string path_;
  std::string cluster_;
  Cursors cursors_;
  std::atomic<int64_t> last_event_ = 0;
  mutable Mutex mutex_;
  CondVar returned_;
  ConnectionPtr writer_ ABSL_GUARDED_BY(mutex_);  // Null while it is in use.
  std::vector<ConnectionPtr> readers_ ABSL_GUARDED_BY(mutex_);
  size_t in_use_ ABSL_GUARDED_BY(mutex_) = 0;
  bool writer_waits_ ABSL_GUARDED_BY(mutex_) = false;
  bool is_closed_ ABSL_GUARDED_BY(mutex_) = false;
  absl::Status damage_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace slurmlens::store
