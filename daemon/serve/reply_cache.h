#pragma once

#include <functional>
#include <map>
#include <tuple>

#include "api/methods.h"
#include "base/mutex.h"
#include "serve/body.h"
#include "serve/share.h"

namespace slurmlens::serve {

// The replies of one snapshot that callers share. Thread-safe.
class ReplyCache {
 public:
  struct Key {
    const api::Method* method;
    usage::Visibility visibility;
    api::Transport transport;
    bool gzip;
    uint64_t audience;
    std::string request;

    auto operator<=>(const Key&) const = default;
    // No caller can make more of these, so they count against nobody's share.
    bool is_common() const { return audience == api::kEveryone && request.empty(); }
  };

  // Null unless it is ready. Never waits for one that is being made.
  BodyPtr Find(const Key& key) {
    const MutexLock lock(mutex_);
    const auto found = entries_.find(key);
    return found == entries_.end() ? nullptr : found->second->body;
  }

  // Callers that come while it is being made wait for it. Only a reply is kept, and `permit` then
  // counts its bytes.
  Outcome<BodyPtr> FindOrMake(const Key& key, Share::Permit permit,
                              const std::function<Outcome<BodyPtr>()>& make) {
    MutexLock lock(mutex_);
    const std::shared_ptr<Entry> entry =
        entries_.try_emplace(key, std::make_shared<Entry>()).first->second;
    lock.Unlock();
    const MutexLock making(entry->making);
    if (BodyPtr body = Find(key)) return body;
    Outcome<BodyPtr> body = make();
    lock.Lock();
    if (!body.ok()) {
      if (const auto own = entries_.find(key); own != entries_.end() && own->second == entry)
        entries_.erase(own);
      return body;
    }
    permit.Resize((*body)->size() + key.request.size() + sizeof(Key) + sizeof(Entry));
    entry->permit = std::move(permit);
    return entry->body = *body;
  }

 private:
  struct Entry {
    Mutex making;
    BodyPtr body;
    Share::Permit permit;
  };

  Mutex mutex_;
  std::map<Key, std::shared_ptr<Entry>> entries_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace slurmlens::serve
