#pragma once

// Which lookup runs next, and when. Pure, and not thread-safe.

#include <map>
#include <vector>

#include "collect/lookups/lookups.h"

namespace slurmlens::collect {

// One command a second, with a burst of ten.
class TokenBucket {
 public:
  // Takes a token for one command, and returns when it may start.
  Tick Reserve(Tick now);
  void GiveBack();
  // A slow command costs more, so that lookups run about a tenth of the time.
  void Charge(Duration duration);
  // From when a token can be taken that leaves some for a lookup that comes right after.
  Tick spare_at() const;

 private:
  Tick refilled_at_;
};

// How many tokens a command costs that took so long, and made Slurm send so many records.
size_t CostOf(Duration duration, size_t records);

// Requested lookups. Clients take turns, so one with many delays another by at most one command.
class LookupQueue {
 public:
  static constexpr size_t kMaxPerClient = 4096;
  static constexpr size_t kMaxOpen = 65536;
  static constexpr size_t kMaxBatch = 4096;

  absl::Status Ask(uint64_t client, const LookupKey& key, Tick now);
  // The key whose turn it is, with the others that the same command can look up. Sorted.
  std::vector<LookupKey> NextBatch(Tick now, size_t most = kMaxBatch);
  void Close(const std::vector<LookupKey>& batch);
  // Drops the requests that nobody has repeated, and says whether any remain.
  bool HasOpen(Tick now);

  bool Has(uint64_t client, const LookupKey& key) const { return open_.contains({client, key}); }
  bool HasOnly(LookupKey::Kind kind) const;
  size_t size() const { return open_.size(); }
  size_t CountOf(uint64_t client) const;

 private:
  struct Open {
    uint64_t turn = 0;
    Tick asked;
  };
  struct Client {
    size_t open = 0;
    uint64_t last_turn = 0;
  };

  template <typename Predicate>
  void DropIf(Predicate predicate);

  std::map<std::pair<uint64_t, LookupKey>, Open> open_;
  std::map<uint64_t, Client> clients_;
  uint64_t turn_ = 0;
  uint64_t last_client_ = 0;
};

}  // namespace slurmlens::collect
