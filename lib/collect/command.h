#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace slurmlens::collect {

struct Command {
  std::string program;
  std::vector<std::string> arguments;
  std::string recording;                 // The file that holds its output in a --replay folder.
  std::vector<std::string> environment;  // "NAME=value", on top of the clean environment.
  bool site_format = false;  // Leave out the variables that change how Slurm prints values.
};

using OutputSink = std::function<void(std::string_view)>;

// Thread-safe.
class CommandRunner {
 public:
  virtual ~CommandRunner() = default;

  // Blocks until the command has ended, and passes its output to `sink` as it arrives. Fails
  // with NOT_FOUND if there is no such program; the output of a failed command means nothing.
  virtual absl::Status Run(const Command& command, const OutputSink& sink) = 0;

  // Ends all running commands, and makes later ones fail.
  virtual void Stop() {}

  absl::StatusOr<std::string> Capture(const Command& command);

  // Feeds the output to a new Reader, and returns what that makes of it.
  template <typename Reader>
  auto Read(const Command& command) -> decltype(std::declval<Reader>().Finish()) {
    Reader reader;
    RETURN_IF_ERROR(Run(command, [&](std::string_view bytes) { reader.Feed(bytes); }));
    auto result = std::move(reader).Finish();
    if (!result.ok()) return Annotate(command.program, result.status());
    return result;
  }
};

// A field separator that nobody can have known before now.
std::string FreshSeparator();

}  // namespace slurmlens::collect
