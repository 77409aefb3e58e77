#pragma once

#include <exception>
#include <string_view>
#include <type_traits>

#include "base/status.h"
#include "system/log.h"

namespace slurmlens {

// Runs `task`, which returns a status, a value with one, or nothing, which counts as OK. An
// exception becomes INTERNAL, so that it fails one run or one call. Its text may hold anyone's
// data, so only the log gets it.
template <typename Task>
auto CatchExceptions(std::string_view what, Task&& task) {
  constexpr bool kReturnsNothing = std::is_void_v<decltype(task())>;
  using Result = std::conditional_t<kReturnsNothing, absl::Status, decltype(task())>;
  try {
    if constexpr (kReturnsNothing) {
      task();
      return absl::OkStatus();
    } else {
      return task();
    }
  } catch (const std::exception& error) {
    LogError(fmt::format("an exception ended {}: {}", what, error.what()));
  } catch (...) {
    LogError(fmt::format("an exception ended {}", what));
  }
  return Result{absl::InternalError("an internal error; see the daemon's log")};
}

}  // namespace slurmlens
