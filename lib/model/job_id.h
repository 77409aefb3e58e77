#pragma once

#include <cstdint>
#include <string>

namespace slurmlens {

// A job's id as people write it: "7", "14_5" or "17+1".
struct JobId {
  enum class Kind : uint8_t { kNumber, kArrayTask, kComponent };

  uint32_t number = 0;
  Kind kind = Kind::kNumber;
  uint32_t index = 0;  // Of the task or component.

  bool operator==(const JobId&) const = default;
};

std::string ToString(const JobId& id);

}  // namespace slurmlens
