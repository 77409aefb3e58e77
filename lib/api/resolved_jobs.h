#pragma once

#include <map>
#include <optional>

#include "api/resolve.h"
#include "base/mutex.h"

namespace slurmlens::api {

// The answers about large jobs that one snapshot has given, so that a thousand waits for an array
// cost what one does. Thread-safe.
class ResolvedJobs {
 public:
  // The job's number, the callers' visibility, their uid if it matters, and which of the
  // observations are recent enough for their query.
  using Key = std::tuple<uint32_t, Visibility, std::optional<uint32_t>, uint32_t>;
  using Inputs = std::array<std::shared_ptr<const collect::LookupResult>, 2>;

  struct Answer {
    Outcome<ResolvedPtr> outcome;
    collect::LookupKey awaited;  // If it is not there yet.
  };

  // Nothing unless it was made from the same results of lookups.
  std::optional<Answer> Find(const Key& key, const Inputs& inputs) const {
    const MutexLock lock(mutex_);
    const auto found = entries_.find(key);
    if (found == entries_.end() || found->second.inputs != inputs) return std::nullopt;
    return found->second.answer;
  }

  // `records` is how many it keeps alive.
  void Add(const Key& key, const Inputs& inputs, const Answer& answer, size_t records) const {
    const MutexLock lock(mutex_);
    for (auto entry = entries_.begin(); entry != entries_.end();) {
      const bool is_outdated =
          std::get<0>(entry->first) == std::get<0>(key) && entry->second.inputs != inputs;
      if (is_outdated) records_ -= entry->second.records;
      entry = is_outdated ? entries_.erase(entry) : std::next(entry);
    }
    if (records_ + records > kMaxRecords || entries_.size() >= kMaxEntries) {
      entries_.clear();
      records_ = 0;
    }
    if (entries_.try_emplace(key, Entry{inputs, answer, records}).second) records_ += records;
  }

 private:
  static constexpr size_t kMaxRecords = 400'000;
  static constexpr size_t kMaxEntries = 1024;

  struct Entry {
    Inputs inputs;
    Answer answer;
    size_t records;
  };

  mutable Mutex mutex_;
  mutable std::map<Key, Entry> entries_ ABSL_GUARDED_BY(mutex_);
  mutable size_t records_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace slurmlens::api
