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

  // What to call the command's output in an error.
  virtual std::string NameOutput(const Command& command) const { return command.program; }

  // As Run, but `sink` gets text.
  absl::Status RunForText(const Command& command, const OutputSink& sink);
  // The whole output, as text.
  absl::StatusOr<std::string> Capture(const Command& command);

  // Feeds the output to a new Reader as it arrives, and returns what that makes of it.
  template <typename Reader>
  auto Read(const Command& command) -> decltype(std::declval<Reader>().Finish()) {
    Reader reader;
    RETURN_IF_ERROR(RunForText(command, [&](std::string_view text) { reader.Feed(text); }));
    auto result = std::move(reader).Finish();
    if (!result.ok()) return Annotate(NameOutput(command), result.status());
    return result;
  }

  // The same for a function that parses the whole output.
  template <typename T>
  absl::StatusOr<T> Read(const Command& command, absl::StatusOr<T> (*parse)(std::string_view)) {
    ASSIGN_OR_RETURN(const std::string output, Capture(command));
    absl::StatusOr<T> result = parse(output);
    if (!result.ok()) return Annotate(NameOutput(command), result.status());
    return result;
  }
};

// A field separator that nobody can have known before now.
std::string FreshSeparator();

}  // namespace slurmlens::collect
