#pragma once

#include <cstdint>
#include <string>

namespace slurmlens {

// A TRES, or another thing that a limit counts.
struct Resource {
  enum class Kind : uint8_t { kJobs, kTime, kCpus, kMemory, kNodes, kBilling, kGres, kOther };

  Kind kind = Kind::kOther;
  std::string name;  // "gres/gpu:a100", "cpu", "jobs" or "time".
  std::string gres;  // "gpu"
  std::string type;  // "a100"

  bool operator==(const Resource&) const = default;
};

}  // namespace slurmlens
