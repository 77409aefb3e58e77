#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace slurmlens {

// Slurm's own name, and the only GRES that shards and MPS can share.
inline constexpr std::string_view kGpu = "gpu";

// The names of the GRES that count as GPUs: --gpu-gres.
class GpuGres {
 public:
  // A TRES has the name in lower case, whatever gres.conf says.
  void Add(std::string_view name) {
    if (!Contains(added_, ToLower(name))) added_.push_back(ToLower(name));
  }

  // In lower case. Only "gpu" until one is added.
  const std::vector<std::string>& names() const {
    static const std::vector<std::string> kDefault = {std::string(kGpu)};
    return added_.empty() ? kDefault : added_;
  }

  bool Has(std::string_view name) const {
    return std::ranges::any_of(names(),
                               [&](const auto& own) { return EqualsIgnoringCase(own, name); });
  }

  bool operator==(const GpuGres&) const = default;

 private:
  std::vector<std::string> added_;
};

}  // namespace slurmlens
