#pragma once

#include <exception>
#include <string_view>

#include "base/status.h"
#include "collect/log.h"

namespace slurmlens {

// Runs `task`, which returns a status or a value with one. An exception becomes INTERNAL, so that
// it fails one run or one call. Its text may hold anyone's data, so only the log gets it.
template <typename Task>
auto CatchExceptions(std::string_view what, Task&& task) -> decltype(task()) {
  try {
    return task();
  } catch (const std::exception& error) {
    LogError(fmt::format("an exception ended {}: {}", what, error.what()));
  } catch (...) {
    LogError(fmt::format("an exception ended {}", what));
  }
  return decltype(task()){absl::InternalError("an internal error; see the daemon's log")};
}

}  // namespace slurmlens
