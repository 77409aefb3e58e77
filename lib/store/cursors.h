#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/status.h"

namespace slurmlens::store {

// Turns the positions of events into cursors and back. A cursor is encrypted with its database's
// key, since two positions would tell how many private events lie between them. Thread-safe.
class Cursors {
 public:
  static constexpr size_t kKeyBytes = 16;

  explicit Cursors(std::string_view key = {}) : key_(key) {}

  std::string Of(int64_t position) const { return Encrypt(position, 0); }
  // Another text each time, so that it does not show whether the position has moved.
  std::string Disguised(int64_t position) const;

  // Fails with INVALID_ARGUMENT for what is no cursor, and FAILED_PRECONDITION for another
  // database's.
  absl::StatusOr<int64_t> PositionOf(std::string_view cursor) const;

 private:
  std::string Encrypt(int64_t position, uint32_t noise) const;

  std::string key_;
};

}  // namespace slurmlens::store
