#include "system/log.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <thread>

#include <spdlog/async.h>
#include <spdlog/details/null_mutex.h>
#include <spdlog/sinks/base_sink.h>

#include "base/utf8.h"
#include "system/files.h"

namespace slurmlens {
namespace {

constexpr size_t kMaxQueuedLines = 1024;
// By LogLevel.
constexpr std::array kSpdlogLevels = {spdlog::level::debug, spdlog::level::info,
                                      spdlog::level::warn, spdlog::level::err};

// spdlog's own sinks use stdio, whose lock a blocked write would hold against exit().
class StandardErrorSink final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  std::atomic<uint64_t> written = 0;
  std::atomic<uint64_t> failed = 0;

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    ++(WriteWhole(STDERR_FILENO, {line.data(), line.size()}) ? written : failed);
  }
  void flush_() override {}
};

// The log's thread may start before main has blocked the signals that it waits for.
std::shared_ptr<spdlog::details::thread_pool> StartLogThread() {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  auto thread = std::make_shared<spdlog::details::thread_pool>(kMaxQueuedLines, 1);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return thread;
}

struct Log {
  // Never destroyed: that would wait for a write that may be blocked.
  static Log& Get() {
    static Log* const log = new Log();
    return *log;
  }

  Log() { logger->set_pattern(to_journal ? "%v" : "%Y-%m-%dT%H:%M:%S.%e%z %l: %v"); }

  void Add(spdlog::level::level_enum level, int priority, std::string_view message) {
    if (!logger->should_log(level)) return;
    const std::string line = (to_journal ? fmt::format("<{}>", priority) : "") + Printable(message);
    ++queued;
    logger->log(level, spdlog::string_view_t(line));
  }

  // The journal adds the time itself, and reads a priority from a "<N>" prefix.
  const bool to_journal = std::getenv("JOURNAL_STREAM") != nullptr;
  const std::shared_ptr<StandardErrorSink> sink = std::make_shared<StandardErrorSink>();
  const std::shared_ptr<spdlog::details::thread_pool> thread = StartLogThread();
  const std::shared_ptr<spdlog::logger> logger = std::make_shared<spdlog::async_logger>(
      "", sink, thread, spdlog::async_overflow_policy::overrun_oldest);
  std::atomic<uint64_t> queued = 0;
};

}  // namespace

void SetLogLevel(LogLevel level) {
  Log::Get().logger->set_level(kSpdlogLevels[static_cast<size_t>(level)]);
}

bool IsLogged(LogLevel level) {
  return Log::Get().logger->should_log(kSpdlogLevels[static_cast<size_t>(level)]);
}

void LogDebug(std::string_view message) { Log::Get().Add(spdlog::level::debug, 7, message); }
void LogInfo(std::string_view message) { Log::Get().Add(spdlog::level::info, 6, message); }
void LogWarning(std::string_view message) { Log::Get().Add(spdlog::level::warn, 4, message); }
void LogError(std::string_view message) { Log::Get().Add(spdlog::level::err, 3, message); }

uint64_t DroppedLogLines() {
  return Log::Get().thread->overrun_counter() + Log::Get().sink->failed;
}

void FlushLog(Duration timeout) {
  const Log& log = Log::Get();
  const Tick deadline = std::chrono::steady_clock::now() + timeout;
  while (log.sink->written + DroppedLogLines() < log.queued &&
         std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace slurmlens
