#include "fit/placement/choices.h"

namespace slurmlens::fit {
namespace {

// Work is counted in nodes. Half is divided among the partitions, and half goes to whichever need
// more.
constexpr size_t kMaxWork = 200'000;
constexpr size_t kWorkOfAChoice = 100;

}  // namespace

Choices::Choices(const Inventory& inventory, const Constraint& constraint)
    : inventory_(inventory),
      constraint_(constraint),
      any_(inventory.NoNodes()),
      by_partition_(inventory.policy.partitions().size()),
      spare_work_(kMaxWork / 2) {
  for (const NodeSet& choice : constraint.choices) any_ |= choice;
}

std::span<const NodeSet* const> Choices::In(const PartitionPolicy& partition) {
  std::vector<const NodeSet*>& tried = by_partition_[partition.position];
  if (!tried.empty()) return tried;
  const NodeSet& own = inventory_.NodesOf(partition);
  struct Entry {
    const NodeSet* choice;
    size_t nodes = 0;
    size_t unused = 0;
  };
  std::vector<Entry> entries;
  const NodeSet unused = own & inventory_.unused & inventory_.ready;
  for (const NodeSet& choice : constraint_.choices) {
    if (!choice.Overlaps(own)) continue;
    // No other choice could give the job more.
    if (choice.Includes(own)) return tried = {&choice};
    entries.push_back({&choice, choice.CountAlsoIn(own), choice.CountAlsoIn(unused)});
  }
  if (entries.empty()) return tried = {constraint_.choices.data()};
  std::ranges::stable_sort(entries, std::greater(),
                           [](const Entry& one) { return std::pair(one.unused, one.nodes); });
  const size_t share = kMaxWork / 2 / by_partition_.size();
  size_t work = 0;
  for (const Entry& entry : entries) {
    if (!tried.empty() && work + entry.nodes + kWorkOfAChoice > share + spare_work_) break;
    work += entry.nodes + kWorkOfAChoice;
    tried.push_back(entry.choice);
  }
  spare_work_ -= std::min(spare_work_, work - std::min(work, share));
  has_skipped_ |= tried.size() < entries.size();
  std::ranges::sort(tried);  // As they were written.
  return tried;
}

}  // namespace slurmlens::fit
