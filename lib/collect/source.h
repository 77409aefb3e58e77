#pragma once

#include <functional>
#include <optional>

#include "base/status.h"
#include "model/snapshot.h"

namespace slurmlens::collect {

// The outcome of one attempt to read a source.
struct Reading {
  absl::Status status;
  // Puts what was read into the next snapshot. A source with several parts may set it and fail.
  std::function<void(Snapshot&)> apply;
  Skipped skipped;
  bool absent = false;                // There is no such source here, which is no fault.
  std::optional<WallTime> file_time;  // Set if the data came from a cache file.
};

// Reads once, blocking. Never called while an earlier call is still running.
using Source = std::function<Reading(const Snapshot& current)>;

// The Reading that sets `member` to a parsed table.
template <typename Table>
Reading ReadingOf(absl::StatusOr<Table> parsed, std::shared_ptr<const Table> Snapshot::*member) {
  if (!parsed.ok()) return {.status = parsed.status()};
  auto table = std::make_shared<const Table>(std::move(parsed.value()));
  return {.apply = [table, member](Snapshot& snapshot) { snapshot.*member = table; },
          .skipped = table->skipped};
}

}  // namespace slurmlens::collect
