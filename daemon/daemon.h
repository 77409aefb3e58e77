#pragma once

#include <memory>
#include <optional>

#include "base/mutex.h"
#include "collect/lookups/groups.h"
#include "collect/lookups/job_lookups.h"
#include "collect/refresh/collector.h"
#include "grpc/endpoint.h"
#include "http/server.h"
#include "options/options.h"

namespace slurmlens {

// The running parts, joined up. For the main thread.
class Daemon {
 public:
  explicit Daemon(const Options& options);
  // Stops, closes all connections, and waits for its threads and commands.
  ~Daemon();

  // Binds every address or fails, then serves and collects. It does not wait for Slurm.
  absl::Status Start();

  // Ends open calls with UNAVAILABLE, kills running commands, and closes the database. It waits
  // only for the disk.
  void Stop();

  // Takes on new settings, and logs those that need a restart. Keeps the old ones after an error.
  void Reload(absl::StatusOr<Options> options);

  // Lets data age. Call it several times a second.
  void Tick() { store_.Age(); }
  // Runs `task` once the thread that serves requests gets to it, and never if that is stuck.
  void WhenResponsive(std::function<void()> task) { loop_.Post(std::move(task)); }

 private:
  std::vector<collect::Source> Sources();
  collect::LookupSettings CurrentLookupSettings() const;
  void RecordPoll(std::shared_ptr<const JobTable> jobs, Moment began) const;
  // Lookups and the recorder outlive the dispatcher, which they wake.
  void Wake();
  // Calls outlive the collector.
  bool RefreshLimits();

  const Options options_;
  Mutex wake_mutex_;
  bool stopping_ ABSL_GUARDED_BY(wake_mutex_) = false;
  const Clock clock_;
  std::atomic<bool> polls_;
  const std::shared_ptr<collect::Recorder> recorder_;
  collect::SnapshotStore store_;
  const std::unique_ptr<collect::CommandRunner> runner_;
  net::Loop loop_;
  collect::RateLimitedLookups lookups_;
  collect::Groups groups_;
  serve::Dispatcher dispatcher_;
  http::Server http_;
  rpc::Endpoint grpc_;
  std::optional<collect::Collector> collector_;
};

}  // namespace slurmlens
