#pragma once

#include <map>
#include <optional>

#include "base/mutex.h"
#include "jobs/job_sources.h"

namespace slurmlens::jobs {

// The answers about large jobs that one snapshot has given, so that a thousand waits for an array
// cost what one does. Thread-safe.
class ResolvedJobs {
 public:
  // The job's number, the callers' visibility, and which of the observations are recent enough for
  // their query.
  using Key = std::tuple<uint32_t, Visibility, uint32_t>;
  using Inputs = std::array<std::shared_ptr<const collect::LookupResult>, 2>;

  struct Answer {
    Outcome<ResolvedPtr> outcome;
    LookupRequest awaited;  // If it is not there yet.
    CallerFacts caller;
  };

  // Nothing unless it was made from the same results of lookups, and holds for this caller.
  std::optional<Answer> Find(const Context& context, const Key& key, const Inputs& inputs) const {
    const MutexLock lock(mutex_);
    for (auto [entry, end] = entries_.equal_range(key); entry != end; ++entry) {
      const Entry& known = entry->second;
      if (known.inputs == inputs && context.WouldLearn(known.answer.caller)) return known.answer;
    }
    return std::nullopt;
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
    entries_.emplace(key, Entry{inputs, answer, records});
    records_ += records;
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
  mutable std::multimap<Key, Entry> entries_ ABSL_GUARDED_BY(mutex_);
  mutable size_t records_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace slurmlens::jobs
