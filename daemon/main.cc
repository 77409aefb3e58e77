#include <malloc.h>
#include <sys/resource.h>
#include <sysexits.h>
#include <unistd.h>

#include <csignal>

#include "capture/capture.h"
#include "daemon.h"
#include "doctor/doctor.h"
#include "exit_deadline.h"
#include "options/command_line.h"
#include "options/secrets.h"
#include "system/exceptions.h"
#include "systemd/notifier.h"

namespace slurmlens {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLastLinesTime = 250ms;
#ifdef SLURMLENS_SANITIZED
constexpr auto kStopTime = 10'000ms;  // Under a sanitizer, one large reply can take seconds.
#else
constexpr auto kStopTime = 1500ms;
#endif
// For the database, before kStopTime begins. Natively both fit the unit's TimeoutStopSec.
constexpr auto kDiskTime = 5 * kStopTime;

// Blocks the signals that the main thread waits for. Threads started later inherit that.
sigset_t TakeSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

void RaiseDescriptorLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 65536));
  setrlimit(RLIMIT_NOFILE, &limit);
}

// Left alone, glibc stops giving large blocks back once it has seen one freed, and keeps a heap for
// each thread. Snapshots are large, short-lived, and freed by whichever thread read them last.
void KeepHeapSmall() {
  mallopt(M_MMAP_THRESHOLD, 128 << 10);
  mallopt(M_TRIM_THRESHOLD, 2 << 20);
  mallopt(M_ARENA_MAX, 4);
  mallopt(M_MXFAST, 0);  // Merging those small blocks later takes a tenth of a long list's time.
}

void ForceExit(std::string_view cause, std::chrono::milliseconds time) {
  LogError(fmt::format("forced exit: {} within {} ms", cause, time.count()));
  FlushLog(kLastLinesTime);
  _exit(EX_OK);
}

void Stop(Daemon& daemon) {
  ExitDeadline deadline;
  deadline.Start(kDiskTime, [] { ForceExit("the database did not close", kDiskTime); });
  daemon.Stop();
}

int Fail(const absl::Status& error, int code) {
  LogError(MessageOf(error));
  return code;
}

absl::StatusOr<Options> LoadOptions(const CommandLine& line) {
  ASSIGN_OR_RETURN(Options options, line.Load());
  for (const std::string& warning : options.warnings) LogWarning(warning);
  return options;
}

int Serve(const CommandLine& line, const Options& options) {
  const sigset_t signals = TakeSignals();
  KeepHeapSmall();
  RaiseDescriptorLimit();
  ExitDeadline stop_deadline;  // It outlives the daemon.
  Daemon daemon(options);
  if (const absl::Status started = daemon.Start(); !started.ok())
    return Fail(started, EX_UNAVAILABLE);
  systemd::Notify("READY=1");
  const std::optional<Duration> watchdog = systemd::WatchdogPeriod();
  const timespec tick{.tv_nsec = std::chrono::nanoseconds(50ms).count()};
  for (Tick next_heartbeat;;) {
    const int signal = sigtimedwait(&signals, nullptr, &tick);
    if (signal == SIGTERM || signal == SIGINT) break;
    if (signal == SIGHUP) systemd::Notify("RELOADING=1");
    CatchExceptions("a task of the main thread", [&] {
      if (signal == SIGHUP) daemon.Reload(LoadOptions(line));
      daemon.Tick();
    }).IgnoreError();
    if (signal == SIGHUP) systemd::Notify("READY=1");
    if (const Tick now = std::chrono::steady_clock::now(); watchdog && now >= next_heartbeat) {
      next_heartbeat = now + *watchdog / 4;
      daemon.WhenResponsive([] { systemd::Notify("WATCHDOG=1"); });
    }
  }
  systemd::Notify("STOPPING=1");
  LogInfo("stopping");
  Stop(daemon);
  stop_deadline.Start(kStopTime, [] { ForceExit("something did not stop", kStopTime); });
  return EX_OK;
}

int Main(int argc, char** argv) {
  const absl::StatusOr<CommandLine> line = ParseCommandLine(argc, argv);
  if (!line.ok()) return Fail(line.status(), EX_CONFIG);
  if (!line->text_to_print.empty()) {
    fmt::print("{}", line->text_to_print);
    return EX_OK;
  }
  if (line->doctor) return doctor::Examine(*line);
  const absl::StatusOr<Options> options = LoadOptions(*line);
  if (!options.ok()) return Fail(options.status(), EX_CONFIG);
  SetLogLevel(options->log_level);
  if (const absl::Status tokens = CheckHasTokens(*options); !tokens.ok())
    return Fail(tokens, EX_CONFIG);
  if (!line->capture_folder.empty()) return capture::WriteFolder(*line, *options);
  if (!line->check_only) return Serve(*line, *options);
  fmt::print("the configuration is valid\n");
  return EX_OK;
}

}  // namespace
}  // namespace slurmlens

int main(int argc, char** argv) {
  // A closed pipe or a file that has reached its size limit then fails the write.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);  // If a parent left it ignored, exit codes would be lost.
  const int code = slurmlens::Main(argc, argv);
  slurmlens::FlushLog(slurmlens::kLastLinesTime);
  return code;
}
