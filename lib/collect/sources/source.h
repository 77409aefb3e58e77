#pragma once

// A source is some commands that run together on a schedule. source_table.cc lists them all.

#include <functional>
#include <optional>
#include <vector>

#include "base/status.h"
#include "collect/process/command.h"
#include "collect/refresh/schedule.h"
#include "model/snapshot.h"
#include "system/clock.h"

namespace slurmlens::collect {

// The outcome of one command.
struct Reading {
  absl::Status status;
  std::function<void(Snapshot&)> apply;  // Puts what was read into the next snapshot.
  Skipped skipped;
  bool absent = false;            // There is no such thing here, which is no fault.
  std::optional<WallTime> dated;  // The time that the data bears, if it has one.
  bool from_cache = false;
  bool is_public = false;  // As in CommandHealth.
};

struct SourceCommand {
  std::string_view name;
  // Blocks. Never called while an earlier call is still running. `current` has what the commands
  // before it have just read.
  std::function<Reading(CommandRunner&, const Snapshot& current)> read;
  // Takes its data out of a snapshot at --max-age. Null for data that is kept whatever its age.
  std::function<void(Snapshot&)> withdraw;
  // Its source is up without it, and it need not be installed.
  bool optional = false;
  Pace pace = Pace::kOfSource;
};

struct Source {
  SourceId id = SourceId::kNodes;
  std::string_view name;
  Duration Timing::*period = &Timing::interval;
  bool on_request = false;        // It runs only with --sources, and readiness does not await it.
  bool needs_accounting = false;  // It is absent on a cluster without slurmdbd.
  bool gates_readiness = true;
  // It runs straight after each source that has an `after_run`, and by itself only if those fail.
  bool follows_queue = false;
  std::vector<SourceCommand> commands;
  // Derives data from a run that has just been recorded in the snapshot. No other source can
  // publish meanwhile.
  std::function<void(const CommandRunner&, Snapshot&)> after_run;
  std::function<void()> stop;  // Called when the daemon stops, even if a command is stuck.
};

// A retry runs only the commands that failed. The last two run those of one Pace that work.
enum class RunKind : uint8_t { kWhole, kRetry, kRules, kLimits };

inline bool IsForOnePace(RunKind kind) { return kind >= RunKind::kRules; }

struct Run {
  const CommandRunner& runner;
  RunKind kind = RunKind::kWhole;
  Moment started;
  std::vector<std::optional<Reading>> readings;  // By command. Nothing for one that was left out.
};

// Runs a source's commands one after another. One that fails costs no other its data, but after a
// timeout the rest wait for the next run, and then go first.
Run RunSource(const Source& source, RunKind kind, const Clock& clock, CommandRunner& runner,
              const Snapshot& current);

// The place of a command's data in a snapshot, as a path of members: <&Snapshot::layout,
// &Layout::config>.
template <auto... kPath>
struct SnapshotSlot {
  static auto& In(Snapshot& snapshot) { return (snapshot.*....*kPath); }
  static void Clear(Snapshot& snapshot) { In(snapshot) = nullptr; }

  // The Reading that puts a parser's result there.
  template <typename Result>
  static Reading ReadingOf(absl::StatusOr<Result> result) {
    if (!result.ok()) return {.status = result.status()};
    Reading reading;
    if constexpr (requires { result->skipped; }) reading.skipped = result->skipped;
    std::remove_reference_t<decltype(In(std::declval<Snapshot&>()))> data;
    using Data = typename decltype(data)::element_type;
    if constexpr (std::is_same_v<const Result, Data>) {
      data = std::make_shared<Data>(std::move(result.value()));
    } else {
      data = std::make_shared<Data>(std::move(result->value));
    }
    reading.apply = [data](Snapshot& snapshot) {
      // What is derived from a part lasts for as long as that is the same object.
      if constexpr (std::equality_comparable<Data>) {
        if (In(snapshot) && *In(snapshot) == *data) return;
      }
      In(snapshot) = data;
    };
    return reading;
  }
};

}  // namespace slurmlens::collect
