#pragma once

#include <cstdint>
#include <string>

namespace slurmlens {

// Something that makes an answer less than exact. docs/operations.md lists the codes.
struct Warning {
  std::string code;
  std::string message;
};

// The records that a parser could not read.
struct Skipped {
  uint64_t count = 0;
  std::string first_error;
};

}  // namespace slurmlens
