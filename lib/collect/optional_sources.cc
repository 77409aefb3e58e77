#include "collect/optional_sources.h"

#include "slurm/statistics.h"

namespace slurmlens::collect {
namespace {

template <typename Table>
Source OneCommandSource(CommandRunner& runner, const Command& command,
                        absl::StatusOr<Table> (*parse)(std::string_view),
                        std::shared_ptr<const Table> Snapshot::*member) {
  return [&runner, command, parse, member](const Snapshot&) -> Reading {
    const absl::StatusOr<std::string> output = runner.Capture(command);
    if (!output.ok()) return {.status = output.status()};
    Reading reading = ReadingOf(parse(*output), member);
    reading.status = Annotate(command.program, reading.status);
    return reading;
  };
}

}  // namespace

Source OptionalSource(SourceId id, CommandRunner& runner) {
  if (id == SourceId::kScheduler)
    return OneCommandSource(runner, {"sdiag", {}, "sdiag.txt"}, slurm::ParseSdiag,
                            &Snapshot::scheduler);
  if (id == SourceId::kLicenses) {
    return OneCommandSource(runner, {"scontrol", {"show", "licenses"}, "scontrol-licenses.txt"},
                            slurm::ParseLicenses, &Snapshot::licenses);
  }
  const Source shares = OneCommandSource(runner, {"sshare", {"--all", "--parsable2"}, "sshare.txt"},
                                         slurm::ParseSshare, &Snapshot::fair_shares);
  return [shares](const Snapshot& current) -> Reading {
    if (!current.layout.config || current.layout.config->has_accounting) return shares(current);
    return {.status = absl::NotFoundError("this cluster has no slurmdbd"), .absent = true};
  };
}

}  // namespace slurmlens::collect
