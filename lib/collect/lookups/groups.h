#pragma once

#include <deque>
#include <functional>
#include <list>
#include <thread>

#include <absl/container/flat_hash_map.h>

#include "base/mutex.h"
#include "collect/lookups/lookups.h"
#include "collect/process/command.h"
#include "system/clock.h"

namespace slurmlens::collect {

// Whether `id` may be asked about this name.
bool IsUserName(std::string_view name);

// Users' groups from `id` and `getent`, run on threads of its own because a directory can hang for
// minutes. An expired answer is served while it is renewed. Find gives INVALID_ARGUMENT for a bad
// name, and RESOURCE_EXHAUSTED for a new one while too many wait.
class Groups : public GroupLookups {
 public:
  static constexpr size_t kMaxUsers = 10000;
  static constexpr size_t kMaxWaiting = 256;

  // `on_found` is called on one of those threads after each lookup, with no lock held.
  Groups(const Clock& clock, CommandRunner& runner, std::function<void()> on_found);
  // Waits for running commands, so stop the runner first.
  ~Groups() override;

  Outcome<std::vector<std::string>> Find(const std::string& user) override;
  Outcome<std::vector<std::string>> FindGids(const std::vector<std::string>& groups) override;
  Outcome<std::vector<std::string>> FindName(uint32_t uid) override;
  Outcome<uint32_t> FindUid(const std::string& user) override;

 private:
  struct Entry {
    std::string user;
    Outcome<std::vector<std::string>> groups = NotYet();
    Tick fetched_at;
    Tick renew_at = Tick::min();  // Tick::max() while it is being looked up.
  };

  // The key is a user's name, "+UID", "=USER" or ",GROUP,GROUP".
  Outcome<std::vector<std::string>> FindKey(const std::string& user);
  void Work();
  void Store(const std::string& user, absl::StatusOr<std::vector<std::string>> groups);

  const Clock& clock_;
  CommandRunner& runner_;
  const std::function<void()> on_found_;
  Mutex mutex_;
  CondVar wake_;
  std::list<Entry> entries_ ABSL_GUARDED_BY(mutex_);  // The one last asked for comes first.
  absl::flat_hash_map<std::string, std::list<Entry>::iterator> by_user_ ABSL_GUARDED_BY(mutex_);
  std::deque<std::string> waiting_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::thread> threads_;
};

}  // namespace slurmlens::collect
