#pragma once

#include <functional>
#include <map>

#include <absl/container/flat_hash_set.h>

#include "api/methods.h"
#include "base/mutex.h"
#include "call/shared_results.h"
#include "quotas/client_quotas.h"
#include "serve/body.h"

namespace slurmlens::serve {

// The replies of one snapshot. Thread-safe.
class ReplyCache {
 public:
  struct Key {
    const api::Method* method;
    Transport transport;
    bool gzip;
    std::string request;

    auto operator<=>(const Key&) const = default;
  };

  // Null unless one is ready that holds for this call.
  BodyPtr Find(const Context& context, const Key& key) const {
    const auto entry = replies_.Find(context, key);
    return entry ? entry->value.body : nullptr;
  }

  // `make` must read through `context`. Its reply is kept if others can have it, and the client has
  // room in `quotas`.
  Outcome<BodyPtr> FindOrMake(const Context& context, const Key& key, ClientQuotas& quotas,
                              const std::function<Outcome<BodyPtr>()>& make);

 private:
  struct Reply {
    BodyPtr body;
    Quota::Permit permit;
  };

  Mutex& MakingOf(const Key& key);
  bool IsFirstOf(const Key& key);

  SharedResults<Key, Reply> replies_;
  Mutex mutex_;
  std::map<Key, Mutex> making_ ABSL_GUARDED_BY(mutex_);  // Only of requests without parameters.
  absl::flat_hash_set<size_t> made_large_ ABSL_GUARDED_BY(mutex_);  // Hashes of keys.
};

}  // namespace slurmlens::serve
