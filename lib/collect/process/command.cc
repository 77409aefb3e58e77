#include "collect/process/command.h"

#include <random>

#include "base/units.h"
#include "base/utf8.h"
#include "slurm/commands/squeue.h"

namespace slurmlens::collect {

absl::Status CommandRunner::RunForText(const Command& command, const OutputSink& sink) {
  TextDecoder decoder(sink);
  absl::Status status = Run(command, [&](std::string_view bytes) { decoder.Feed(bytes); });
  decoder.Finish();
  return status;
}

absl::StatusOr<std::string> CommandRunner::Capture(const Command& command, size_t max_bytes) {
  std::string output;
  bool too_long = false;
  RETURN_IF_ERROR(RunForText(command, [&](std::string_view text) {
    too_long = too_long || output.size() + text.size() > max_bytes;
    if (!too_long) output += text;
  }));
  if (!too_long) return output;
  return absl::ResourceExhaustedError(
      fmt::format("{} printed more than {}", command.program, FormatBytes(max_bytes)));
}

Command SqueueCommand(int release) {
  // The format goes through the environment, which other users cannot read.
  return {"squeue",
          {"--all", "--local", fmt::format("--states={}", slurm::AllStates(release)), "--sort=i"},
          "squeue.txt",
          {"SQUEUE_FORMAT2=" + slurm::SqueueFormat(FreshSeparator(), release)}};
}

std::string FreshSeparator() {
  std::random_device device;
  return slurm::Separator(uint64_t{device()} << 32 | device());
}

}  // namespace slurmlens::collect
