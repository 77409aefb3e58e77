#pragma once

// The ledger is a compact copy of the runs that are over, from which a month is summed in one pass
// over a few megabytes. It is cut into chunks by the runs' ends. Saving a run empties its chunk,
// which is packed again from the runs, so the two cannot disagree.
//
// Each function runs within Database::Read or Write.

#include <bit>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/time_ranges.h"
#include "model/jobs/job_run.h"

namespace slurmlens::store {

class Connection;

inline constexpr uint32_t kChunkSeconds = 600;

// What a report can be grouped and filtered by, but for nodes and days.
struct LedgerGroup {
  auto operator<=>(const LedgerGroup&) const = default;

  std::string user;
  int64_t uid = -1;
  std::string account;
  std::string partition;
  std::string gpu_model;
  bool from_accounting = false;
  bool is_public = false;
};

// The GPUs of one run that have one model and one class of use. A run without GPUs has one too.
// Chunks hold these bytes, so a change needs a migration that empties them.
struct LedgerEntry {
  uint32_t group : 24;
  uint32_t outcome : 3;  // A RunOutcome.
  uint32_t use : 2;      // A UseClass.
  uint32_t begins_run : 1;
  uint32_t begins_model : 1;
  uint32_t follows_requeue : 1;
  UnixTime start;
  float gpus;              // The mean over its time, which a suspension lowers.
  uint32_t wait_seconds;   // kNoWait if it is not known.
  uint16_t end;            // In seconds from the start of its chunk.
  uint16_t delay_seconds;  // From its submission until it was eligible.
};
inline constexpr uint32_t kNoWait = UINT32_MAX;

// For each run, a chunk has one word about it and then one for each of its nodes.
struct LedgerWord {
  // Of a run, a hash that the jobs that were submitted together share. Else the node's id.
  uint32_t value : 30;
  uint32_t is_blamed : 1;  // The run failed in a way that a node can cause; this node may have.
  uint32_t is_last : 1;
};
static_assert(sizeof(LedgerEntry) == 20 && sizeof(LedgerWord) == 4 &&
              std::endian::native == std::endian::little);

struct LedgerChunk {
  UnixTime start = 0;
  std::vector<LedgerEntry> entries;  // The first ended first.
  std::vector<LedgerWord> words;
};

// What the ids in chunks stand for. An id is a position.
struct LedgerNames {
  std::vector<LedgerGroup> groups;
  std::vector<std::string> nodes;
};

// Empties the chunks of a run that is being saved, unless the change does not bear on them.
void InvalidateChunks(Connection& connection, const JobRun& run, const JobRun* stored);
// The start of the latest chunk that is empty and ends by `time`.
std::optional<UnixTime> LastUnpackedChunk(Connection& connection, UnixTime time);
// `names` is what its ids stand for. It is stored with the database's own.
void SaveChunk(Connection& connection, LedgerChunk chunk, const LedgerNames& names);
// Those that end by `time`.
void DropChunks(Connection& connection, UnixTime time);

// Adds those that `names` lacks.
void ReadLedgerNames(Connection& connection, bool with_nodes, LedgerNames& names);

struct ChunkRead {
  UnixTime next = 0;         // The start of the first chunk that was not visited.
  bool is_unpacked = false;  // That one is empty, and its runs must be read.
  bool is_last = false;
};

// Visits a few milliseconds' worth of the chunks from `from` that have runs that started before
// `until`. Their ids are valid in `names`.
ChunkRead ReadChunks(Connection& connection, UnixTime from, UnixTime until, bool with_words,
                     const LedgerNames& names,
                     const std::function<void(const LedgerChunk&)>& visit);

}  // namespace slurmlens::store
