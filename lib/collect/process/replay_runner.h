#pragma once

#include <string>
#include <utility>

#include "collect/process/command.h"
#include "system/files.h"

namespace slurmlens::collect {

// Answers each command with its recording in a folder, read anew each time.
class ReplayRunner : public CommandRunner {
 public:
  explicit ReplayRunner(std::string folder) : folder_(std::move(folder)) {}

  absl::Status Run(const Command& command, const OutputSink& sink) override {
    return StreamFile(NameOutput(command), sink);
  }

  bool is_replay() const override { return true; }

  std::string NameOutput(const Command& command) const override {
    return folder_ + "/" + command.recording;
  }

 private:
  const std::string folder_;
};

}  // namespace slurmlens::collect
