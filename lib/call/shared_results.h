#pragma once

#include <map>
#include <memory>

#include "base/mutex.h"
#include "call/context.h"

namespace slurmlens {

// Results that were made from one snapshot. A call gets one only if it has the same visibility, and
// would have read the same inputs. Thread-safe.
template <typename Key, typename Value>
class SharedResults {
 public:
  struct Entry {
    CallInputs inputs;
    Value value;
  };

  // Null if there is none for this call. It records nothing in `context`.
  std::shared_ptr<const Entry> Find(const Context& context, const Key& key) const {
    MutexLock lock(mutex_);
    const auto found = entries_.find(std::tie(key, context.visibility));
    if (found == entries_.end()) return nullptr;
    std::shared_ptr<const Entry> entry;
    for (const Audience& audience : context.Audiences()) {
      const auto one = found->second.find(audience);
      if (one != found->second.end() && context.WouldLearn(one->second->inputs.caller))
        entry = one->second;
    }
    lock.Unlock();
    return entry && context.WouldRead(entry->inputs) ? entry : nullptr;
  }

  // `context` has recorded the inputs of `value`.
  void Keep(const Context& context, const Key& key, Value value) const {
    const CallInputs& inputs = context.inputs();
    if (!inputs.is_repeatable) return;
    auto entry = std::make_shared<const Entry>(Entry{inputs, std::move(value)});
    const MutexLock lock(mutex_);
    entries_[{key, context.visibility}][{inputs.caller.has_uid, inputs.caller.uid}].swap(entry);
  }

  // The kept value, or else that of `make(context)`, which is then kept. At `max_keys` the
  // others are dropped for it. Either way, `context` records the value's inputs.
  template <typename Make>
  Value FindOrMake(const Context& context, const Key& key, size_t max_keys, Make make) const {
    if (const auto entry = Find(context, key)) {
      context.inputs().Add(entry->inputs);
      return entry->value;
    }
    CallInputs inputs;
    const Context own = context.RecordingIn(inputs);
    Value value = make(own);
    if (inputs.is_repeatable) ClearIfFull(max_keys);
    Keep(own, key, value);
    context.inputs().Add(inputs);
    return value;
  }

 private:
  void ClearIfFull(size_t max_keys) const {
    decltype(entries_) dropped;  // They are freed after the lock is.
    const MutexLock lock(mutex_);
    if (entries_.size() >= max_keys) entries_.swap(dropped);
  }

  mutable Mutex mutex_;
  mutable std::map<std::tuple<Key, Visibility>, std::map<Audience, std::shared_ptr<const Entry>>,
                   std::less<>>
      entries_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace slurmlens
