#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "base/time_ranges.h"
#include "base/units.h"
#include "model/gpus/gpu_gres.h"
#include "model/jobs/job.h"

namespace slurmlens::collect {

struct Command {
  std::string program;
  std::vector<std::string> arguments;
  std::string recording;                 // The file that holds its output in a --replay folder.
  std::vector<std::string> environment;  // "NAME=value", on top of the clean environment.
  bool site_format = false;      // Leave out the variables that change how Slurm prints values.
  int other_good_exit_code = 0;  // One that means no failure, besides 0.
  std::optional<TimeRange> ended_in;  // Its arguments select the jobs that ended then.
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
  void Stop() { stopped_ = true; }
  // CANCELLED after Stop.
  absl::Status CheckNotStopped() const {
    return stopped_ ? absl::CancelledError("the daemon is stopping") : absl::OkStatus();
  }

  // Whether an error of Run shows that this machine lacks the program.
  virtual bool MeansNotInstalled(const absl::Status& error) const {
    return absl::IsNotFound(error);
  }

  // The time on the cluster, for a queue that was read at `now` by this machine's clock.
  virtual UnixTime TimeOf(const JobTable& /*queue*/, UnixTime now) const { return now; }

  // Whether no setting of the cluster can make the command's output private.
  virtual bool IsPublic(const Command& /*command*/) const { return false; }

  // What to call the command's output in an error.
  virtual std::string NameOutput(const Command& command) const { return command.program; }

  // As Run, but `sink` gets text.
  absl::Status RunForText(const Command& command, const OutputSink& sink);
  // The whole output, as text. Fails with RESOURCE_EXHAUSTED if it is longer than that.
  absl::StatusOr<std::string> Capture(const Command& command, size_t max_bytes = 128 * kMiB);

  // Feeds the output to a new Reader as it arrives, and returns what that makes of it.
  template <typename Reader>
  auto Read(const Command& command, const GpuGres& gpu_gres)
      -> decltype(std::declval<Reader>().Finish()) {
    Reader reader(gpu_gres);
    RETURN_IF_ERROR(RunForText(command, [&](std::string_view text) { reader.Feed(text); }));
    auto result = std::move(reader).Finish();
    if (!result.ok()) return Annotate(NameOutput(command), result.status());
    return result;
  }

  // The same for a function that parses the whole output.
  template <typename Parse>
  auto Read(const Command& command, Parse parse) -> decltype(parse(std::string_view())) {
    ASSIGN_OR_RETURN(const std::string output, Capture(command));
    auto result = parse(output);
    if (!result.ok()) return Annotate(NameOutput(command), result.status());
    return result;
  }

 private:
  std::atomic<bool> stopped_ = false;
};

// Lists the queue for a slurm::SqueueReader. `release` is as in slurm::SqueueFormat.
Command SqueueCommand(int release);

inline Command SdiagCommand() { return {"sdiag", {}, "sdiag.txt"}; }

inline Command SshareCommand() {
  return {"sshare", {"--all", "--partition", "--parsable2"}, "sshare.txt"};
}

// A field separator that nobody can have known before now.
std::string FreshSeparator();

}  // namespace slurmlens::collect
