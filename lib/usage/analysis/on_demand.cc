#include "usage/analysis/on_demand.h"

namespace slurmlens::usage {

std::shared_ptr<const OnDemand::Table> OnDemand::Get(const Key& key,
                                                     absl::FunctionRef<Table()> make) {
  MutexLock lock(mutex_);
  const Entry& entry = entries_[key];
  if (entry.table) return entry.table;
  const std::shared_ptr<Mutex> mutex = entry.making;
  lock.Unlock();
  const MutexLock making(*mutex);
  lock.Lock();
  if (const auto& made = entries_[key].table) return made;
  lock.Unlock();
  auto table = std::make_shared<const Table>(make());
  lock.Lock();
  // Calls that began just before this step still want the last one.
  std::erase_if(entries_, [&](const auto& other) {
    return other.first.first == key.first && other.first.second < key.second - kTableStep.count();
  });
  return entries_[key].table = std::move(table);
}

std::shared_ptr<OnDemand> OnDemand::KeptFor(const Analysis& next) const {
  auto kept = std::make_shared<OnDemand>();
  const MutexLock own(mutex_);
  const MutexLock other(kept->mutex_);
  for (const auto& [key, entry] : entries_) {
    if (entry.table && entry.table->reads.HoldFor(next)) kept->entries_[key].table = entry.table;
  }
  return kept;
}

size_t OnDemand::size() const {
  const MutexLock lock(mutex_);
  return entries_.size();
}

}  // namespace slurmlens::usage
