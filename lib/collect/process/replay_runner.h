#pragma once

#include <string>

#include "collect/process/command.h"

namespace slurmlens::collect {

// Stands in for a cluster: it answers each command from its recording in a folder, which it reads
// anew each time. A command without a recording fails with NOT_FOUND.
class ReplayRunner : public CommandRunner {
 public:
  explicit ReplayRunner(std::string folder) : folder_(std::move(folder)) {}

  absl::Status Run(const Command& command, const OutputSink& sink) override;
  bool MeansNotInstalled(const absl::Status& /*error*/) const override { return false; }
  UnixTime TimeOf(const JobTable& queue, UnixTime now) const override;
  bool IsPublic(const Command& command) const override;
  std::string NameOutput(const Command& command) const override {
    return folder_ + "/" + command.recording;
  }

 private:
  absl::Status RunId(const Command& command, const OutputSink& sink);

  const std::string folder_;
};

}  // namespace slurmlens::collect
