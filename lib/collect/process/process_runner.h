#pragma once

#include <string>

#include "base/shared_value.h"
#include "base/units.h"
#include "collect/process/command.h"

namespace slurmlens::collect {

struct ProcessSettings {
  std::string slurm_bin;
  Duration timeout = std::chrono::seconds(60);
  uint64_t max_output_bytes = 512 * kMiB;
};

// Runs commands as child processes. One that overruns its time or its output is killed, with
// every process that it started.
class ProcessRunner : public CommandRunner {
 public:
  explicit ProcessRunner(ProcessSettings settings) : settings_(std::move(settings)) {}

  absl::Status Run(const Command& command, const OutputSink& sink) override;
  void Configure(ProcessSettings settings) { settings_.Set(std::move(settings)); }

 private:
  absl::Status RunFile(const std::string& file, const Command& command,
                       const ProcessSettings& settings, const OutputSink& sink);

  SharedValue<ProcessSettings> settings_;
};

}  // namespace slurmlens::collect
