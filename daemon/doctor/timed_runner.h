#pragma once

#include <vector>

#include "base/mutex.h"
#include "collect/process/process_runner.h"

namespace slurmlens::doctor {

struct CommandRun {
  enum class Asks : uint8_t { kNobody, kController, kSlurmdbd };

  Asks asks = Asks::kNobody;
  std::string recording;  // As in its Command.
  absl::Status status;
};

// Runs commands as the daemon does, but ends them all by one deadline, and keeps their outcomes.
class TimedRunner final : public collect::CommandRunner {
 public:
  TimedRunner(collect::ProcessSettings settings, Tick deadline)
      : settings_(std::move(settings)), deadline_(deadline) {}

  absl::Status Run(const collect::Command& command, const collect::OutputSink& sink) override;

  // In the order in which they ended.
  std::vector<CommandRun> runs() const;

 private:
  const collect::ProcessSettings settings_;
  const Tick deadline_;
  mutable Mutex mutex_;
  std::vector<CommandRun> runs_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace slurmlens::doctor
