#include "collect/refresh/health.h"

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/commands/errors.h"
#include "system/log.h"

namespace slurmlens::collect {
namespace {

constexpr Duration kClockSkew =
    std::chrono::seconds(30);  // That another host's clock may be ahead.

// The wall clock may jump, so data's age follows from its date only when that is first seen.
void RecordDate(WallTime dated, Moment now, CommandHealth& command) {
  if (command.dated == dated) return;
  const WallTime wall = std::min(dated, now.wall);
  command.collected = {now.tick - (now.wall - wall), wall};
  command.is_from_future = dated > now.wall + kClockSkew;
}

void RecordReading(const Reading& reading, Moment started, Moment ended, CommandHealth& command) {
  // An error may hold a path, which is bytes.
  command.status = {reading.status.code(), ToText(MessageOf(reading.status))};
  command.absent = reading.absent;
  command.unanswered = absl::IsDeadlineExceeded(reading.status) ||
                       slurm::MeansNoController(MessageOf(reading.status));
  if (!reading.status.ok()) return;
  if (reading.dated) {
    RecordDate(*reading.dated, ended, command);
  } else {
    command.collected = started;
    command.is_from_future = false;
  }
  command.dated = reading.dated;
  command.from_cache = reading.from_cache;
  command.is_public = reading.is_public;
  command.skipped = reading.skipped;
}

std::vector<const CommandHealth*> RequiredCommands(const SourceHealth& health) {
  std::vector<const CommandHealth*> required;
  for (const CommandHealth& command : health.commands) {
    if (!command.optional) required.push_back(&command);
  }
  return required;
}

// A command that was not run has ABORTED, and is not the cause.
absl::Status FirstFailure(const std::vector<const CommandHealth*>& commands) {
  const CommandHealth* first =
      *std::ranges::min_element(commands, {}, [](const CommandHealth* command) {
        return std::pair(command->status.ok(), absl::IsAborted(command->status));
      });
  return commands.size() > 1 && !first->absent ? Annotate(first->name, first->status)
                                               : first->status;
}

void SumUp(SourceHealth& health) {
  const std::vector<const CommandHealth*> commands = RequiredCommands(health);
  const auto all = [&](Freshness freshness) {
    return std::ranges::all_of(commands,
                               [&](const auto* one) { return one->freshness == freshness; });
  };
  health.absent = std::ranges::all_of(commands, &CommandHealth::absent);
  health.from_cache = std::ranges::all_of(commands, &CommandHealth::from_cache);
  health.is_public = std::ranges::all_of(commands, &CommandHealth::is_public);
  health.status = FirstFailure(commands);
  health.collected = (*std::ranges::min_element(commands, {}, [](const CommandHealth* one) {
                       return one->collected ? one->collected->tick : Tick::min();
                     }))->collected;
  health.freshness = !health.collected            ? Freshness::kNever
                     : all(Freshness::kFresh)     ? Freshness::kFresh
                     : all(Freshness::kWithdrawn) ? Freshness::kWithdrawn
                                                  : Freshness::kStale;
  health.skipped = {};
  for (const CommandHealth* command : commands) {
    if (health.skipped.count == 0) health.skipped.first_error = command->skipped.first_error;
    health.skipped.count += command->skipped.count;
  }
}

void LogOptionalCommands(const SourceHealth& was, const SourceHealth& is) {
  for (size_t i = 0; i < was.commands.size(); ++i) {
    const CommandHealth& command = is.commands[i];
    // While the source is down, its own line gives the cause.
    const bool is_news = command.status != was.commands[i].status || !was.up();
    if (command.optional && command.failed() && is.up() && is_news) {
      LogWarning(fmt::format("source {} goes on without {}: {}", is.name, command.name,
                             MessageOf(command.status)));
    }
  }
}

}  // namespace

SourceHealth InitialHealth(const Source& source, const Timing& timing) {
  SourceHealth health{.name = source.name,
                      .enabled = true,
                      .gates_readiness = source.gates_readiness && !source.on_request,
                      .configured_period = timing.*source.period,
                      .period = timing.*source.period};
  for (const SourceCommand& command : source.commands) {
    health.commands.push_back(
        {.name = command.name, .optional = command.optional, .pace = command.pace});
  }
  return health;
}

void RecordRun(const Source& source, const Run& run, Duration duration, const Timing& timing,
               SourceHealth& health) {
  bool any_read = false;
  bool any_failed = false;
  for (size_t i = 0; i < run.readings.size(); ++i) {
    const std::optional<Reading>& reading = run.readings[i];
    if (!reading) continue;
    CommandHealth& command = health.commands[i];
    RecordReading(*reading, run.started, {run.started.tick + duration, run.started.wall + duration},
                  command);
    any_read |= !command.optional && command.status.ok();
    any_failed |= !command.optional && command.failed();
  }
  ++health.runs;
  if (any_failed) ++health.failures;
  health.last_attempt = run.started.wall;
  if (!IsForOnePace(run.kind)) health.duration = duration;
  if (any_read && run.kind == RunKind::kWhole)
    health.recent_durations = {duration, health.recent_durations[0], health.recent_durations[1]};
  health.configured_period = timing.*source.period;
  health.period = Stretch(health.configured_period, UsualDuration(health.recent_durations));
}

bool HasAged(const SourceHealth& health, const Timing& timing, Tick now) {
  return std::ranges::any_of(health.commands, [&](const CommandHealth& command) {
    return command.freshness != FreshnessOf(command, health.period, timing, now);
  });
}

void UpdateFreshness(const Timing& timing, Tick now, SourceHealth& health) {
  for (CommandHealth& command : health.commands)
    command.freshness = FreshnessOf(command, health.period, timing, now);
  SumUp(health);
}

void LogChanges(const SourceHealth& was, const SourceHealth& is) {
  const std::string_view name = is.name;
  if (is.absent) {
    if (!was.absent) LogInfo(fmt::format("source {} is absent: {}", name, MessageOf(is.status)));
  } else if (is.up() && !was.up()) {
    LogInfo(fmt::format("source {} is up", name));
  } else if (!is.status.ok() && is.status != was.status) {
    LogWarning(fmt::format("source {} is down: {}", name, MessageOf(is.status)));
  }
  LogOptionalCommands(was, is);
  if (is.freshness != was.freshness && is.freshness == Freshness::kStale)
    LogWarning(fmt::format("source {} is stale: serving its last good data", name));
  if (is.freshness != was.freshness && is.freshness == Freshness::kWithdrawn)
    LogError(fmt::format("source {} is withdrawn: its data is older than --max-age", name));
  if (is.skipped.count > 0 && was.skipped.count == 0) {
    LogWarning(fmt::format("source {} skipped {}: {}", name,
                           Plural(is.skipped.count, "unreadable record"), is.skipped.first_error));
  }
}

}  // namespace slurmlens::collect
