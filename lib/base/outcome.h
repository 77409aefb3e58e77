#pragma once

// The result of work that may have to be tried again later: a value, an error, or NotYet.
// RETURN_IF_ERROR and ASSIGN_OR_RETURN pass on both an error and NotYet. Neither compiles in a
// function that returns a plain status, so NotYet cannot be taken for an error.

#include <optional>
#include <type_traits>
#include <utility>

#include "base/status.h"

namespace slurmlens {

struct NotYet {};

template <typename T = void>
class Outcome;

// NOLINTBEGIN(google-explicit-constructor): these convert as absl::StatusOr does.
template <>
class [[nodiscard]] Outcome<void> {
 public:
  Outcome(NotYet) : pending_(true) {}
  Outcome(absl::Status status) : error_(std::move(status)) {}

  bool ok() const { return !pending_ && error_.ok(); }
  bool pending() const { return pending_; }
  bool failed() const { return !error_.ok(); }
  const absl::Status& error() const { return error_; }  // OK unless it failed.
  bool operator==(const Outcome&) const = default;

 private:
  bool pending_ = false;
  absl::Status error_;
};

template <typename T>
class [[nodiscard]] Outcome {
 public:
  Outcome(NotYet not_yet) : status_(not_yet) {}
  // These two must not be OK.
  Outcome(absl::Status error) : status_(std::move(error)) {}
  Outcome(Outcome<> status) : status_(std::move(status)) {}
  Outcome(T value) : status_(absl::OkStatus()), value_(std::move(value)) {}
  Outcome(absl::StatusOr<T> result) : status_(result.status()) {
    if (result.ok()) value_ = std::move(result.value());
  }

  bool ok() const { return value_.has_value(); }
  bool pending() const { return status_.pending(); }
  bool failed() const { return status_.failed(); }
  const absl::Status& error() const { return status_.error(); }
  const Outcome<>& status() const { return status_; }
  bool operator==(const Outcome&) const = default;

  // These need ok().
  const T& operator*() const& { return value_.value(); }
  T&& operator*() && { return std::move(value_).value(); }
  const T* operator->() const { return &value_.value(); }

 private:
  Outcome<> status_;
  std::optional<T> value_;
};
// NOLINTEND(google-explicit-constructor)

}  // namespace slurmlens
