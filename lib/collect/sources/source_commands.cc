#include "collect/sources/source_commands.h"

#include <pwd.h>
#include <unistd.h>

#include "slurm/commands/limit_columns.h"
#include "slurm/commands/sacctmgr.h"
#include "slurm/values/scalars.h"

namespace slurmlens::collect {

SourceCommand VersionCommand() {
  return Kept(Parsed<&Snapshot::commands_version>(
      "sinfo --version", {"sinfo", {"--version"}, "version.txt"}, slurm::ParseVersionOutput));
}

SourceCommand QosCommand() {
  using Slot = SnapshotSlot<&Snapshot::accounting, &Accounting::qos>;
  const auto read = [](CommandRunner& runner, const Snapshot& current) {
    return WithRelease(SourceId::kAssociations, runner, current, [&](int release) {
      const Command command{"sacctmgr",
                            {"--parsable2", "show", "qos", slurm::QosFormat(release)},
                            "sacctmgr-qos.txt"};
      return Slot::ReadingOf(runner.Read(command, slurm::ParseQos));
    });
  };
  return {"sacctmgr show qos", read, Slot::Clear};
}

Reading WithRelease(SourceId source, CommandRunner& runner, const Snapshot& current,
                    const std::function<Reading(int release)>& read) {
  Snapshot known{.commands_version = current.commands_version};
  Reading asked;
  if (!known.commands_version || !current.health(source).status.ok()) {
    asked = VersionCommand().read(runner, current);
    if (asked.apply) asked.apply(known);
  }
  const SlurmVersion* version = known.commands_version.get();
  Reading reading{.status =
                      version != nullptr ? slurm::CheckSupported(*version) : absl::OkStatus()};
  if (reading.status.ok()) reading = read(version != nullptr ? version->release : 0);
  if (asked.apply) {
    reading.apply = [set_version = asked.apply, set_data = reading.apply](Snapshot& snapshot) {
      set_version(snapshot);
      if (set_data) set_data(snapshot);
    };
  }
  return reading;
}

SourceCommand Kept(SourceCommand command) {
  command.withdraw = nullptr;
  return command;
}

SourceCommand Paced(Pace pace, SourceCommand command) {
  command.pace = pace;
  return command;
}

SourceCommand Optional(SourceCommand command) {
  command.optional = true;
  return command;
}

SourceCommand AbsentIfNotInstalled(SourceCommand command) {
  command.read = [read = command.read](CommandRunner& runner, const Snapshot& current) {
    Reading reading = read(runner, current);
    reading.absent = reading.absent || absl::IsNotFound(reading.status);
    return reading;
  };
  return command;
}

absl::StatusOr<AccountingUsers> ParseUsersForOwnAccount(std::string_view output) {
  passwd entry{};
  passwd* found = nullptr;
  std::string buffer(16 << 10, '\0');
  getpwuid_r(geteuid(), &entry, buffer.data(), buffer.size(), &found);
  return slurm::ParseAccountingUsers(output, found == nullptr ? "" : found->pw_name);
}

}  // namespace slurmlens::collect
