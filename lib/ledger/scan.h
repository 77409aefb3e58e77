#pragma once

#include <functional>

#include <absl/container/flat_hash_set.h>

#include "ledger/packer.h"

namespace slurmlens::ledger {

// Goes through the ledger for a period, oldest first, in steps that each take milliseconds. It
// gives every run that overlaps the period, and some others.
class Scan {
 public:
  struct Part {
    const store::LedgerChunk& chunk;
    const store::LedgerNames& names;  // They only grow from one part to the next of its kind.
    bool is_stored;                   // The two kinds of part have ids of their own.
  };
  using Visit = std::function<void(const Part&)>;

  Scan(TimeRange period, bool with_nodes);

  // Runs within Database::Read. Returns false once all runs that are over have been visited.
  bool Step(store::Connection& connection, const usage::Analysis& data, const Visit& visit);
  // After the last step, gives the runs that went on at `history.now` as if they had ended then.
  void VisitRunning(const History& history, const usage::Analysis& data, const Visit& visit);

 private:
  const TimeRange period_;
  const bool with_nodes_;
  UnixTime next_;
  bool is_unpacked_ = false;  // The chunk that `next_` is in.
  store::LedgerNames stored_;
  Packer packer_;
  // A poll may have recorded the end of a run that the queue still has.
  absl::flat_hash_set<std::pair<uint32_t, UnixTime>> ended_;
};

// What a reader has worked out for each group or node, on first sight of its id.
template <typename T>
class ByLedgerId {
 public:
  template <typename Make>
  const T& Get(const Scan::Part& part, uint32_t id, Make make) {
    std::vector<std::optional<T>>& known = known_[part.is_stored ? 1 : 0];
    if (id >= known.size()) known.resize(id + 1);
    if (!known[id]) known[id] = make();
    return *known[id];
  }

 private:
  std::array<std::vector<std::optional<T>>, 2> known_;
};

// Takes the words of the next run off `words`: its own, and then those of its nodes.
inline std::span<const store::LedgerWord> TakeRun(std::span<const store::LedgerWord>& words) {
  size_t size = 1;
  while (!words[size - 1].is_last) ++size;
  return std::exchange(words, words.subspan(size)).first(size);
}

}  // namespace slurmlens::ledger
