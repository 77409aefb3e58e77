#include "api/messages/rules.h"

#include "api/messages/freshness.h"

namespace slurmlens::api {
namespace {

constexpr Duration kLimitsFreshFor = std::chrono::minutes(1);
constexpr Duration kLimitsTimeout = std::chrono::seconds(2);

std::vector<const CommandHealth*> RulesInUse(const Snapshot& snapshot) {
  std::vector<const CommandHealth*> commands;
  for (const SourceHealth& source : snapshot.sources) {
    for (const CommandHealth& command : source.commands) {
      if (command.pace != Pace::kOfSource && command.collected && !command.absent)
        commands.push_back(&command);
    }
  }
  return commands;
}

Duration FreshFor(const Snapshot& snapshot, Pace pace) {
  const Duration interval = snapshot.health(SourceId::kNodes).configured_period;
  return pace == Pace::kLimits ? kLimitsFreshFor : std::max(kLimitsFreshFor, 3 * interval);
}

}  // namespace

Outcome<> RequireFreshRules(const Context& context, v1::Snapshot& snapshot) {
  const bool is_being_read = context.UseLimits();
  std::vector<std::string_view> old;
  bool may_be_renewed = false;
  for (const CommandHealth* command : RulesInUse(context.snapshot())) {
    if (context.IsBefore(command->collected->tick + FreshFor(context.snapshot(), command->pace)))
      continue;
    old.push_back(command->name);
    may_be_renewed |= is_being_read && command->pace == Pace::kLimits && !command->failed();
  }
  if (old.empty()) return absl::OkStatus();
  if (may_be_renewed) RETURN_IF_ERROR(context.WaitFor(kLimitsTimeout));
  snapshot.set_stale(true);
  AddWarning("rules_stale",
             "a rule may have changed, as these have not answered lately: " + Join(old, ", "),
             snapshot);
  return absl::OkStatus();
}

std::optional<WallTime> RulesReadAt(const Context& context) {
  std::optional<WallTime> oldest;
  for (const CommandHealth* command : RulesInUse(context.snapshot()))
    oldest = std::min(oldest.value_or(WallTime::max()), command->collected->wall);
  return oldest;
}

}  // namespace slurmlens::api
