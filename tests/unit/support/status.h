#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "base/status.h"

namespace slurmlens::test {

// The value of `result`. An error throws, and so fails the test with its message.
template <typename T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

// The message of `result`'s error, or "no error".
template <typename T>
std::string ErrorOf(const absl::StatusOr<T>& result) {
  return result.ok() ? "no error" : MessageOf(result.status());
}

}  // namespace slurmlens::test
