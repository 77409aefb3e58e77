#include "collect/process/process_runner.h"

#include <sys/wait.h>

#include <thread>

#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>

#include "base/shell.h"
#include "base/text.h"
#include "base/utf8.h"
#include "collect/process/child.h"
#include "collect/process/installation.h"
#include "slurm/commands/errors.h"
#include "system/log.h"

namespace slurmlens::collect {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMaxErrorBytesRead = 64 << 10;
constexpr size_t kMaxErrorBytes = 2048;
constexpr size_t kMaxBannerBytes = 16 << 10;
constexpr size_t kBytesBeforePauses = 256 << 10;
constexpr Duration kPauseWhenDrained = 5ms;

// Passes on what arrives on one of a child's pipes.
class Pipe {
 public:
  Pipe(asio::io_context& context, Descriptor& descriptor, OutputSink sink)
      : stream_(context, descriptor.get()), sink_(std::move(sink)) {
    descriptor.Release();
    Read();
  }

  bool open() const { return open_; }
  uint64_t bytes() const { return bytes_; }

 private:
  void Read() {
    stream_.async_read_some(asio::buffer(buffer_), [this](std::error_code error, size_t size) {
      bytes_ += size;
      sink_({buffer_.data(), size});
      open_ = !error;
      // `squeue` writes 4 KiB at a time, and waking up for each costs more than parsing it.
      if (open_ && size < buffer_.size() && bytes_ > kBytesBeforePauses)
        std::this_thread::sleep_for(kPauseWhenDrained);
      if (open_) Read();
    });
  }

  asio::posix::stream_descriptor stream_;
  OutputSink sink_;
  std::string buffer_ = std::string(64 << 10, '\0');
  uint64_t bytes_ = 0;
  bool open_ = true;
};

// `ssh -t` puts a command's errors in its output. Only output without records is searched, because
// users' text could imitate an error.
std::string ErrorsAmong(std::string_view output) {
  std::string errors;
  if (output.size() >= kMaxBannerBytes || Contains(output, '\x1f') ||
      output.find("JobId=") != output.npos || output.find("\"jobs\"") != output.npos)
    return errors;
  for (const std::string_view line : Split(output, "\r\n")) {
    if (slurm::LooksLikeError(line)) errors.append("\n").append(line);
  }
  return errors;
}

std::string OnOneLine(std::string_view errors) {
  std::vector<std::string_view> lines = Split(Trim(errors), "\r\n");
  // ssh prints its banner here, and a long one must not push out Slurm's own words.
  if (errors.size() > kMaxErrorBytes)
    std::stable_partition(lines.begin(), lines.end(), slurm::LooksLikeError);
  return std::string(Truncate(Join(lines, "; "), kMaxErrorBytes));
}

// Only the first error is quoted, since a command that retries repeats it.
absl::Status TimedOut(const Command& command, Duration timeout, const std::string& errors) {
  const std::string text = ToText(errors);
  const std::vector<std::string_view> lines = Split(text, "\r\n");
  const auto first = std::ranges::find_if(lines, slurm::LooksLikeError);
  return absl::DeadlineExceededError(
      fmt::format("{} timed out after {:g} s{}", command.program, Seconds(timeout),
                  first == lines.end() ? "" : ": " + OnOneLine(*first)));
}

// `output` is the start of what the command printed.
absl::Status StatusOfRun(const Command& command, int status, std::string_view output,
                         const std::string& errors) {
  const std::string text = ToText(status == 0 ? errors : errors + ErrorsAmong(output));
  const std::string said = OnOneLine(text);
  if (WIFSIGNALED(status))
    return Unavailable("{} was killed by signal {}", command.program, WTERMSIG(status));
  if (WEXITSTATUS(status) != 0 && WEXITSTATUS(status) != command.other_good_exit_code) {
    return Unavailable("{} exited with code {}{}{}", command.program, WEXITSTATUS(status),
                       said.empty() ? "" : ": ", said);
  }
  // Other complaints, such as about a line of slurm.conf, come with good output.
  const auto means_failure = [&](std::string_view line) {
    return slurm::MeansFailure(command.program, line);
  };
  if (std::ranges::any_of(Split(text, "\r\n"), means_failure) ||
      (output.empty() && slurm::Mentions(said, "error"))) {
    return Unavailable("{} failed: {}", command.program, said);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ProcessRunner::Run(const Command& command, const OutputSink& sink) {
  RETURN_IF_ERROR(CheckNotStopped());
  const auto settings = settings_.Get();
  ASSIGN_OR_RETURN(const std::string file, FindProgram(command.program, settings->slurm_bin));
  const Tick started = std::chrono::steady_clock::now();
  absl::Status status = RunFile(file, command, *settings, sink);
  if (IsLogged(LogLevel::kDebug)) {
    LogDebug(fmt::format("{} in {:.3f} s: {} {}", status.ok() ? "ran" : "failed",
                         Seconds(std::chrono::steady_clock::now() - started), ShellWord(file),
                         ShellLine(command.arguments)));
  }
  return status;
}

absl::Status ProcessRunner::RunFile(const std::string& file, const Command& command,
                                    const ProcessSettings& settings, const OutputSink& sink) try {
  const Tick deadline = std::chrono::steady_clock::now() + settings.timeout;
  asio::io_context context(1);
  const auto busy = asio::make_work_guard(context);
  ASSIGN_OR_RETURN(const std::unique_ptr<Child> child, Child::Start(file, command));
  std::string error_text;
  std::string output_start;
  Pipe output(context, child->output, [&](std::string_view bytes) {
    output_start += bytes.substr(0, kMaxBannerBytes - output_start.size());
    sink(bytes);
  });
  Pipe errors(context, child->errors, [&](std::string_view bytes) {
    error_text += bytes.substr(0, kMaxErrorBytesRead - error_text.size());
  });
  // Without pidfd, which older kernels lack, an exit is found by asking. Once the child is gone,
  // the pipes are read until they are quiet: a grandchild may hold them open for ever.
  for (bool exited = false;;) {
    const bool closed = !output.open() && !errors.open();
    if (closed && child->HasExited()) break;
    if (context.run_one_for(closed ? 1ms : 50ms) == 0) {
      if (exited) break;
      exited = child->HasExited();
    }
    RETURN_IF_ERROR(CheckNotStopped());
    if (std::chrono::steady_clock::now() > deadline)
      return TimedOut(command, settings.timeout, error_text);
    if (output.bytes() + errors.bytes() > settings.max_output_bytes) {
      return absl::ResourceExhaustedError(fmt::format("{} printed more than {}", command.program,
                                                      FormatBytes(settings.max_output_bytes)));
    }
  }
  return StatusOfRun(command, child->Reap(), output_start, error_text);
} catch (const std::system_error& error) {  // Asio's way to say that descriptors ran out.
  return Unavailable("cannot run {}: {}", command.program, error.what());
}

}  // namespace slurmlens::collect
