#pragma once

#include <map>
#include <typeindex>

#include <absl/functional/function_ref.h>

#include "base/mutex.h"
#include "usage/analysis/data_reads.h"

namespace slurmlens::usage {

// A table that depends on the time is made anew this often while the queue is the same.
inline constexpr std::chrono::seconds kTableStep(60);

// The tables of one analysis that are made when they are first asked for. Thread-safe.
class OnDemand {
 public:
  using Key = std::pair<std::type_index, int64_t>;  // With the time that it is for, or 0.

  struct Table {
    std::shared_ptr<const void> value;
    DataReads reads;
  };

  // `make` may ask for other tables. Callers that want the same one wait for it. If it throws, the
  // next caller tries again.
  std::shared_ptr<const Table> Get(const Key& key, absl::FunctionRef<Table()> make);

  // Those whose makers would read the same in `next`.
  std::shared_ptr<OnDemand> KeptFor(const Analysis& next) const;

  size_t size() const;

 private:
  struct Entry {
    std::shared_ptr<Mutex> making = std::make_shared<Mutex>();
    std::shared_ptr<const Table> table;
  };

  mutable Mutex mutex_;
  std::map<Key, Entry> entries_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace slurmlens::usage
