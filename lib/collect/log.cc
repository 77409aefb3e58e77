#include "collect/log.h"

#include <cstdlib>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "base/utf8.h"

namespace slurmlens {
namespace {

void Log(spdlog::level::level_enum level, int priority, std::string_view message) {
  // The journal adds the time itself, and reads a priority from a "<N>" prefix.
  static const bool kJournal = std::getenv("JOURNAL_STREAM") != nullptr;
  static auto* const kLogger = [] {
    auto* logger = new spdlog::logger("", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    logger->set_pattern(kJournal ? "%v" : "%Y-%m-%dT%H:%M:%S.%e%z %l: %v");
    return logger;
  }();
  const std::string prefix = kJournal ? "<" + std::to_string(priority) + ">" : "";
  const std::string line = prefix + Printable(message);
  kLogger->log(level, spdlog::string_view_t(line));
}

}  // namespace

void LogInfo(std::string_view message) { Log(spdlog::level::info, 6, message); }
void LogWarning(std::string_view message) { Log(spdlog::level::warn, 4, message); }
void LogError(std::string_view message) { Log(spdlog::level::err, 3, message); }

}  // namespace slurmlens
