#pragma once

// The kinds of command in the source table. `kPath` is the data's place in a snapshot.

#include "collect/sources/source.h"

namespace slurmlens::collect {

// A command whose whole output goes to `parse`.
template <auto... kPath, typename Parse>
SourceCommand Parsed(std::string_view name, const Command& command, Parse parse) {
  using Slot = SnapshotSlot<kPath...>;
  return {name,
          [command, parse](CommandRunner& runner, const Snapshot&) {
            return Slot::ReadingOf(runner.Read(command, parse));
          },
          Slot::Clear};
}

// `sinfo --version`, which costs the controller no RPC.
SourceCommand VersionCommand();

// `sacctmgr show qos`, with the columns that this release has.
SourceCommand QosCommand();

// Calls `read` with the release of Slurm's commands, or 0 if they do not say. Fails for one that
// is too old. An upgrade may show as a failed run of `source`, so then it asks for the version
// anew.
Reading WithRelease(SourceId source, CommandRunner& runner, const Snapshot& current,
                    const std::function<Reading(int release)>& read);

// A command that is made anew for each run, and whose output a Reader takes as it arrives.
template <typename Reader, auto... kPath>
SourceCommand Streamed(std::string_view name, SourceId source, Command (*make)(int release),
                       const GpuGres& gpu_gres) {
  using Slot = SnapshotSlot<kPath...>;
  const auto read = [source, make, gpu_gres](CommandRunner& runner, const Snapshot& current) {
    return WithRelease(source, runner, current, [&](int release) {
      const Command command = make(release);
      Reading reading = Slot::ReadingOf(runner.Read<Reader>(command, gpu_gres));
      reading.is_public = runner.IsPublic(command);
      return reading;
    });
  };
  return {name, read, Slot::Clear};
}

// Each returns `command` with one property changed.
SourceCommand Kept(SourceCommand command);
SourceCommand Paced(Pace pace, SourceCommand command);
SourceCommand Optional(SourceCommand command);
SourceCommand AbsentIfNotInstalled(SourceCommand command);

// slurm::ParseAccountingUsers for the account that runs the daemon.
absl::StatusOr<AccountingUsers> ParseUsersForOwnAccount(std::string_view output);

}  // namespace slurmlens::collect
