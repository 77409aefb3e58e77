#pragma once

#include <cstdint>
#include <string>

namespace slurmlens {

// The records that a parser could not read.
struct Skipped {
  uint64_t count = 0;
  std::string first_error;
};

}  // namespace slurmlens
