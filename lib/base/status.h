#pragma once

#include <string>
#include <utility>

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <fmt/core.h>

#define SLURMLENS_JOIN_INNER(a, b) a##b
#define SLURMLENS_JOIN(a, b) SLURMLENS_JOIN_INNER(a, b)

// Returns `expression`'s status from the enclosing function unless it is OK.
#define RETURN_IF_ERROR(expression)                                 \
  do {                                                              \
    if (auto failure = (expression); !failure.ok()) return failure; \
  } while (false)

// Moves the value of an absl::StatusOr into `target`, or returns its error.
#define ASSIGN_OR_RETURN(target, ...)                                                             \
  auto SLURMLENS_JOIN(result_, __LINE__) = (__VA_ARGS__);                                         \
  if (!SLURMLENS_JOIN(result_, __LINE__).ok()) return SLURMLENS_JOIN(result_, __LINE__).status(); \
  target = *std::move(SLURMLENS_JOIN(result_, __LINE__))  // NOLINT(bugprone-macro-parentheses)

namespace slurmlens {

template <typename... Args>
absl::Status Invalid(fmt::format_string<Args...> format, Args&&... args) {
  return absl::InvalidArgumentError(fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
absl::Status Unavailable(fmt::format_string<Args...> format, Args&&... args) {
  return absl::UnavailableError(fmt::format(format, std::forward<Args>(args)...));
}

inline std::string MessageOf(const absl::Status& status) { return std::string(status.message()); }

// Puts "`where`: " before an error's message. OK stays OK.
inline absl::Status Annotate(std::string_view where, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), fmt::format("{}: {}", where, MessageOf(status))};
}

}  // namespace slurmlens
