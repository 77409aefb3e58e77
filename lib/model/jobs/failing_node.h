#pragma once

#include <cstdint>
#include <string>

#include "base/units.h"

namespace slurmlens {

// A node on which runs fail more than their users' runs do elsewhere.
struct FailingNode {
  std::string name;
  double evidence = 0;  // The logarithm of how much likelier its last runs are on a bad node.
  // The rest is of the runs from the first that counts against it.
  UnixTime since = 0;
  uint32_t runs = 0;  // That succeeded or failed.
  uint32_t failed_runs = 0;
  uint32_t users = 0;            // Of the failed runs.
  double expected_failures = 0;  // By how those users fare elsewhere.
  double lost_gpu_seconds = 0;
};

}  // namespace slurmlens
