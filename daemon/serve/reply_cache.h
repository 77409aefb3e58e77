#pragma once

#include <functional>
#include <map>
#include <tuple>

#include "api/methods.h"
#include "base/mutex.h"
#include "serve/body.h"

namespace slurmlens::serve {

// The unfiltered replies of one snapshot. Filtered ones are not kept, so its size has a bound that
// no caller can raise. Thread-safe.
class ReplyCache {
 public:
  // The method, the callers' visibility, the transport, and whether it is compressed.
  using Key = std::tuple<const api::Method*, usage::Visibility, api::Transport, bool>;

  // Null unless it is ready. Never waits for one that is being made.
  BodyPtr Find(const Key& key) {
    const MutexLock lock(mutex_);
    return entries_[key].body;
  }

  // Callers that come while it is being made wait for it. Only a reply is kept.
  Outcome<BodyPtr> FindOrMake(const Key& key, const std::function<Outcome<BodyPtr>()>& make) {
    MutexLock lock(mutex_);
    Entry& entry = entries_[key];
    lock.Unlock();
    const MutexLock making(entry.making);
    if (BodyPtr body = Find(key)) return body;
    ASSIGN_OR_RETURN(BodyPtr body, make());
    lock.Lock();
    return entry.body = std::move(body);
  }

 private:
  struct Entry {
    Mutex making;
    BodyPtr body;
  };

  Mutex mutex_;
  std::map<Key, Entry> entries_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace slurmlens::serve
