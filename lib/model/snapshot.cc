#include "model/snapshot.h"

namespace slurmlens {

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

}  // namespace slurmlens
