#include "collect/sources/source.h"

#include <numeric>

#include "slurm/commands/errors.h"
#include "system/exceptions.h"

namespace slurmlens::collect {
namespace {

bool IsAbsent(const Source& source, const SourceCommand& command, const CommandRunner& runner,
              const absl::Status& status) {
  if (absl::IsNotFound(status) && command.optional) return true;
  // A source that an admin asked for is down where it cannot work.
  return source.needs_accounting && !source.on_request &&
         (runner.MeansNotInstalled(status) || slurm::MeansNoAccounting(MessageOf(status)));
}

bool Runs(RunKind kind, const CommandHealth& command) {
  if (kind == RunKind::kWhole) return true;
  if (kind == RunKind::kRetry) return command.failed();
  return command.status.ok() &&
         command.pace == (kind == RunKind::kRules ? Pace::kRules : Pace::kLimits);
}

}  // namespace

Run RunSource(const Source& source, RunKind kind, const Clock& clock, CommandRunner& runner,
              const Snapshot& current) {
  Run run{runner, kind, clock.Now(), std::vector<std::optional<Reading>>(source.commands.size())};
  if (source.needs_accounting && current.layout.config && !current.layout.config->has_accounting) {
    std::ranges::fill(
        run.readings,
        Reading{.status = absl::NotFoundError("this cluster has no slurmdbd"), .absent = true});
    return run;
  }
  const std::vector<CommandHealth>& last = current.health(source.id).commands;
  std::vector<size_t> order(source.commands.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_partition(order.begin(), order.end(),
                        [&](size_t i) { return !absl::IsDeadlineExceeded(last[i].status); });
  absl::Status not_run;
  Snapshot known = current;
  for (const size_t i : order) {
    const SourceCommand& command = source.commands[i];
    if (!Runs(kind, last[i])) continue;
    Reading& reading = run.readings[i].emplace(Reading{.status = not_run});
    if (!not_run.ok()) continue;
    reading = CatchExceptions(command.name, [&] { return command.read(runner, known); });
    if (reading.apply && i != order.back()) reading.apply(known);
    reading.absent = reading.absent || IsAbsent(source, command, runner, reading.status);
    if (absl::IsDeadlineExceeded(reading.status))
      not_run = absl::AbortedError(fmt::format("not run, because {} timed out", command.name));
  }
  return run;
}

}  // namespace slurmlens::collect
