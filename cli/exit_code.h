#pragma once

#include <cstdint>

namespace slurmlens::cli {

enum ExitCode : uint8_t {
  kSuccess = 0,
  kNo = 1,  // A job did not succeed, or nothing fits.
  kUsage = 2,
  kTimeout = 3,
  kUnreachable = 4,
  kRefused = 5,  // The daemon answered with an error.
};

}  // namespace slurmlens::cli
