#pragma once

#include <absl/container/flat_hash_map.h>

#include "store/ledger.h"
#include "usage/analysis/analysis.h"

namespace slurmlens::ledger {

// Turns runs into the ledger's entries, with ids of its own.
class Packer {
 public:
  // Appends a run that has started, and ends at `end` within the chunk. `data` tells the models of
  // untyped GPUs.
  void Add(const JobRun& run, UnixTime end, const usage::Analysis& data, store::LedgerChunk& chunk);

  const store::LedgerNames& names() const { return names_; }

 private:
  uint32_t IdOfGroup(const JobRun& run, std::string_view gpu_model);
  void AddWords(const JobRun& run, store::LedgerChunk& chunk);

  store::LedgerNames names_;
  absl::flat_hash_map<std::string, uint32_t> groups_, nodes_;
  std::string key_;
};

// Packs the chunks that are empty and over, for about a tenth of a second at most. It runs within
// Database::Write.
void UpdateLedger(store::Connection& connection, const Coverage& coverage,
                  const usage::Analysis& data);

}  // namespace slurmlens::ledger
